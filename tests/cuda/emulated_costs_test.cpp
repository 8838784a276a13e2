// Counts what the CUDA back end asks of a device: bytes, draws, launches and waits. None of it is a time.
#include <QtTest/QTest>
#include <bit>
#include <thread>

#include "engine/backends/cuda/footprint.h"
#include "engine/backends/cuda/run/device_tiles.h"
#include "engine/commands/actions.h"
#include "engine/simulation/simulation.h"
#include "tests/cuda/job.h"
#include "tests/cuda/models.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

// Every rule, with ordinary and wide weights, and no plastic synapse.
Model every_static_kind() {
  Model model = every_leaky_kind(1);
  std::erase_if(model.projections, [](const Projection& each) { return each.synapse->plastic(); });
  return model;
}

// Whatever a stored synapse holds must survive an edit of its weight too.
Result run_and_scale(const Model& model, std::optional<cuda::Settings> gpu, double& bytes_per_synapse) {
  Network network(model, 1);
  std::mt19937 random(1);
  test::Job job(network, 1, gpu);
  job.change(Placement(network.tiles().size()), MemoryLevel::starts);
  bytes_per_synapse =
      double(job.rank(0).take_work().sample.device_synapse_bytes) / double(job.rank(0).synapses());
  job.run_until(130, random);
  Edits edits(model.populations.size());
  for (const Projection& each : model.projections) edits[each.target].weight_factors[each.source] = 0.75;
  network.edit(edits);
  job.reload();
  job.run_until(160, random);
  return job.result();
}

// With so few low bits, the longest delay fills the high byte too.
uint32_t fewest_low_bits(const Network& network) {
  const cuda::BufferSizes size(network, tiles_owned(Placement(network.tiles().size()), 0));
  return std::bit_width(2 * size.ring_length * size.ring_width - 1) - cuda::SynapseFormat::kHighBits;
}

// Notes the frames whose spikes are handled while the device runs on. The back end then refuses its state.
struct OverlapObserver : Observer {
  const Simulation* simulation = nullptr;
  std::set<Step> overlapped;

  void on_activity(const RankActivity& activity) override {
    try {
      simulation->backend().state_of(0);
    } catch (const std::runtime_error&) {
      overlapped.insert(activity.end);
    }
  }
};

}  // namespace

class EmulatedCostsTest : public QObject {
  Q_OBJECT

 private slots:
  void a_stored_synapse_takes_eight_bytes_or_nine_in_a_huge_ring() {
    const Model model = every_static_kind();
    const Network network(model, 1);
    bool has_wide = false;
    for (uint32_t p = 0; p < model.projections.size(); ++p) has_wide = has_wide || network.projection(p).wide;
    QVERIFY(has_wide);
    double bytes = 0;
    const Result expected = run_and_scale(model, std::nullopt, bytes);
    QVERIFY(expected.spikes.size() > 300);
    QVERIFY(run_and_scale(model, cuda::Settings{}, bytes) == expected);
    QCOMPARE(bytes, 8.0);
    const uint32_t low_bits = fewest_low_bits(network);
    QVERIFY(run_and_scale(model, cuda::Settings{.low_place_bits = low_bits}, bytes) == expected);
    QCOMPARE(bytes, 9.0);
    QVERIFY_THROWS_EXCEPTION(InputError,
                             run_and_scale(model, cuda::Settings{.low_place_bits = low_bits - 1}, bytes));
  }

  void the_ninth_byte_begins_where_a_place_needs_it_as_predicted() {
    Model model = storm();
    model.populations[0].size = 4096;
    model.projections[0].count = 1;
    for (const auto& [delay, bytes] : {std::pair(1U << 19, 8U), std::pair((1U << 19) + 1, 9U)}) {
      model.projections[0].delay_ms = delay * model.dt_ms;
      const Network network(model, 1);
      const std::vector<uint32_t> tiles = tiles_owned(Placement(network.tiles().size()), 0);
      QCOMPARE(cuda::predict_footprint(network, {.tiles = tiles}).device.synapses, uint64_t{4096} * bytes);

      const cuda::SynapseFormat format{4096};
      const cuda::Synapse last(4095, delay, -1, true);
      const uint64_t place = uint64_t{format.high_place(last)} << 32 | format.packed(last).low_place;
      QCOMPARE(place, 2 * uint64_t{delay} * 4096 - 1);
      QCOMPARE(format.high_place(last) > 0, bytes == 9);
    }
  }

  void an_advance_is_queued_whole_and_waited_for_once() {
    constexpr uint32_t kWindows = 31;
    const Network network(every_leaky_kind(1), 1);
    const uint32_t steps = (kWindows - 1) * network.window() + 1;
    test::Job cpu(network, 1, std::nullopt), job(network, 1, cuda::Settings{});
    for (test::Job* each : {&cpu, &job}) {
      each->change(Placement(network.tiles().size()), MemoryLevel::starts);
      each->rank(0).spike_buffers().reserve(4096, 0);
      each->advance(100);
    }
    StreamCounts& calls = job.calls();
    calls.replays = calls.waits = 0;
    job.rank(0).begin_advance(job.now(), steps, job.stimuli());
    QCOMPARE(calls.replays, uint64_t{5});
    QCOMPARE(calls.waits, uint64_t{0});
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, job.rank(0).take_work());
    std::vector<Spike> none;
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, job.rank(0).advance(job.now(), 1, job.stimuli(), none));
    job.advance(steps);
    QCOMPARE(calls.replays, uint64_t{5});
    QCOMPARE(calls.waits, uint64_t{1});
    cpu.advance(steps);
    const Result expected = cpu.result();
    QVERIFY(expected.spikes.size() > 300 && !expected.potentials.empty());
    QVERIFY(job.result() == expected);
  }

  // The warm-up ends within a window, and so with a frame in the midst of a round. Slow rounds bring frames
  // at their ends, and a command and the end of the run bring frames after which the device must wait.
  void the_device_runs_on_while_the_host_handles_a_frames_spikes() {
    constexpr Step kWarmup = 3, kCommand = 150, kEnd = 200;
    const auto run = [](BackendKind backend, OverlapObserver& observer) {
      Interrupts interrupts;
      interrupts.wants_return = [slow_rounds = backend == BackendKind::cpu ? 0 : 5]() mutable {
        if (slow_rounds-- > 0) std::this_thread::sleep_for(std::chrono::milliseconds(30));
        return false;
      };
      Model model = storm();
      model.populations[0] = driven_population("all", 300, "iaf_psc_delta");
      Simulation simulation(model,
                            {.warmup_ms = 0.1 * kWarmup,
                             .duration_ms = 0.1 * (kEnd - kWarmup),
                             .threads = 1,
                             .backend = backend,
                             .actions = commands::actions(),
                             .script = {{0.1 * kCommand, "scale all all 2"}},
                             .rewind_bytes = 0,
                             .interrupts = &interrupts},
                            Communicator(MPI_COMM_SELF));
      observer.simulation = &simulation;
      simulation.attach(observer);
      simulation.run();
      const Totals totals = simulation.finish().totals;
      return std::pair(totals.spikes, totals.digest);
    };
    OverlapObserver cpu, device;
    const auto expected = run(BackendKind::cpu, cpu);
    QVERIFY(expected.first > 20 && cpu.overlapped.empty());
    QCOMPARE(run(BackendKind::cuda_emulated, device), expected);
    QVERIFY(device.overlapped.contains(kWarmup) && device.overlapped.size() >= 2);
    QVERIFY(!device.overlapped.contains(kCommand) && !device.overlapped.contains(kEnd));
  }
};

QTEST_GUILESS_MAIN(EmulatedCostsTest)
#include "emulated_costs_test.moc"
