// Amdahl's and Gustafson's laws on real ranks. A rank sleeps through its work, so that ranks that share a
// core do not slow each other.
#include <nlohmann/json.hpp>

#include "engine/teaching/laboratory/laboratory.h"

namespace spikehelm {
namespace {

constexpr double kWorkS = 0.16;  // of the fixed job on one rank
constexpr Patience kNapping{0, 0, 1e-4};

// Rank 0 does the serial part and then tells the workers, which each do a share and report back.
double time_job(const Communicator& world, uint32_t workers, double serial_s, double share_s) {
  const auto work = [](double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  };
  const auto with_peers = [&](auto function) {
    std::vector<MPI_Request> requests(world.is_root() ? workers - 1 : 1);
    for (size_t i = 0; i < requests.size(); ++i)
      function(nullptr, 0, MPI_BYTE, world.is_root() ? static_cast<int>(i) + 1 : 0, kLaboratoryTag,
               world.handle(), &requests[i]);
    Communicator::wait(requests, kNapping);
  };
  world.barrier(world.patience());
  const Stopwatch watch;
  if (world.is_root()) work(serial_s);
  if (world.rank() < workers) {
    world.is_root() ? with_peers(MPI_Isend) : with_peers(MPI_Irecv);
    work(share_s);
    world.is_root() ? with_peers(MPI_Irecv) : with_peers(MPI_Isend);
  }
  const double seconds = watch.elapsed();
  world.barrier(Patience::idle());
  return seconds;
}

}  // namespace

void Laboratory::run_speedup(double serial_fraction, Details& details) {
  if (world_.size() < 2) refuse("a speed-up needs two ranks");
  const double serial_s = serial_fraction * kWorkS, parallel_s = kWorkS - serial_s;
  const double alone_s = time_job(world_, 1, serial_s, parallel_s);
  nlohmann::ordered_json samples;
  for (uint32_t ranks = 1;; ranks = std::min(2 * ranks, world_.size())) {
    const double amdahl = 1 / (serial_fraction + (1 - serial_fraction) / ranks);
    const double growth = serial_fraction + (1 - serial_fraction) * ranks;  // of the scaled job's work
    const auto speedup = [&](double share_s) {
      return ranks == 1 ? 1 : alone_s / time_job(world_, ranks, serial_s, share_s);
    };
    const double fixed = speedup(parallel_s / ranks), scaled = growth * speedup(parallel_s);
    samples.push_back(
        {{"ranks", ranks}, {"fixed", fixed}, {"scaled", scaled}, {"amdahl", amdahl}, {"gustafson", growth}});
    if (ranks == world_.size()) break;
  }
  details.set("ranks", uint64_t{world_.size()});
  details.set("serial", serial_fraction);
  for (const char* key : {"fixed", "scaled", "amdahl", "gustafson"})
    details.set(key, samples.back()[key].get<double>());
  details.set("samples", Details::Json{samples.dump()});
}

}  // namespace spikehelm
