#pragma once

#include "engine/comm/communicator.h"
#include "engine/protocol/collective/schedule.h"

namespace spikehelm {

// A rank's slots, one after another.
using SlotRow = std::vector<std::byte>;

// One end of a message, as a rank saw it.
struct TimedTransfer {
  uint32_t round = 0, sender = 0, receiver = 0;
  bool arrival = false;
  uint64_t bytes = 0;  // an arrival's are as MPI counted them
  double clock_s = 0;  // of wall_seconds(): before the send, or when the rank's round was complete
};

// One rank's part in a schedule, carried out with point-to-point calls.
class ScheduleRunner {
 public:
  ScheduleRunner(const Schedule& schedule, const Communicator& world);

  // All ranks call it together.
  void run(SlotRow& row);

  std::span<const TimedTransfer> transfers() const { return transfers_; }  // of the last run

 private:
  void run_round(uint32_t index, SlotRow& row);
  void store(const Transfer& transfer, const std::byte* arrived, SlotRow& row) const;

  const Schedule& schedule_;
  const Communicator& world_;
  std::vector<Round> own_rounds_;
  std::vector<std::byte> message_buffer_;
  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;
  std::vector<TimedTransfer> transfers_;
};

// Replaces each 32-bit number of `result` by the operator's value for those of `left` and `right`.
void reduce_elements(Operator op, const std::byte* left, const std::byte* right, std::byte* result,
                     size_t bytes);

}  // namespace spikehelm
