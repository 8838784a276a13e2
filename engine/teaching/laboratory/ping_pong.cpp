#include "engine/teaching/laboratory/ping_pong.h"

namespace spikehelm {
namespace {

constexpr int kLargestBytes = 4 << 20;

// Small messages make several trips between two looks at the clock.
double one_way_seconds(const Communicator& world, std::vector<std::byte>& buffer, int bytes) {
  constexpr size_t kSamples = 9;
  const int trips = bytes <= 1 << 14 ? 8 : 1, peer = world.is_root() ? static_cast<int>(world.size()) - 1 : 0;
  std::array<double, kSamples> samples{};
  for (double& sample : samples) {
    const Stopwatch watch;
    for (int leg = 0; leg < 2 * trips; ++leg) {
      MPI_Request request = MPI_REQUEST_NULL;
      if ((leg % 2 == 0) == world.is_root()) {
        MPI_Isend(buffer.data(), bytes, MPI_BYTE, peer, kLaboratoryTag, world.handle(), &request);
      } else {
        MPI_Irecv(buffer.data(), bytes, MPI_BYTE, peer, kLaboratoryTag, world.handle(), &request);
      }
      world.wait({&request, 1});
    }
    sample = watch.elapsed() / (2 * trips);
  }
  std::ranges::sort(samples);
  return samples[kSamples / 2];
}

}  // namespace

std::vector<PingPong> measure_ping_pong(const Communicator& world) {
  std::vector<PingPong> samples;
  if (world.is_root() || world.rank() + 1 == world.size()) {
    std::vector<std::byte> buffer(kLargestBytes);
    for (int warm_up = 0; warm_up < 4; ++warm_up) one_way_seconds(world, buffer, 1);
    for (int bytes = 1; bytes <= kLargestBytes; bytes *= 4)
      samples.push_back({static_cast<uint64_t>(bytes), one_way_seconds(world, buffer, bytes)});
  }
  world.barrier(Patience::idle());
  return samples;
}

}  // namespace spikehelm
