#include <QtTest/QTest>

#include "engine/backends/cuda/footprint.h"
#include "tests/cuda/job.h"
#include "tests/cuda/models.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

enum : uint32_t { kCells, kInput, kBursting, kJumping };

// Only plastic synapses. Sources fire many times in a window and in a step, rows are long and short, and
// traces are so brief that the history of the targets is pruned.
Model restless(uint32_t seed) {
  std::mt19937 random(seed);
  Model model{"restless"};
  model.populations = {driven_population("cells", 70), Population{"input", 6, dynamics::spike_source()},
                       driven_population("bursting", 5, "iaf_psc_delta"),
                       driven_population("jumping", 20, "iaf_psc_delta")};
  model.populations[kCells].params["I_e"] = 900.0;
  model.populations[kBursting].params["I_e"] = 2e4;
  model.populations[kBursting].params["t_ref"] = 0.0;
  std::vector<InputSpike>& spikes = model.populations[kInput].input_spikes;
  for (int i = 0; i < 90; ++i) {
    // The last neuron is silent in between, so its trace reaches far back into the history.
    const InputSpike spike{random() % 1200, uint32_t(random() % 6)};
    if (spike.neuron < 5 || spike.step < 300 || spike.step > 1000)
      spikes.insert(spikes.end(), 1 + random() % 3, spike);
  }
  std::ranges::sort(spikes);

  const double shortest_ms = std::array{0.1, 0.7, 4.0}[seed % 3];
  const auto join = [&](uint32_t source, uint32_t target, Rule rule, uint64_t count,
                        double weight) -> Projection& {
    Projection& made = model.projections.emplace_back(projection(source, target, rule, count));
    made.weight = weight;
    made.delay_ms = normal(shortest_ms, 1, shortest_ms);
    return made;
  };
  make_plastic(join(kInput, kCells, Rule::all_to_all, 0, 40), "stdp_synapse", {{"tau_plus", 0.4}}).delay_ms =
      shortest_ms;
  make_plastic(join(kCells, kCells, Rule::fixed_indegree, 4, 20), "stdp_pl_synapse_hom", {{"tau_plus", 0.2}});
  make_plastic(join(kBursting, kCells, Rule::fixed_outdegree, 9, -30), "tsodyks_synapse", {{"tau_rec", 5}});
  make_plastic(join(kInput, kBursting, Rule::all_to_all, 0, 0.5), "stdp_synapse",
               {{"Wmax", 2}, {"tau_plus", 0.3}, {"alpha", 0.01}, {"mu_minus", 0}});
  make_plastic(join(kInput, kJumping, Rule::all_to_all, 0, 3), "tsodyks2_synapse", {{"tau_fac", 20}})
      .delay_ms = 9.0;
  std::vector<ListedSynapse> listed(60);
  for (ListedSynapse& synapse : listed)
    synapse = {uint32_t(random() % 5), uint32_t(random() % 20), 0.1,
               shortest_ms + 0.1 * double(random() % 4)};
  make_plastic(join(kBursting, kJumping, Rule::from_file, 0, 0), "stdp_synapse", {{"Wmax", 0.3}}).listed =
      std::make_shared<SynapseList>(listed);
  validate(model);
  return model;
}

// With the number of events. It moves tiles, switches levels, edits and silences.
std::pair<Result, uint64_t> steered(uint32_t seed, uint32_t ranks, std::optional<cuda::Settings> gpu,
                                    cuda::Emulation size = kSmall, Step between = 151) {
  std::mt19937 random(seed);
  Network network(restless(seed), seed);
  Job job(network, ranks, gpu, size);
  Placement placement = random_placement(network, ranks, random);
  for (uint32_t change = 0; change < 8; ++change) {
    if (change % 2 == 1) placement[random() % placement.size()] = random() % ranks;
    job.change(placement, MemoryLevel((change + seed) % 5));
    if (change == 2) job.silence(kCells, between / 2);
    if (change == 4) {
      Edits edits(network.model().populations.size());
      edits[kCells].parameters["tau_minus"] = 3;
      edits[kCells].weight_factors[kInput] = 1.7;
      network.edit(edits);
      job.reload();
    }
    job.run_until(job.now() + between, random);
  }
  return {job.result(), job.events()};
}

Result run_alone(const Network& network, std::optional<cuda::Settings> gpu, Step steps) {
  std::mt19937 random(1);
  Job job(network, 1, gpu);
  job.change(random_placement(network, 1, random), MemoryLevel::starts);
  job.run_until(steps, random);
  return job.result();
}

}  // namespace

class EmulatedPlasticTest : public QObject {
  Q_OBJECT

 private slots:
  void spikes_states_and_events_are_the_cpus_through_moves_and_edits() {
    for (uint32_t seed = 0; seed < 3; ++seed) {
      const auto expected = steered(seed, 1, std::nullopt);
      QVERIFY(expected.first.spikes.size() > 2000 && expected.second > 20'000 &&
              expected.first.faults.empty());
      QVERIFY(std::set(expected.first.sampled_weights.begin(), expected.first.sampled_weights.end()).size() >
              200);
      for (const uint32_t ranks : {1, 3}) {
        const auto found = steered(seed, ranks, cuda::Settings{.threads = 2, .mpi_reads_device = seed == 1});
        QVERIFY(found.first.spikes == expected.first.spikes);
        QVERIFY(found.first.plastic == expected.first.plastic);
        QVERIFY(found == expected);
      }
    }
  }

  void real_threads_in_the_blocks_of_an_h100_give_the_cpus_states() {
    QVERIFY(steered(2, 1, cuda::Settings{}, kH100, 23) == steered(2, 1, std::nullopt, kSmall, 23));
  }

  // The log fills up, so graphs stop early, and both the recent spikes and the history outgrow their room.
  void nothing_is_dropped_when_every_neuron_fires_in_every_step() {
    Model model = storm();
    model.populations[0].size = 400;
    make_plastic(model.projections[0], "stdp_synapse", {{"alpha", 0.001}}).delay_ms = 1.6;
    model.projections[0].count = 1;
    const Network network(model, 1);
    const Result expected = run_alone(network, std::nullopt, 200);
    QCOMPARE(expected.spikes.size(), size_t{400} * 200);
    QVERIFY(run_alone(network, cuda::Settings{}, 200) == expected);
  }

  void a_weight_that_runs_away_is_reported() {
    Model model = storm();
    model.populations[0].size = 10;
    make_plastic(model.projections[0], "stdp_pl_synapse_hom", {{"lambda", 5}, {"mu", 1}, {"alpha", 0}});
    const Network network(model, 1);
    const Result found = run_alone(network, cuda::Settings{}, 100);
    QCOMPARE(found.faults.size(), size_t{1});
    QVERIFY(found.faults.begin()->find("run away") != std::string::npos);
    QVERIFY(found == run_alone(network, std::nullopt, 100));
  }

  void a_state_that_does_not_fit_is_refused() {
    const Network network(restless(1), 1);
    std::mt19937 random(1);
    Job job(network, 1, cuda::Settings{});
    job.change(random_placement(network, 1, random), MemoryLevel::starts);
    PlasticStates states = job.rank(0).plastic_states_of(0, 0);
    states.at(0).weights.pop_back();
    QVERIFY_THROWS_EXCEPTION(InputError, job.rank(0).restore_plastic_states(0, states));
  }

  void a_synapse_takes_six_bytes_on_the_device_as_predicted() {
    Model model{"dense"};
    model.populations = {driven_population("cells", 500)};
    model.projections = {projection(0, 0, Rule::all_to_all, 0)};
    model.projections[0].weight = model.projections[0].delay_ms = 1.0;
    make_plastic(model.projections[0], "stdp_synapse");
    const Network network(model, 1);
    const Placement placement(network.tiles().size());
    Job job(network, 1, cuda::Settings{});
    job.change(placement, MemoryLevel::procedural);
    const RankSample is = job.rank(0).take_work().sample;
    const Footprint need = cuda::predict_footprint(network, job.share(0, placement, MemoryLevel::procedural));
    QCOMPARE(job.rank(0).synapses(), uint64_t{250'000});
    const uint64_t rows = 500 * network.tiles().size();
    QVERIFY(is.device_synapse_bytes + is.device_index_bytes < uint64_t{250'000} * 6 + rows * 32);
    QCOMPARE(is.synapse_bytes, uint64_t{0});
    QVERIFY(std::abs(double(need.device.synapses) / double(is.device_synapse_bytes) - 1) < 0.01);
    QVERIFY(std::abs(double(need.device.buffers) / double(is.device_buffer_bytes) - 1) < 0.05);
  }
};

QTEST_GUILESS_MAIN(EmulatedPlasticTest)
#include "emulated_plastic_test.moc"
