// A run's trials, and the spike counts around them, within a budget of memory. These outlast the rest of the
// history, so that a long run or recording can still be averaged in any bins.
#pragma once

#include <deque>
#include <memory>

#include "engine/protocol/frame.h"
#include "engine/protocol/psth.h"
#include "engine/protocol/trial_sets.h"

namespace spikehelm::ui {

// Which of a frame's counts go into which group of a histogram.
struct TrialGroups {
  bool by_step = false;  // the areas' counts in each step, or else the populations' counts in each bin
  std::vector<std::optional<uint32_t>> group_of;  // by area, or else by population

  bool operator==(const TrialGroups&) const = default;
};

class TrialHistory {
 public:
  TrialHistory(const RunInfo& run, size_t most_bytes);

  void add(const Frame& frame);  // every frame, in order
  void cutAt(double time_ms);    // a boundary between frames
  size_t bytes() const { return older_.bytes + recent_.bytes; }

  const TrialSets& sets() const { return sets_; }

  // Adds those bins of a trial that the kept frames cover wholly up to the step `now`. With counts by bin,
  // all edges must lie on the run's grid. Returns whether there was any.
  bool addTrial(Psth& psth, const TrialGroups& groups, int64_t onset, int64_t now) const;

 private:
  struct Piece {
    int64_t begin = 0, end = 0;  // steps
    uint64_t first_bin = 0;
    std::vector<uint32_t> spike_counts;
    std::vector<uint64_t> step_counts;

    size_t bytes() const;
  };

  // The pieces are shared, so that a branch's copy costs little.
  struct Pieces {
    std::deque<std::shared_ptr<const Piece>> items;
    size_t bytes = 0;

    void push(std::shared_ptr<const Piece> piece);
    std::shared_ptr<const Piece> popOldest();
  };

  bool isNearTrial(const Piece& piece) const;
  void count(const Piece& piece, const TrialGroups& groups, const Psth& psth, int64_t onset,
             std::vector<uint64_t>& spikes) const;

  double dt_ms_;
  int64_t bin_steps_;
  size_t areas_, populations_, most_bytes_;
  TrialSets sets_;
  // The newest frames are all kept, as the baseline of trials that may yet come. The older are near trials.
  Pieces older_, recent_;
};

}  // namespace spikehelm::ui
