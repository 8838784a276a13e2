// Runs the cortex on this job's ranks, and prints how often each allocates in the steps after a warm-up.
#include <atomic>
#include <cstdlib>

#include "engine/backends/backend_choice.h"
#include "engine/balance/placement.h"
#include "engine/formats/load.h"
#include "engine/simulation/rank_runner.h"

namespace {
std::atomic<uint64_t> allocations = 0;
}

void* operator new(size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(size_t bytes, std::align_val_t alignment) {
  ++allocations;
  return std::aligned_alloc(size_t(alignment), (bytes / size_t(alignment) + 1) * size_t(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

int main(int /*count*/, char** words) {
  using namespace spikehelm;
  const MpiSession session;
  const Communicator world;
  const Network network(load_model({"cortex"}), 1);
  std::vector<std::string> notes;
  const Stimuli stimuli(network);
  RankRunner runner(network, stimuli, world,
                    make_backend(network, {.kind = BackendKind::cpu, .threads = 2}, notes),
                    parse_name<ExchangeKind>(words[1]), ExecutorKind::out_of_order);
  runner.begin_change({first_placement(network, PlacementKind::balanced, world.size()),
                       parse_name<MemoryLevel>(words[2]), expected_costs(network)});
  runner.finish_change();

  uint64_t warming = 0, steady = 0;
  for (int frames = 0; frames < 12; ++frames) {
    const uint64_t before = allocations;
    for (const Step end = runner.now() + 500; runner.now() < end;) runner.advance(network.window());
    (frames < 8 ? warming : steady) += allocations - before;
    Frame frame;
    frame.ranks.resize(world.size());
    runner.take_activity();
    runner.tracer().gather(0, runner.now(), frame);
    runner.tracer().trace_next_windows();
  }
  warming = world.sum(warming);
  steady = world.sum(steady);
  if (world.is_root()) fmt::print("{{\"warming\": {}, \"steady\": {}}}\n", warming, steady);
}
