// The engine's inner loops on their own. Each reports its items per second. The exchanges need mpirun.
#include <benchmark/benchmark.h>

#include <cstring>
#include <numeric>
#include <random>

#include "engine/backends/cpu/delivery.h"
#include "engine/backends/cpu/host_spike_buffers.h"
#include "engine/backends/cpu/row_builder.h"
#include "engine/backends/cpu/tile_runner.h"
#include "engine/balance/placement.h"
#include "engine/comm/exchange.h"
#include "engine/formats/load.h"
#include "engine/simulation/executor.h"

namespace spikehelm {
namespace {

constexpr int kSpikesPerStep = 25;  // as in the microcircuit

// What one of two ranks holds.
std::vector<uint32_t> half_of(const Network& network) {
  return tiles_owned(first_placement(network, PlacementKind::balanced, 2), 0);
}

std::vector<Spike> random_spikes(const Network& network, Step step, std::mt19937& random) {
  std::vector<Spike> spikes(kSpikesPerStep);
  for (Spike& spike : spikes) {
    const uint32_t tile = random() % network.tiles().size();
    spike = {tile, static_cast<uint32_t>(random() % network.tiles()[tile].size), step};
  }
  return spikes;
}

// One tile, which stays in cache, with its Poisson drive.
void update(benchmark::State& state, const std::string& model, const kernel::Kernels* kernels) {
  const Network network(load_model({model}), 1, *kernels);
  AlignedVector<int32_t> sums(sum_count(network, 0));
  cpu::TileRunner runner(network, 0, sums.data());
  const Stimuli stimuli(network);
  cpu::Scratch scratch;
  std::vector<Spike> emitted;
  Step step = 100;
  while (state.KeepRunningBatch(network.tiles()[0].size)) {
    runner.update(++step, stimuli, scratch, emitted);
    emitted.clear();
  }
  state.SetItemsProcessed(state.iterations());
}

void deliver(benchmark::State& state, const std::string& model, MemoryLevel level) {
  const Network network(load_model({model}), 1);
  const std::vector<uint32_t> tiles = half_of(network);
  BuildTimes times;
  ListedSynapses listed(network, tiles, {});
  const cpu::Wiring wiring(network, {tiles, listed, level}, {}, times);
  cpu::Delivery delivery(network, wiring, tiles);
  AlignedVector<int32_t> sums(cpu::kMaxGroupSums);
  std::mt19937 random(1);
  for (Step now = 0; state.KeepRunning(); ++now) {
    delivery.receive(random_spikes(network, now, random), now, sums.data());
    delivery.deliver(now + 1, sums.data());
    if (now % 64 == 0) std::ranges::fill(sums, 0);
  }
  state.SetItemsProcessed(static_cast<int64_t>(
      std::accumulate(delivery.event_counts().begin(), delivery.event_counts().end(), uint64_t{0})));
}

void draw_rows(benchmark::State& state, const kernel::Kernels* kernels) {
  constexpr uint32_t kLength = 128;
  const Network network(load_model({"microcircuit"}), 1, *kernels);
  const RowDrawer drawer(network, 0, 0);
  std::vector<uint32_t> row(kLength + RowDrawer::kOverrun);
  for (uint32_t source = 0; state.KeepRunningBatch(kLength); ++source)
    drawer.draw(source % 20'000, kLength, row.data());
  state.SetItemsProcessed(state.iterations());
}

void build_rows(benchmark::State& state, const std::string& model) {
  const Network network(load_model({model}), 1);
  const cpu::BundlePlan plan = cpu::plan_bundles(network, half_of(network)).front();
  uint64_t synapses = 0;
  std::atomic<uint64_t> drawn = 0;
  ListedSynapses listed(network, {}, {});
  while (state.KeepRunning()) synapses += cpu::build_rows(network, plan, listed, {}, drawn).synapses;
  state.SetItemsProcessed(static_cast<int64_t>(synapses));
}

class ExchangeOnly final : public Performer {
 public:
  ExchangeOnly(Exchange& exchange, SpikeBuffers& buffers) : exchange_(exchange), buffers_(buffers) {}

  Completion perform(const Instruction& instruction, bool starting) override {
    return instruction.kind == InstructionKind::update ? kFinished
                                                       : exchange_.perform(instruction, starting, buffers_);
  }

 private:
  Exchange& exchange_;
  SpikeBuffers& buffers_;
};

void exchange(benchmark::State& state, ExchangeKind kind) {
  Communicator world;
  world.set_patience(Patience::own_core());
  const Network network(load_model({"microcircuit"}), 1);
  const Placement placement = first_placement(network, PlacementKind::balanced, world.size());
  cpu::HostSpikeBuffers buffers;
  buffers.set_routing({network, placement, world.rank(), world.size()});
  TrafficCounter traffic(world);
  const std::unique_ptr<Exchange> way = make_exchange(kind, world, traffic);
  const std::vector<Spike> own(kSpikesPerStep, Spike(tiles_owned(placement, world.rank()).at(0), 0, 1));
  Program program;
  way->compile(buffers.routing(), program.add({InstructionKind::update}), program);
  way->connect();
  Executor executor(std::move(program), ExecutorKind::out_of_order);
  ExchangeOnly performer(*way, buffers);
  while (state.KeepRunning()) {
    buffers.end_window(own);
    executor.run(performer, world.patience());
  }
  state.SetItemsProcessed(state.iterations());
}

// Items are bytes, read in order from far more memory than any cache holds.
void read_memory(benchmark::State& state) {
  const Buffer buffer(size_t{512} << 20);
  std::memset(buffer.data(), 1, buffer.size());
  while (state.KeepRunning()) benchmark::DoNotOptimize(std::memchr(buffer.data(), 0, buffer.size()));
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(buffer.size()));
}

template <class Function, class... Arguments>
benchmark::internal::Benchmark* add(const std::string& name, Function function,
                                    const Arguments&... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), function, arguments...);
}

void register_local_benchmarks() {
  for (const kernel::Kernels* kernels : kernel::supported_kernels()) {
    add(std::string("update/microcircuit/") + kernels->name, update, "microcircuit", kernels);
    add(std::string("draw_rows/") + kernels->name, draw_rows, kernels);
  }
  add("update/balanced", update, "balanced", &kernel::select_kernels());
  for (const std::string model : {"microcircuit", "balanced", "cortex"}) {
    add("deliver/" + model, deliver, model, MemoryLevel::starts)->Iterations(10'000);
    add("build_rows/" + model, build_rows, model);
  }
  add("deliver/microcircuit/procedural", deliver, "microcircuit", MemoryLevel::procedural)->Iterations(3000);
  add("read_memory", read_memory)->Threads(2)->UseRealTime()->Iterations(10);
}

}  // namespace
}  // namespace spikehelm

int main(int argc, char** argv) {
  using namespace spikehelm;
  const MpiSession session;
  const Communicator world;
  benchmark::Initialize(&argc, argv);
  if (world.size() == 1) {
    register_local_benchmarks();
  } else {
    for (const ExchangeKind kind : {ExchangeKind::p2p, ExchangeKind::allgather}) {
      add("exchange/" + name_of(kind), exchange, kind)->Iterations(100'000)->UseRealTime();
    }
  }
  if (!world.is_root() && std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
