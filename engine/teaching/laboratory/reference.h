#pragma once

#include "engine/teaching/laboratory/schedule_runner.h"

namespace spikehelm {

// A rank's input to a collective, and the result that the MPI library's own collective makes of all ranks'.
class Reference {
 public:
  Reference(const Schedule& schedule, const Communicator& world);
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  ~Reference();

  const SlotRow& input() const { return input_; }

  // All ranks call it together.
  void run();

  // Whether `row` agrees with MPI's result in every slot that holds a result on this rank.
  bool matches(const SlotRow& row) const;
  const SlotRow& result() const { return result_; }

 private:
  const Schedule& schedule_;
  const Communicator& world_;
  SlotRow input_, sent_, result_;  // the last two in MPI's order, which for an alltoall is by rank
  MPI_Op op_ = MPI_OP_NULL;
};

}  // namespace spikehelm
