// A history that is fed through rewinds must equal one that is fed the surviving line alone.
#include <QtTest/qtest.h>
#include <QSignalSpy>
#include <random>

#include "tests/ui/made_run.h"
#include "ui/store/branching.h"
#include "ui/store/lines.h"
#include "ui/store/outcome_cursor.h"
#include "ui/store/session.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

using Frames = std::vector<std::shared_ptr<Frame>>;

// Sends frames as the engine does. The spikes depend on the step and on the number of commands before it.
struct MadeEngine {
  explicit MadeEngine(uint32_t seed, HistoryLimits limits = {}) : random(seed) {
    run.counts_steps = true;
    session.begin(run, limits);
    session.setLink(LinkState::live);
  }

  void send(uint64_t end, const std::string& command = {}) {
    const uint64_t begin = std::exchange(now, end), given = commands.size();
    const auto frame =
        madeFrame(run, begin, end, [&](uint64_t step, size_t p) { return (step * 7 + p + given) % 5; });
    if (end > begin) {
      frame->raster = {{0, static_cast<uint32_t>(given % 80), 1}};
      frame->step_counts = {(given + 1) * run.areas.size() * (end - begin)};
      frame->instructions.push_back({.step = begin, .begin_s = 0, .end_s = 1.0 + given});
      boundaries.push_back(end);
    }
    if (!command.empty()) {
      frame->outcomes = {{"test", repeated ? 0 : ++tickets, command, frame->end_ms, true}};
      if (changes_spikes(parse_command(command))) commands.emplace_back(now, command);
    }
    frame->sequence = sequence++;
    frame->branches = branches;
    frame->repeated = repeated;
    line.push_back(std::make_shared<Frame>(*frame));
    session.add(frame);
  }

  void runTo(uint64_t end) {
    while (now < end) send(std::min(end, now + 1 + random() % 40));
  }

  void rewind(uint64_t fork, uint64_t restart) {
    branches.push_back({fork * run.dt_ms, now * run.dt_ms, restart * run.dt_ms});
    abandoned.push_back(line);
    std::erase_if(line, [&](const auto& frame) { return frame->begin_ms >= restart * run.dt_ms; });
    for (auto& frame : line) {
      if (frame->end_ms < restart * run.dt_ms) continue;
      frame = std::make_shared<Frame>(*frame);
      frame->outcomes.clear();
    }
    std::erase_if(boundaries, [&](uint64_t step) { return step > restart; });
    const auto before = commands;
    std::erase_if(commands, [&](const auto& given) { return given.first >= restart; });
    repeated = true;
    send(now = restart);
    for (const auto& [step, command] : before) {
      if (step < restart || step >= fork) continue;
      runTo(step);
      send(step, command);
    }
    runTo(fork);
    repeated = false;
    send(fork, fmt::format("rewind {:g}", fork * run.dt_ms));
  }

  void actAtRandom() {
    const uint32_t choice = random() % 10;
    if (choice < 5) return runTo(now + random() % 200);
    if (choice < 8)
      return send(now + random() % 3, choice == 7 ? "speed 1" : fmt::format("drive A0 {}", tickets));
    const uint64_t restart = boundaries[random() % boundaries.size()];
    rewind(restart + (random() % 3 == 0 ? 0 : random() % (now - restart + 1)), restart);
  }

  History fedWith(const Frames& frames, HistoryLimits limits = {}) const {
    History history(run, limits);
    for (const auto& frame : frames) {
      const auto plain = std::make_shared<Frame>(*frame);
      plain->branches.clear();
      history.add(plain);
    }
    return history;
  }

  RunInfo run = madeRun(2, 2);
  std::mt19937 random;
  Session session;
  uint64_t now = 0, sequence = 0, tickets = 0;
  bool repeated = false;
  std::vector<uint64_t> boundaries = {0};
  std::vector<std::pair<uint64_t, std::string>> commands;
  std::vector<Branch> branches;
  Frames line;
  std::vector<Frames> abandoned;
};

QString ratesAndOutcomesOf(const History& history) {
  QString words;
  QTextStream out(&words);
  out << history.kept().from_ms << ' ' << history.kept().to_ms << '\n';
  for (const Sample& sample : history.series(firingRates(Grouping::populations), history.kept()).samples) {
    out << sample.time.from_ms << ' ' << sample.time.to_ms << ' ' << sample.model_ms;
    for (const double value : sample.values) out << ' ' << value;
    out << '\n';
  }
  for (const Outcome& outcome : history.outcomes()) out << outcome.time_ms << outcome.command.c_str() << '\n';
  for (const SpikeCommand& given : history.commands()) out << given.outcome.time_ms << ' ';
  return words;
}

QString allOf(const History& history) {
  QString words = ratesAndOutcomesOf(history);
  QTextStream out(&words);
  const TimeRange all{0, 1e9};
  out << history.work(all).wall_s << ' ' << history.pace() << '\n';
  for (const auto& [frame, share] : history.framesIn(all)) {
    out << frame->sequence << ' ' << share << ' ';
    out << history.traces().nearest(frame->begin_ms, false)->instructions[0].end_s << '\n';
  }
  if (const auto last = history.traces().nearest(all.to_ms, false)) out << last->time_ms << '\n';
  for (const TimedSpike& spike : history.neurons().spikes(0, all))
    out << spike.time_ms << ' ' << spike.neuron << ' ';
  for (const double spikes : history.steps().counts({}, all, 1'000'000).spikes) out << spikes << ' ';
  return words;
}

}  // namespace

class RewoundHistoryTest : public QObject {
  Q_OBJECT

 private slots:
  void itEqualsTheSurvivingLineAndKeepsTheOthers() {
    for (uint32_t seed = 0; seed < 60; ++seed) {
      MadeEngine engine(seed);
      OutcomeCursor cursor;
      uint64_t answered = 0;
      for (int turn = 0; turn < 40; ++turn) {
        engine.actAtRandom();
        for (const Outcome* outcome : cursor.takeNew(*engine.session.history()))
          QCOMPARE(outcome->ticket, ++answered);
      }
      QCOMPARE(answered, engine.tickets);
      QCOMPARE(allOf(*engine.session.history()), allOf(engine.fedWith(engine.line)));
      QVERIFY(engine.session.history()->hasAllCommands());
      for (size_t k = 0; k < engine.abandoned.size(); ++k) {
        if (engine.abandoned[k].empty()) continue;
        QCOMPARE(ratesAndOutcomesOf(*engine.session.lines().history(k + 1)),
                 ratesAndOutcomesOf(engine.fedWith(engine.abandoned[k])));
      }
    }
  }

  // The summary's buckets are 10 ms wide here, and the detail is still there to split one.
  void theSummaryIsCutExactly() {
    for (uint32_t seed = 0; seed < 60; ++seed) {
      std::mt19937 random(seed);
      const RunInfo run = madeRun(2, 2);
      const uint64_t restart = 300 + random() % 900;
      for (const auto sampling : {Metric::Sampling::per_bin, Metric::Sampling::per_frame}) {
        SeriesStore cut(run, sampling, 1 << 20, 1), plain = cut;
        for (SeriesStore* store : {&cut, &plain}) store->add(run, *madeFrame(run, 0, restart));
        cut.add(run, *madeFrame(run, restart, 1500, [](uint64_t, size_t) { return 9; }));
        cut.cutAt(run, restart * run.dt_ms);
        for (SeriesStore* store : {&cut, &plain}) store->add(run, *madeFrame(run, restart, 1500));
        const Metric& metric =
            sampling == Metric::Sampling::per_bin ? firingRates(Grouping::areas) : kUsefulTime;
        QCOMPARE(cut.summary(run, metric).resolution_ms, 10.0);
        for (int bucket = 0; bucket < 15; ++bucket) {
          const TimeRange range{10.0 * bucket, 10.0 * (bucket + 1)};
          QCOMPARE(cut.summary(run, metric).total(range).model_ms, 10.0);
          QCOMPARE(cut.summary(run, metric).over(range)[1], plain.summary(run, metric).over(range)[1]);
        }
      }
    }
  }

  void aRewindBeyondTheDetailLeavesNothingOfTheAbandonedLine() {
    const RunInfo run = madeRun(2, 2);
    SeriesStore store(run, Metric::Sampling::per_bin, 1000, 1);
    store.add(run, *madeFrame(run, 0, 555));
    store.add(run, *madeFrame(run, 555, 1500, [](uint64_t, size_t) { return 9; }));
    store.cutAt(run, 55.5);
    store.add(run, *madeFrame(run, 555, 1500));
    // Population 1 has 20 neurons, and one spike in each step.
    QCOMPARE(store.summary(run, firingRates(Grouping::populations)).over({0, 150})[1], 500.0);
  }

  void commandsOutliveTheOtherOutcomes() {
    MadeEngine engine(1);
    for (int trial = 0; trial < 10'000; ++trial) {
      engine.send(engine.now, "stimulate A0 current=100 duration=1");
      if (trial % 4 == 0) engine.send(engine.now, "status");
    }
    QCOMPARE(engine.session.history()->commands().size(), 10'000U);
    QCOMPARE(engine.session.history()->outcomes().size(), 12'000U);
    QVERIFY(engine.session.history()->hasAllCommands());
    engine.sequence += 2;
    engine.runTo(10);
    QVERIFY(!engine.session.history()->hasAllCommands());
  }

  void repeatedOutcomesRaiseNoNotice() {
    MadeEngine engine(1);
    engine.runTo(100);
    engine.send(100, "drive A0 2");
    engine.session.setLink(LinkState::live);
    engine.repeated = true;
    engine.send(200, "drive A0 3");
    QCOMPARE(engine.session.notice().text, "");
  }

  void theOldestLinesGoFirstAndAreSaidToBeAbsent() {
    MadeEngine engine(1);
    for (size_t k = 0; k < Lines::kMostKept + 2; ++k) {
      engine.runTo(100);
      engine.rewind(50, 0);
    }
    const Lines& lines = engine.session.lines();
    QVERIFY(lines.history(2) == nullptr && lines.history(3) != nullptr);
    QVERIFY(lines.whyAbsent(2).startsWith("Branch 2 is not at hand"));
    QCOMPARE(engine.session.comparedName(), "Branch 34");
    QCOMPARE(engine.session.compared()->kept().to_ms, 10.0);
  }

  void aCommandInThePastWaitsForItsRewind() {
    MadeEngine engine(1);
    Session& session = engine.session;
    QStringList sent;
    connect(&session, &Session::commandRequested,
            [&](const std::string& command) { sent << command.c_str(); });
    const QSignalSpy asked(&session, &Session::actingInPast);
    engine.runTo(1003);
    engine.send(1003, "drive A0 2");
    engine.runTo(5000);

    session.seek(110);  // near the command, on an axis of 2 s
    session.request("speed 1");
    session.request("silence A1");
    QCOMPARE(asked.size(), 1);
    session.branching().answer(Branching::Answer::cancel);
    QCOMPARE(std::exchange(sent, {}), QStringList{"speed 1"});

    session.request("silence A0");
    session.branching().answer(Branching::Answer::branch);
    QCOMPARE(std::exchange(sent, {}), (QStringList{"pause", "rewind 100.3"}));
    engine.rewind(1003, 0);
    QCOMPARE(std::exchange(sent, {}), (QStringList{"silence A0", "resume"}));
    QVERIFY(!session.focus().cursor_ms);

    session.seek(50);
    session.request("silence A1");
    session.branching().answer(Branching::Answer::branch);
    const auto refusal = madeFrame(engine.run, 1003, 1003);
    refusal->branches = engine.branches;
    refusal->outcomes = {{.command = "rewind 50", .time_ms = 100.3, .reason = "no"}};
    sent.clear();
    session.add(refusal);
    QVERIFY(!sent.contains("silence A1"));

    session.request("silence A1");
    session.branching().answer(Branching::Answer::now);
    QCOMPARE(sent.last(), "silence A1");
  }

  void framesFromBeforeACheckpointGiveNoFigureOfTheMachine() {
    const RunInfo run = madeRun(2, 2);
    History history(run);
    const auto inherited = madeFrame(run, 0, 1000);
    inherited->ranks.clear();
    inherited->wall_s = 0;
    history.add(inherited);
    history.add(madeFrame(run, 1000, 1500));
    QCOMPARE(history.rates(Grouping::populations, {0, 100})[1], 500.0);
    QCOMPARE(history.work({0, 150}).model_ms, 50.0);
    QCOMPARE(history.framesIn({0, 150}).size(), 1U);
  }
};

QTEST_GUILESS_MAIN(RewoundHistoryTest)
#include "rewound_history_test.moc"
