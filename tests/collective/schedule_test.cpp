#include <QtTest/QTest>
#include <numeric>
#include <set>

#include "engine/protocol/collective/contents.h"
#include "engine/protocol/collective/crossover.h"
#include "tests/collective/closed_forms.h"

using namespace spikehelm;

namespace {

std::vector<uint32_t> expected_origins(const Schedule& schedule, uint32_t rank, uint32_t slot) {
  const CollectiveSpec& spec = schedule.spec();
  if (spec.collective == Collective::broadcast) return {spec.root};
  if (spec.collective == Collective::alltoall) return {(rank + schedule.ranks() - slot) % schedule.ranks()};
  if (!reduces(spec.collective)) return {slot};
  std::vector<uint32_t> all(spec.collective == Collective::scan ? rank + 1 : schedule.ranks());
  std::iota(all.begin(), all.end(), 0);
  // A ring starts where its part does, or at the root. A reduce-scatter's starts one further on.
  const uint32_t start = slot + spec.root + (spec.collective == Collective::reduce_scatter ? 1 : 0);
  if (spec.algorithm == Algorithm::ring) std::rotate(all.begin(), all.begin() + start, all.end());
  return all;
}

std::string fault_of_round(const Schedule& schedule, const Round& round, const Contents& contents) {
  if (round.empty()) return "a round is empty";
  const bool at_once = schedule.spec().collective == Collective::alltoall && schedule.rounds() == 1;
  std::vector<int> sends(schedule.ranks()), receives(schedule.ranks());
  std::string fault;
  for (const Transfer& transfer : round) {
    if (transfer.sender == transfer.receiver) fault = "a rank sends to itself";
    if ((++sends.at(transfer.sender) > 1 || ++receives.at(transfer.receiver) > 1) && !at_once)
      fault = "a rank uses two ports";
    transfer.blocks.for_each(schedule.slot_count(), [&](uint32_t slot) {
      if (contents[transfer.sender].at(slot).origins.empty()) fault = "a rank sends what it lacks";
      if (schedule.spec().collective == Collective::allgather &&
          !contents[transfer.receiver][slot].origins.empty())
        fault = "a block arrives twice";
    });
  }
  return fault;
}

std::string fault_of(const Schedule& schedule) {
  Contents contents = initial_contents(schedule);
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    const Round round = schedule.round(index);
    if (std::string fault = fault_of_round(schedule, round, contents); !fault.empty()) return fault;
    carry_out(schedule, round, contents);
  }
  for (uint32_t rank = 0; rank < schedule.ranks(); ++rank) {
    for (uint32_t slot = 0; slot < schedule.slot_count(); ++slot) {
      const Algorithm algorithm = schedule.spec().algorithm;
      if (algorithm == Algorithm::rabenseifner || algorithm == Algorithm::recursive_halving)
        std::ranges::sort(contents[rank][slot].origins);
      if (schedule.ends_with(rank, slot) &&
          contents[rank][slot].origins != expected_origins(schedule, rank, slot))
        return "the result is wrong";
    }
  }
  return "";
}

QString rounds_and_messages(Algorithm algorithm, uint32_t ranks) {
  const Schedule schedule({Collective::allgather, algorithm}, ranks);
  size_t messages = 0;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) messages += schedule.round(index).size();
  return QString("%1 %2").arg(schedule.rounds()).arg(messages);
}

Content reduced(Algorithm algorithm) {
  const Schedule schedule({Collective::reduce, algorithm, 0, 4, Operator::subtract}, 4);
  Contents contents = initial_contents(schedule);
  for (uint32_t index = 0; index < schedule.rounds(); ++index)
    carry_out(schedule, schedule.round(index), contents);
  return contents[0][0];
}

}  // namespace

class ScheduleTest : public QObject {
  Q_OBJECT

 private slots:
  void every_schedule_is_right_for_1_to_64_ranks_and_every_root() {
    for (const char* name : Names<Collective>::all) {
      const auto collective = parse_name<Collective>(name);
      for (const Algorithm algorithm : algorithms_for(collective)) {
        for (uint32_t ranks = 1; ranks <= 64; ++ranks) {
          for (uint32_t root = 0; root < (has_root(collective) ? ranks : 1); ++root) {
            const std::string fault = fault_of({{collective, algorithm, root}, ranks});
            QVERIFY2(fault.empty(),
                     fmt::format("{} {}, {} ranks, root {}: {}", name, name_of(algorithm), ranks, root, fault)
                         .c_str());
          }
        }
      }
    }
  }

  void counts_are_the_closed_forms() {
    for (const char* name : Names<Collective>::all) {
      for (const Algorithm algorithm : algorithms_for(parse_name<Collective>(name))) {
        for (uint32_t ranks = 1; ranks <= 70; ++ranks) {
          const CollectiveSpec spec{parse_name<Collective>(name), algorithm,     0,
                                    uint64_t{3} * ranks,          Operator::sum, 1 + ranks % 7};
          const Schedule schedule(spec, ranks);
          Effort counted{schedule.rounds()};
          for (uint32_t index = 0; index < schedule.rounds(); ++index) {
            for (const Transfer& each : schedule.round(index))
              counted = {counted.rounds, counted.messages + 1, counted.bytes + schedule.bytes(each)};
          }
          QVERIFY2(counted == test::closed_form(spec, ranks),
                   fmt::format("{} {} on {}", name, name_of(algorithm), ranks).c_str());
        }
      }
    }
  }

  void those_who_know_double_until_all_do() {
    for (uint32_t ranks = 2; ranks <= 64; ++ranks) {
      const Schedule schedule({Collective::broadcast, Algorithm::binomial, ranks / 3}, ranks);
      for (uint32_t index = 0, known = 1; index < schedule.rounds(); ++index, known *= 2)
        QCOMPARE(schedule.round(index).size(), size_t{std::min(known, ranks - known)});
    }
  }

  void a_crossover_lies_where_the_times_meet_and_noise_makes_none() {
    const Sweep sweep{{0, 10, 20, 30}, {{"a", {10, 20, 30, 40}}, {"b", {25, 25, 25, 25}}}};
    const std::vector<Crossover> found = find_crossovers(sweep, Varied::bytes, 1.3);
    QCOMPARE(found.size(), size_t{1});
    QVERIFY(found[0].at == 15 && found[0].from == "a" && found[0].to == "b");
    QCOMPARE(find_crossovers(sweep, Varied::ranks, 1.001).at(0).at, 20.0);
    QVERIFY(find_crossovers({{1, 2, 3}, {{"a", {10, 11, 10}}, {"b", {11, 10, 11}}}}, Varied::bytes, 1.15)
                .empty());
    // Algorithms that are the same on two ranks have not overtaken each other on four.
    QVERIFY(find_crossovers({{2, 4}, {{"a", {1, 3}}, {"b", {1, 2}}}}, Varied::ranks, 1.001).empty());
  }

  void counts_are_the_textbooks() {
    QCOMPARE(rounds_and_messages(Algorithm::ring, 8), "7 56");
    QCOMPARE(rounds_and_messages(Algorithm::recursive_doubling, 8), "3 24");
    QCOMPARE(rounds_and_messages(Algorithm::bruck, 6), "3 18");
  }

  void brackets_change_a_difference() {
    QCOMPARE(reduced(Algorithm::linear).formula, "(((1 - 2) - 3) - 4)");
    QCOMPARE(reduced(Algorithm::linear).value, in_rank_order(Operator::subtract, 4));
    QCOMPARE(reduced(Algorithm::binomial).formula, "((1 - 2) - (3 - 4))");
    QCOMPARE(reduced(Algorithm::binomial).value, 0);
  }

  void the_fit_finds_a_link_and_the_prediction_is_the_textbooks() {
    const LinkModel link{2e-6, 1e-9};
    std::vector<PingPong> samples;
    for (uint64_t bytes = 1; bytes < 1 << 22; bytes *= 4)
      samples.push_back({bytes, link.seconds(double(bytes))});
    QVERIFY(std::abs(fit_link(samples).crossover_bytes() - 2000) < 1e-3);
    QCOMPARE(fit_link(std::vector<PingPong>{{1, 2.0}, {100, 1.0}}).s_per_byte, 0.0);
    QCOMPARE(predicted_seconds({{Collective::allgather, Algorithm::ring, 0, 1000}, 8}, link), 7 * 3e-6);
    QCOMPARE(predicted_seconds({{Collective::allgather, Algorithm::recursive_doubling, 0, 1000}, 8}, link),
             3 * 2e-6 + 7e-6);
  }
};

QTEST_GUILESS_MAIN(ScheduleTest)
#include "schedule_test.moc"
