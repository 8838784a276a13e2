#pragma once

#include "engine/base/clock.h"
#include "engine/simulation/observer.h"

namespace spikehelm {

// What a run says on standard error: a line that is redrawn on a terminal, and notes and refusals anywhere.
class Progress final : public Observer {
 public:
  Progress(const RunInfo& run, bool on_terminal) : run_(run), on_terminal_(on_terminal) {}

  // `listening_in` is the run folder if viewers can attach.
  void announce(const std::string& listening_in) const;
  void clear() const { draw(""); }

  void on_construction(const ConstructionProgress& progress) override { draw(progress.describe()); }
  void on_frame(const Frame& frame, const std::string& encoded) override;
  void on_warning(const std::string& text) override;

 private:
  void draw(const std::string& line) const;

  const RunInfo& run_;
  bool on_terminal_;
  Stopwatch since_drawn_;
  double drawn_ms_ = 0, wall_s_ = 0;
  uint64_t drawn_spikes_ = 0;
  size_t branches_ = SIZE_MAX;  // so that the first frame differs
};

}  // namespace spikehelm
