#include "engine/simulation/executor.h"

#include <QtTest/QTest>
#include <random>

#include "engine/simulation/plan.h"

using namespace spikehelm;

namespace {

// Receives take a random number of looks. It notes any instruction that starts too early or twice.
class Checker final : public Performer {
 public:
  Checker(const Program& program, std::mt19937& random)
      : program_(program), random_(random), started(program.instructions.size()), finished(started.size()) {}

  Completion perform(const Instruction& instruction, bool starting) override {
    const size_t place = &instruction - program_.instructions.data();
    for (const uint32_t earlier : instruction.after) faulty = faulty || !finished[earlier];
    faulty = faulty || finished[place] || started[place] == starting;
    if (starting) overlapped = overlapped || started != finished;
    started[place] = true;
    if (instruction.kind == InstructionKind::receive && random_() % 6 != 0) return std::nullopt;
    finished[place] = true;
    return place;
  }

 private:
  const Program& program_;
  std::mt19937& random_;

 public:
  std::vector<bool> started, finished;
  bool faulty = false, overlapped = false;
};

Program random_program(std::mt19937& random) {
  Program program;
  std::vector<uint32_t> needed;
  for (uint32_t count = 1 + random() % 30; count > 0; --count) {
    Instruction next{random() % 2 == 0 ? InstructionKind::receive : InstructionKind::update};
    next.filler = next.kind == InstructionKind::update && random() % 4 == 0;
    std::ranges::sample(needed, std::back_inserter(next.after), int(random() % 3), random);
    const uint32_t place = program.add(next);
    if (!next.filler) needed.push_back(place);
  }
  return program;
}

}  // namespace

class ExecutorTest : public QObject {
  Q_OBJECT

 private slots:
  void every_instruction_runs_once_and_after_those_it_needs() {
    std::mt19937 random(1);
    for (const ExecutorKind kind : {ExecutorKind::out_of_order, ExecutorKind::in_order}) {
      int overlaps = 0, fillers = 0;
      for (int trial = 0; trial < 300; ++trial) {
        Executor executor(random_program(random), kind);
        for (int replay = 0; replay < 2; ++replay) {
          Checker checker(executor.program(), random);
          executor.run(checker, Patience::own_core());
          QVERIFY(!checker.faulty);
          for (size_t i = 0; i < checker.finished.size(); ++i) {
            const bool filler = executor.program().instructions[i].filler;
            QVERIFY(filler || checker.finished[i]);
            QCOMPARE(executor.timings()[i].ran, bool(checker.finished[i]));
            if (checker.finished[i]) QCOMPARE(executor.timings()[i].bytes, uint64_t{i});
            fillers += filler && checker.finished[i] ? 1 : 0;
          }
          overlaps += checker.overlapped ? 1 : 0;
        }
      }
      QCOMPARE(overlaps > 0, kind == ExecutorKind::out_of_order);
      QCOMPARE(fillers > 0, kind == ExecutorKind::out_of_order);
    }
  }

  void the_sends_of_a_change_meet_its_receives_in_order() {
    std::mt19937 random(2);
    for (uint32_t ranks = 1; ranks < 8; ++ranks) {
      Placement present(40), next(40);
      for (Placement* placement : {&present, &next})
        std::ranges::generate(*placement, [&] { return random() % ranks; });
      std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> sent, received, moved;
      for (uint32_t rank = 0; rank < ranks; ++rank) {
        for (const Instruction& each : compile_change(present, next, rank).instructions) {
          if (each.kind == InstructionKind::send) sent[{rank, each.peer}].push_back(each.item);
          if (each.kind == InstructionKind::receive && each.peer != kNoPeer)
            received[{each.peer, rank}].push_back(each.item);
        }
      }
      for (uint32_t tile = 0; tile < present.size(); ++tile) {
        if (present[tile] != next[tile]) moved[{present[tile], next[tile]}].push_back(tile);
      }
      QVERIFY(sent == moved && received == moved);
    }
  }
};

QTEST_GUILESS_MAIN(ExecutorTest)
#include "executor_test.moc"
