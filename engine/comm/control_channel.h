#pragma once

#include <array>

#include "engine/comm/communicator.h"
#include "engine/protocol/command.h"

namespace spikehelm {

// What the ranks agree on every few steps. The ranks' messages are joined by a bitwise or, so any rank can
// raise a flag, and the other fields are rank 0's because the rest leave them zero.
struct ControlMessage {
  bool interrupted = false;           // any rank: a signal asks for the end of the run
  bool preparing = false;             // any rank: its part of a change is not built yet
  bool checkpoint_signalled = false;  // any rank
  bool returning = false;             // any rank: its program wants the present call to return
  bool checkpoint_due = false;
  bool frame_due = false;
  bool snapshot_due = false;
  bool has_command = false;
  uint32_t steps = 0;  // to run before the next message
  std::array<char, kMaxCommandBytes + 8> command{};
};

// One non-blocking collective at a time, so that agreeing costs the simulation no wait of its own.
class ControlChannel {
 public:
  explicit ControlChannel(const Communicator& world) : world_(world) {}

  bool posted() const { return posted_; }

  void post(const ControlMessage& mine) {
    mine_ = mine;
    posted_ = true;
    if (world_.size() > 1)
      MPI_Iallreduce(&mine_, &agreed_, sizeof mine_, MPI_BYTE, MPI_BOR, world_.handle(), &request_);
  }

  ControlMessage collect(Patience patience) {
    posted_ = false;
    if (world_.size() == 1) return mine_;
    Communicator::wait({&request_, 1}, patience);
    return agreed_;
  }

 private:
  const Communicator& world_;
  ControlMessage mine_, agreed_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  bool posted_ = false;
};

}  // namespace spikehelm
