#include <QtTest/QTest>
#include <map>
#include <random>
#include <set>

#include "engine/balance/placement.h"
#include "engine/base/knapsack.h"
#include "engine/formats/load.h"
#include "engine/kernel/wide_weight.h"
#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/model/validate.h"
#include "engine/network/routing.h"
#include "engine/network/row_reader.h"
#include "tests/support/models.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

using Pairs = std::multiset<std::pair<uint32_t, uint32_t>>;

Pairs draw_pairs(const Network& network, uint32_t p) {
  Pairs pairs;
  const TileRange tiles = network.tiles().of_population(network.model().projections[p].target);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    for (RowReader reader(network, p, tile); reader.source() != RowReader::kEnd;) {
      const uint32_t source = reader.source(), length = reader.length();
      std::vector<uint32_t> row(length + RowDrawer::kOverrun);
      reader.take_drawn(row.data());
      for (uint32_t i = 0; i < length; ++i) {
        if (kernel::target_of(row[i]) >= network.tiles()[tile].size) throw std::out_of_range("target");
        pairs.emplace(source, network.tiles()[tile].first + kernel::target_of(row[i]));
      }
    }
  }
  return pairs;
}

Model random_projection(std::mt19937& random, Rule rule) {
  const auto below = [&](uint64_t bound) { return uint32_t(random() % bound); };
  Model model{"random"};
  model.populations = {driven_population("a", 2 + below(120)), driven_population("b", 2 + below(120))};
  if (rule == Rule::one_to_one) model.populations[1].size = model.populations[0].size;
  Projection joined = projection(0, below(2), rule, 0);
  joined.allow_autapses = below(2) == 0 || rule == Rule::one_to_one;
  joined.allow_multapses = below(2) == 0;
  joined.probability = (1 + below(10)) / 10.0;
  uint64_t most = pair_count(model, joined);
  if (rule == Rule::fixed_indegree) most /= model.populations[joined.target].size;
  if (rule == Rule::fixed_outdegree) most /= model.populations[0].size;
  joined.count = below(4) == 0 ? most : 1 + below(joined.allow_multapses ? 3 * most : most);
  model.projections = {joined};
  validate(model);
  return model;
}

}  // namespace

class NetworkTest : public QObject {
  Q_OBJECT

 private slots:
  void every_rule_keeps_its_counts_and_switches() {
    std::mt19937 random(3);
    for (int trial = 0; trial < 180; ++trial) {
      const auto rule = static_cast<Rule>(trial % 6);
      const Network network(random_projection(random, rule), trial);
      const Model& model = network.model();
      const Projection& joined = model.projections[0];
      const Pairs pairs = draw_pairs(network, 0);
      const auto expected = double(synapse_count(model, joined));
      QVERIFY(std::abs(double(pairs.size()) - expected) <=
              (rule == Rule::pairwise_bernoulli ? 5 * std::sqrt(expected) + 1 : 0));
      std::map<uint32_t, uint64_t> out, in;
      const bool repeats = joined.allow_multapses && rule <= Rule::fixed_outdegree;
      for (const auto& pair : pairs) {
        ++out[pair.first], ++in[pair.second];
        QVERIFY(pair.first < model.populations[0].size);
        QVERIFY(!skips_self(joined) || pair.first != pair.second);
        QVERIFY(repeats || pairs.count(pair) == 1);
        QVERIFY(rule != Rule::one_to_one || pair.first == pair.second);
      }
      for (const auto& degree : in) QVERIFY(rule != Rule::fixed_indegree || degree.second == joined.count);
      for (const auto& degree : out) QVERIFY(rule != Rule::fixed_outdegree || degree.second == joined.count);
    }
  }

  void split_tiles_cover_their_wholes_and_have_the_same_synapses() {
    std::mt19937 random(4);
    for (int trial = 0; trial < 60; ++trial) {
      Model model = random_projection(random, static_cast<Rule>(trial % 6));
      for (Population& population : model.populations) {
        population.size += 200;
        population.tile_size = 128 << random() % 2;
      }
      const Network whole(model, trial), split(model, trial, kernel::select_kernels(), 64);
      QVERIFY(draw_pairs(split, 0) == draw_pairs(whole, 0));
      QVERIFY(largest_tile_giving(model, split.tiles().size()) == 64U);
      for (uint32_t tile = 0; tile < split.tiles().size(); ++tile) {
        const auto [population, first, size] = split.tiles()[tile];
        QVERIFY(size > 0 && size <= 64);
        QCOMPARE(first, split.whole_of(tile).first + split.tiles().origin(tile).offset);
        QCOMPARE(split.tiles().tile_of(population, first), tile);
        QCOMPARE(split.tiles().tile_of(population, first + size - 1), tile);
      }
    }
  }

  void tiles_are_split_by_default_only_for_many_ranks() {
    Model model = load_model({"microcircuit"});
    const uint32_t wholes = Tiling(model).size();
    QCOMPARE(Tiling(model, largest_tile_for(model, wholes / 2)).size(), wholes);
    QCOMPARE(largest_tile_for(model, wholes / 2 + 1), 1024U);
    QCOMPARE(largest_tile_for(model, 100'000), 512U);
    model.projections[0].record_weights = true;
    QCOMPARE(largest_tile_for(model, 100'000), kNoSplit);
  }

  void a_fixed_total_gives_binomial_degrees() {
    Model model{"total"};
    model.populations = {driven_population("a", 3000), driven_population("b", 2000)};
    model.projections = {projection(0, 1, Rule::fixed_total_number, 300'000)};
    std::vector<double> out(3000), in(2000);
    for (const auto& pair : draw_pairs(Network(model, 1), 0)) ++out[pair.first], ++in[pair.second];
    for (const std::vector<double>& degrees : {out, in}) {
      const double mean = 300'000.0 / double(degrees.size());
      double variance = 0;
      for (const double degree : degrees)
        variance += (degree - mean) * (degree - mean) / double(degrees.size());
      QVERIFY2(std::abs(variance / mean - 1) < 0.12, qPrintable(QString::number(variance / mean)));
    }
  }

  void routing_sends_sparse_rows_exactly_where_they_are_needed() {
    constexpr uint32_t kRanks = 3;
    Model model{"sparse"};
    model.populations = {driven_population("a", 500), driven_population("b", 400)};
    model.projections = {projection(0, 1, Rule::fixed_total_number, 700)};
    const Network network(model, 5);
    const Placement placement = first_placement(network, PlacementKind::round_robin, kRanks);
    std::set<std::pair<uint32_t, uint32_t>> needed, routed;  // source neuron and rank
    for (const auto& [source, target] : draw_pairs(network, 0)) {
      const uint32_t rank = placement[network.tiles().tile_of(1, target)];
      if (rank != placement[network.tiles().tile_of(0, source)]) needed.emplace(source, rank);
    }
    std::vector<Routing> routings;
    routings.reserve(kRanks);
    for (uint32_t rank = 0; rank < kRanks; ++rank) routings.emplace_back(network, placement, rank, kRanks);
    for (uint32_t source = 0; source < 500; ++source) {
      const uint32_t tile = network.tiles().tile_of(0, source);
      const Routing& routing = routings[placement[tile]];
      routing.for_each_receiver(Spike(tile, source - network.tiles()[tile].first, 1),
                                [&](uint32_t i) { routed.emplace(source, routing.receivers()[i]); });
    }
    QVERIFY(routed == needed);
  }

  void a_spike_knows_its_step_across_the_wrap_of_its_bits() {
    for (const Step step : {Step{0}, Spike::kStepPeriod - 1, (Step{1} << 40) + 5}) {
      QCOMPARE(Spike(7, 4095, step).step(step + limits::kDelaySteps + kLongestFrame), step);
    }
  }

  void times_are_decimal_for_any_step() {
    const Model model{.dt_ms = 0.3, .populations = {driven_population("a", 1)}};
    QVERIFY(Network(model, 1).to_ms(3) == 0.9);
  }

  void knapsack_never_worsens_and_leaves_a_balance_alone() {
    std::mt19937 random(4);
    for (int trial = 0; trial < 300; ++trial) {
      const uint32_t bins = 1 + random() % 9;
      std::vector<double> costs(random() % 80);
      std::vector<uint32_t> owners(costs.size());
      for (double& cost : costs) cost = std::exponential_distribution<>()(random);
      for (uint32_t& owner : owners) owner = random() % bins / 2;
      const std::vector<uint32_t> planned = knapsack(costs, owners, bins, 0.99);
      const double after = efficiency(loads(costs, planned, bins));
      QVERIFY(after >= efficiency(loads(costs, owners, bins)));
      QVERIFY(costs.size() < 12 * size_t{bins} || after > 0.97);
      QVERIFY(knapsack(costs, planned, bins, 0.99) == planned);
    }
  }

  void built_in_models_keep_single_precision_and_ordinary_weights() {
    for (const char* name : {"cortex", "microcircuit", "balanced", "brunel"}) {
      for (const double indegree_scale : {0.005, 0.1, 1.0, 4.0}) {
        const Precision chosen =
            choose_precision(load_model({.model = name, .indegree_scale = indegree_scale}));
        QVERIFY2(std::ranges::none_of(chosen.populations, &PopulationPrecision::doubles), name);
        QVERIFY2(std::count(chosen.wide.begin(), chosen.wide.end(), true) == 0, name);
      }
    }
  }

  void a_few_huge_weights_leave_the_many_in_their_three_bytes() {
    Model model = load_model({"microcircuit"});
    model.projections.push_back({.rule = Rule::one_to_one, .weight = 1e8});
    const Precision chosen = choose_precision(model);
    QVERIFY(chosen.wide.back());
    QCOMPARE(std::count(chosen.wide.begin(), chosen.wide.end(), true), 1);
  }

  void wide_weights_follow_their_distribution_into_both_tails() {
    std::mt19937 random(5);
    for (const Distribution& distribution :
         {Distribution{Distribution::Kind::lognormal, -1, 2}, normal(3, 2), normal(1, 4, 0.5),
          Distribution{.kind = Distribution::Kind::uniform, .min = -9, .max = 9}}) {
      Model model{"wide",
                  "",
                  0.1,
                  {},
                  {{"cells", 10, dynamics::neuron_model("iaf_psc_delta")}},
                  {projection(0, 0, Rule::all_to_all, 0)}};
      model.projections[0].weight = distribution;
      const Network network(model, 1);
      QVERIFY(network.projection(0).wide);
      const Quantiles quantiles(distribution);
      for (int i = 0; i < 20'000; ++i) {
        const auto word = static_cast<uint32_t>(random() >> (i % 33));
        const double beyond = (word | 1) * 0x1p-33, exact = quantiles(word % 2 == 0 ? beyond : 1 - beyond);
        const auto units = kernel::wide_units(kernel::wide_weight(network.weights(0).values.data(), word));
        QVERIFY(std::abs(double(units) * network.population(0).precision.wide_unit - exact) <
                1e-4 * std::max(std::abs(exact), 1.0));
      }
    }
    QVERIFY(std::abs(variance_kept_by_slices({Distribution::Kind::lognormal, 0, 2}) - 0.38) < 0.01);
  }

  void every_weight_that_matters_is_kept_whatever_stands_beside_it() {
    std::mt19937 random(6);
    const auto power_of_ten = [&](double low, double high) {
      return std::pow(10, std::uniform_real_distribution(low, high)(random));
    };
    for (int trial = 0; trial < 200; ++trial) {
      Model model{"spread"};
      model.populations = {{"cells", uint32_t(power_of_ten(0, 3)), dynamics::neuron_models()[random() % 3]}};
      for (int p = 0; p < 3; ++p)
        model.projections.push_back(
            {.weight = power_of_ten(-3, 7) * (random() % 2 == 0 ? 1 : -1), .delay_ms = 1.0});
      const Network network(model, 1);
      const PopulationPrecision& precision = network.population(0).precision;
      for (uint32_t p = 0; p < 3; ++p) {
        const double weight = std::get<double>(model.projections[p].weight);
        const int32_t code = network.encode_weight(p, weight);
        const double kept = network.projection(p).wide
                                ? double(kernel::wide_units(code)) * precision.wide_unit
                                : code * precision.weight_unit;
        QVERIFY(std::abs(kept / weight - 1) < 1.3e-4);
      }
    }
  }

  void area_placement_keeps_areas_whole_and_in_order() {
    const Network network(load_model({"cortex"}), 1);
    const Placement placement = first_placement(network, PlacementKind::area, 4);
    QVERIFY(std::is_sorted(placement.begin(), placement.end()));
    std::map<uint32_t, uint32_t> owner_of_area;
    std::vector<double> neurons(4);
    for (uint32_t tile = 0; tile < placement.size(); ++tile) {
      const uint32_t area = network.population(network.tiles()[tile].population).area;
      QCOMPARE(owner_of_area.try_emplace(area, placement[tile]).first->second, placement[tile]);
      neurons[placement[tile]] += network.tiles()[tile].size;
    }
    QVERIFY(efficiency(neurons) > 0.9);
  }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
