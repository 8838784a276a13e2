// The instructions that the engine traced, from which the oldest are forgotten.
#pragma once

#include <deque>
#include <memory>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// Either the windows or the change of plan that one frame held. Its ranks, times and places are valid.
struct Trace {
  double time_ms = 0;  // the model time of its first instruction
  std::vector<InstructionSpan> instructions;
  std::vector<Dependency> dependencies;
};

class Traces {
 public:
  explicit Traces(size_t most_bytes) : most_bytes_(most_bytes) {}

  void add(const Frame& frame, const RunInfo& run);
  size_t bytes() const { return bytes_; }

  // Null if there is none of that kind.
  std::shared_ptr<const Trace> nearest(double time_ms, bool changes_plan) const;

 private:
  size_t most_bytes_, bytes_ = 0;
  std::deque<std::shared_ptr<const Trace>> traces_;
};

}  // namespace spikehelm::ui
