#pragma once

#include <memory>

#include "engine/comm/communicator.h"
#include "engine/comm/program.h"
#include "engine/network/spike_buffers.h"
#include "engine/protocol/frame.h"
#include "engine/protocol/settings.h"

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

  // Of this rank's own spikes, those that another needs. The second form counts a whole window's.
  void count_needed(uint32_t receiver, uint64_t spikes) { to_[receiver].needed_spikes += spikes; }
  void count_needed(SpikeBuffers& buffers);

  // For each receiver, the rank that forwards this rank's spikes to it. The list is empty if they go
  // directly. Call take() first, or earlier spikes are counted on the new paths.
  void set_carriers(const std::vector<uint32_t>& carriers) { carriers_ = carriers; }

  // The counts since the last call. A pair of ranks may appear twice, and in other ranks' counts.
  std::vector<Traffic> take();

 private:
  uint32_t rank_;
  std::vector<Traffic> to_;
  std::vector<uint32_t> carriers_;
};

// The traffic of all pairs of ranks as plain counts, which can be summed over the ranks. With many ranks it
// has blocks of ranks instead, so that its size is bounded.
class TrafficMatrix {
 public:
  explicit TrafficMatrix(uint32_t ranks);

  uint32_t ranks_per_block() const { return ranks_per_block_; }
  size_t size() const { return size_t{blocks_} * blocks_ * kCounts; }
  void add(const Traffic& traffic, std::span<uint64_t> counts) const;

  // The pairs that had any traffic, in order of sender and then of receiver.
  std::vector<Traffic> read(std::span<const uint64_t> counts) const;

 private:
  static constexpr uint32_t kMostBlocks = 128, kCounts = 4;

  uint32_t ranks_per_block_, blocks_;
};

// One way to bring each window's spikes to the ranks that need them.
class Exchange {
 public:
  Exchange(const Communicator& world, TrafficCounter& traffic) : world_(world), traffic_(traffic) {}
  virtual ~Exchange() = default;

  // Appends a window's instructions, which follow `update`. It calls no MPI, so any thread may do it.
  virtual void compile(const Routing& routing, uint32_t update, Program& program) = 0;

  // All ranks call it together, after compile() and before the first window.
  virtual void connect() = 0;

  // Starts an instruction, or tests whether it has finished. It does not wait for another rank.
  virtual Completion perform(const Instruction& instruction, bool starting, SpikeBuffers& buffers) = 0;

 protected:
  const Communicator& world_;
  TrafficCounter& traffic_;
};

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const Communicator& world,
                                        TrafficCounter& traffic);

// The part of make_exchange() for the MPI library's own collectives: allgather and alltoall.
std::unique_ptr<Exchange> make_library_exchange(ExchangeKind kind, const Communicator& world,
                                                TrafficCounter& traffic);

}  // namespace spikehelm
