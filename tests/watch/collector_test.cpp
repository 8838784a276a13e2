// The collector's analysis of synthetic programs, whose right answers are known exactly.
#include <QTest>

#include "engine/protocol/message.h"
#include "tests/watch/synthetic.h"

using namespace spikehelm;
using Program = test::SyntheticProgram;
using enum tap::Role;

namespace {

constexpr auto kMs = Program::kMs;
constexpr auto kNever = 1'000'000 * kMs;
constexpr auto kWorld = Program::kWorld;

bool isNear(double value, double expected, double tolerance = 1e-6) {
  return std::abs(value - expected) <= tolerance;
}

Diagnosis diagnosisOf(const Program& program) {
  return diagnose(program.collector.run(), program.collector.load());
}

Frame after3Seconds(Program& program) { return program.runUntil(3000 * kMs, false).back(); }

}  // namespace

class CollectorTest : public QObject {
  Q_OBJECT

 private slots:
  void waitingGoesToTheRankAtTheEndOfTheChain() {
    for (const tap::Nanoseconds skew : {0 * kMs, 77'000 * kMs}) {
      Program program(3, 1, skew);
      program.call(0, Program::kSend, 130 * kMs, 130 * kMs, {{send, 1, 0, kWorld, 0, 8}});
      program.call(1, Program::kRecv, 10 * kMs, 132 * kMs, {{receive, 0, 0, kWorld, 0, 8}});
      program.call(1, Program::kSend, 140 * kMs, 140 * kMs, {{send, 2, 0, kWorld, 0, 8}});
      program.call(2, Program::kRecv, 20 * kMs, 143 * kMs, {{receive, 1, 0, kWorld, 0, 8}});
      const std::vector<Frame> frames = program.runUntil(170 * kMs);
      const auto& ranks = program.collector.load().ranks;
      QVERIFY(isNear(ranks[0].caused_s, 0.120 + 0.110) && isNear(ranks[1].caused_s, 0.008));
      QVERIFY(isNear(ranks[1].transfer_s, 0.002) && isNear(ranks[2].transfer_s, 0.002 + 0.003));
      QCOMPARE(frames[2].dependencies.size(), 2);
    }
  }

  void everySecondIsAccountedFor() {
    std::mt19937 random(3);
    for (int trial = 0; trial < 30; ++trial) {
      const uint32_t ranks = 3 + random() % 9, heavy = random() % ranks, steps = 10 + random() % 30;
      std::vector<double> useful_s(ranks);
      Program program(ranks, 4);
      const auto end = program.addSteps(steps, [&](uint32_t rank, uint32_t) {
        const auto work = static_cast<tap::Nanoseconds>((rank == heavy ? 30 : 10) * kMs + random() % kMs);
        useful_s[rank] += watch::seconds(work);
        return work;
      });
      for (const Frame& frame : program.runUntil(end)) check_consistent(frame, program.collector.run());
      const SpanLoad& load = program.collector.load();
      for (uint32_t rank = 0; rank < ranks; ++rank) {
        const SpanLoad::Rank& own = load.ranks[rank];
        QVERIFY(isNear(own.useful_s, useful_s[rank]) &&
                isNear(own.useful_s + own.wait_s + own.transfer_s, load.wall_s));
      }
      const Diagnosis found = diagnosisOf(program);
      const double mean_s = std::reduce(useful_s.begin(), useful_s.end()) / ranks;
      QVERIFY(found.cause == Cause::imbalance && found.slowest_rank == heavy);
      QVERIFY(isNear(found.efficiency.balance, mean_s / useful_s[heavy]));
      QVERIFY(isNear(found.efficiency.transfer(), useful_s[heavy] / load.wall_s, 1e-3));
      QVERIFY(isNear(found.speedup, load.wall_s / (mean_s + 2e-4 * steps)));
      QVERIFY(load.ranks[heavy].caused_s > 0.9 * (ranks - 1) * 0.019 * steps);
    }
  }

  void aLoadThatMovesIsSerialisationAndAnEvenOneIsHealthy() {
    Program moving(4), even(4);
    moving.runUntil(
        moving.addSteps(40, [](uint32_t rank, uint32_t step) { return (rank == step % 4 ? 25 : 5) * kMs; }));
    const Diagnosis found = diagnosisOf(moving);
    QVERIFY(found.cause == Cause::alternating && isNear(found.efficiency.balance, 1));
    QVERIFY(isNear(found.efficiency.serialisation, 10.0 / 25, 1e-3));
    even.runUntil(even.addSteps(40, [](uint32_t, uint32_t) { return 5 * kMs; }));
    QVERIFY(diagnosisOf(even).cause == Cause::none);
  }

  void oneRankInAThousandIsFound() {
    Program program(1024);
    const std::vector<Frame> frames = runLargeProgram(program, 8);
    QCOMPARE(diagnosisOf(program).slowest_rank, 777);
    QCOMPARE(program.collector.run().nodes.size(), 16);
    QVERIFY(frames[1].traffic.size() <= size_t{3} * 128);
  }

  void aCycleIsNamedWithoutThoseThatWaitForIt() {
    Program program(5);
    for (const auto& [rank, awaited] : {std::pair(0U, 3U), {3, 1}, {1, 4}, {4, 3}})
      program.call(rank, Program::kRecv, kMs, kNever, {{receive, awaited, 5, kWorld}});
    const Frame frame = after3Seconds(program);
    QCOMPARE(frame.cycle, (std::vector<uint32_t>{3, 1, 4}));
    QVERIFY(frame.cause == "deadlock" && frame.diagnosis.ends_with("The cycle is 3 → 1 → 4 → 3."));
    QCOMPARE(frame.blocked.size(), 4);
    QCOMPARE(frame.blocked[0].awaited, "rank 1 to send tag 5");
  }

  void differentTagsOrCollectivesAreADeadlock() {
    Program tags(2), collectives(2);
    tags.call(0, Program::kSend, kMs, kNever, {{send, 1, 1, kWorld}});
    tags.call(1, Program::kRecv, kMs, kNever, {{receive, tap::kAnyPeer, 2, kWorld}});
    collectives.call(0, Program::kBarrier, kMs, kNever, {{collective, kNoPeer, 0, kWorld}});
    collectives.call(1, Program::kAllreduce, kMs, kNever, {{collective, kNoPeer, 0, kWorld}});
    for (Program* program : {&tags, &collectives}) QCOMPARE(after3Seconds(*program).cycle.size(), 2);
  }

  void longWaitsThatCanEndAreNoDeadlock() {
    Program transfer(2), all_joined(2), halo(3);
    transfer.call(0, Program::kSend, kMs, kNever, {{send, 1, 1, kWorld}});
    transfer.call(1, Program::kRecv, kMs, kNever, {{receive, 0, tap::kAnyTag, kWorld}});
    for (const uint32_t rank : {0, 1})
      all_joined.call(rank, Program::kAllreduce, kMs, kNever, {{collective, kNoPeer, 0, kWorld}});
    // Rank 2 computes. Rank 0 has sent, and is a step ahead of rank 1.
    halo.call(0, Program::kRecv, kMs, kNever, {{receive, 1, 0, kWorld}});
    halo.call(1, Program::kWaitall, kMs, kNever, {{receive, 0, 0, kWorld}, {receive, 2, 0, kWorld}});
    for (Program* program : {&transfer, &all_joined, &halo}) {
      const Frame frame = after3Seconds(*program);
      QVERIFY(frame.cycle.empty() && frame.blocked.size() == 2);
    }
    QCOMPARE(diagnosisOf(halo).slowest_rank, 2);
  }

  void damagedReportsAreRefusedOrHarmless() {
    std::mt19937 random(5);
    tap::Report sound{{.now = Program::kBegin + 160 * kMs}};
    sound.peers.push_back({1, 1, 8});
    sound.groups.push_back({2, 1, 2});
    sound.members = {0, 1};
    for (const tap::Role role : {send, receive, collective})
      sound.open.push_back(
          sound.events.emplace_back(tap::Event{Program::kBegin, sound.head.now, {role, 1, 0, 2}}));
    int taken = 0;
    for (int trial = 0; trial < 500; ++trial) {
      Program program(2);
      program.runUntil(100 * kMs, false);
      std::string bytes = encode(sound).substr(4);
      for (int flips = 0; flips < 3; ++flips)
        bytes[sizeof sound.head + random() % (bytes.size() - sizeof sound.head)] =
            static_cast<char>(random());
      if (tap::Report report; decode(bytes, report) && program.collector.add(0, report, sound.head.now))
        ++taken;
      for (const Frame& frame : program.runUntil(300 * kMs)) check_consistent(frame, program.collector.run());
    }
    QVERIFY(taken > 50 && taken < 450);
  }
};

QTEST_GUILESS_MAIN(CollectorTest)
#include "collector_test.moc"
