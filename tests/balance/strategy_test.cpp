// The pure parts of balancing: strategies, inference of slow ranks, and the policy of `balance auto`.
#include <QtTest/QTest>
#include <random>

#include "engine/balance/cost_model.h"
#include "engine/balance/pace.h"
#include "engine/balance/placement.h"
#include "engine/balance/policy.h"
#include "engine/balance/strategies.h"
#include "engine/formats/load.h"

using namespace spikehelm;

namespace {

constexpr std::array kStrategies = {Strategy::knapsack, Strategy::sfc, Strategy::graph};

const Network& cortex() {
  static const Network network(load_model({"cortex"}), 1);
  return network;
}

Workload random_work(uint32_t ranks, std::mt19937& random) {
  Workload work = CostModel(cortex(), ranks).workload();
  work.present = first_placement(cortex(), PlacementKind::area, ranks);
  for (double& cost : work.costs) cost *= std::uniform_real_distribution(0.5, 2.0)(random);
  return work;
}

// The moves that `checks` checks make, if `slowest(check)` is the slow one of two ranks.
template <class Slowest>
int count_moves(int checks, double gain, double move_cost_s, Slowest slowest) {
  PolicyState policy;
  int moves = 0;
  for (int check = 0; check < checks; ++check) {
    LoadCheck found{{1, 1}, gain, 0.1, move_cost_s};
    found.times[slowest(check)] = 2;
    policy = after_check(policy, found, 1.1);
    if (!policy.moves) continue;
    ++moves;
    policy = after_move(policy, false);
  }
  return moves;
}

}  // namespace

class StrategyTest : public QObject {
  Q_OBJECT

 private slots:
  void every_strategy_evens_out_time_also_with_a_slow_rank() {
    std::mt19937 random(1);
    for (int trial = 0; trial < 20; ++trial) {
      Workload work = random_work(2 + random() % 7, random);
      work.slowness[random() % work.ranks()] = 1 + trial % 3;
      for (const Strategy strategy : kStrategies) {
        const Placement placement = propose(strategy, cortex(), work);
        QVERIFY(std::ranges::max(placement) < work.ranks());
        const Assessment move = assess(work, placement);
        QVERIFY(move.gain() <= move.ceiling + 1e-9);
        QVERIFY2(move.gain() > 0.9 * move.ceiling, name_of(strategy).c_str());
      }
    }
  }

  void placement_by_area_fills_every_rank_and_mixes_no_split_area() {
    const Tiling& tiles = cortex().tiles();
    for (uint32_t ranks = 1; ranks <= tiles.size() + 2; ++ranks) {
      const Placement placement = first_placement(cortex(), PlacementKind::area, ranks);
      std::set<std::pair<uint32_t, uint32_t>> parts;
      for (uint32_t tile = 0; tile < tiles.size(); ++tile)
        parts.emplace(cortex().population(tiles[tile].population).area, placement[tile]);
      const size_t used = std::set(placement.begin(), placement.end()).size();
      QCOMPARE(used, size_t{std::min(ranks, tiles.size())});
      QCOMPARE(parts.size(), std::max(used, cortex().areas().size()));
      QVERIFY(std::ranges::max(placement) < ranks);
      if (ranks <= 8) QCOMPARE(placement, whole_areas(cortex(), ranks));
    }
  }

  void more_ranks_than_tiles_is_no_fault() {
    std::mt19937 random(2);
    const Workload work = random_work(1024, random);
    for (const Strategy strategy : kStrategies) {
      const Assessment move = assess(work, propose(strategy, cortex(), work));
      QVERIFY2(move.longest_after < 1.01 * std::ranges::max(work.costs), name_of(strategy).c_str());
    }
  }

  void knapsack_moves_least_and_graph_cuts_least() {
    std::mt19937 random(3);
    const Workload work = random_work(8, random);
    const auto moved = [&](Strategy strategy) {
      return assess(work, propose(strategy, cortex(), work)).tiles;
    };
    QVERIFY(moved(Strategy::knapsack) < std::min(moved(Strategy::sfc), moved(Strategy::graph)));
    const auto cut = [&](const Placement& placement) { return cut_traffic(cortex(), work, placement); };
    const double by_graph = cut(propose(Strategy::graph, cortex(), work));
    QVERIFY(by_graph < cut(propose(Strategy::knapsack, cortex(), work)));
    QVERIFY(by_graph < 0.7 * cut(first_placement(cortex(), PlacementKind::round_robin, 8)));
    QCOMPARE(cut(Placement(work.costs.size(), 0)), 0.0);
  }

  void the_curve_keeps_areas_whole_and_neighbours_near() {
    const auto length = [](const std::vector<uint32_t>& areas) {
      const auto place = [](uint32_t area) {
        return std::ranges::find(cortex().model().positions, cortex().areas()[area], &AreaPosition::area)->mm;
      };
      double sum = 0;
      for (size_t i = 1; i < areas.size(); ++i) {
        const auto a = place(areas[i - 1]), b = place(areas[i]);
        sum += std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
      }
      return sum;
    };
    std::vector<uint32_t> areas;
    for (const uint32_t tile : curve_order(cortex())) {
      const uint32_t area = cortex().population(cortex().tiles()[tile].population).area;
      if (areas.empty() || areas.back() != area) areas.push_back(area);
    }
    QCOMPARE(areas.size(), cortex().areas().size());
    const double along_curve = length(areas);
    std::ranges::sort(areas);
    QVERIFY(along_curve < 0.8 * length(areas));
  }

  void a_move_is_cut_down_to_the_room_and_never_harms() {
    std::mt19937 random(4);
    for (int trial = 0; trial < 30; ++trial) {
      const Workload work = random_work(2 + random() % 7, random);
      const Placement wanted = propose(kStrategies.at(trial % 3), cortex(), work);
      std::vector<double> room = arriving_bytes(work, wanted);
      for (double& bytes : room) bytes *= std::uniform_real_distribution()(random);
      const Placement fitted = fit_into_room(work, wanted, room);
      const std::vector<double> arriving = arriving_bytes(work, fitted);
      for (size_t rank = 0; rank < room.size(); ++rank) QVERIFY(arriving[rank] <= room[rank] + 1e-6);
      QVERIFY(assess(work, fitted).gain() >= 1);
    }
  }

  void a_slow_rank_is_told_from_a_busy_one_and_weights_are_fitted() {
    const std::vector<CountedWork> ranks = {{100, 50, 200, 150}, {100, 900, 200, 2700}, {100, 50, 600, 450}};
    const std::vector<double> slowness = infer_slowness(ranks, {1, 1, 1});
    QCOMPARE(slowness, (std::vector<double>{1, 1, 3}));
    QCOMPARE(fit_weights(ranks, slowness).update_s, 2.0);
    QCOMPARE(fit_weights(ranks, slowness).event_s, 3.0);
  }

  void a_delay_on_another_rank_does_not_hide_a_slow_one() {
    const CountedWork usual{100, 50, 40, 5}, delayed{100, 50, 40, 77}, slow{100, 50, 320, 40};
    QCOMPARE(infer_slowness(std::vector{delayed, usual, slow}, {1, 1, 1}), (std::vector<double>{1, 1, 4.5}));
    QCOMPARE(infer_slowness(std::vector{delayed, usual, usual}, {1, 1, 1}), (std::vector<double>{1, 1, 1}));
  }

  void messages_are_not_blamed_while_the_ranks_lose_their_cores_in_turn() {
    const auto cause_with = [](double queued_s) {
      const SpanLoad::Rank rank{.useful_s = 0.6, .wait_s = 0.4, .queued_s = queued_s};
      return diagnose({.ranks = 2},
                      {.ranks = {rank, rank}, .span_ms = 100, .wall_s = 1, .frame_peaks_s = 0.6})
          .cause;
    };
    QCOMPARE(cause_with(0), Cause::communication);
    QCOMPARE(cause_with(0.1), Cause::none);
  }

  void a_nearly_idle_rank_is_not_taken_for_a_slow_one() {
    const CountedWork busy{40'000, 0, 40'000, 0}, idle{100, 0, 3'000, 0};
    QCOMPARE(infer_slowness(std::vector{busy, idle}, {1, 1}), (std::vector<double>{1, 1}));
    QCOMPARE(infer_slowness(std::vector{busy, idle, idle}, {1, 1, 1}), (std::vector<double>{1, 1, 1}));
    // One that was relieved for being slow is still judged.
    QCOMPARE(infer_slowness(std::vector{busy, idle}, {1, 100}), (std::vector<double>{1, 30}));
  }

  void a_speedup_is_the_time_for_each_unit_of_work() {
    const auto pace = [](double span_ms, double wall_s, double first, double second) {
      Pace made;
      made.add({.ranks = 2},
               {.end_ms = span_ms,
                .wall_s = wall_s,
                .ranks = {{}, {}},
                .tiles = {{.events = first * span_ms}, {.events = second * span_ms}}},
               1);
      return made;
    };
    const auto against_a_second = [&](const Pace& after) {
      return measure_speedup(pace(100, 1, 80, 0), after, {0, 1}, std::vector{10.0, 10.0}, {1, 1}).factor;
    };
    QCOMPARE(against_a_second(pace(300, 2, 80, 0)), 1.5);
    QCOMPARE(against_a_second(pace(100, 0.9, 70, 0)), 1.0);
    QVERIFY(std::isnan(against_a_second(pace(100, 0.3, 10, 0))));
    QVERIFY(std::isnan(against_a_second(pace(100, 1, 0, 80))));
  }

  void auto_spreads_the_areas_once_the_load_keeps_moving() {
    const auto spreads_after = [](double calm_s) {
      PolicyState policy;
      for (int hot_spot = 0; hot_spot < 2; ++hot_spot) {
        policy = after_check(policy, {.times = {1, 1}, .wall_s = calm_s}, 1.1);
        while (!policy.moves) policy = after_check(policy, {{2, 1}, 1.3, 0.1, 0.4, 0.1}, 1.1);
        if (hot_spot == 0 && policy.spreads) throw std::logic_error("one hot spot has not moved");
      }
      return policy.spreads;
    };
    QVERIFY(spreads_after(3));
    QVERIFY(!spreads_after(60));  // following it costs little
    QVERIFY(!spreads_after(0));   // the second move only mends the first
  }

  void spread_areas_stay_even_whichever_gets_busy() {
    std::mt19937 random(2);
    Workload work = random_work(2, random);
    const auto worst_with_a_hot_area = [&](const Placement& placement) {
      double worst = 1;
      for (const Population& hot : cortex().model().populations) {
        Workload heated = work;
        for (uint32_t tile = 0; tile < placement.size(); ++tile) {
          if (cortex().model().populations[cortex().tiles()[tile].population].area() == hot.area())
            heated.costs[tile] *= 30;
        }
        worst = std::min(worst, assess(heated, placement).efficiency_after);
      }
      return worst;
    };
    QVERIFY(worst_with_a_hot_area(propose(Strategy::knapsack, cortex(), work)) < 0.75);
    work.spreads_areas = true;
    QVERIFY(worst_with_a_hot_area(propose(Strategy::knapsack, cortex(), work)) > 0.85);
  }

  void auto_counts_the_cost_of_moving_and_does_not_thrash() {
    const auto steady = [](int) { return 0; };
    QCOMPARE(count_moves(2, 1.3, 0, steady), 1);
    QCOMPARE(count_moves(100, 1.05, 0, steady), 0);
    QCOMPARE(count_moves(9, 1.3, 0.95, steady), 0);
    QCOMPARE(count_moves(10, 1.3, 0.95, steady), 1);
    QCOMPARE(count_moves(100, 1.3, 0, [](int check) { return check % 2; }), 0);
    QVERIFY(count_moves(200, 1.3, 0, steady) <= 6);  // no move pays
  }
};

QTEST_GUILESS_MAIN(StrategyTest)
#include "strategy_test.moc"
