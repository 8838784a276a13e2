#pragma once

#include "engine/backends/prediction.h"
#include "engine/base/clock.h"
#include "engine/simulation/rank_runner.h"

namespace spikehelm {

// Holds a running rank's real use to the memory limit, and to what its machine has left. It keeps frames
// small enough to fit, and finds a shortage while there is still room for a checkpoint.
class MemoryWatch {
 public:
  MemoryWatch(const Network& network, const Communicator& world, uint32_t ranks_on_host,
              const RankRunner& runner, planning::Hardware hardware, std::optional<uint64_t> limit);

  // All ranks call it once a plan is in place, and get the same three answers until the next call.
  void refresh();
  uint32_t longest_round() const { return longest_round_; }  // steps between two control messages
  Step longest_frame() const { return longest_frame_; }
  // Whether the events of one volley of spikes might not fit, so that no window may run unchecked.
  bool checks_windows() const { return checks_windows_; }

  // Local: this rank holds as many spikes as it may before a frame takes them.
  bool needs_frame() const { return runner_.tiles().unreported_spikes() > own_spikes_per_frame_; }

  uint64_t room();  // local: how much more this rank may hold

  // Local, and empty if there is none. Before the first step no checkpoint has to fit.
  std::string shortage();
  std::string shortage_in_construction() { return shortage_for(0); }

  // All ranks call it after each window if checks_windows(): why its spikes must not be delivered, if so.
  std::string check_window();

 private:
  uint64_t reserve() const;
  uint64_t free_on_machine(uint64_t resident);
  std::string shortage_for(uint64_t further);

  const Network& network_;
  const Communicator& world_;
  uint32_t ranks_on_host_;
  const RankRunner& runner_;
  planning::Hardware hardware_;
  std::optional<uint64_t> limit_;
  uint64_t checkpoint_bytes_;

  uint32_t longest_round_ = 1;
  Step longest_frame_ = kLongestFrame;
  uint64_t own_spikes_per_frame_ = 0, most_unreported_ = 0;

  bool checks_windows_ = false;
  std::vector<uint64_t> queued_here_, queued_in_all_;  // bytes for each spike, by population
  uint64_t unchecked_ = 0, allowance_ = 0;             // of queued bytes

  Stopwatch since_reading_;
  std::optional<uint64_t> free_;  // at the last reading, as is the next
  uint64_t resident_at_reading_ = 0;
};

}  // namespace spikehelm
