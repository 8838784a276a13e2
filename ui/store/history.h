// The past of one run, in bounded memory. Every view reads it, so live data and a recording look the same.
#pragma once

#include <map>
#include <memory>

#include "ui/store/neuron_history.h"
#include "ui/store/outcome_log.h"
#include "ui/store/run_metrics.h"
#include "ui/store/sheet_history.h"
#include "ui/store/step_history.h"
#include "ui/store/traces.h"
#include "ui/store/trial_history.h"
#include "ui/store/trials.h"
#include "ui/store/weight_history.h"

namespace spikehelm::ui {

struct FramePart {
  const Frame* frame = nullptr;  // valid until the history next changes
  double share = 0;              // of its model time
};

// What the ranks spent on a range of model time.
struct Work {
  double model_ms = 0;  // how much of the range the history covers
  double wall_s = 0;
  std::vector<double> useful_s;  // by rank

  size_t busiestRank() const { return std::ranges::max_element(useful_s) - useful_s.begin(); }
};

// The budgets of the history's parts. Series are sampled per frame or per bin, and each kind gets its own.
struct HistoryLimits {
  size_t series_bytes = 64 << 20, frame_bytes = 64 << 20, neuron_bytes = 64 << 20;
  size_t trace_bytes = 32 << 20, step_bytes = 32 << 20, sheet_bytes = 64 << 20, weight_bytes = 16 << 20;
  size_t summary_bytes = 32 << 20;  // 0 for a history that sums nothing up, neither series nor trials
  size_t outcomes = 2000;           // beside those that change spikes; 0 for a history without any

  // For all but the summary.
  static HistoryLimits each(size_t bytes) { return {bytes, bytes, bytes, bytes, bytes, bytes, bytes}; }
};

// The time to which a frame takes the run back, if it has more branches than were known.
std::optional<double> restartOf(const Frame& frame, size_t known_branches);

class History;

// Parts of a long recording that were read again, as the history has forgotten them. Either may be null.
struct Excerpts {
  std::shared_ptr<const History> at_cursor, on_show;
};

class History {
 public:
  explicit History(RunInfo run, HistoryLimits limits = {});

  // Takes frames that passed check_consistent. One with a new branch first cuts the history back, so that it
  // always holds the present line. Any other that goes back in time is ignored.
  void add(std::shared_ptr<const Frame> frame);

  History ratesAndOutcomes() const;  // a copy with the metrics of the bins, the outcomes and the trials

  // A question about a range is then answered by whichever has most of it: this history or an excerpt.
  void setExcerpts(Excerpts excerpts) { excerpts_ = std::move(excerpts); }

  const RunInfo& run() const { return run_; }
  const Frame* latest() const { return latest_.get(); }  // null before the first frame

  // The outcomes of the present line, and those of them that change spikes. Both are in order of time.
  const std::deque<Outcome>& outcomes() const { return outcomes_.onLine(); }
  const std::deque<SpikeCommand>& commands() const { return outcomes_.commands(); }
  bool hasAllCommands() const;  // it has missed no frame since time 0, and has forgotten no such command
  // The newest outcomes of all lines, each once and as they came. A rewind takes none away.
  const std::deque<Outcome>& answers() const { return outcomes_.answers(); }

  const Trials& levelTrials() const { return level_trials_; }
  const Trials& exchangeTrials() const { return exchange_trials_; }
  const Traces& traces() const { return excerpts_.at_cursor ? excerpts_.at_cursor->traces_ : traces_; }
  const std::vector<TracedMessage>& messages() const { return messages_; }  // the newest Frame::messages
  const NeuronHistory& neurons() const { return onShow().neurons_; }
  const StepHistory& steps() const { return onShow().steps_; }
  const TrialHistory& trialHistory() const { return trial_history_; }
  TimeRange kept() const;
  size_t bytes() const;  // with the excerpts

  // The finest series of a metric that covers a range: its samples if they are still kept, or else its
  // summary.
  Series series(const Metric& metric, TimeRange range) const;

  // These two never use the summary, so they suit ranges of any length, but leave out what is forgotten.
  std::vector<double> rates(Grouping grouping, TimeRange range) const;  // as Series::over gives them
  Work work(TimeRange range) const;

  // The sheets' counts, from whichever part has most of that range. They may cover more of time, or less.
  const std::deque<SheetSpan>& sheetSpans(TimeRange range) const;

  // Of the projections that learn: the first sample, and the last up to a time. Null if there is none.
  const WeightSample* firstWeights() const { return weights_.first(); }
  const WeightSample* weightsAt(double time_ms) const;

  double pace() const;  // model ms per wall second, over the whole run; 0 if it is not known

  // The kept frame that covers a time, or the nearest. Only the latest has its spikes, outcomes, levels,
  // instructions and branches.
  const Frame* frameAt(double time_ms) const;
  std::vector<FramePart> framesIn(TimeRange range) const;
  std::vector<TileSample> tiles(TimeRange range) const;  // per model second, with the last owners; or empty

  // The time of the newest whole frames, up to `end_ms`, that together took `wall_s`.
  TimeRange recent(double wall_s, double end_ms) const;

  // What the model's own files call a neuron of the raster, or one that was probed.
  uint64_t idOf(ProbedNeuron neuron) const;

  // By tile, as the last preview would place them. Empty once any tile has moved.
  const std::vector<uint32_t>& previewOwners() const { return preview_owners_; }

 private:
  struct KeptFrame {
    TimeRange time;
    Frame frame;
  };

  void cutAt(double time_ms);
  void keepFrame(const Frame& frame);
  void addPreview(const Frame& frame);
  const SeriesStore& storeOf(const Metric& metric) const;
  Series detail(const Metric& metric, TimeRange range) const;
  const std::deque<KeptFrame>& framesFor(TimeRange range) const;
  const History& onShow() const;
  template <class ItemsOf>
  const History& sourceFor(TimeRange range, ItemsOf items_of) const;

  RunInfo run_;
  std::shared_ptr<const Frame> latest_;
  std::optional<double> begin_ms_;
  std::optional<double> missed_ms_;  // where frames are first missing
  SeriesStore frame_series_, bin_series_;
  BoundedLog<KeptFrame> frames_;  // those in which time passed
  OutcomeLog outcomes_;
  Trials level_trials_{&Frame::memory_level}, exchange_trials_{&Frame::exchange};
  Traces traces_;
  std::vector<TracedMessage> messages_;
  NeuronHistory neurons_;
  StepHistory steps_;
  SheetHistory sheets_;
  WeightHistory weights_;
  TrialHistory trial_history_;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> ids_;  // by population and index
  std::vector<uint32_t> preview_owners_;
  Excerpts excerpts_;
};

}  // namespace spikehelm::ui
