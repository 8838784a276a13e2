#pragma once

#include <memory>

#include "engine/comm/communicator.h"
#include "engine/comm/program.h"
#include "engine/network/spike_post.h"
#include "engine/steering/settings.h"
#include "engine/telemetry/frame.h"

namespace spikehelm {

// What this rank has asked MPI to carry to each other rank.
class TrafficCounter {
 public:
  explicit TrafficCounter(const Communicator& world) : rank_(world.rank()), to_(world.size()) {}

  void count(uint32_t receiver, uint64_t bytes, uint64_t spikes) {
    ++to_[receiver].messages;
    to_[receiver].bytes += bytes;
    to_[receiver].spikes += spikes;
  }

  // The counts since the last call.
  std::vector<Traffic> take();

 private:
  uint32_t rank_;
  std::vector<Traffic> to_;
};

// One way to bring each window's spikes to the ranks that need them.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // Appends a window's instructions, which follow `update`. It calls no MPI, so any thread may do it.
  virtual void compile(const Routing& routing, uint32_t update, Program& program) = 0;

  // Starts one of them, or looks whether it has finished. It does not wait for another rank.
  virtual Completion perform(const Instruction& instruction, bool starting, SpikePost& post) = 0;
};

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const Communicator& world,
                                        TrafficCounter& traffic);

}  // namespace spikehelm
