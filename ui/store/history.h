// The recent past of one run. Every view reads it, so live data and a recording look the same.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/exchange_trials.h"
#include "ui/store/level_trials.h"
#include "ui/store/load_history.h"
#include "ui/store/neuron_history.h"
#include "ui/store/step_history.h"
#include "ui/store/summary.h"
#include "ui/store/traces.h"

namespace spikehelm::ui {

struct TrafficTotal {
  uint32_t sender = 0, receiver = 0;
  double bytes = 0;
};

struct FramePart {
  const Frame* frame = nullptr;  // valid until the history next grows or recalls
  double share = 0;              // of its model time
};

// Beyond these the oldest entries are forgotten, or in the case of the load and the summary, merged.
struct HistoryLimits {
  size_t bin_bytes = size_t{64} << 20;
  size_t frame_bytes = size_t{64} << 20;
  size_t outcomes = 2000;
  size_t load_bytes = size_t{32} << 20;
  size_t trace_bytes = size_t{32} << 20;
  size_t neuron_bytes = size_t{64} << 20;
  size_t summary_bytes = size_t{32} << 20;  // 0 for no summary
  size_t outcome_bytes = size_t{32} << 20;
  size_t step_bytes = size_t{32} << 20;
};

class History;

// Stretches that were read again from a recording. Either may be null.
struct Recalled {
  std::shared_ptr<const History> at_cursor, on_show;
};

class History {
 public:
  explicit History(RunInfo run, HistoryLimits limits = {});

  // Takes frames that passed check_consistent. One that goes back in time is ignored.
  void add(std::shared_ptr<const Frame> frame);

  // Each question is then answered by whichever has most of its time: this history or one of those.
  void recall(Recalled stretches) { recalled_ = std::move(stretches); }

  const RunInfo& run() const { return run_; }
  const Frame* latest() const { return latest_.get(); }  // null before the first frame
  const std::deque<Outcome>& outcomes() const { return outcomes_; }
  const LevelTrials& levelTrials() const { return level_trials_; }
  const ExchangeTrials& exchangeTrials() const { return exchange_trials_; }
  const LoadHistory& load() const { return load_; }
  const LoadHistory& load(TimeRange range) const;  // the finest that covers the range
  const Traces& traces() const { return recalled_.at_cursor ? recalled_.at_cursor->traces_ : traces_; }
  const NeuronHistory& neurons() const;  // if any is recalled, of the stretch on show or else the cursor's
  const StepHistory& steps() const;      // likewise
  TimeRange kept() const;
  size_t bytes() const;  // with what is recalled

  // What the model's own files call a neuron of the raster, or one that was probed.
  uint64_t idOf(ProbedNeuron neuron) const;

  // By tile, as the last preview would place them. Empty once any tile has moved.
  const std::vector<uint32_t>& previewOwners() const { return preview_owners_; }

  // The kept frame that covers a time, or the nearest. Only the latest has its spikes, outcomes, levels and
  // instructions.
  const Frame* frameAt(double time_ms) const;

  // The newest whole frames, up to `end_ms`, that together took `wall_s`.
  TimeRange recent(double wall_s, double end_ms) const;

  // Spikes/s per neuron over the complete bins whose middle is in the range. Empty if there is none, and
  // NaN for a group without neurons.
  std::vector<double> rates(Grouping grouping, TimeRange range) const;

  // A frame that is partly in the range counts in proportion.
  std::vector<FramePart> framesIn(TimeRange range) const;
  Work work(TimeRange range) const;
  std::vector<TrafficTotal> traffic(TimeRange range) const;
  std::vector<TileSample> tiles(TimeRange range) const;  // per model second, with the last owners; or empty

  // The same as rates() and work(), but they reach what is forgotten too, through the summary. For that, the
  // ends of the range must be multiples of the resolution.
  double resolutionMs(TimeRange range) const;
  std::vector<double> overviewRates(Grouping grouping, TimeRange range) const;
  Work overviewWork(TimeRange range) const;

  double pace() const;  // model ms per wall second, over the whole run; 0 if it is not known

 private:
  struct Bin {
    uint64_t index = 0;
    double covered_ms = 0;
    std::vector<uint32_t> by_population;
    std::vector<uint64_t> by_area;
  };

  void addSpikes(const Frame& frame);
  void addWork(const Frame& frame);
  void addPreview(const Frame& frame);
  void addOutcomes(const Frame& frame);
  size_t bytesPerBin() const;
  TimeRange detailed() const;  // for which it has both frames and bins
  const History& sourceFor(TimeRange range) const;
  bool hasDetail(TimeRange range) const;
  template <class Visit>
  void forFramesIn(TimeRange range, Visit visit) const;

  RunInfo run_;
  HistoryLimits limits_;
  std::shared_ptr<const Frame> latest_;
  std::deque<Bin> bins_;
  std::deque<Frame> frames_;  // those in which time passed, less what only the latest has
  size_t frame_bytes_ = 0;
  std::deque<Outcome> outcomes_;
  LevelTrials level_trials_;
  ExchangeTrials exchange_trials_;
  LoadHistory load_;
  Traces traces_;
  NeuronHistory neurons_;
  StepHistory steps_;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> ids_;  // by population and index
  std::vector<uint32_t> preview_owners_;
  size_t outcome_bytes_ = 0;
  Summary summary_;
  Recalled recalled_;
};

}  // namespace spikehelm::ui
