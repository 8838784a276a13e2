// Branching, comparing and resuming with the mouse, against real ranks.
#include <QContextMenuEvent>
#include <QProcess>
#include <QTabBar>
#include <QTreeWidget>

#include "app/view/local_engine.h"
#include "tests/ui/desktop_driving.h"
#include "ui/store/lines.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

const QStringList kModel = {"run", "cortex", "--scale", "0.1", "--threads", "1", "--backend", "cpu"};

struct Ended {
  int status;
  QString errors;
};

Ended runProgram(const QStringList& arguments) {
  QProcess process;
  process.start(program("spikehelm").c_str(), arguments);
  require(process.waitForFinished(kPatienceMs), arguments.join(' ') + " ends");
  return {process.exitCode(), process.readAllStandardError()};
}

void runWell(const QStringList& arguments) {
  const Ended ended = runProgram(arguments);
  require(ended.status == 0, arguments.join(' ') + " succeeds: " + ended.errors);
}

QWidget& figureIn(QWidget& window, const QString& id) {
  for (QWidget* figure : figuresIn(window)) {
    if (figureId(*figure) == id) return *figure;
  }
  throw std::runtime_error("there is no figure " + id.toStdString());
}

void openComparePage(OwnDesktop& own) {
  own.window().selectWorkspace("experiment");
  reveal(figureIn(own.window(), "experiment/branches"));
  own.session().publish();
}

void steer(Session& session, const std::string& command, double until_ms) {
  session.request(command);
  await(command.c_str(), [&] {
    const std::deque<Outcome>& answers = session.history()->answers();
    return !answers.empty() && answers.back().command == command &&
           std::abs(session.latestMs() - until_ms) < 0.01;
  });
  session.publish();
}

QPoint placeOf(const PlotView& view, double time_ms, double row_share = 0.5) {
  const Mapping map{view.plot(), dataArea(view.plot(), view.rect())};
  return QPointF(map.x(time_ms), map.area.top() + row_share * map.area.height()).toPoint();
}

// By name, the time by which each area or population first differs.
std::map<QString, double> firstDifferences(OwnDesktop& own) {
  part(own.window(), "First differences");
  own.session().publish();
  std::map<QString, double> firsts;
  for (const QVariantList& row : tableOf(figureIn(own.window(), "experiment/first-differences")).rows) {
    if (row[2].isValid()) firsts[row[1].toString()] = row[2].toDouble();
  }
  return firsts;
}

void savePicture(QWidget& window, const QString& name) {
  if (const QString folder = qEnvironmentVariable("SPIKEHELM_PICTURES"); !folder.isEmpty()) {
    QTest::qWait(200);
    window.grab().save(folder + '/' + name + ".png");
  }
}

}  // namespace

class BranchesTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void aStimulusInThePastMakesABranchThatIsComparedLiveAndInTheRecording() {
    OwnDesktop own;
    const QString folder = own.path("run");
    std::vector<std::string> command = {program("spikehelm"), "--ranks", "2", "--listen", "--paused"};
    for (const QString& word : kModel) command.insert(command.end() - 4, word.toStdString());
    own.viewer().start(command, folder.toStdString());
    Session& session = own.session();
    await("the link is up", [&] { return session.canSteer(); });
    steer(session, "step 300", 300);
    openComparePage(own);
    savePicture(own.window(), "alone");

    auto& rates = part<PlotView>(own.window(), "Compared rates");
    QTest::mouseClick(&rates, Qt::LeftButton, {}, placeOf(rates, 150));
    part(own.window(), "Branch from here");
    press(own.window(), "Stimulate");
    savePicture(part(own.window(), "Where to act"), "question");
    press(part(own.window(), "Where to act"), "Branch and act");
    await("the stimulus is given", [&] { return session.history()->commands().size() == 1; });
    const double fork_ms = session.latest()->branches.at(0).fork_ms;
    QVERIFY(std::abs(fork_ms - 150) < 5);
    QCOMPARE(session.history()->commands()[0].outcome.time_ms, fork_ms);
    steer(session, "step 100", fork_ms + 100);
    savePicture(own.window(), "live");
    choose(own.window(), "Compared neurons", "-2");
    session.publish();
    QCOMPARE(rates.plot().lines.size(), 16U);
    savePicture(own.window(), "each");

    // The difference begins in V1, and is exactly 0 before the fork.
    const std::map<QString, double> firsts = firstDifferences(own);
    for (const auto& [name, first_ms] : firsts) QVERIFY2(first_ms >= firsts.at("V1"), qPrintable(name));
    QVERIFY(firsts.at("V1") > fork_ms && firsts.at("V1") < fork_ms + 3 && firsts.at("V2") > firsts.at("V1"));
    double v1_sum = 0;
    int cells_before = 0;
    for (const QVariantList& cell : tableOf(figureIn(own.window(), "experiment/difference-map")).rows) {
      if (cell[2].toDouble() <= fork_ms) QCOMPARE(cell[3].toDouble(), 0.0 * ++cells_before);
      if (cell[0] == "V1" && !std::isnan(cell[3].toDouble())) v1_sum += cell[3].toDouble();
    }
    QVERIFY(cells_before > 0 && v1_sum > 0);

    // A branch near the stimulus undoes it, so the new line equals the first.
    const QPoint near = placeOf(rates, fork_ms + 3);
    QContextMenuEvent right_click(QContextMenuEvent::Mouse, near, rates.mapToGlobal(near));
    QApplication::sendEvent(&rates, &right_click);
    pick(&part<QMenu>(rates, "Time menu"), {"Branch from here"});
    await("the rewind is over",
          [&] { return session.latest()->branches.size() == 2 && !session.latest()->repeated; });
    QCOMPARE(session.latestMs(), fork_ms);
    steer(session, "step 50", fork_ms + 50);
    auto& tree = part<PlotView>(own.window(), "Branches");
    QTest::mouseClick(&tree, Qt::LeftButton, {}, placeOf(tree, 50, 0.15));
    QVERIFY(session.lines().chosen() == (LinePair{kPresentLine, 1}));
    QVERIFY(firstDifferences(own).empty());
    savePicture(own.window(), "equal");
    press(own.window(), "Command log");
    QCOMPARE(part<QTreeWidget>(own.window(), "Commands")
                 .findItems("stimulate", Qt::MatchStartsWith, 2)
                 .at(0)
                 ->text(3),
             "branch 2");
    for (const std::string& name : MainWindow::workspaceNames()) {
      own.window().selectWorkspace(name);
      QVERIFY(!own.window().grab().isNull());
    }

    // A running engine takes the command at the fork too, and then runs on.
    session.request("resume");
    await("the engine runs", [&] { return !session.latest()->paused; });
    session.seek(50);
    session.request("silence V2");
    press(part(own.window(), "Where to act"), "Branch and act");
    await("it runs on", [&] {
      return !session.history()->commands().empty() && session.latestMs() > 60 && !session.latest()->paused;
    });
    QCOMPARE(session.history()->commands()[0].outcome.time_ms, 50.0);

    session.request("stop");
    await("the engine ends", [&] { return own.viewer().engine()->hasEnded(); });
    own.desktop.addViewer()->open(folder.toStdString());
    own.window().resize(1280, 720);
    own.window().show();
    await("the recording is read", [&] { return !own.viewer().isLoading(); });
    QVERIFY2(own.session().notice().text.contains("finished run"), qPrintable(own.session().notice().text));
    openComparePage(own);
    choose(own.window(), "Reference line", "1");
    choose(own.window(), "Compared line", "2");
    await("both branches are read",
          [&] { return own.session().lines().history(1) && own.session().lines().history(2); });
    QCOMPARE(firstDifferences(own), firsts);
    const Table lines = tableOf(figureIn(own.window(), "experiment/branches"));
    QCOMPARE(lines.rows.size(), 4U);
    QVERIFY(lines.rows[1][4].toString().contains("stimulate V1") && lines.rows[2][1] == "Branch 1");
  }

  void twoRunFoldersAreComparedOrRefused() {
    OwnDesktop own;
    const QStringList run = kModel + QStringList{"--duration", "120", "--warmup", "0", "--out"};
    runWell(run + QStringList{own.path("plain")});
    runWell(run + QStringList{own.path("driven"), "--at", "60:stimulate MT current=300"});
    runWell({"run", "brunel", "--scale", "0.02", "--indegree-scale", "0.02", "--duration", "10", "--out",
             own.path("other")});

    const QStringList view = {"view",     own.path("driven"),
                              "--out",    own.path("first.csv"),
                              "--figure", "experiment/first-differences",
                              "--compare"};
    runWell(view + QStringList{own.path("plain")});
    QFile csv(own.path("first.csv"));
    QVERIFY(csv.open(QIODevice::ReadOnly));
    csv.readLine();
    QVERIFY(csv.readLine().startsWith("\"area\",\"MT\",6"));
    const Ended refused = runProgram(view + QStringList{own.path("other")});
    QCOMPARE(refused.status, 2);
    QVERIFY2(refused.errors.contains("none of its populations"), qPrintable(refused.errors));

    own.viewer().open(own.path("plain").toStdString());
    await("the recording is read", [&] { return !own.viewer().isLoading(); });
    openComparePage(own);
    press(own.window(), "Compare with a run folder");
    answerFileDialog(part(own.window(), "Choose a run to compare"), own.path("driven"));
    QVERIFY(firstDifferences(own).at("MT") > 60);
    QCOMPARE(own.session().comparedName(), "Run driven");
  }

  void aRecordingOffersToResumeAndItsPastStaysOnShow() {
    OwnDesktop own;
    runWell(kModel + QStringList{"--duration", "200", "--warmup", "0", "--at", "50:stimulate V1 current=200",
                                 "--at", "100:checkpoint", "--out", own.path("first")});
    own.viewer().open(own.path("first").toStdString());
    await("the recording is read", [&] { return !own.viewer().isLoading(); });
    const History& before = *own.session().history();
    press(own.window(), "Resume this run");
    QWidget& dialog = part(own.window(), "Resume a checkpoint");
    QCOMPARE(part<QComboBox>(dialog, "Checkpoint").currentText(), "At 100.0 ms");
    type(dialog, "Ranks", "2");
    type(dialog, "New run folder", own.path("second"));
    savePicture(dialog, "resume");
    press(dialog, "Resume");
    await("a second window opens", [&] { return own.desktop.viewers().size() == 2; });
    Session& session = own.session();
    await("the engine waits at the checkpoint", [&] {
      own.viewer().throwIfFailed();
      return session.canSteer() && !session.latest()->ranks.empty();
    });
    QCOMPARE(session.latestMs(), 100.0);
    QCOMPARE(session.history()->commands().size(), 1U);
    steer(session, "step 50", 150);
    QCOMPARE(session.history()->rates(Grouping::populations, {0, 150}),
             before.rates(Grouping::populations, {0, 150}));

    session.seek(70);
    for (const std::string& name : MainWindow::workspaceNames()) {
      own.window().selectWorkspace(name);
      session.publish();
      savePicture(own.window(), QString("resumed-") + name.c_str());
      QVERIFY(!own.window().grab().isNull());
    }
    QCOMPARE(line(own.window(), "Memory"), "Memory –");
  }

  void aPastThatIsTooLongForTheRelayComesFromTheRecording() {
    OwnDesktop own;
    QStringList run = {"run",
                       "brunel",
                       "--scale",
                       "0.002",
                       "--indegree-scale",
                       "0.01",
                       "--threads",
                       "1",
                       "--warmup",
                       "0",
                       "--duration",
                       "64000",
                       "--at",
                       "64000:checkpoint",
                       "--out",
                       own.path("first")};
    for (int neuron = 0; neuron < 8; ++neuron) run << "--at" << QString("0:probe E %1").arg(neuron);
    runWell(run);
    QVERIFY(QFileInfo(own.path("first/telemetry.rec")).size() > 36 << 20);

    pickFromFileMenu(own.window(), {"Resume a checkpoint"});
    QWidget& dialog = part(own.window(), "Resume a checkpoint");
    type(dialog, "Earlier run", own.path("first/checkpoints/step-000000640000.ckpt"));
    type(dialog, "New run folder", own.path("second"));
    press(dialog, "Resume");
    await("the engine waits at the checkpoint", [&] {
      own.viewer().throwIfFailed();
      return own.session().canSteer() && !own.session().latest()->ranks.empty();
    });
    QCOMPARE(own.session().history()->kept().length(), 64'000.0);
    QVERIFY(own.session().history()->hasAllCommands());
    steer(own.session(), "step 10", 64'010);  // past the first run's end
    steer(own.session(), "rewind 100", 100);
    QCOMPARE(own.session().compared()->kept().length(), 64'010.0);
  }
};

QTEST_MAIN(BranchesTest)
#include "branches_test.moc"
