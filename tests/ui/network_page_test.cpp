// The Experiment workspace's Network page: its bands, its matrix and sliders, and saving an experiment.
#include <QCheckBox>
#include <QPlainTextEdit>
#include <QProcess>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "tests/ui/mouse_driving.h"
#include "ui/store/branching.h"
#include "ui/store/periods.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/saving.h"
#include "ui/workspaces/experiment/saved_experiment.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
using namespace spikehelm::ui::experiment;

namespace {

// Within each area, every population reaches both. Each area's E also reaches the next area's.
RunInfo editableRun(uint32_t areas) {
  RunInfo run = madeRun(areas, 1);
  for (uint32_t p = 0; p < 2 * areas; ++p) {
    run.populations[p].weight_unit = "pA";
    run.populations[p].raster_stride = 1;
    run.populations[p].drive_hz = p % 2 == 0 ? 1000 : 0;
    run.parameters.push_back({p, "V_th", "mV", -1e6, 1e6, -50});
    run.parameters.push_back({p, "V_m", "mV", -1e6, 1e6, -65, false, true});
    for (const uint32_t target : {p & ~1U, p | 1U})
      run.projections.push_back({p, target, 800, p % 2 == 0 ? 10.0 : -40.0});
    if (p % 2 == 0 && areas > 1) run.projections.push_back({p, (p + 2) % (2 * areas), 80, 10});
  }
  return run;
}

QStringList periodsAfter(const std::vector<std::pair<double, std::string>>& commands) {
  History history(editableRun(2));
  auto frame = madeFrame(history.run(), 0, 10000);
  for (const auto& [time_ms, command] : commands)
    frame->outcomes.push_back({"test", 0, command, time_ms, true});
  history.add(frame);
  QStringList found;
  for (const Period& each : periodsIn(history, {0, 1000})) {
    found << QString("%1: %2 to %3, %4")
                 .arg(each.label)
                 .arg(each.time.from_ms)
                 .arg(each.time.to_ms)
                 .arg(each.populations.size());
  }
  return found;
}

struct MadePage : MadeWindow {
  explicit MadePage(uint32_t areas) : MadeWindow(editableRun(areas)) {
    window.resize(1280, 720);
    window.selectWorkspace("experiment");
    require(QTest::qWaitForWindowExposed(&window), "the window appears");
    answer({}, {});
  }

  void answer(std::vector<Outcome> outcomes, std::vector<EditInForce> edits) {
    const uint64_t begin = std::llround(session.latestMs() / run.dt_ms);
    auto frame = madeFrame(run, begin, begin + 100);
    frame->sequence = session.latest()->sequence + 1;
    for (Outcome& each : outcomes) each.time_ms = frame->begin_ms;
    frame->outcomes = std::move(outcomes);
    frame->edits = std::move(edits);
    show(frame);
  }

  QString shown(const QString& name) { return part<QAbstractSpinBox>(window, name + " value").text(); }
  bool isMarked(const QString& name) { return window.findChild<QWidget*>("Reset " + name)->isVisible(); }
};

Outcome applied(const QString& command) { return {"window", 1, command.toStdString(), 0, true}; }

QString digestOfScript(const QString& script, const QString& folder) {
  QProcess shell;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PATH",
                     QString(program("spikehelm").parent_path().c_str()) + ':' + environment.value("PATH"));
  shell.setProcessEnvironment(environment);
  shell.start(script, {"--threads", "1", "--record", "none", "--out", folder});
  require(shell.waitForFinished(kPatienceMs) && shell.exitCode() == 0, shell.readAllStandardError());
  const std::string report = read_file((folder + "/report.json").toStdString(), 1 << 24);
  return QJsonDocument::fromJson(QByteArray::fromStdString(report))["spike_digest"].toString();
}

}  // namespace

class NetworkPageTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void bandsHaveTheirTrueLength() {
    QCOMPARE(periodsAfter({{10, "stimulate A0 current=1 duration=500"},
                           {20, "silence */I"},
                           {30, "cancel A0/E"},
                           {40, "silence A1 off"},
                           {50, "cancel"},
                           {60, "stimulate all current=1"}}),
             QStringList({"Stimulate A0: 10 to 30, 2", "Silence */I: 20 to 40, 2",
                          "Stimulate A0 (part): 30 to 50, 1", "Silence */I (part): 40 to inf, 1",
                          "Stimulate all: 60 to 260, 4"}));
    QCOMPARE(periodsAfter({{10, "scale */I all 0.5"},
                           {20, "scale A0 A0 1"},
                           {30, "scale A1/I A1 2"},
                           {40, "set A0 V_th=-40 V_m=-70"},
                           {50, "drive all 2"},
                           {60, "set all V_th=model"},
                           {70, "drive */E 1"}}),
             QStringList({"*/I → all ×0.5: 10 to 30, 4", "A1/I → A1 ×2: 30 to inf, 2",
                          "A0 V_th = -40: 40 to 60, 2", "A0 V_m = -70: 40 to 40, 2",
                          "Drive all ×2: 50 to 70, 4"}));
  }

  void aWindowThatAttachedLateShowsEarlierEdits() {
    History history(editableRun(1));
    auto frame = madeFrame(history.run(), 5000, 6000);
    frame->sequence = 100;
    frame->edits = {{"drive", "", "", "all", 2}};
    history.add(frame);
    const std::vector<Period> periods = periodsIn(history, {0, 1000});
    QCOMPARE(periods.size(), 1U);
    QCOMPARE(periods[0].time.from_ms, 500.0);
  }

  void namesStandForExactlyTheirPopulations() {
    RunInfo run = editableRun(4);
    run.areas[0].name = "all";
    run.areas[1].name = "two \"words\"";
    for (PopulationInfo& each : run.populations) each.name.replace(0, 2, run.areas[each.area].name);
    run.populations[7].neuron = "spike_source";
    for (uint32_t chosen = 1; chosen < 256; ++chosen) {
      std::vector<uint32_t> wanted, found;
      for (uint32_t p = 0; p < 8; ++p) {
        if ((chosen >> p & 1) != 0) wanted.push_back(p);
      }
      for (const std::string& command : silenceCommands(run, {{}, wanted}, true)) {
        std::ranges::copy(find_targets(run, parse_command(command).text("target"), SpikeSources::included),
                          std::back_inserter(found));
      }
      std::ranges::sort(found);
      QCOMPARE(found, wanted);
    }
  }

  void aDragSendsLittleAndShowsWhatIsInForce() {
    MadePage page(1);
    dragInMatrix(page.window, "A0/I", "A0/E", -40);
    QCOMPARE(page.sent.size(), 1);  // the rest waits for the answer
    QCOMPARE(page.shown("Strength"), "0.5 ×");
    QVERIFY(!page.isMarked("Strength"));
    page.answer({applied(page.sent[0])}, {{"scale", "", "A0/I", "A0/E", 0.95}});
    QTRY_COMPARE(page.sent.size(), 2);
    QCOMPARE(page.sent[1], "scale A0/I A0/E 0.5");

    page.answer({{"window", 2, "scale A0/I A0/E 0.5", 0, false, "it is too much"}},
                {{"scale", "", "A0/I", "A0/E", 0.95}});
    QTRY_COMPARE(page.shown("Strength"), "0.95 ×");
    QCOMPARE(words(page.window, "Refusal"), "Refused: it is too much.");
    QVERIFY(page.isMarked("Strength"));
    const Table cells = tableOf(*part(page.window, "Connectivity").parentWidget());
    QCOMPARE(cells.rows[1], QVariantList({"A0/I", "A0/E", 800, -380, -400, "pA", 0.95}));
    press(page.window, "Reset Strength");
    QTRY_COMPARE(page.sent.last(), "scale A0/I A0/E 1");
  }

  void wideChoicesTakeOneCommand() {
    MadePage page(127);
    const auto sends = [&](const QString& command) {
      await(command, [&] { return page.sent.contains(command); });
      page.answer({applied(command)}, {});
    };
    clickItem(page.window, "Source populations", "All inhibitory");
    type(page.window, "Strength value", "0.123");
    QTest::keyClick(&part(page.window, "Strength value"), Qt::Key_Return);
    sends("scale A*/I all 0.123");
    clickItem(page.window, "Matrix shown", "Between areas");
    QCOMPARE(part<MatrixView>(page.window, "Connectivity").matrix().cells.size(), 127U * 127);
    dragInMatrix(page.window, "", "A3", 0);
    press(page.window, "Set V_m");
    sends("set A3 V_m=-65");
    QTest::mouseClick(&part(page.window, "Silence"), Qt::LeftButton, {}, {8, 8});
    sends("silence A3");
    QCOMPARE(page.sent.size(), 3);
  }

  void aDragInThePastAsksOnceAndCanBeDeclined() {
    MadePage page(1);
    page.session.seek(50);
    page.session.publish();
    dragFactor(page.window, "Drive", 2);
    QCOMPARE(page.session.branching().held(), std::vector<std::string>{"drive A0 2"});
    press(page.window, "Do not act");
    QTRY_COMPARE(page.shown("Drive"), "1 ×");
    QVERIFY(page.sent.isEmpty());
  }

  void aRecordingShowsTheEditsAtTheCursor() {
    MadePage page(2);
    page.answer({}, {{"set", "V_th", "", "A0", -45}, {"drive", "", "", "all", 2}});
    QCOMPARE(page.shown("V_th"), "varies");
    page.answer({}, {{"set", "V_th", "", "all", -40}});
    page.session.setLink(LinkState::recording);
    page.session.publish();
    QCOMPARE(page.shown("V_th"), "-40 mV");
    QCOMPARE(page.shown("Drive"), "1 ×");
    page.session.seek(115);
    page.session.publish();
    QCOMPARE(page.shown("Drive"), "2 ×");
    QVERIFY(!part(page.window, "Drive").isEnabled() && !part(page.window, "Reset all").isEnabled());
    dragInMatrix(page.window, "A0/E", "A0/E", 20);
    QVERIFY(page.sent.isEmpty());
  }

  void theTimePlotsLineUpAndFollowTheBin() {
    MadePage page(1);
    clickItem(page.window, "Time shown", "Last 200 ms");
    clickItem(page.window, "Rate bin", "Bin: 5 ms");
    page.answer({applied("stimulate A0/E current=1 duration=4")}, {});
    const auto& rates = part<PlotView>(page.window, "Population rates");
    QCOMPARE(rates.plot().lines[0].points[1].x() - rates.plot().lines[0].points[0].x(), 5.0);
    const auto edges = [&](const PlotView& view) {
      const QRectF area = dataArea(view.plot(), view.rect()).translated(view.mapTo(&page.window, QPoint()));
      return QList<double>{area.left(), area.right(), view.plot().x.low, view.plot().x.high,
                           view.plot().marks.at(0).until.value()};
    };
    QCOMPARE(edges(rates).last(), 114.0);
    for (const char* name : {"Raster", "Potentials"})
      QCOMPARE(edges(part<PlotView>(page.window, name)), edges(rates));

    const QTemporaryDir folder;
    const auto& raster = part<PlotView>(page.window, "Raster");
    saveFigure(*raster.parentWidget(), folder.filePath("raster.svg").toStdString());
    QVERIFY(read_file(folder.filePath("raster.svg").toStdString(), 1 << 24).find("Model time (ms)") !=
            std::string::npos);
    QVERIFY(!raster.plot().x.labelled);
  }

  void aSavedExperimentRepeatsThePresentLine() {
    const OwnDesktop own;
    own.viewer().start({program("spikehelm"), "run", "microcircuit", "--scale", "0.05", "--indegree-scale",
                        "0.05", "--seed", "7", "--threads", "1", "--backend", "cpu", "--listen", "--paused"},
                       own.path("run").toStdString());
    Session& session = own.session();
    await("the engine listens", [&] { return session.canSteer(); });
    QWidget& window = own.window();
    clickTab(window, "Workspaces", "Experiment");
    const auto does = [&](const std::function<void()>& act) {
      const size_t before = session.history()->answers().size();
      act();
      await("the engine answers", [&] { return session.history()->answers().size() > before; });
      session.publish();
    };
    const auto step = [&](double ms) {
      const double end_ms = session.latestMs() + ms;
      session.request(fmt::format("step {}", ms));
      await("the step ends",
            [&] { return session.latestMs() > end_ms - 0.05 && session.latest()->busy_with.empty(); });
      session.publish();
    };
    step(20.3);
    does([&] { dragInMatrix(window, "L4I", "", -40); });
    does([&] { session.request("trials 4 every=15 stimulate L4E current=200 duration=5"); });
    step(20);
    does([&] { dragFactor(window, "Drive", 1.5); });
    step(20);
    does([&] { session.request("rewind 35"); });
    await("the rewind ends", [&] { return session.latestMs() == 35 && !session.latest()->repeated; });
    does([&] { dragSlider(window, "V_th", 0); });
    QTRY_VERIFY(words(window, "Refusal").contains("V_reset"));
    QTRY_COMPARE(part<QAbstractSpinBox>(window, "V_th value").text(), "-50 mV");
    does([&] { dragSlider(window, "V_th", 36); });
    step(20);
    does([&] { press(window, "Reset all"); });
    QTRY_VERIFY(session.latest()->edits.empty());
    step(20);

    press(window, "Save experiment");
    await("the dialog for saving opens", [] { return QApplication::activeModalWidget() != nullptr; });
    answerFileDialog(*QApplication::activeModalWidget(), own.path("it's $x"));
    QVERIFY(
        part<QPlainTextEdit>(window, "Command line").toPlainText().contains("--duration 75 --commands '/"));
    const std::string commands = read_file(own.path("it's $x.commands").toStdString(), 1 << 20);
    QCOMPARE(commands,
             "# spikehelm commands 1\n20.3:scale L4I all 0.5\n"
             "20.3:trials 4 every=15 stimulate L4E current=200 duration=5\n35:set all V_th=-52\n"
             "55:scale all all 1\n55:set all V_th=model\n");
    QCOMPARE(digestOfScript(own.path("it's $x.sh"), own.path("again")).toStdString(),
             format_digest(session.latest()->spike_digest));

    QCOMPARE(QProcess::execute(program("spikehelm-view").c_str(),
                               {own.path("again"), "--figure", "experiment/raster", "--time", "60", "--span",
                                "20", "--out", own.path("raster.csv")}),
             0);
    const QStringList spikes =
        text(read_file(own.path("raster.csv").toStdString(), 1 << 24)).trimmed().split('\n');
    QVERIFY(spikes.size() > 1);
    for (const QString& row : spikes.mid(1))
      QVERIFY2(std::abs(row.section(',', -1).toDouble() - 50) <= 10, qPrintable(row));

    Session late;
    late.begin(session.history()->run());
    late.add(std::make_shared<Frame>(*session.latest()));
    QVERIFY_THROWS_EXCEPTION(InputError, SavedExperiment{late});
    late.setFolder(session.folder());
    const std::filesystem::path file = own.path("late.commands").toStdString();
    write_file(SavedExperiment::scriptOf(file), "the user's own");
    QVERIFY_THROWS_EXCEPTION(InputError, SavedExperiment(late).save(file));
    std::filesystem::remove(SavedExperiment::scriptOf(file));
    SavedExperiment(late).save(file);
    QCOMPARE(read_file(file, 1 << 20), commands);
  }
};

QTEST_MAIN(NetworkPageTest)
#include "network_page_test.moc"
