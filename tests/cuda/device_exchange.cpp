// Under mpirun: runs the exchanges that CUDA-aware Open MPI cannot give a GPU's memory, on an emulated device
// that believes MPI can read it. This MPI cannot, and crashes if it is handed such an address.
#include "engine/backends/backend_choice.h"
#include "engine/backends/cuda/cuda_backend.h"
#include "engine/comm/exchange.h"
#include "tests/cuda/models.h"

using namespace spikehelm;

namespace {

// The spikes of each of this rank's windows.
std::vector<size_t> run(const Network& network, Backend& backend, ExchangeKind kind,
                        const Communicator& world) {
  Placement placement(network.tiles().size());
  for (uint32_t tile = 0; tile < placement.size(); ++tile) placement[tile] = tile % world.size();
  const std::vector<uint32_t> tiles = tiles_owned(placement, world.rank());
  const Share share{
      tiles,       std::vector<double>(tiles.size(), 1), MemoryLevel::starts, placement, world.rank(),
      world.size()};
  backend.install(backend.prepare(share, {}), {}, {}, 0);

  TrafficCounter traffic(world);
  const std::unique_ptr<Exchange> exchange = make_exchange(kind, world, traffic);
  Program program;
  exchange->compile(backend.spike_buffers().routing(), program.add({InstructionKind::update}), program);
  exchange->connect();

  const Stimuli stimuli(network);
  std::vector<size_t> counts;
  for (Step now = 0; now < 200; now += network.window()) {
    std::vector<Spike> emitted;
    backend.advance(now, network.window(), stimuli, emitted);
    counts.push_back(emitted.size());
    for (const Instruction& next : std::span(program.instructions).subspan(1)) {
      bool starting = true;
      const auto done = [&] {
        return exchange->perform(next, std::exchange(starting, false), backend.spike_buffers()).has_value();
      };
      Communicator::poll(done, world.patience());
    }
  }
  return counts;
}

}  // namespace

int main() {
  const MpiSession session;
  const Communicator world;
  const Network network(test::every_kind(3), 3);
  std::vector<std::string> notes;
  const std::vector<size_t> expected =
      run(network, *make_backend(network, {BackendKind::cpu}, notes), ExchangeKind::p2p, world);
  for (const ExchangeKind kind : {ExchangeKind::allgather, ExchangeKind::alltoall, ExchangeKind::bruck}) {
    const auto backend =
        cuda::make_backend(network, cuda::make_emulated_device(1), {.mpi_reads_device = true});
    const bool same = run(network, *backend, kind, world) == expected && std::ranges::max(expected) > 0;
    if (world.sum<uint32_t>(same ? 0 : 1) == 0 && world.is_root()) fmt::print("{}\n", name_of(kind));
  }
}
