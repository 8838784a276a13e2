#include <QtTest/QTest>
#include <map>
#include <numeric>
#include <random>

#include "engine/backends/cpu/bundle_plan.h"
#include "engine/backends/cpu/cpu_backend.h"
#include "engine/backends/cpu/tile_runner.h"
#include "engine/formats/load.h"
#include "engine/model/validate.h"
#include "engine/network/row_reader.h"
#include "tests/support/models.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

using Spikes = std::vector<std::tuple<Step, uint32_t, uint32_t>>;  // step, tile, index

Spikes sorted(const std::vector<Spike>& spikes, Step now) {
  Spikes all;
  for (const Spike spike : spikes) all.emplace_back(spike.step(now), spike.tile(), spike.index());
  std::sort(all.begin(), all.end());
  return all;
}

std::vector<uint32_t> all_tiles(const Network& network) {
  std::vector<uint32_t> tiles(network.tiles().size());
  std::iota(tiles.begin(), tiles.end(), 0);
  return tiles;
}

// Delivery at its plainest: a list of synapses for each neuron, and a map of what is due when.
Spikes run_plainly(const Network& network, Step steps) {
  struct Synapse {
    uint32_t tile, slot, delay;
    int32_t weight;
    bool wide;
  };
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Synapse>> rows;  // by population and neuron
  std::vector<AlignedVector<int32_t>> sums;
  std::vector<cpu::TileRunner> runners;
  for (const uint32_t tile : all_tiles(network)) {
    runners.emplace_back(network, tile, sums.emplace_back(sum_count(network, tile)).data());
    const Network::PopulationFacts& target = network.population(network.tiles()[tile].population);
    for (const uint32_t p : target.incoming) {
      const DelayTable& delays = network.delays(network.projection(p).delays);
      for (RowReader reader(network, p, tile); reader.source() != RowReader::kEnd;) {
        auto& row = rows[{network.model().projections[p].source, reader.source()}];
        std::vector<uint32_t> words(reader.length() + RowDrawer::kOverrun);
        std::vector<int32_t> wide_weights(words.size());
        const bool wide = network.projection(p).wide;
        reader.take_drawn(words.data(), wide ? wide_weights.data() : nullptr);
        for (size_t i = 0; i < words.size() - RowDrawer::kOverrun; ++i) {
          const int32_t weight =
              wide ? wide_weights[i]
                   : network.weights(network.projection(p).weights).values[kernel::weight_code_of(words[i])];
          const uint32_t channel = weight < 0 ? target.channels - 1 : 0,
                         stride = tile_stride(network.tiles()[tile]);
          const uint32_t sum = channel * stride + kernel::target_of(words[i]);
          row.push_back({tile, wide ? target.channels * stride + 2 * sum : sum,
                         delays.steps[kernel::delay_code_of(words[i]) % delays.steps.size()], weight, wide});
        }
      }
    }
  }
  const Stimuli stimuli(network);
  cpu::Scratch scratch;
  std::map<Step, std::vector<Synapse>> due;
  std::vector<Spike> spikes;
  for (Step step = 1; step <= steps; ++step) {
    for (const Synapse& event : due[step]) {
      int32_t& sum = sums[event.tile][event.slot];
      if (event.wide) {
        reinterpret_cast<int64_t&>(sum) += static_cast<int64_t>(std::bit_cast<float>(event.weight));
      } else {
        sum += event.weight;
      }
    }
    due.erase(step);
    size_t next = spikes.size();
    for (cpu::TileRunner& runner : runners) runner.update(step, stimuli, scratch, spikes);
    for (; next < spikes.size(); ++next) {
      const Tile& tile = network.tiles()[spikes[next].tile()];
      for (const Synapse& event : rows[{tile.population, tile.first + spikes[next].index()}]) {
        due[step + event.delay].push_back(event);
      }
    }
  }
  return sorted(spikes, steps);
}

// Runs in windows of random length, and switches to a random memory level now and then.
Spikes run_backend(const Network& network, Step steps, uint32_t threads, std::mt19937& random) {
  const std::unique_ptr<Backend> backend = cpu::make_backend(network, threads, Patience::shared_core());
  const Stimuli stimuli(network);
  std::vector<Spike> spikes;
  for (Step now = 0, next_switch = 0; now < steps;) {
    if (now >= next_switch) {
      backend->advance(now, 0, stimuli, spikes);
      const Share share{all_tiles(network), std::vector<double>(network.tiles().size(), 1),
                        MemoryLevel(random() % 5)};
      backend->install(backend->prepare(share, {}), {}, spikes, now);
      next_switch = now + steps / 8;
    }
    const auto window = uint32_t(std::min<Step>(1 + random() % (3UL * network.window()), steps - now));
    backend->advance(now, window, stimuli, spikes);
    now += window;
  }
  return sorted(spikes, steps);
}

Model mixed_model() {
  Model model{"mixed"};
  model.populations = {driven_population("exp", 700), driven_population("alpha", 333, "iaf_psc_alpha"),
                       driven_population("delta", 90, "iaf_psc_delta"), driven_population("empty", 0)};
  model.populations[0].params["tau_syn_in"] = 4.0;
  model.populations[1].params["C_m"] = normal(250, 20, 100);
  model.projections = {
      projection(0, 0, Rule::fixed_total_number, 250'000), projection(0, 1, Rule::fixed_indegree, 200),
      projection(1, 0, Rule::fixed_outdegree, 9),          projection(1, 2, Rule::all_to_all, 0),
      projection(2, 1, Rule::pairwise_bernoulli, 0),       projection(3, 0, Rule::all_to_all, 0)};
  model.projections[0].weight = normal(-2, 30);
  model.projections[1].weight = 1.5;
  model.projections[1].delay_ms = 0.7;
  model.projections[3].weight = normal(-0.02, 0.05);
  model.projections[4].probability = 0.1;
  model.projections[4].delay_ms = normal(20, 10, 0.3);
  add_sensitive_populations(model);
  validate(model);
  return model;
}

}  // namespace

class BackendTest : public QObject {
  Q_OBJECT

 private slots:
  void merged_rows_queues_and_redrawing_deliver_what_a_plain_list_does() {
    constexpr Step kSteps = 1200;
    const Network scalar(mixed_model(), 9, kernel::select_kernels("scalar"));
    const std::vector<cpu::BundlePlan> plans = cpu::plan_bundles(scalar, all_tiles(scalar));
    for (const cpu::RowForm form : {cpu::RowForm::pieces, cpu::RowForm::uniform_pieces, cpu::RowForm::events,
                                    cpu::RowForm::wide_events}) {
      QVERIFY(std::any_of(plans.begin(), plans.end(),
                          [&](const cpu::BundlePlan& plan) { return plan.form == form; }));
    }
    const Spikes expected = run_plainly(scalar, kSteps);
    QVERIFY(expected.size() > 2000);
    std::mt19937 random(1);
    for (const kernel::Kernels* kernels : kernel::supported_kernels()) {
      const Network network(mixed_model(), 9, *kernels);
      for (const uint32_t threads : {1, 3})
        QVERIFY(run_backend(network, kSteps, threads, random) == expected);
    }
  }

  // A switch gives the spikes again, at steps that lie anywhere within their pieces.
  void pieces_of_several_delays_deliver_what_a_plain_list_does() {
    Model model{"dense"};
    model.populations = {driven_population("all", 500)};
    model.projections = {projection(0, 0, Rule::fixed_outdegree, 1500),
                         projection(0, 0, Rule::fixed_indegree, 900)};
    model.projections[0].weight = normal(-1, 3);
    model.projections[1].weight = 0.5;
    const Network network(model, 1);
    for (const cpu::BundlePlan& plan : cpu::plan_bundles(network, all_tiles(network)))
      QCOMPARE(plan.steps_per_piece, 4U);
    const Spikes expected = run_plainly(network, 700);
    QVERIFY(expected.size() > 300);
    std::mt19937 random(4);
    for (const uint32_t threads : {1, 2}) QVERIFY(run_backend(network, 700, threads, random) == expected);
  }

  void split_tiles_give_the_spikes_of_whole_ones() {
    Model model = mixed_model();
    for (Population& population : model.populations) population.tile_size = 512;
    const auto by_neuron = [](const Network& network, Spikes spikes) {
      for (auto& [step, tile, index] : spikes) {
        index += network.tiles()[tile].first;
        tile = network.tiles()[tile].population;
      }
      return spikes;
    };
    const Network whole(model, 9);
    const Spikes expected = by_neuron(whole, run_plainly(whole, 500));
    QVERIFY(expected.size() > 500);
    std::mt19937 random(5);
    for (const uint32_t largest : {64, 256}) {
      const Network split(model, 9, kernel::select_kernels(), largest);
      QVERIFY(split.has_split_tiles());
      QVERIFY(by_neuron(split, run_backend(split, 500, 2, random)) == expected);
    }
  }

  void a_piece_longer_than_its_header_can_count_arrives_whole() {
    Model model{"dense"};
    model.populations = {driven_population("few", 3), driven_population("many", 50)};
    model.projections = {projection(0, 1, Rule::fixed_outdegree, 140'000)};
    model.projections[0].delay_ms = 0.5;
    std::mt19937 random(2);
    for (const SynapseValue& weight : {SynapseValue(0.1), SynapseValue(normal(0.1, 0.5))}) {
      model.projections[0].weight = weight;
      const Network network(model, 1);
      QVERIFY(run_backend(network, 800, 1, random) == run_plainly(network, 800));
    }
  }

  void the_widest_tiles_still_fit_a_group() {
    Model model{"large"};
    model.populations = {driven_population("few", 2), driven_population("many", 110'000)};
    model.populations[1].params["tau_syn_in"] = 4.0;
    model.projections = {projection(0, 1, Rule::fixed_outdegree, 20'000)};
    model.projections[0].weight = normal(0, 3000);
    const Network network(model, 1);
    QCOMPARE(sum_count(network, 1), 6 * kMaxTileSize);
    std::mt19937 random(3);
    QVERIFY(run_backend(network, 150, 1, random) == run_plainly(network, 150));
  }

  void no_sum_can_overflow() {
    Model model{"heavy"};
    model.populations = {driven_population("a", 100'000), driven_population("b", 10)};
    model.projections = {projection(0, 1, Rule::all_to_all, 0)};
    model.projections[0].weight = -1e6;
    const Network network(model, 1);
    const double weight = network.weights(0).values[0];
    QVERIFY(weight * 100'000 > double(std::numeric_limits<int32_t>::min()));
    QVERIFY(std::abs(weight * network.population(1).precision.weight_unit / -1e6 - 1) < 2e-4);
  }
};

QTEST_GUILESS_MAIN(BackendTest)
#include "backend_test.moc"
