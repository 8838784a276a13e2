// Positions and spatial rules, against NEST, against closed forms, and against going through all pairs.
#include "engine/network/space.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <numbers>
#include <random>
#include <set>

#include "engine/balance/placement.h"
#include "engine/balance/strategies.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/network/routing.h"
#include "engine/network/spatial_synapses.h"
#include "tests/model/refusal.h"
#include "tests/support/paths.h"
#include "tests/toml/folder.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

std::string sheet(const std::string& name, const std::string& positions, const std::string& rest = "") {
  return fmt::format("[[population]]\nname = '{}'\npositions = {{ {} }}\n{}\n", name, positions, rest);
}

std::string joining(const std::string& source, const std::string& target, const std::string& rule,
                    const std::string& rest) {
  return fmt::format("[[projection]]\nsource = '{}'\ntarget = '{}'\nrule = '{}'\n{}\n", source, target, rule,
                     rest);
}

std::string torus(uint32_t side) {
  return sheet("a",
               fmt::format("grid = {{ shape = [{0}, {0}], extent = [{0}, {0}], edge_wrap = true }}", side));
}

Model load(const std::string& toml, const std::string& table = "", const ModelOptions& options = {}) {
  return Folder().load(toml, table, options);
}

std::vector<ListedSynapse> all_synapses(const Network& network) {
  std::vector<ListedSynapse> all;
  const TileRange tiles = network.tiles().of_population(network.model().projections[0].target);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile)
    std::ranges::copy(draw_spatial_synapses(network, 0, tile), std::back_inserter(all));
  return all;
}

// Worked out from the model, with none of the engine's geometry.
class Ruler {
 public:
  explicit Ruler(const Network& network) {
    const Projection& projection = network.model().projections[0];
    sheet_ = network.model().populations[projection.source].sheet;
    for (const size_t end : {0, 1}) {
      const uint32_t p = end == 0 ? projection.source : projection.target;
      const Population& population = network.model().populations[p];
      for (uint32_t place = 0; place < population.size; ++place)
        points_[end].push_back(
            population.sheet->position(network.neuron_at(p, place), position_key(network.seed(), p)));
    }
  }

  double operator()(uint32_t source, uint32_t target) const {
    double squares = 0;
    for (size_t axis = 0; axis < sheet_->dimensions; ++axis) {
      const double apart = points_[0][source][axis] - points_[1][target][axis];
      squares += std::pow(sheet_->edge_wrap ? std::remainder(apart, sheet_->extent[axis]) : apart, 2);
    }
    return std::sqrt(squares);
  }

 private:
  std::shared_ptr<const Sheet> sheet_;
  std::array<std::vector<Point>, 2> points_;
};

// Two sheets and a projection, with every choice made at random.
class RandomModel {
 public:
  explicit RandomModel(uint32_t seed) : random_(seed), dimensions_(2 + below(2)), wraps_(below(2) == 0) {}

  std::string text(const std::string& rule) {
    const double inner = between(0, 0.2), outer = between(0.25, 0.5);
    const std::vector<std::string> masks = {
        "",
        fmt::format("mask = {{ {} = {{ radius = {} }} }}", dimensions_ == 2 ? "circular" : "spherical",
                    outer),
        fmt::format("mask = {{ doughnut = {{ inner_radius = {}, outer_radius = {} }} }}", inner, outer)};
    const std::vector<std::string> chances = {
        fmt::format("{{ gaussian = {{ std = {}, amplitude = {} }} }}", between(0.02, 0.3), between(0.01, 1)),
        fmt::format("{{ gaussian = {{ mean = 0.3, std = {}, amplitude = 0.5 }} }}", between(0.02, 0.1)),
        fmt::format("{{ exponential = {{ beta = {}, amplitude = 3, max = 1 }} }}", between(0.02, 0.2)),
        fmt::format("{{ linear = {{ offset = {}, slope = -1 }} }}", between(0.3, 0.9)),
        "{ exponential = { beta = 0.05, amplitude = 0.5, offset = 0.01 } }"};
    std::string toml = population("a");
    toml += population("b");
    const std::string &mask = masks[below(3)], &chance = chances[below(5)];
    const bool autapses = below(2) == 0, multapses = below(2) == 0;
    const std::string rest = fmt::format(
        "p = {}\n{}\nallow_autapses = {}\nallow_multapses = {}\n{}\nweight_scale = -2\n"
        "weight = {{ linear = {{ offset = 1, slope = 3 }} }}\ndelay = {{ uniform = {{ min = 1, max = 2 }} }}",
        chance, mask, autapses, multapses, rule == "fixed_indegree" ? "indegree = 3" : "");
    return toml + joining("a", below(2) == 0 ? "a" : "b", rule, rest);
  }

 private:
  uint32_t below(uint32_t bound) { return random_() % bound; }
  double between(double low, double high) { return low + (high - low) * below(1'000'003) / 1'000'003; }

  std::string list(const auto& make) {
    std::vector<std::string> items(dimensions_);
    for (std::string& item : items) item = fmt::format("{}", make());
    return fmt::format("[{}]", join(items));
  }

  std::string population(const std::string& name) {
    const std::string frame = fmt::format("extent = {}, center = {}, edge_wrap = {}", list([] { return 1; }),
                                          list([] { return 5; }), wraps_);
    const uint32_t kind = below(3), size = 100 + below(200);
    if (kind == 0)
      return sheet(name, fmt::format("random = {{ {} }}", frame), fmt::format("size = {}", size));
    if (kind == 1) {
      const std::string shape = list([&] { return dimensions_ == 2 ? 8 + below(12) : 4 + below(4); });
      return sheet(name, fmt::format("grid = {{ shape = {}, {} }}", shape, frame));
    }
    std::vector<std::string> points(size);  // a third of them in one tight cluster
    for (size_t i = 0; i < size; ++i) points[i] = list([&] { return between(4.5, i % 3 == 0 ? 4.52 : 5.5); });
    return sheet(name, fmt::format("free = {{ pos = [{}], {} }}", join(points), frame));
  }

  std::mt19937 random_;
  uint32_t dimensions_;
  bool wraps_;
};

double probability_at(const SpatialRule& rule, double distance) {
  if (rule.mask &&
      (distance > rule.mask->radius * (1 + 1e-9) || distance <= rule.mask->inner_radius.value_or(-1)))
    return 0;
  return std::max((*rule.probability)(distance), 0.0);
}

// How many ranks a spike is sent to, on average.
double receivers_per_spike(const Network& network, const Placement& placement, uint32_t ranks) {
  double sent = 0;
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    const Routing routing(network, placement, rank, ranks);
    for (const uint32_t tile : tiles_owned(placement, rank)) {
      for (uint32_t i = 0; i < network.tiles()[tile].size; ++i)
        routing.for_each_receiver(Spike(tile, i, 1), [&](uint32_t) { ++sent; });
    }
  }
  return sent / static_cast<double>(neuron_count(network.model()));
}

}  // namespace

class SpaceTest : public QObject {
  Q_OBJECT

 private slots:
  void positions_and_distances_are_nests() {
    constexpr int kSeeds = 12, kBins = 10;
    const QByteArray text =
        QByteArray::fromStdString(read_file(source_path("tests/space/nest_space.json"), 1 << 20));
    const QJsonArray cases = QJsonDocument::fromJson(text).array();
    QCOMPARE(cases.size(), 8);
    for (const auto& entry : cases) {
      const QJsonObject nest = entry.toObject(), positions = nest["positions"].toObject();
      const Model model = load(nest["model"].toString().toStdString());
      for (const QString& neuron : positions.keys()) {
        const QJsonArray theirs = positions[neuron].toArray();
        for (int axis = 0; axis < theirs.size(); ++axis)
          QCOMPARE(model.populations[0].sheet->position(neuron.toUInt(), 0)[axis], theirs[axis].toDouble());
      }
      std::array<double, kBins + 2> sums{};  // the last two are of the weights and of the delays
      for (int seed = 1; seed <= kSeeds; ++seed) {
        const Network network(model, seed);
        const Ruler distance(network);
        for (const ListedSynapse& synapse : all_synapses(network)) {
          ++sums[std::min<size_t>(
              static_cast<size_t>(distance(synapse.source, synapse.target) / nest["bin"].toDouble()),
              kBins - 1)];
          sums[kBins] += synapse.weight;
          sums[kBins + 1] += 0.1 * (network.delay_steps(0, synapse.delay_ms) - 1);
        }
      }
      for (int i = 0; i < kBins + 2; ++i) {
        const double ours = sums[i] / kSeeds, theirs = nest["mean"][i].toDouble();
        const double error =
            nest["std"][i].toDouble() * std::sqrt(1.0 / kSeeds + 1 / nest["seeds"].toDouble());
        QVERIFY2(std::abs(ours - theirs) <= 4.5 * error + 1e-5,
                 fmt::format("{}, {}: {} against {} +- {}", nest["name"].toString().toStdString(), i, ours,
                             theirs, error)
                     .c_str());
      }
    }
  }

  void a_gaussian_with_no_mask_keeps_its_tail() {
    constexpr double kStd = 3, kAmplitude = 0.3, kNeurons = 128 * 128;
    const Network network(load(torus(128) + joining("a", "a", "pairwise_bernoulli",
                                                    "p = { gaussian = { std = 3, amplitude = 0.3 } }")),
                          1);
    const Ruler distance(network);
    double count = 0, squares = 0, far = 0;
    for (const ListedSynapse& synapse : all_synapses(network)) {
      const double d = distance(synapse.source, synapse.target);
      ++count;
      squares += d * d;
      far += d > 4 * kStd ? 1 : 0;
    }
    const double expected = kNeurons * kAmplitude * 2 * std::numbers::pi * kStd * kStd;
    QVERIFY(std::abs(count - expected) < 4 * std::sqrt(expected));
    QVERIFY(std::abs(squares / count / (2 * kStd * kStd) - 1) < 0.01);
    QVERIFY(std::abs(far - expected * std::exp(-8)) < 4 * std::sqrt(expected * std::exp(-8)));
    QVERIFY(std::abs(network.projection(0).synapses / expected - 1) < 0.01);
    QVERIFY(std::abs(static_cast<double>(synapse_count(network.model())) / expected - 1) < 0.01);
    const double reach = network.model().projections[0].spatial->distances.high;
    QVERIFY(std::abs(kAmplitude * std::exp(-reach * reach / (2 * kStd * kStd)) * kNeurons * kNeurons / 1e-6 -
                     1) < 1e-6);
  }

  void random_models_match_a_walk_through_all_pairs() {
    double chi_squared = 0, parts = 0;
    for (uint32_t seed = 0; seed < 60; ++seed) {
      const Network network(load(RandomModel(seed).text("pairwise_bernoulli")), seed);
      const Projection& projection = network.model().projections[0];
      const uint32_t sources = network.model().populations[0].size,
                     targets = network.model().populations[projection.target].size;
      const Ruler distance(network);
      // Each part has the pairs of one range of distance.
      std::array<double, 8> surplus{}, variance{};
      const auto part = [&](double d) { return std::min(static_cast<size_t>(d * 12), surplus.size() - 1); };
      for (uint32_t target = 0; target < targets; ++target) {
        double indegree = 0;
        for (uint32_t source = 0; source < sources; ++source) {
          if (skips_self(projection) && source == target) continue;
          const double d = distance(source, target), p = probability_at(*projection.spatial, d);
          indegree += p;
          surplus[part(d)] -= p;
          variance[part(d)] += p * (1 - p);
        }
        QVERIFY(indegree <= network.space().expected(0)->largest_indegree + 1e-6);
      }
      std::set<std::pair<uint32_t, uint32_t>> pairs;
      const Range weights = weight_range(projection);
      for (const ListedSynapse& synapse : all_synapses(network)) {
        const double d = distance(synapse.source, synapse.target);
        QVERIFY(pairs.emplace(synapse.source, synapse.target).second);
        QVERIFY(probability_at(*projection.spatial, d) > 0 &&
                !(skips_self(projection) && synapse.source == synapse.target));
        QVERIFY(std::abs(synapse.weight + 2 * (1 + 3 * d)) < 1e-9 && synapse.weight >= weights.low);
        QVERIFY(synapse.delay_ms > 1 && network.delay_steps(0, synapse.delay_ms) <= network.longest_delay());
        ++surplus[part(d)];
      }
      for (size_t i = 0; i < surplus.size(); ++i) {
        QVERIFY2(std::abs(surplus[i]) <= 5 * std::sqrt(variance[i]) + 2, qPrintable(QString::number(seed)));
        if (variance[i] < 10) continue;
        chi_squared += surplus[i] * surplus[i] / variance[i];
        ++parts;
      }
    }
    QVERIFY(parts > 100 && std::abs(chi_squared - parts) < 4 * std::sqrt(2 * parts));
  }

  void every_synapse_of_a_random_model_has_a_route() {
    constexpr uint32_t kRanks = 5;
    int built = 0;
    for (uint32_t seed = 100; seed < 140; ++seed) {
      const bool by_indegree = seed % 2 == 0;
      const Network network(
          load(RandomModel(seed).text(by_indegree ? "fixed_indegree" : "pairwise_bernoulli")), seed);
      const Projection& projection = network.model().projections[0];
      std::vector<ListedSynapse> synapses;
      if (const QString outcome = refusal([&] { synapses = all_synapses(network); }); outcome != "accepted") {
        VERIFY_CONTAINS(outcome, "indegree is 3, but neuron");
        continue;
      }
      ++built;
      const Placement placement = first_placement(network, PlacementKind::balanced, kRanks);
      std::vector<Routing> routings;
      routings.reserve(kRanks);
      for (uint32_t rank = 0; rank < kRanks; ++rank) routings.emplace_back(network, placement, rank, kRanks);
      for (uint32_t a = 0; a < kRanks; ++a) {
        for (uint32_t b = 0; b < kRanks; ++b)
          QCOMPARE(std::ranges::count(routings[a].receivers(), b),
                   std::ranges::count(routings[b].senders(), a));
      }
      std::vector<std::multiset<uint32_t>> inputs(network.model().populations[projection.target].size);
      for (const ListedSynapse& synapse : synapses) {
        inputs[synapse.target].insert(synapse.source);
        QVERIFY(projection.allow_multapses || inputs[synapse.target].count(synapse.source) == 1);
        const uint32_t tile = network.tiles().tile_of(0, synapse.source);
        const uint32_t owner = placement[network.tiles().tile_of(projection.target, synapse.target)];
        const Routing& routing = routings[placement[tile]];
        bool arrives = owner == placement[tile];
        routing.for_each_receiver(Spike(tile, synapse.source - network.tiles()[tile].first, 1),
                                  [&](uint32_t i) { arrives |= routing.receivers().at(i) == owner; });
        QVERIFY(arrives);
      }
      QVERIFY(!by_indegree ||
              std::ranges::all_of(inputs, [](const auto& input) { return input.size() == 3; }));
    }
    QVERIFY(built >= 30);
  }

  void other_rules_take_weights_and_delays_by_distance() {
    const std::string values =
        "\nweight = { linear = { slope = 2 } }\ndelay = { linear = { offset = 1 } }\n"
        "allow_autapses = false\nallow_multapses = false";
    for (const auto& [rule, count, expected] :
         {std::tuple("all_to_all", "", 144 * 143), std::tuple("fixed_outdegree", "outdegree = 100", 14400),
          std::tuple("fixed_total_number", "N = 5000", 5000),
          std::tuple("fixed_indegree", "indegree = 143", 144 * 143)}) {
      const Network network(load(torus(12) + joining("a", "a", rule, count + values)), 1);
      const Ruler distance(network);
      std::set<std::pair<uint32_t, uint32_t>> pairs;
      for (const ListedSynapse& synapse : all_synapses(network)) {
        QVERIFY(synapse.source != synapse.target && pairs.emplace(synapse.source, synapse.target).second);
        QCOMPARE(synapse.weight, 2 * distance(synapse.source, synapse.target));
        QCOMPARE(synapse.delay_ms, 1 + distance(synapse.source, synapse.target));
      }
      QCOMPARE(std::ssize(pairs), expected);
    }
  }

  void a_mask_treats_all_neurons_of_a_grid_alike() {
    const std::string grid =
        sheet("a", "grid = { shape = [30, 30], extent = [0.9, 0.9], center = [0.7, 0.1], edge_wrap = true }");
    for (const auto& [mask, each] :
         {std::pair("circular = { radius = 0.06 }", 13UL),
          std::pair("doughnut = { inner_radius = 0.03, outer_radius = 0.06 }", 8UL)}) {
      const Network network(
          load(grid + joining("a", "a", "pairwise_bernoulli", fmt::format("p = 1\nmask = {{ {} }}", mask))),
          1);
      QCOMPARE(all_synapses(network).size(), 900 * each);
    }
  }

  // Counting the runs and the sources that they offer stands in for timing the construction.
  void the_work_for_a_neuron_does_not_grow_with_the_sheet() {
    const auto work = [](uint32_t side) {
      const Network network(
          load(torus(side) + joining("a", "a", "pairwise_bernoulli", "p = { exponential = { beta = 1.5 } }")),
          1);
      const Neighbourhood near = network.space().neighbourhood(network.model().projections[0]);
      double sum = 0;
      for (uint32_t place = 0; place < 4096; place += SheetLayout::kBatch) {
        const Neighbourhood::Runs runs = near.cover(near.targets().box_of(place, SheetLayout::kBatch));
        sum += static_cast<double>(runs.size()) + Neighbourhood::total(runs);
      }
      return sum;
    };
    QVERIFY(work(256) < 1.3 * work(64));
  }

  void placements_keep_neighbours_together() {
    constexpr uint32_t kRanks = 4;
    const std::string near = "p = 0.5\nmask = { circular = { radius = 2 } }";
    const Network network(
        load(torus(96) + sheet("b", "random = { extent = [96, 96], edge_wrap = true }", "size = 3000") +
             joining("a", "a", "pairwise_bernoulli", near) + joining("a", "b", "pairwise_bernoulli", near) +
             joining("b", "a", "pairwise_bernoulli", near)),
        1);
    const Placement dealt = first_placement(network, PlacementKind::round_robin, kRanks);
    const Workload work{dealt,
                        expected_costs(network),
                        std::vector<double>(kRanks, 1),
                        std::vector<double>(dealt.size(), 1),
                        {96 * 96, 3000}};
    const double scattered = receivers_per_spike(network, dealt, kRanks);
    QVERIFY(scattered < (kRanks - 1) / 2.0);
    for (const Placement& placement :
         {first_placement(network, PlacementKind::balanced, kRanks), propose(Strategy::sfc, network, work),
          propose(Strategy::graph, network, work)}) {
      const double receivers = receivers_per_spike(network, placement, kRanks);
      qInfo("%.2f receivers for a spike, against %.2f", receivers, scattered);
      QVERIFY(receivers < scattered / 3);
      QVERIFY(std::abs(cut_traffic(network, work, placement) / (96 * 96 + 3000) / receivers - 1) < 0.1);
      QVERIFY(assess(work, placement).efficiency_after > 0.85);
    }
  }

  void a_written_model_reads_back_the_same() {
    for (uint32_t seed = 0; seed < 12; ++seed) {
      const Model model =
          load(RandomModel(seed).text(seed % 2 == 0 ? "fixed_indegree" : "pairwise_bernoulli"));
      const Folder folder;
      const ModelText text =
          write_toml_model(model, seed % 3 == 0 ? std::nullopt : std::optional<std::string>("m"));
      for (const ModelText::Table& table : text.tables) folder.save(table.name, table.text);
      const Model again = folder.load(text.toml);
      QCOMPARE(write_toml_model(again, {}).toml, write_toml_model(model, {}).toml);
      QVERIFY(again.populations[1].sheet->points == model.populations[1].sheet->points);
      QCOMPARE(Network(again, 1).projection(0).synapses, Network(model, 1).projection(0).synapses);
    }
  }

  void tables_give_positions_in_the_order_of_their_rows() {
    const std::string toml = sheet("a", "free = { file = 't.csv' }");
    const std::vector<Point> expected = {{0.5, 2, 0}, {-1, 0.25, 0}};
    for (const char* table : {"0.5 2\n-1 0.25\n", "Y (mm);X (mm)\n2;0,5\n0,25;-1\n",
                              "population,node_id,x,y,z\nb,0,1,1,1\na,0,0.5,2,\na,1,-1,0.25,\n"}) {
      const Sheet read = *load(toml, table).populations[0].sheet;
      QVERIFY(read.points == expected && read.dimensions == 2);
      QVERIFY(read.extent == Point({2, 2, 0}) && read.center == Point({-0.25, 1.125, 0}));
    }
    VERIFY_CONTAINS(refusal([&] { load(toml, "id,x,y\n1,0,0\n0,1,1\n"); }), "neuron 0 follows 1");
    VERIFY_CONTAINS(refusal([&] { load(toml, "x,y,z\n1,0,0\n0,1,\n"); }), "every row has a z");
    VERIFY_CONTAINS(refusal([&] { load(toml, "x,y\n"); }), "lists no position");
  }

  void scaling_keeps_the_extent_and_the_indegree() {
    const std::string toml = torus(40) + joining("a", "a", "pairwise_bernoulli",
                                                 "p = { gaussian = { std = 3, amplitude = 0.5 } }");
    const Network plain(load(toml), 1), larger(load(toml, "", {.scale = 3}), 1);
    QCOMPARE(larger.model().populations[0].size, 69U * 69);
    QVERIFY(std::abs(larger.projection(0).synapses / (69 * 69) / (plain.projection(0).synapses / 1600) - 1) <
            0.01);
    VERIFY_CONTAINS(refusal([&] { load(toml, "", {.scale = 0.25}); }), "would need p = 2");
    VERIFY_CONTAINS(refusal([&] { load(sheet("a", "free = { pos = [[0, 0]] }"), "", {.scale = 2}); }),
                    "positions are listed");
  }

  void faults_are_refused_by_name() {
    const std::string both = torus(10) + sheet("flat", "grid = { shape = [3, 3] }") +
                             sheet("deep", "grid = { shape = [2, 2, 2] }") +
                             "[[population]]\nname = 'none'\nsize = 9\n";
    const auto within_a = [&](const std::string& rule, const std::string& rest) {
      return both + joining("a", "a", rule, rest);
    };
    const std::string gaussian = "p = { gaussian = { std = 1 } }", bernoulli = "pairwise_bernoulli";
    const std::vector<std::pair<std::string, const char*>> cases = {
        {sheet("a", "grid = { shape = [2, 0] }"), "a grid has from 1"},
        {sheet("a", "grid = { shape = [2, 2] }", "size = 5"), "'size' is 5, but there are 4 positions"},
        {sheet("a", "grid = { shape = [2, 2], extent = [1, 1, 1] }"), "have 2 dimensions"},
        {sheet("a", "grid = { shape = [2, 2], extent = [1, nan] }"), "extent is nan"},
        {sheet("a", "grid = { shape = [60000, 60000] }"), "of memory"},
        {sheet("a", "random = {}"), "needs the key 'size'"},
        {sheet("a", "free = { pos = [[0, 0], [3, 0]], extent = [1, 1] }"), "neuron 0 at (0, 0) lies outside"},
        {sheet("a", "free = { pos = [[0, 0]], edge_wrap = true }"), "need an 'extent'"},
        {both + joining("none", "a", bernoulli, gaussian), "'none' has no positions"},
        {both + joining("flat", "deep", bernoulli, gaussian), "2 dimensions and its target 3"},
        {both + joining("flat", "a", bernoulli, gaussian), "edge_wrap and the same extent"},
        {within_a("fixed_outdegree", "outdegree = 1\n" + gaussian),
         "p is not supported with fixed_outdegree"},
        {within_a("all_to_all", "mask = { circular = { radius = 1 } }"),
         "mask is not supported with all_to_all"},
        {within_a("from_file", "file = 't.csv'\nweight = { linear = {} }"), "nothing can depend on distance"},
        {within_a(bernoulli, "p = 1\nmask = { rectangular = {} }"), "'rectangular' is not supported"},
        {within_a(bernoulli, "p = 1\nmask = { spherical = { radius = 1 } }"), "circular in two dimensions"},
        {within_a(bernoulli, "p = 1\nmask = { circular = { radius = 6 } }"), "would overlap itself"},
        {within_a(bernoulli, "p = 1\nmask = { doughnut = { inner_radius = 2, outer_radius = 1 } }"),
         "inner_radius is 2"},
        {within_a(bernoulli, "p = { gabor = {} }"), "'gabor' is not supported"},
        {within_a(bernoulli, "p = { gaussian = { std = 0 } }"), "p: std is 0"},
        {within_a(bernoulli, "p = { gaussian = { amplitude = 1.3 } }"), "p reaches 1.3"},
        {within_a(bernoulli, gaussian + "\ndelay = { linear = { slope = 1 } }"), "delay reaches 0 ms"},
        {within_a("all_to_all", "synapse = 'stdp_synapse'\nweight = { linear = { slope = 20 } }"),
         "by its Wmax"},
        {within_a("fixed_indegree",
                  "indegree = 6\nallow_multapses = false\nmask = { circular = { radius = 1 } }"),
         "has only 5 sources within reach"},
        {sheet("a", "grid = { shape = [3, 3] }") + sheet("b", "grid = { shape = [3, 3], center = [9, 0] }") +
             joining("a", "b", "fixed_indegree", "indegree = 1\np = { gaussian = { std = 0.5 } }"),
         "has no source where p is at least a millionth"}};
    for (const auto& [toml, words] : cases) {
      const std::string& text = toml;
      VERIFY_CONTAINS(refusal([&] { all_synapses(Network(load(text), 1)); }), words);
    }
  }

  void changed_numbers_are_refused_or_built() {
    const std::string toml =
        sheet("a", "grid = { shape = [6, 5], extent = [2, 3], center = [1, 1], edge_wrap = true }") +
        joining("a", "a", "pairwise_bernoulli",
                "p = { gaussian = { mean = 1, std = 2, amplitude = 1, offset = 0, max = 1 } }\n"
                "mask = { doughnut = { inner_radius = 0, outer_radius = 1 } }\n"
                "weight = { exponential = { beta = 1, amplitude = 5, min = 1 } }\n"
                "delay = { linear = { offset = 1, slope = 2 } }");
    int built = 0;
    for (size_t at = toml.find_first_of("0123456"); at != std::string::npos;
         at = toml.find_first_of("0123456", at + 1)) {
      for (const char* number : {"0", "-1", "1e-300", "1e-9", "1e300", "inf", "nan", "[]"}) {
        const QString outcome = refusal([&] {
          const Network network(load(std::string(toml).replace(at, 1, number)), 1);
          for (const ListedSynapse& synapse : all_synapses(network))
            QVERIFY(std::isfinite(synapse.weight) &&
                    network.delay_steps(0, synapse.delay_ms) <= network.longest_delay());
          ++built;
        });
        if (outcome != "accepted") VERIFY_CONTAINS(outcome, "m.toml");
      }
    }
    QVERIFY(built > 20);
  }
};

QTEST_GUILESS_MAIN(SpaceTest)
#include "space_test.moc"
