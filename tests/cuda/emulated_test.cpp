#include <QProcess>
#include <QtTest/QTest>
#include <numeric>
#include <thread>

#include "engine/backends/backend_choice.h"
#include "engine/backends/cuda/device/array.h"
#include "engine/backends/cuda/device/emulated_grid.h"
#include "engine/backends/cuda/footprint.h"
#include "tests/cuda/job.h"
#include "tests/cuda/models.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

// Visits every level twice, in random order, and moves tiles at every other change.
Result steered(const Network& network, uint32_t ranks, std::optional<cuda::Settings> gpu, uint32_t seed,
               cuda::Emulation size = kSmall, Step between = 53) {
  std::mt19937 random(seed);
  std::array levels = {0, 1, 2, 3, 4, 0, 1, 2, 3, 4};
  std::ranges::shuffle(levels, random);
  Job job(network, ranks, gpu, size);
  Placement placement;
  for (size_t change = 0; change < levels.size(); ++change) {
    if (change % 2 == 0) placement = random_placement(network, ranks, random);
    job.change(placement, MemoryLevel(levels[change]));
    if (change == 3) job.stimulate({.target = "exp", .duration_ms = 7, .rate_hz = 3000, .weight = 20});
    if (change == 5) job.stimulate({.target = "delta", .duration_ms = 3, .current_pa = 150});
    job.run_until(job.now() + between, random);
  }
  return job.result();
}

constexpr const char* kPlantVariable = "SPIKEHELM_PLANT_RACE";

// Each thread of a real kernel reads the element that its neighbour writes.
void plant_a_race() {
  const std::unique_ptr<cuda::Device> device = cuda::make_emulated_device(1, kH100);
  const cuda::Queue queue(*device);
  const auto lengths = queue.zeroed<uint32_t>(1001);
  queue.launch(cuda::AddLengths{lengths.span().part(1, 1000), lengths.span().part(0, 1000)}, 1000);
  queue->wait();
}

// In a process of its own, so that the report fails no other check.
void expect_a_report_of_a_race() {
  if (qEnvironmentVariableIsSet(kPlantVariable)) return plant_a_race();
  QProcess child;
  child.start("env", {QString(kPlantVariable) + "=1", "TSAN_OPTIONS=",
                      QCoreApplication::applicationFilePath(), QTest::currentTestFunction()});
  QVERIFY(child.waitForFinished(-1));
  const QByteArray said = child.readAllStandardError();
  QVERIFY2(said.contains("ThreadSanitizer: data race") && said.contains("AddLengths"), said.constData());
}

}  // namespace

class EmulatedTest : public QObject {
  Q_OBJECT

 private slots:
  void every_kind_of_model_gives_the_cpus_spikes_through_switches_and_moves() {
    for (uint32_t seed = 0; seed < 4; ++seed) {
      const Network network(every_kind(seed), seed);
      const Result expected = steered(network, 1, std::nullopt, seed);
      QVERIFY(expected.spikes.size() > 2000);
      QCOMPARE(expected.potentials.size(), size_t{6} * 530);
      QVERIFY(steered(network, 3, std::nullopt, seed) == expected);
      QVERIFY(steered(network, 1, cuda::Settings{.threads = 2}, seed) == expected);
      QVERIFY(steered(network, 2 + seed, cuda::Settings{.mpi_reads_device = seed % 2 == 0}, seed) ==
              expected);
      if (seed == 0)
        QVERIFY(steered(network, 2, cuda::Settings{.threads = 2, .build_on_host = true}, 9) == expected);
    }
  }

  void the_model_of_these_tests_has_every_synapse_and_every_neuron_fires() {
    const Network network(every_kind(0), 0);
    const Model& model = network.model();
    std::set<std::pair<const dynamics::NeuronModel*, bool>> firing;  // with whether it has double precision
    for (const auto& [step, tile, index] : steered(network, 1, std::nullopt, 0).spikes) {
      const uint32_t p = network.tiles()[tile].population;
      firing.emplace(model.populations[p].neuron, network.population(p).precision.doubles);
    }
    for (const dynamics::NeuronModel* neuron : dynamics::neuron_models()) {
      const size_t precisions = firing.count({neuron, false}) + firing.count({neuron, true});
      QVERIFY2(precisions >= (neuron->simulated() && !neuron->first_receptor ? 2 : 1), neuron->name.data());
    }
    for (const dynamics::SynapseModel* synapse : dynamics::synapse_models())
      QVERIFY2(std::ranges::count(model.projections, synapse, &Projection::synapse) > 0,
               synapse->name.data());
  }

  void a_rank_launches_only_the_kernels_that_its_tiles_need() {
    const auto kernels_of = [](const Model& model) {
      const Network network(model, 1);
      Job job(network, 1, cuda::Settings{});
      job.change(Placement(network.tiles().size()), MemoryLevel::starts);
      return job.take_graph_counts().kernels;
    };
    const auto kernels = [](const auto&... tasks) { return std::set{cuda::Kernel(tasks).index()...}; };
    Model model = storm();
    auto expected = kernels(cuda::Begin{}, cuda::Update<0>{}, cuda::DeliverStored{}, cuda::Finish{});
    QCOMPARE(kernels_of(model), expected);
    model.populations.push_back({"other", 5, dynamics::neuron_models()[cuda::kModelsOfFirstFamily]});
    expected.merge(kernels(cuda::TimedUpdate<1>{}));
    QCOMPARE(kernels_of(model), expected);
  }

  void real_threads_in_the_blocks_of_an_h100_give_the_cpus_spikes() {
    constexpr Step kBetween = 15;
    QCOMPARE(cuda::make_emulated_device(0, kH100)->resident_blocks(), 528U);
    const Network network(every_kind(3), 3);
    const Result expected = steered(network, 1, std::nullopt, 3, kSmall, kBetween);
    QVERIFY(expected.spikes.size() > 300);
    for (const uint32_t ranks : {1, 2})
      QVERIFY(steered(network, ranks, cuda::Settings{.mpi_reads_device = true}, 3, kH100, kBetween) ==
              expected);
  }

  // The planted kernel adds by a read and then a write. Its first two threads wait for each other in between,
  // which threads that take turns could not do.
  void threads_run_at_once_so_a_planted_race_loses_a_sum() {
    constexpr uint32_t kBlocks = 528;
    std::atomic<uint32_t> begun = 0, racy = 0;
    uint32_t right = 0;
    cuda::EmulatedGrid(1, 2).run(kBlocks, [&](cuda::Thread) {
      const uint32_t before = racy;
      ++begun;
      for (const QDeadlineTimer limit(60'000); begun < 2 && !limit.hasExpired();) std::this_thread::yield();
      racy = before + 1;
      cuda::atomic_add(right, 1);
    });
    QCOMPARE(right, kBlocks * cuda::kBlockThreads);
    QVERIFY(racy < right);
    if (kThreadSanitizer) expect_a_report_of_a_race();
  }

  void no_step_waits_for_a_graph_to_be_made() {
    const Network network(storm(), 1);
    const Watched probe{0, 5, 0};
    for (const uint32_t ranks : {1, 3}) {
      std::mt19937 random(ranks);
      Job job(network, ranks, cuda::Settings{.mpi_reads_device = true});
      job.change(random_placement(network, ranks, random), MemoryLevel::starts);
      QVERIFY(job.take_graph_counts().made > 0);
      job.run_until(100, random);  // every buffer grows
      job.stimulate({.target = "all", .duration_ms = 1, .current_pa = 150});
      for (uint32_t rank = 0; rank < ranks; ++rank) job.rank(rank).watch({&probe, 1});
      QCOMPARE(job.rank(0).measure_by(CostSource::device_clock), "");
      job.run_until(150, random);
      QCOMPARE(job.take_graph_counts().made, 0);
      QCOMPARE(job.result().potentials.size(), size_t{50});
    }
  }

  void a_run_at_its_expected_rate_leaves_its_graphs_alone() {
    const Network network(every_kind(1), 1);
    std::mt19937 random(1);
    Job job(network, 1, cuda::Settings{});
    job.change(random_placement(network, 1, random), MemoryLevel::starts);
    job.rank(0).spike_buffers().reserve(256, 256);
    job.take_graph_counts();
    job.run_until(600, random);
    QVERIFY(job.result().spikes.size() > 2000);
    const GraphCounts counts = job.take_graph_counts();
    QCOMPARE(counts.made + counts.updated, 0);
  }

  void no_buffer_drops_a_spike_when_every_neuron_fires_in_every_step() {
    const Network network(storm(), 1);
    for (const uint32_t ranks : {1, 3}) {
      for (const MemoryLevel level : {MemoryLevel::searched, MemoryLevel::starts}) {
        std::mt19937 random(ranks);
        Job job(network, ranks, cuda::Settings{.mpi_reads_device = true});
        job.change(random_placement(network, ranks, random), level);
        job.run_until(200, random);
        const Work work = job.rank(0).take_work();
        if (ranks == 1) QCOMPARE(work.sample.events, uint64_t{900} * 2 * 200);
        QCOMPARE(job.result().spikes.size(), size_t{900} * 200);
      }
    }
  }

  void each_level_holds_what_was_predicted() {
    const Network network(every_kind(1), 1);
    std::mt19937 random(1);
    const Placement placement = random_placement(network, 3, random);
    std::vector<RankSample> held;
    for (int level = 0; level < 5; ++level) {
      Job job(network, 3, cuda::Settings{});
      job.change(placement, MemoryLevel(level));
      const Footprint need = cuda::predict_footprint(network, job.share(0, placement, MemoryLevel(level)));
      const RankSample& is = held.emplace_back(job.rank(0).take_work().sample);
      const auto near = [](uint64_t a, uint64_t b) {
        return std::abs(double(a) - double(b)) <= 0.15 * double(b);
      };
      QVERIFY(near(need.device.synapses, is.device_synapse_bytes));
      QVERIFY(near(need.device.index, is.device_index_bytes));
      QVERIFY(near(need.device.state, is.device_state_bytes));
      QVERIFY(near(need.device.buffers, is.device_buffer_bytes));
      QVERIFY(near(need.host.index, is.index_bytes));
    }
    QVERIFY(held[1].index_bytes > 0 && held[2].index_bytes == 0);
    QVERIFY(held[1].device_index_bytes < held[2].device_index_bytes);
    QVERIFY(held[2].device_index_bytes < held[3].device_index_bytes);
    QVERIFY(held[4].device_synapse_bytes < held[2].device_synapse_bytes / 2);
  }

  void the_device_clock_times_each_tile_and_changes_no_spike() {
    const Network network(every_kind(1), 1);
    std::vector<Result> results;
    for (const CostSource source : {CostSource::timer, CostSource::device_clock}) {
      std::mt19937 random(1);
      Job job(network, 1, cuda::Settings{});
      job.change(random_placement(network, 1, random), MemoryLevel::starts);
      QCOMPARE(job.rank(0).measure_by(CostSource::cupti), "CUPTI needs a real GPU");
      QCOMPARE(job.rank(0).measure_by(source), "");
      job.run_until(100, random);
      const Work work = job.rank(0).take_work();
      const auto sum = [](const std::vector<double>& all) {
        return std::accumulate(all.begin(), all.end(), 0.0);
      };
      QVERIFY(std::abs(sum(work.tile_costs) / work.sample.useful_s() - 1) < 1e-9);
      QVERIFY(std::abs(sum(work.tile_events) / double(work.sample.events) - 1) < 1e-9);
      // This tile only replays spikes. It has no state to count, and only a clock sees that it takes time.
      QCOMPARE(work.tile_costs.at(network.tiles().of_population(4).begin) > 0,
               source == CostSource::device_clock);
      results.push_back(job.result());
    }
    QVERIFY(results[0] == results[1]);
  }

  void the_host_cannot_touch_device_memory_nor_a_kernel_leave_its_array() {
    const std::unique_ptr<cuda::Device> device = cuda::make_emulated_device(1);
    const cuda::Queue queue(*device);
    const auto lengths = queue.zeroed<uint32_t>(10), shorter = queue.zeroed<uint32_t>(9);
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, lengths.span()[0] = 1);
    queue.launch(cuda::AddLengths{lengths.span(), shorter.span()}, 10);
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, queue->wait());
  }

  void ranks_take_distinct_gpus_and_know_when_they_share_one() {
    for (uint32_t gpus = 1; gpus <= 8; ++gpus) {
      for (uint32_t ranks = 1; ranks <= 20; ++ranks) {
        std::vector<uint32_t> users(gpus);
        for (uint32_t rank = 0; rank < ranks; ++rank) ++users.at(find_seat(rank, ranks, gpus).gpu);
        QCOMPARE(std::ranges::max(users), (ranks + gpus - 1) / gpus);
        for (uint32_t rank = 0; rank < ranks; ++rank)
          QCOMPARE(find_seat(rank, ranks, gpus).sharers, users[find_seat(rank, ranks, gpus).gpu]);
      }
    }
  }
};

QTEST_GUILESS_MAIN(EmulatedTest)
#include "emulated_test.moc"
