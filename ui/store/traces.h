// The instructions that the engine traced, from which the oldest are forgotten.
#pragma once

#include <memory>

#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"

namespace spikehelm::ui {

// One frame's instructions, either those of its steps or those of its change of plan. Invalid ones are left
// out.
struct Trace {
  double time_ms = 0;  // the model time of its first instruction
  std::vector<InstructionSpan> instructions;
  std::vector<Dependency> dependencies;
  double frame_begin_ms = 0;
  uint64_t dropped_calls = 0;  // of a program, in that frame
  bool continues = false;      // no call lies between the trace before and this one
};

class Traces {
 public:
  explicit Traces(size_t most_bytes) : traces_(most_bytes) {}

  void add(const Frame& frame, const RunInfo& run);
  void cutAt(double time_ms, const RunInfo& run);  // forgets the frames from that time on
  size_t bytes() const { return traces_.bytes(); }

  // Null if there is none of that kind.
  std::shared_ptr<const Trace> nearest(double time_ms, bool changes_plan) const;

  // A program's nearest trace, joined with those before it until it has that many calls or a few seconds.
  std::shared_ptr<const Trace> leadingTo(double time_ms, size_t calls) const;

 private:
  BoundedLog<std::shared_ptr<const Trace>> traces_;
  bool is_unbroken_ = false;  // since the last trace
};

}  // namespace spikehelm::ui
