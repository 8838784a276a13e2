#pragma once

#include <span>

#include "engine/base/clock.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

// What a run says on standard error: a line that is redrawn on a terminal, and notes and refusals anywhere.
class Progress {
 public:
  Progress(const RunInfo& run, bool on_terminal) : run_(run), on_terminal_(on_terminal) {}

  // `listening_in` is the run folder if viewers can attach.
  void announce(std::span<const std::string> notes, const std::string& listening_in) const;
  void warn(const std::string& line) const;
  void show(const Frame& frame);
  void draw(const std::string& line) const;
  void clear() const { draw(""); }

 private:
  RunInfo run_;
  bool on_terminal_;
  Stopwatch since_drawn_;
  double drawn_ms_ = 0, wall_s_ = 0;
  uint64_t drawn_spikes_ = 0;
};

}  // namespace spikehelm
