// File > New run, construction and its cancelling, drops and recent items, against real engines.
#include <QDropEvent>
#include <QJsonDocument>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QProgressBar>
#include <QRegularExpression>
#include <csignal>

#include "app/view/local_engine.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/protocol/recording.h"
#include "tests/ui/desktop_driving.h"
#include "ui/shell/start/estimator.h"
#include "ui/shell/start/openable.h"
#include "ui/shell/start/recent_items.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/workspace.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

bool drop(QWidget& window, const QUrl& url) {
  QMimeData dragged;
  dragged.setUrls({url});
  QDragEnterEvent enter({200, 200}, Qt::CopyAction | Qt::MoveAction, &dragged, Qt::LeftButton,
                        Qt::ShiftModifier);
  QApplication::sendEvent(&window, &enter);
  if (!enter.isAccepted()) return false;
  QDropEvent release({200, 200}, Qt::CopyAction | Qt::MoveAction, &dragged, Qt::LeftButton,
                     Qt::ShiftModifier);
  QApplication::sendEvent(&window, &release);
  return release.isAccepted() && release.dropAction() == Qt::CopyAction;
}

void put(const QString& path, const std::string& bytes) {
  QDir().mkpath(QFileInfo(path).path());
  write_file(path.toStdString(), bytes);
}

void putRecording(const QString& folder) {
  const RunInfo made = madeRun(2, 2);
  put(folder + "/telemetry.rec",
      std::string(kRecordingHeader) + encode_message(made) + encode_message(*madeFrame(made, 0, 500)));
}

QString dismissError(QWidget& window) {
  auto& box = part<QMessageBox>(window, "Error");
  QString text = box.text();
  QTest::keyClick(&box, Qt::Key_Escape);
  return text;
}

}  // namespace

class StartTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void aNewRunIsWhatWasAskedForAndClosingEndsItInOrder() {
    OwnDesktop own;
    const QString folder = own.path("my runs/first");
    pickFromFileMenu(own.window(), {"New run"});
    QWidget& dialog = part(own.window(), "New run");
    type(dialog, "Scale", "0.25");
    type(dialog, "Ranks", "3");
    type(dialog, "Seed", "18446744073709551615");
    type(dialog, "Run folder", folder);
    choose(dialog, "Back end", "cpu");
    choose(dialog, "Memory level", "1");
    QTRY_VERIFY_WITH_TIMEOUT(words(dialog, "Estimate").contains("a rank"), kPatienceMs);
    const QString estimate = words(dialog, "Estimate");
    press(dialog, "Start");
    own.awaitFrames();
    QTRY_COMPARE(own.desktop.viewers().size(), 1);  // the empty window has given way

    const RunInfo run = own.session().history()->run();
    QVERIFY(run.ranks == 3 && run.seed == UINT64_MAX && run.backend == "cpu" && run.neurons < 11'000);
    QCOMPARE(own.session().latest()->memory_level, "1");
    QVERIFY2(estimate.startsWith(QString::fromStdString(format_count(run.neurons))), qPrintable(estimate));
    QCOMPARE(recentItems(), QStringList{folder});
    QVERIFY(own.hasProcesses() && !QFile::exists(folder + "/construction.txt"));

    own.window().close();
    QTRY_VERIFY_WITH_TIMEOUT(own.desktop.viewers().empty() && !own.hasProcesses(), kPatienceMs);
    const QByteArray report = read_file((folder + "/report.json").toStdString(), 1 << 24).c_str();
    QVERIFY(QJsonDocument::fromJson(report)["spikes"].toInteger() > 0);
    QVERIFY(QFile::exists(folder + "/spikes.h5") && !QFile::exists(folder + "/connection.json"));
  }

  void aSmallMicrocircuitWithItsThalamusOpensOnItsSpikes() {
    OwnDesktop own;
    pickFromFileMenu(own.window(), {"New run"});
    QWidget& dialog = part(own.window(), "New run");
    QVERIFY(dialog.findChild<QWidget*>("Thalamus")->isHidden());
    choose(dialog, "Model", "microcircuit");
    part<QAbstractButton>(dialog, "Thalamus").click();
    type(dialog, "Scale", "0.02");
    type(dialog, "In-degree scale", "0.05");
    type(dialog, "Ranks", "1");
    type(dialog, "Run folder", "");
    choose(dialog, "Back end", "cpu");
    QTRY_VERIFY_WITH_TIMEOUT(words(dialog, "Estimate").startsWith("2,446 neurons and 301,"), kPatienceMs);
    press(dialog, "Start");
    own.awaitFrames();
    QCOMPARE(own.session().history()->run().populations.back().name, "TH");
    const auto& raster = dynamic_cast<PlotView&>(part(own.window(), "Spike times"));
    await("the raster is drawn", [&] { return raster.plot().raster.size() == 9; });
    QVERIFY(!part(own.window(), "Rebalance").isEnabled());
  }

  void theOverviewHasOnlyThePanelsThatSuitTheRun() {
    MadeWindow made;
    const auto panels = [&](uint32_t areas, uint32_t ranks) {
      const RunInfo run = madeRun(areas, ranks);
      made.session.begin(run);
      made.show(madeFrame(run, 0, 1000));
      QStringList names;
      for (const QWidget* figure : figuresIn(made.window.workspace()))
        names << figureId(*figure).section('/', 1);
      return names.join(' ');
    };
    QCOMPARE(panels(1, 1), "firing-rates spike-times");
    QCOMPARE(panels(2, 3), "communication firing-rates load spike-times");
    QCOMPARE(panels(127, 1), "cortex firing-rates rates-in-the-area spike-times");
    QCOMPARE(panels(127, 2), "communication cortex firing-rates load");
  }

  void onlyAnEngineWhoseFilesAreNotKeptIsEverKilled() {
    using namespace std::chrono_literals;
    const QTemporaryDir folder;
    for (const bool kept : {true, false}) {
      // It goes on writing for as long as the test says.
      const QString busy = folder.filePath("busy");
      view::LocalEngine engine(
          {"/bin/sh", "-c", "trap '' TERM; : >$0; while [ -e $0 ]; do sleep 0.05; done", busy.toStdString()},
          kept ? folder.filePath("run").toStdString() : "");
      await("it is busy", [&] { return QFile::exists(busy); });
      engine.finish(false, 0ms);
      for (int look = 0; look < 5; ++look) engine.hasEnded();
      QFile::remove(busy);
      await("it ends", [&] { return engine.hasEnded(); });
      QCOMPARE(engine.process().ended().value_or(ProcessExit{-1}).status, kept ? 0 : 128 + SIGKILL);
    }
  }

  void everyNoteIsShownWhole() {
    const QString second = "<b>" + QString(900, 'x');
    const QByteArray json = R"({"levels": {"2": {"host": {"peak_bytes": 1}}}, "notes": ["first", "second"]})";
    const Estimate estimate = readEstimate(QByteArray(json).replace("second", second.toUtf8()), {}, 9);
    QCOMPARE(estimate.notes, (QStringList{"first", second}));

    RunInfo run = madeRun(1, 1);
    run.notes = {"first", second.toStdString()};
    MadeWindow made(run);
    press(made.window, "Show notes");
    QCOMPARE(part<QPlainTextEdit>(made.window, "Notes").toPlainText(),
             "Note 1 of 2: first\n\nNote 2 of 2: " + second);
    QVERIFY(MadeWindow().window.findChild<QWidget*>("Show notes")->isHidden());
  }

  void theFormSaysWhatIsWrongBeforeAnythingStarts() {
    OwnDesktop own;
    put(own.path("a & b.toml"), "format = 1\n[[population]]\nnme = 3\n");
    QVERIFY(drop(own.window(), QUrl::fromLocalFile(own.path("a & b.toml"))));
    QWidget& dialog = part(own.window(), "New run");
    const auto& start = part<QAbstractButton>(dialog, "Start");
    QTRY_VERIFY_WITH_TIMEOUT(words(dialog, "Estimate").contains("a & b.toml"), kPatienceMs);
    QVERIFY(!start.isEnabled());

    choose(dialog, "Model", "multi-area");
    type(dialog, "Data folder", own.path("no data"));
    QTRY_VERIFY_WITH_TIMEOUT(words(dialog, "Estimate").contains("no data"), kPatienceMs);
    QVERIFY(!start.isEnabled());

    choose(dialog, "Model", "");
    type(dialog, "Model file", source_path("examples/two-populations.toml").c_str());
    QTRY_VERIFY_WITH_TIMEOUT(words(dialog, "Estimate").contains("Predicted"), kPatienceMs);
    QVERIFY(start.isEnabled());
    for (const auto& [field, text, complaint, repair] :
         {std::array<QString, 4>{"Seed", "-1", "whole number", "7"},
          {"Run folder", own.folder.path(), "not empty", ""},
          {"Run folder", own.path("a & b.toml/run"), "is a file", ""}}) {
      type(dialog, field, text);
      QVERIFY2(!start.isEnabled() && words(dialog, "Problem").contains(complaint), qPrintable(text));
      type(dialog, field, repair);
      QVERIFY(start.isEnabled());
    }
    for (const QWidget* each : dialog.findChildren<QWidget*>()) {
      if (each->isVisible() && each->parent() == &dialog && (each->focusPolicy() & Qt::TabFocus) != 0)
        QVERIFY2(!each->accessibleName().isEmpty(), each->metaObject()->className());
    }
  }

  void anEstimateThatDoesNotFitNamesTheWayOut() {
    const QByteArray json =
        R"({"levels": {"2": {"host": {"peak_bytes": 4096}, "device": {"peak_bytes": 2048}},
                                           "procedural": {"host": {"peak_bytes": 1024}}}})";
    const RunRequest request{.ranks = 2};
    QCOMPARE(readEstimate(json, request, 8192).verdict, Estimate::Verdict::fits);
    QVERIFY(readEstimate(json, request, 8192).words.contains("2.0 KiB on its GPU"));
    QCOMPARE(readEstimate(json, request, 8191).verdict, Estimate::Verdict::too_large);
    QVERIFY(readEstimate(json, request, 2048).words.contains("procedural"));
    QVERIFY(readEstimate(json, request, 2047).words.contains("Lower the scale"));
    QCOMPARE(readEstimate(json.left(40), request, 8192).verdict, Estimate::Verdict::unknown);
  }

  void cancellingLeavesNothingBehind_data() {
    QTest::addColumn<QString>("ranks");
    QTest::addColumn<bool>("while_drawing");
    QTest::newRow("one rank, drawing") << "1" << true;
    QTest::newRow("two ranks, drawing") << "2" << true;
    QTest::newRow("two ranks, at once") << "2" << false;
  }

  void cancellingLeavesNothingBehind() {
    QFETCH(QString, ranks);
    QFETCH(bool, while_drawing);
    OwnDesktop own;
    own.viewer().start({program("spikehelm"), "run", "microcircuit", "--ranks", ranks.toStdString(),
                        "--threads", "1", "--backend", "cpu", "--listen"},
                       own.path("run").toStdString());
    if (while_drawing) {
      const auto& bar = part<QProgressBar>(own.window(), "Construction");
      await("the bar moves", [&] { return bar.value() > 0 || own.viewer().failure(); });
      own.viewer().throwIfFailed();
      QVERIFY(bar.value() < bar.maximum() && words(own.window(), "Stage").endsWith('%'));
    }
    press(own.window(), "Cancel start");
    QTRY_COMPARE_WITH_TIMEOUT(words(own.window(), "Progress"), "Cancelled.", kPatienceMs);
    QTRY_VERIFY_WITH_TIMEOUT(!own.hasProcesses(), kPatienceMs);
    QVERIFY(!QFile::exists(own.path("run")) && !own.viewer().failure());
    press(own.window(), "New run button");
    QVERIFY(part(own.window(), "New run").isVisible());
  }

  void aTerminalSeesAllRanksSynapsesDrawn() {
    const QTemporaryDir folder;
    for (const QString level : {"2", "procedural"}) {
      QProcess engine;
      QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
      environment.insert("SPIKEHELM_ON_TERMINAL", "1");
      engine.setProcessEnvironment(environment);
      engine.start(program("spikehelm").c_str(),
                   {"run", "cortex", "--ranks", "2", "--backend", "cpu", "--duration", "1", "--memory-level",
                    level, "--out", folder.filePath(level)});
      QVERIFY(engine.waitForFinished(kPatienceMs));
      const QString shown = engine.readAllStandardError();
      QVERIFY2(shown.contains(QRegularExpression("synapses: (99|100)%")), qPrintable(shown));
    }
  }

  void recordingsOpenByDropMenuKeysAndRecentItem() {
    OwnDesktop own;
    for (const char* name : {"one", "R&D", "three"}) putRecording(own.path(name));
    const auto awaitWindows = [&](size_t count) {
      own.awaitFrames();
      await("a window opens", [&] { return own.desktop.viewers().size() == count; });
      own.awaitFrames();
      return own.session().link() == LinkState::recording;
    };
    QVERIFY(drop(own.window(), QUrl::fromLocalFile(own.path("one/"))));
    QVERIFY(awaitWindows(1));
    pickFromFileMenu(own.window(), {"Open recording"});
    answerFileDialog(part(own.window(), "Choose a path"), own.path("R&D/telemetry.rec"));
    QVERIFY(awaitWindows(2));
    pickFromFileMenu(own.window(), {"Open recent", "/one"});
    QVERIFY(awaitWindows(3));
    QCOMPARE(recentItems(), QStringList({own.path("one"), own.path("R&D")}));

    QDir(own.path("one")).removeRecursively();
    pickFromFileMenu(own.window(), {"Open recent", "/one"});
    QVERIFY(dismissError(own.window()).contains("no such file"));
    QCOMPARE(recentItems(), QStringList{own.path("R&D")});
    put(own.path("bad.rec"), "<b>no recording</b>");
    QVERIFY(drop(own.window(), QUrl::fromLocalFile(own.path("bad.rec"))));
    QVERIFY(dismissError(own.window()).contains("bad.rec"));
    QCOMPARE(own.desktop.viewers().size(), 3);
    QVERIFY(!drop(own.window(), QUrl("mailto:nobody")));

    for (int i = 0; i < 20; ++i) rememberItem(own.path(QString::number(i)));
    QCOMPARE(recentItems().size(), kMostRecentItems);
    pickFromFileMenu(own.window(), {"Open recent", "Clear"});
    QVERIFY(recentItems().isEmpty());

    own.window().activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&own.window(), kPatienceMs));
    QTest::keyClick(&own.window(), Qt::Key_O, Qt::ControlModifier | Qt::ShiftModifier);
    QVERIFY(words(part(own.window(), "Attach to an engine"), "Engines found").contains("--listen"));
  }

  void droppedThingsAreToldApart() {
    const QTemporaryDir folder;
    const auto seen = [&](const QString& name, const std::string& bytes) {
      if (!bytes.empty()) put(folder.filePath(name), bytes);
      const Openable item = identify(folder.filePath(name));
      return (item.kind == Openable::Kind::model ? "model " : "run ") +
             QDir(folder.path()).relativeFilePath(item.path);
    };
    QCOMPARE(seen("Mine.TOML", "format = 1"), "model Mine.TOML");
    QCOMPARE(seen("circuit/config.json", "{}"), "model circuit/config.json");
    QCOMPARE(seen("circuit", ""), "model circuit/config.json");
    QCOMPARE(seen("tunnel.json", "{\"token\": \"x\"}"), "run tunnel.json");
    QCOMPARE(seen("run/telemetry.rec", "x"), "run run");
    QCOMPARE(seen("run/report.json", "{}"), "run run");
    QCOMPARE(seen("run/spikes.h5", "x"), "run run");
    QVERIFY_THROWS_EXCEPTION(InputError, seen("papers/one.pdf", "x"));
    QVERIFY_THROWS_EXCEPTION(InputError, seen("papers", ""));
  }
};

QTEST_MAIN(StartTest)
#include "start_test.moc"
