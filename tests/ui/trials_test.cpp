// The Trials page and the words for the commands of an experiment, on made frames and on real runs.
#include <QDoubleSpinBox>
#include <QTreeWidget>
#include <random>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/store/lines.h"
#include "ui/store/stimuli.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/experiment/trial_response.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
using namespace spikehelm::ui::experiment;

namespace {

using Verdict = TrialResponse::Verdict;

Outcome applied(const std::string& command, double time_ms, const std::string& details = "{}") {
  return {.command = command, .time_ms = time_ms, .applied = true, .details = details};
}

// The outcomes of set 1 in the steps (begin, end].
std::vector<Outcome> trialsIn(uint64_t begin, uint64_t end, uint64_t first, uint64_t period, uint64_t count) {
  const std::string each = "stimulate A0 current=1 duration=5";
  std::vector<Outcome> outcomes;
  for (uint64_t trial = 0, step = first; trial < count && step <= end; ++trial, step += period) {
    if (step <= begin) continue;
    if (trial == 0) {
      outcomes.push_back(applied(fmt::format("trials {} every={} {}", count, period / 10.0, each),
                                 step / 10.0, R"({"trial_set":1})"));
    }
    outcomes.push_back(applied(each, step / 10.0, fmt::format(R"({{"trial_set":1,"trial":{}}})", trial + 1)));
  }
  return outcomes;
}

QWidget& reveal(MainWindow& window, Session& session, const QString& id) {
  window.selectWorkspace("experiment");
  for (QWidget* figure : figuresIn(window)) {
    if (figureId(*figure) != "experiment/" + id) continue;
    ui::reveal(*figure);
    session.refreshViews();
    session.publish();
    return *figure;
  }
  throw std::runtime_error("there is no figure " + id.toStdString());
}

// Trials of 1,000 Poisson neurons in bins of 1 ms, with an input of 10 ms every 200 ms.
TrialAverage poissonAverage(int trials, std::mt19937& random,
                            const std::function<double(int trial, double ms)>& hz) {
  TrialAverage average{Psth({200, 0.1, 10}, {1000}), 0.1, 200, 10};
  for (int trial = 0; trial < trials; ++trial) {
    for (size_t bin = 0; bin < average.psth.bins().size(); ++bin) {
      const uint64_t spikes = std::poisson_distribution<uint64_t>(hz(trial, average.edgeMs(bin)))(random);
      average.psth.add(bin, {&spikes, 1});
    }
  }
  return average;
}

}  // namespace

class TrialsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void aResponseIsToldFromNoise() {
    std::mt19937 random(1);
    const auto verdictOf = [&](int trials, auto hz) {
      return responseOf(poissonAverage(trials, random, hz), 0);
    };
    const auto pulse = [](int, double ms) { return ms >= 4 && ms < 9 ? (ms == 6 ? 60.0 : 25.0) : 5.0; };
    const TrialResponse rise = verdictOf(20, pulse);
    QVERIFY(rise.verdict == Verdict::rises);
    QCOMPARE(rise.latency_ms, 5.0);
    QCOMPARE(rise.peak_ms, 7.0);
    QVERIFY(std::abs(rise.peak_hz - 60) < 6 && std::abs(rise.baseline_hz - 5) < 0.2);
    QVERIFY(std::abs(rise.change_hz - (55 + 4 * 20) / 20.0) < 0.6);
    const TrialResponse fall = verdictOf(20, [](int, double ms) { return ms >= 2 && ms < 12 ? 0.01 : 8.0; });
    QVERIFY(fall.verdict == Verdict::falls && fall.latency_ms == 3 && fall.peak_hz < 0.1);
    QVERIFY(verdictOf(20, [](int, double ms) { return ms >= 0 && ms < 90 ? 6.0 : 5.0; }).verdict ==
            Verdict::rises);

    QVERIFY(verdictOf(2, pulse).verdict == Verdict::too_few_trials);
    const auto burst = [](int trial, double ms) { return trial == 3 && ms == 50 ? 300.0 : 5.0; };
    QVERIFY(verdictOf(20, burst).verdict == Verdict::unclear);
    int found = 0;
    for (int round = 0; round < 100; ++round)
      found += verdictOf(10, [](int, double) { return 5.0; }).verdict != Verdict::none;
    QVERIFY2(found <= 3, qPrintable(QString::number(found)));
    TrialAverage unbroken = poissonAverage(5, random, pulse);
    unbroken.input_ms = 200;
    QVERIFY(responseOf(unbroken, 0).verdict == Verdict::no_baseline);
  }

  void oldTrialsOutlastIdleTimeAndAreThenReportedMissing() {
    const RunInfo run = madeRun(2, 1);
    const TrialRows rows = trialRows(run, Grouping::areas, {"A1", "absent"});
    for (const auto& [count, all_kept] : {std::pair(10, true), {1000, false}}) {
      TrialHistory history(run, 100'000);
      for (uint64_t step = 0; step < 300'000; step += 250) {
        const auto frame = madeFrame(run, step, step + 250);
        frame->outcomes = trialsIn(step, step + 250, 1000, 200, count);
        history.add(*frame);
        QVERIFY(history.bytes() <= 100'000);
      }
      const TrialAverage average =
          TrialAverager().average(run, history, history.sets().at(1), 0, rows, 20, 3e4);
      QCOMPARE(average.given, size_t(count));
      QCOMPARE(average.counted == average.given, all_kept);
      QVERIFY(average.counted > 0);
      QCOMPARE(average.psth.rate(7, 0).mean_hz, 500.0);  // five spikes in each step from 100 neurons
      QVERIFY(responseOf(average, 1).verdict == Verdict::no_neurons);
    }
  }

  void theProtocolIsSentAndItsTrialsBuildUpQuietly() {
    MadeWindow made;
    QWidget& psth = reveal(made.window, made.session, "psth");
    made.window.findChild<QComboBox*>("Trial target")->setCurrentText("*/I");
    made.window.findChild<QComboBox*>("Trial input")->setCurrentText("Silence");
    made.window.findChild<QDoubleSpinBox*>("Trial duration")->stepBy(-4);
    click(made.window, "Start trials");
    QCOMPARE(made.sent, QStringList{"trials 20 every=500 silence */I duration=50"});

    // The onsets are off the grid of the counts, and A1 answers from 3 ms after each.
    const auto firing = [](uint64_t step, size_t population) {
      return population == 2 && step >= 1503 && (step - 1503) % 400 / 10 == 3 ? 9 : 1;
    };
    const auto frame = madeFrame(made.run, 1000, 3000, firing);
    frame->outcomes = trialsIn(1000, 3000, 1503, 400, 20);
    frame->trials_to_come = 16;
    made.show(frame);
    QCOMPARE(line(made.window, "Trial progress"), "Set 1: 4 of 20 trials.");
    QVERIFY2(line(made.window, "Notice").contains("Trial set 1 has 20 trials"),
             qPrintable(line(made.window, "Notice")));
    QVERIFY(std::ranges::any_of(psth.window()->findChildren<QWidget*>(), [](const QWidget* each) {
      return each->accessibleDescription().contains("Onsets are moved up to 0.3 ms back");
    }));
    const Table responses = tableOf(reveal(made.window, made.session, "trial-responses"));
    QCOMPARE(responses.rows[0][2], "no response");
    QCOMPARE(responses.rows[1].mid(1, 4), (QVariantList{"A1", "rises", 200.0, 4.0}));
    click(made.window, "Cancel trials");
    QCOMPARE(made.sent.last(), "cancel");

    made.session.seek(200);
    QCOMPARE(tableOf(reveal(made.window, made.session, "trial-responses")).rows[1][2], "too few trials");
    made.window.findChild<QWidget*>("Command log dock")->show();
    const QTreeWidget& log = *made.window.findChild<QTreeWidget*>("Commands");
    QCOMPARE(log.topLevelItemCount(), 1);
    QCOMPARE(log.topLevelItem(0)->childCount(), 4);
  }

  void aRecordingGivesTheExportsValues() {
    QTemporaryDir folder;
    const auto spikehelm = [&](const QString& words) {
      QProcess process;
      process.start(program("spikehelm").c_str(), QProcess::splitCommand(words.arg(folder.filePath("run"))));
      process.waitForFinished(kPatienceMs);
      return QString(process.readAllStandardOutput());
    };
    spikehelm(
        "run brunel --scale 0.02 --indegree-scale 0.02 --threads 1 --warmup 0 --duration 300 --out %1 "
        "--at \"10.3:trials 9 every=40.7 stimulate E rate=900 weight=0.5 duration=3\" --at \"200:rewind "
        "110\" "
        "--at \"230:scale I E 0.5\"");
    view::Viewer viewer;
    viewer.open(folder.filePath("run").toStdString());
    viewer.window().show();
    viewer.waitUntil([&] { return viewer.session().latest() != nullptr && !viewer.isLoading(); });
    QCOMPARE(markLabel(viewer.session().lines().changes(1).value().at(0)), "Trial set 1");
    QWidget& psth = reveal(viewer.window(), viewer.session(), "psth");
    viewer.waitUntil([&] { return viewer.session().compared() != nullptr; });
    choose(viewer.window(), "PSTH bin", "0.5");
    viewer.session().publish();

    QStringList expected =
        spikehelm("export %1 --format psth --bin 0.5").split('\n', Qt::SkipEmptyParts).mid(1);
    const qsizetype of_present_line = expected.size();
    expected
        << spikehelm("export %1/branches/1 --format psth --bin 0.5").split('\n', Qt::SkipEmptyParts).mid(1);
    const Table shown = tableOf(psth);
    QVERIFY(of_present_line > 200);
    QCOMPARE(std::ssize(shown.rows), expected.size());
    for (qsizetype row = 0; row < expected.size(); ++row) {
      const QStringList fields = expected[row].split(',');
      QCOMPARE(shown.rows[row].mid(0, 2),
               (QVariantList{row < of_present_line ? "Set 1" : "Set 1 of Branch 1", fields[1]}));
      for (int column = 2; column < 6; ++column)
        QVERIFY2(std::abs(shown.rows[row][column].toDouble() - fields[column].toDouble()) < 1e-9,
                 qPrintable(expected[row]));
    }
  }

  void aStimulusEndsWhenCancelHasReachedAllOfIt() {
    History history(madeRun(2, 1));
    const auto frame = madeFrame(history.run(), 0, 1000);
    frame->outcomes = {applied("stimulate A0 current=1 duration=90", 5),
                       applied("stimulate all current=1", 6), applied("cancel */E", 20),
                       applied("cancel A0/I", 30), applied("cancel", 50)};
    history.add(frame);
    const std::vector<Stimulus> stimuli = stimuliOf(history);
    QCOMPARE(stimuli.at(0).time.to_ms, 30.0);
    QCOMPARE(stimuli.at(1).time.to_ms, 50.0);
  }

  void theCommandsOfAnExperimentHaveWords() {
    const std::pair<Outcome, const char*> cases[] = {
        {applied("set E V_th=-50.125 I_e=model", 1),
         "Set V_th to -50.125 and I_e to the model's value in E."},
        {applied("scale I %2 0.5", 1), "The weights from I to %2 are now 0.5× the model's."},
        {applied("drive all 1", 1), "The rates of the Poisson input to all are the model's again."},
        {applied("silence I off", 1), "I may fire again."},
        {applied("stimulate E current=50 frequency=40", 1),
         "Stimulating E with a sine of 50 pA at 40 Hz for 200 ms of model time."},
        {applied("cancel E", 1, R"({"stimuli":0,"trials":1})"), "Cancelled 1 trial still to come in E."},
        {applied("silence I duration=5", 1, R"({"trial_set":2,"trial":7})"),
         "Trial 7 of set 2: Silencing I for 5 ms of model time."},
        {applied("rewind 100", 100, R"({"branch":3,"from_ms":1500})"),
         "Went back from 1,500.0 ms to 100.0 ms. What came after is kept as branch 3."}};
    for (const auto& [outcome, sentence] : cases) QCOMPARE(describe(outcome), sentence);
  }
};

QTEST_MAIN(TrialsTest)
#include "trials_test.moc"
