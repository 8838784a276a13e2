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

// Eight tiles, with the same number of synapses of one rule into each.
constexpr uint64_t kTiles = 8, kTileSize = 64, kDegree = 40, kTileSynapses = kTileSize * kDegree;

Model eight_tiles(Rule rule) {
  Model model{"eight tiles"};
  for (uint32_t p = 0; p < kTiles; ++p) {
    model.populations.emplace_back(driven_population(fmt::format("tile {}", p), kTileSize)).tile_size =
        kTileSize;
    Projection& made = model.projections.emplace_back(projection(p % 2, p, rule, kDegree));
    made.weight = normal(0, 15);
    made.delay_ms = normal(1.5, 1, 0.8);
  }
  validate(model);
  return model;
}

// Rank 0 has all tiles but one. It then gives one away and takes that other.
const Placement kBeforeMove = {0, 0, 0, 1, 0, 0, 0, 0}, kAfterMove = {0, 1, 0, 0, 0, 0, 0, 0};

Result run_through_move(const Network& network, std::optional<cuda::Settings> gpu, MemoryLevel level) {
  std::mt19937 random(1);
  test::Job job(network, 2, gpu);
  job.change(kBeforeMove, level);
  job.run_until(100, random);
  job.change(kAfterMove, level);
  job.run_until(200, random);
  return job.result();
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
    model.populations[0].tile_size = 4096;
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

  void a_move_draws_only_the_synapses_of_tiles_that_arrive_data() {
    QTest::addColumn<Rule>("rule");
    QTest::addColumn<MemoryLevel>("level");
    QTest::addColumn<bool>("on_host");
    QTest::addColumn<uint64_t>("synapses");
    QTest::addColumn<uint64_t>("lengths");
    QTest::newRow("by source") << Rule::fixed_outdegree << MemoryLevel::starts << false << kTileSynapses
                               << kTileSize;
    QTest::newRow("by target") << Rule::fixed_indegree << MemoryLevel::full << false << kTileSynapses
                               << uint64_t{0};
    QTest::newRow("on the host") << Rule::fixed_indegree << MemoryLevel::searched << true << uint64_t{0}
                                 << uint64_t{0};
    QTest::newRow("procedural") << Rule::fixed_outdegree << MemoryLevel::procedural << false << uint64_t{0}
                                << kTileSize;
  }

  void a_move_draws_only_the_synapses_of_tiles_that_arrive() {
    QFETCH(Rule, rule);
    QFETCH(MemoryLevel, level);
    QFETCH(bool, on_host);
    const Network network(eight_tiles(rule), 1);
    QCOMPARE(network.tiles().size(), kTiles);
    test::Job job(network, 2, cuda::Settings{.build_on_host = on_host});
    job.change(kBeforeMove, level);
    // With no other rank, no lengths are drawn for the routes.
    Share share = job.share(0, kAfterMove, level);
    share.placement.clear();
    share.ranks = 1;
    StreamCounts& calls = job.calls();
    calls.drawn_synapses = calls.drawn_lengths = calls.copied_bytes = 0;
    const uint64_t peak = job.device(0).peak_of([&] { job.rank(0).prepare(share, {}); });
    QTEST(calls.drawn_synapses.load(), "synapses");
    QTEST(calls.drawn_lengths.load(), "lengths");
    constexpr uint64_t kTileBytes = 8 * kTileSynapses;
    if (on_host) QVERIFY(calls.copied_bytes > kTileBytes && calls.copied_bytes < 2 * kTileBytes);
    const Footprint need = job.rank(0).predict(share);
    QVERIFY(std::abs(double(need.device.total() + need.device_scratch) - double(peak)) < kTileBytes / 4.0);

    const Result expected = run_through_move(network, std::nullopt, level);
    QVERIFY(expected.spikes.size() > 50);
    for (const uint32_t low_bits : {cuda::SynapseFormat::kLowBits, fewest_low_bits(network)})
      QVERIFY(run_through_move(network, cuda::Settings{.build_on_host = on_host, .low_place_bits = low_bits},
                               level) == expected);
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

  void a_window_waits_once_however_its_spikes_arrive_and_so_does_a_frame() {
    constexpr uint32_t kWindows = 25;
    const Network network(eight_tiles(Rule::fixed_indegree), 1);
    test::Job cpu(network, 2, std::nullopt), job(network, 2, cuda::Settings{});
    for (test::Job* each : {&cpu, &job}) {
      each->change(kAfterMove, MemoryLevel::starts);
      for (const uint32_t rank : {0, 1}) each->rank(rank).spike_buffers().reserve(1024, 1024);
      each->calls().waits = 0;
      for (uint32_t window = 0; window < kWindows; ++window) {
        each->advance(network.window());
        each->forward_spikes();
      }
    }
    QCOMPARE(job.calls().waits.exchange(0), uint64_t{2} * kWindows);
    const uint64_t events = job.rank(0).take_work().sample.events;
    QCOMPARE(job.calls().waits.load(), uint64_t{1});
    QVERIFY(events > 1000);
    QCOMPARE(job.rank(0).take_work().sample.events, uint64_t{0});
    QVERIFY(job.result() == cpu.result());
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
