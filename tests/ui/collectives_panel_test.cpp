// The Collectives workspace: its figures on made outcomes, then real ranks and their recording.
#include <QApplication>
#include <QImageReader>
#include <QLabel>
#include <QMenuBar>
#include <QPainter>
#include <QProcess>
#include <QSlider>
#include <QSpinBox>
#include <QTabBar>
#include <QTemporaryDir>
#include <random>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/plot/mapping.h"
#include "ui/store/wording.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/cost_plots.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/round_view.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

const QRectF kBounds(0, 0, 600, 480);

// What an engine would answer if its ranks kept to the schedule.
Outcome madeOutcome(const CollectiveSpec& spec, uint32_t ranks, uint64_t ticket = 1) {
  const Schedule schedule(spec, ranks);
  std::vector<std::string> list;
  for (uint32_t round = 0; round < schedule.rounds(); ++round) {
    for (const Transfer& transfer : schedule.round(round)) {
      list.push_back(fmt::format(R"({{"round":{},"sender":{},"receiver":{},"bytes":{}}})", round + 1,
                                 transfer.sender, transfer.receiver, schedule.bytes(transfer)));
    }
  }
  return {"window",
          ticket,
          to_text(spec),
          0,
          true,
          "",
          fmt::format(R"({{"ranks":{},"rounds":{},"messages":{},"message_list":[{}],"matches_mpi":true}})",
                      ranks, schedule.rounds(), list.size(), join(list))};
}

QImage painted(const RoundFigure& figure, const QRectF& bounds = kBounds) {
  QImage image(kBounds.size().toSize(), QImage::Format_RGB32);
  image.fill(theme().panel);
  QPainter painter(&image);
  paintRounds(painter, bounds, figure);
  return image;
}

QWidget& turnTo(MainWindow& window, int page, const char* name) {
  window.selectWorkspace("collectives");
  window.findChild<QTabBar*>("Pages")->setCurrentIndex(page);
  return *window.findChild<QWidget*>(name);
}

RoundView& viewOf(QWidget& page, const char* name) {
  return dynamic_cast<RoundView&>(*page.findChild<QWidget*>(name));
}

const Plot& plotOf(QWidget& page, const char* name) {
  return dynamic_cast<PlotView&>(*page.findChild<QWidget*>(name)).plot();
}

QString remark(QWidget& page) { return page.findChild<QLabel*>("Remark")->text(); }

}  // namespace

class CollectivesPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void logarithmicAxesGiveEachDecadeTheSameRoom() {
    const Plot plot{.x = {.low = 1, .high = 1000, .logarithmic = true}};
    const Mapping map{plot, {0, 0, 300, 100}};
    QCOMPARE(map.x(100), 200.0);
    QCOMPARE(map.xValue(100), 10.0);
    QVERIFY(map.x(0) < 0 && std::isfinite(map.x(0)));
    QCOMPARE(decadeTicks(1, 20, 8), (std::vector<double>{1, 2, 5, 10, 20}));
    QCOMPARE(decadeTicks(0.5, 2e4, 3), (std::vector<double>{1, 100, 10000}));
    QVERIFY(decadeTicks(0, 10, 5).empty());
  }

  void everyRoundShowsItsMessagesAndTheEndIsComplete() {
    for (size_t index = 0; index < Names<Collective>::all.size(); ++index) {
      const auto collective = static_cast<Collective>(index);
      for (const Algorithm algorithm : algorithms_for(collective)) {
        for (const uint32_t ranks : {1, 2, 7, 16, 64}) {
          const Schedule schedule({collective, algorithm, ranks / 2}, ranks);
          const ExperimentPtr run =
              readExperiment(madeOutcome({collective, algorithm, ranks / 2}, ranks), ranks);
          QVERIFY(run);
          for (uint32_t round = 1; round <= run->rounds; round += ranks == 64 ? 40 : 1)
            QCOMPARE(roundFigure(*run, round).arrows.back().size(), schedule.round(round - 1).size());
          const RoundFigure end = roundFigure(*run, run->rounds + 1);
          const QImage image = painted(end);
          for (uint32_t rank = 0; rank < ranks; ++rank) {
            for (uint32_t slot = 0; slot < schedule.slot_count(); ++slot) {
              if (!schedule.ends_with(rank, slot)) continue;
              const QPointF middle = blockBox(end, kBounds, end.states.size() - 1, rank, slot).center();
              QVERIFY(kBounds.contains(middle));
              QVERIFY(image.pixelColor(qFloor(middle.x()), qFloor(middle.y())) != theme().control);
              const QString words = readOut(end, kBounds, middle);
              QVERIFY(words.startsWith(
                          QString(collective == Collective::barrier ? "Rank %1 has heard" : "Rank %1 holds")
                              .arg(rank)) &&
                      !words.contains("nothing"));
              QVERIFY(collective != Collective::alltoall || words.endsWith(QString("for rank %1").arg(rank)));
            }
          }
        }
      }
    }
  }

  void arrowsAreTheRecordedOnes() {
    Experiment run = *readExperiment(madeOutcome({Collective::gather, Algorithm::binomial}, 4), 4);
    run.listed[0].bytes = 77;
    run.listed.pop_back();
    const RoundFigure first = roundFigure(run, 1);
    const QRectF from = blockBox(first, kBounds, 0, 1, 3), to = blockBox(first, kBounds, 1, 0, 0);
    QVERIFY(
        readOut(first, kBounds, QPointF(from.right() + to.left(), from.center().y() + to.center().y()) / 2)
            .startsWith("Round 1: rank 1 sent 77 B to rank 0"));
    QCOMPARE(roundFigure(run, 2).caption, "Round 2: 0 of 1 messages listed");
    QVERIFY(roundFigure(*planExperiment({}, 129), 0).note.contains("128"));
  }

  void damagedOutcomesAreDroppedOrDrawn() {
    const Outcome whole = madeOutcome({Collective::allreduce, Algorithm::ring}, 3);
    QCOMPARE(describe(whole),
             "The allreduce by ring took 4 rounds and 12 messages. Its result equals MPI's.");
    QVERIFY(!readExperiment(whole, 4) && !readLinkTrial(whole));
    std::mt19937 random(7);
    int dropped = 0;
    for (int trial = 0; trial < 400; ++trial) {
      Outcome outcome = whole;
      std::string& victim = trial % 8 == 0 ? outcome.command : outcome.details;
      victim[random() % victim.size()] = "0129-]\"e"[random() % 8];
      QVERIFY(!describe(outcome).isEmpty());
      const ExperimentPtr run = readExperiment(outcome, 3);
      dropped += run ? 0 : 1;
      if (run) painted(roundFigure(*run, trial % 6, trial % 5), QRectF(0, 0, trial, trial));
    }
    QVERIFY(dropped > 0 && dropped < 400);
  }

  void theFitIsDrawnWithItsCrossover() {
    const Plot plot = pingPongPlot({{{1, 2e-6}, {4096, 6e-6}}, {2e-6, 1e-9}});
    QCOMPARE(plot.marks.at(0).x, 2000.0);
    QCOMPARE(plot.lines.back().points, (std::vector<QPointF>{{1, 2}, {4096, 6}}));
    QVERIFY(pingPongPlot({{{1, 2e-6}}, {2e-6, 0}}).marks.empty());
    QCOMPARE(describeFit({2e-6, 0}), "Fit: 2 µs, whatever the size.");
  }

  void theExperimentLogOutlivesTheHistorysOutcomes() {
    History history(madeRun(2, 2), {.outcomes = 3});
    ExperimentLog log;
    for (uint64_t ticket = 1; ticket <= ExperimentLog::kMostKept + 5; ++ticket) {
      const auto frame = madeFrame(history.run(), 0, 0);
      frame->outcomes = {madeOutcome({.bytes = ticket}, 2, ticket)};
      history.add(frame);
      log.follow(history);
      log.follow(history);
      QCOMPARE(log.entries(), ticket);
    }
    QCOMPARE(log.experiments().front()->spec.bytes, uint64_t{6});
    QCOMPARE(log.newestByAlgorithm().size(), size_t{1});
  }

  void modelledTimesFollowTheFitOnShow() {
    MadeWindow made;
    QWidget& page = turnTo(made.window, 1, "What a message costs");
    const auto frame = madeFrame(made.run, 1000, 1000);
    frame->outcomes = {
        madeOutcome({.bytes = 1000}, 4),
        {"window", 2, "ping-pong", 0, true, "",
         R"({"latency_s":2e-6,"bandwidth_bytes_per_s":1e9,"samples":[{"bytes":1,"one_way_s":2e-6}]})"}};
    frame->outcomes[0].details.insert(1, R"("predicted_s":1,"latency_s":0.3,)");
    made.show(frame);
    QCOMPARE(plotOf(page, "Times of the algorithms").bars.at(0).to, 3 * (2.0 + 1.0));
  }

  void itOpensOnASchedule() {
    MadeWindow made;
    const RoundFigure& figure = viewOf(turnTo(made.window, 0, "Rounds"), "Left rounds").figure();
    QCOMPARE(figure.check, "The schedule, not a run");
    QCOMPARE(figure.arrows.at(0).size(), size_t{4});
  }

  void aRecordedTreeIsDrawnAsItRan() {
    Experiment run = *readExperiment(madeOutcome({Collective::broadcast, Algorithm::binomial}, 3), 3);
    run.listed = {{1, 0, 1}, {2, 1, 2}};
    const Contents after_one = roundFigure(run, 1).states.back();
    QVERIFY(!after_one[1][0].origins.empty() && after_one[2][0].origins.empty());
  }

  void everyArrowShowsInTheLightTheme() {
    applyTheme(Look::light);
    const auto linear = [](double c) {
      return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    };
    for (const uint32_t ranks : {8, 16, 128}) {
      for (uint32_t rank = 0; rank < ranks; ++rank) {
        const QColor c = legible(rankColor(rank, ranks));
        QVERIFY(1.05 / (0.05 + 0.2126 * linear(c.redF()) + 0.7152 * linear(c.greenF()) +
                        0.0722 * linear(c.blueF())) >=
                3);
      }
    }
    applyTheme();
  }

  void theRoundsOnShowAreSavedAsAnAnimation() {
    MadeWindow made;
    QWidget& page = turnTo(made.window, 0, "Rounds");
    auto& rounds = dynamic_cast<SideBySideRounds&>(*page.findChild<QWidget*>("Key")->parentWidget());
    const QTemporaryDir folder;
    QVERIFY_THROWS_EXCEPTION(InputError, rounds.save(folder.filePath("ring.mp4").toStdString()));
    rounds.save(folder.filePath("ring.gif").toStdString());
    QTRY_VERIFY_WITH_TIMEOUT(page.findChild<QWidget*>("Save…")->isEnabled(), kPatienceMs);
    QImageReader reader(folder.filePath("ring.gif"));
    QCOMPARE(reader.imageCount(), 1 + 3 * 6);
    const QImage first = reader.read();
    QCOMPARE(first.pixelColor(0, 0), theme().panel);
    QVERIFY(first != reader.read());
  }

  void aProgramsOwnAlgorithmStandsBesideTheTextbooks() {
    Session session;
    MainWindow window(session);
    window.show();
    session.begin({.model = "mine", .ranks = 4, .dt_ms = 1, .bin_ms = 50, .is_program = true});
    Frame frame{
        .end_ms = 50, .ranks = {{}, {}, {}, {}}, .messages = {{2, 0, 64, 0}, {2, 1, 64, 1}, {2, 3, 64, 2}}};
    const auto show = [&] {
      session.add(std::make_shared<Frame>(frame));
      session.publish();
      window.selectWorkspace("collectives");
    };
    show();
    QWidget& page = *window.findChild<QWidget*>("This program");
    const auto said = [&](const char* name) { return page.findChild<QLabel*>(name)->text(); };
    QTRY_COMPARE(said("Finding"), "This is a broadcast by linear, with root 2.");
    QCOMPARE(said("This program Rounds") + said("Textbook Rounds") + said("Lower bound Rounds"), "322");
    QCOMPARE(said("Lower bound Bytes"), "192");
    QCOMPARE(viewOf(page, "Right rounds").figure().title, "broadcast by binomial");
    choose(page, "Textbook algorithm", "pipelined");
    QCOMPARE(said("Textbook Messages"), "24");

    frame = {.sequence = 1,
             .begin_ms = 50,
             .end_ms = 100,
             .ranks = frame.ranks,
             .blocked = {{1, "MPI_Send", "ring.c:9", "rank 3"}},
             .cycle = {1, 3}};
    show();
    QVERIFY(said("Finding").contains("1 → 3 → 1"));
    QCOMPARE(viewOf(page, "Left rounds").figure().cycle, frame.cycle);
    QVERIFY(viewOf(page, "Right rounds").figure().note.contains("ring.c:9"));
  }

  void f5PresentsMachinesToo() {
    MadeWindow made;
    made.window.resize(1920, 1080);
    made.window.selectWorkspace("machines");
    made.window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&made.window));
    const QWidget* control = made.window.findChild<QWidget*>("Topology");
    const int usual = control->fontInfo().pixelSize();
    QTest::keyClick(&made.window, Qt::Key_F5);
    QTRY_VERIFY(!made.window.menuBar()->isVisible() && control->fontInfo().pixelSize() > usual);
    QTest::keyClick(&made.window, Qt::Key_Escape);
    QTRY_VERIFY(made.window.menuBar()->isVisible() && control->fontInfo().pixelSize() == usual);
  }

  void aLostEngineEndsTheWait() {
    MadeWindow made;
    QWidget& page = turnTo(made.window, 0, "Rounds");
    click(page, "Run");
    QCOMPARE(made.sent.size(), 2);
    made.session.setLink(LinkState::lost, "Gone.");
    made.session.publish();
    QVERIFY(remark(page).contains("went away"));
    QVERIFY(!page.findChild<QWidget*>("Run")->isEnabled());
  }

  void realRanksRunWhatWasChosen() {
    view::Viewer viewer;
    std::vector<std::string> command = engineCommand("5");
    command.emplace_back("--paused");
    viewer.start(command);
    QWidget& page = turnTo(viewer.window(), 0, "Rounds");
    viewer.window().show();
    QTRY_VERIFY_WITH_TIMEOUT(page.isVisible() && page.findChild<QWidget*>("Run")->isEnabled(), kPatienceMs);
    choose(page, "Collective", "reduce");
    choose(page, "Operator", "subtract");
    choose(page, "Block size", "64");
    page.findChild<QSpinBox*>("Root")->setValue(2);
    click(page, "Run");
    const RoundFigure &left = viewOf(page, "Left rounds").figure(),
                      &right = viewOf(page, "Right rounds").figure();
    QTRY_COMPARE_WITH_TIMEOUT(right.source, Experiment::Source::run, kPatienceMs);
    QCOMPARE(right.counts, "3 rounds · 4 messages · 256 B");
    QVERIFY(remark(page).contains("associative"));
    for (int round = 1; round < 4; ++round) click(page, "Next");
    QCOMPARE(left.brackets, "Rank 2 holds −7 = (((1 − (2 − 3)) − 4) − 5)");
    QCOMPARE(right.brackets, "Rank 2 holds −5 = (((1 − 2) − (3 − 4)) − 5)");
    QVERIFY(left.check.startsWith("Gives −7 · MPI gives") && right.check.startsWith("Gives −5"));
    click(page, "Back");
    QCOMPARE(right.caption, "Round 3: 1 message of 64 B");

    RoundView& view = viewOf(page, "Right rounds");
    QTest::mouseClick(&view, Qt::LeftButton, {}, blockBox(right, view.rect(), 0, 0, 0).center().toPoint());
    QTRY_COMPARE(right.brackets, "Rank 0 holds −1 = (1 − 2)");
    click(page, "Play");
    QTRY_COMPARE(page.findChild<QSlider*>("Round")->value(), 4);

    QWidget& costs = turnTo(viewer.window(), 1, "What a message costs");
    click(costs, "Measure");
    QTRY_VERIFY_WITH_TIMEOUT(costs.findChild<QWidget*>("Measure")->isEnabled(), kPatienceMs);
    QCOMPARE(plotOf(costs, "Ping-pong times").lines.back().points.size(), size_t{12});
    QCOMPARE(plotOf(costs, "Times of the algorithms").bars.size(), size_t{2 * 6 + 1});
    const std::string details = viewer.session().history()->outcomes().back().details;
    QCOMPARE(remark(costs).contains("distorted"), details.find("distorted") != std::string::npos);

    QWidget& crossovers = turnTo(viewer.window(), 2, "Crossovers");
    click(crossovers, "Measure");
    QTRY_VERIFY_WITH_TIMEOUT(crossovers.findChild<QWidget*>("Measure")->isEnabled(), kPatienceMs);
    const bool crowded = details.find("distorted") != std::string::npos;
    QCOMPARE(remark(crossovers).contains("The model therefore leads"), crowded);
    for (const char* name : {"Time against size", "Time against ranks"}) {
      const std::vector<Line>& lines = plotOf(crossovers, name).lines;
      QCOMPARE(lines.size(), size_t{2 * 5 + 1});
      QVERIFY(!lines[0].markers && lines[1].markers && lines[1].stroke == Qt::NoPen &&
              lines[1].hollow == crowded);
      QVERIFY(lines.back().name == "MPI's own" && lines.back().points.size() >= 3);
    }
    QVERIFY(!crowded || !plotOf(crossovers, "Time against size").marks.empty());
  }

  void aRefusalIsShown() {
    MadeWindow made;
    QWidget& page = turnTo(made.window, 0, "Rounds");
    click(page, "Run");
    const auto frame = madeFrame(made.run, 1000, 1000);
    for (const QString& sent : made.sent)
      frame->outcomes.push_back({"window", 0, sent.toStdString(), 100, false, "it is <b>too</b> large"});
    made.show(frame);
    QVERIFY(remark(page).endsWith("it is <b>too</b> large."));
    QVERIFY(page.findChild<QWidget*>("Run")->isEnabled());
  }

  void aRecordingShowsItsExperiments() {
    const QTemporaryDir folder;
    QCOMPARE(QProcess::execute(
                 text(program("spikehelm")),
                 {"run", "cortex", "--scale", "0.05", "--ranks", "3", "--duration", "2", "--backend", "cpu",
                  "--out", folder.filePath("run"), "--at", "0:collective scatter algorithm=ring", "--at",
                  "1:collective alltoall algorithm=bruck", "--at", "1:ping-pong"}),
             0);
    view::Viewer viewer;
    viewer.open(folder.filePath("run").toStdString());
    QWidget& page = turnTo(viewer.window(), 0, "Rounds");
    viewer.window().show();
    QTRY_COMPARE(viewOf(page, "Left rounds").figure().source, Experiment::Source::run);
    QVERIFY(viewOf(page, "Left rounds").figure().counts.startsWith("2 rounds · 6 messages"));
    QVERIFY(!page.findChild<QWidget*>("Run")->isEnabled());
    choose(page, "Right experiment", page.findChild<QComboBox*>("Right experiment")->itemText(1));
    QVERIFY(viewOf(page, "Right rounds").figure().counts.startsWith("2 rounds · 2 messages"));
    QWidget& costs = turnTo(viewer.window(), 1, "What a message costs");
    QTRY_COMPARE(plotOf(costs, "Ping-pong times").lines.size(), size_t{4});
  }
};

QTEST_MAIN(CollectivesPanelTest)
#include "collectives_panel_test.moc"
