#include "ui/store/history.h"

namespace spikehelm::ui {
namespace {

constexpr double kUsualFrameSeconds = 0.05;
constexpr size_t kBytesOfCall = 200;  // with its names

// The frames that a resumed run has from before its checkpoint say nothing of the machine.
bool isMeasured(const Frame& frame) { return !frame.ranks.empty(); }

double wallSeconds(const Frame& frame) { return isMeasured(frame) ? frame.wall_s : kUsualFrameSeconds; }

TimeRange timeOf(const auto& items) {
  return items.empty() ? TimeRange{} : TimeRange{items.front().time.from_ms, items.back().time.to_ms};
}

// Unlike clear(), this frees the memory.
template <class... Lists>
void discard(Lists&... lists) {
  ((lists = Lists()), ...);
}

}  // namespace

std::optional<double> restartOf(const Frame& frame, size_t known_branches) {
  if (frame.branches.size() <= known_branches) return std::nullopt;
  double restart_ms = frame.begin_ms;
  for (const Branch& branch : std::span(frame.branches).subspan(known_branches))
    restart_ms = std::min(restart_ms, branch.restart_ms);
  return restart_ms;
}

History::History(RunInfo run, HistoryLimits limits)
    : run_(std::move(run)),
      frame_series_(run_, Metric::Sampling::per_frame, limits.series_bytes, limits.summary_bytes),
      bin_series_(run_, Metric::Sampling::per_bin, limits.series_bytes, limits.summary_bytes),
      frames_(limits.frame_bytes),
      outcomes_(run_.dt_ms, limits.outcomes),
      traces_(limits.trace_bytes),
      neurons_(run_.dt_ms, limits.neuron_bytes),
      steps_(run_, limits.step_bytes),
      sheets_(run_, limits.sheet_bytes),
      weights_(run_.dt_ms, limits.weight_bytes, limits.summary_bytes / 2),
      trial_history_(run_, 2 * limits.summary_bytes) {
  for (const NodeId& node : run_.raster_ids) ids_[{node.population, node.neuron}] = node.id;
}

void History::add(std::shared_ptr<const Frame> frame) {
  double end_ms = kept().to_ms;
  const std::optional<double> restart_ms = restartOf(*frame, latest_ ? latest_->branches.size() : 0);
  if (restart_ms) {
    cutAt(*restart_ms);
    end_ms = std::min(end_ms, *restart_ms);
  }
  if (frame->begin_ms < end_ms - run_.dt_ms / 2) return;
  const bool skips_frames = !restart_ms && frame->sequence > (latest_ ? latest_->sequence + 1 : 0);
  if (!missed_ms_ && (skips_frames || frame->begin_ms > end_ms + run_.dt_ms / 2)) missed_ms_ = end_ms;

  const bool time_passed = frame->end_ms > frame->begin_ms;
  if (time_passed) {
    if (!begin_ms_) begin_ms_ = frame->begin_ms;
    if (isMeasured(*frame)) frame_series_.add(run_, *frame);
    bin_series_.add(run_, *frame);
    keepFrame(*frame);
    neurons_.add(*frame);
    if (run_.counts_steps) steps_.add(*frame);
    sheets_.add(*frame);
  }
  weights_.add(*frame);
  if (frame_series_.hasSummary() && isMeasured(*frame)) {
    const Sample totals = time_passed ? frame_series_.newestTotals() : Sample();
    level_trials_.add(*frame, totals);
    exchange_trials_.add(*frame, totals);
  }
  if (frame_series_.hasSummary()) trial_history_.add(*frame);
  for (const NodeId& node : frame->probe_ids) ids_[{node.population, node.neuron}] = node.id;
  outcomes_.add(*frame);
  traces_.add(*frame, run_);
  if (!frame->messages.empty()) messages_ = frame->messages;
  addPreview(*frame);
  latest_ = std::move(frame);
}

void History::cutAt(double time_ms) {
  const double slack_ms = run_.dt_ms / 2;
  for (std::optional<double>* since : {&begin_ms_, &missed_ms_}) {
    if (*since > time_ms - slack_ms) since->reset();
  }
  frame_series_.cutAt(run_, time_ms);
  bin_series_.cutAt(run_, time_ms);
  frames_.dropNewestWhile([&](const KeptFrame& kept) { return kept.time.to_ms > time_ms + slack_ms; });
  outcomes_.cutAt(time_ms);
  level_trials_.cutAt(time_ms);
  exchange_trials_.cutAt(time_ms);
  traces_.cutAt(time_ms, run_);
  neurons_.cutAt(time_ms);
  steps_.cutAt(time_ms);
  sheets_.cutAt(time_ms);
  weights_.cutAt(time_ms);
  trial_history_.cutAt(time_ms);
}

History History::ratesAndOutcomes() const {
  History copy(run_);
  copy.latest_ = latest_;
  copy.begin_ms_ = begin_ms_;
  copy.missed_ms_ = missed_ms_;
  copy.bin_series_ = bin_series_;
  copy.outcomes_ = outcomes_;
  copy.trial_history_ = trial_history_;
  return copy;
}

bool History::hasAllCommands() const { return !missed_ms_ && !outcomes_.hasForgottenCommands(); }

void History::keepFrame(const Frame& frame) {
  Frame copy = frame;
  discard(copy.spike_counts, copy.outcomes, copy.levels, copy.instructions, copy.dependencies,
          copy.preview_owners, copy.raster, copy.potentials, copy.step_counts, copy.branches, copy.weights,
          copy.weight_counts, copy.sheet_span_ends, copy.sheet_counts, copy.messages);
  frames_.push({{frame.begin_ms, frame.end_ms}, std::move(copy)},
               heapBytes(frame.ranks, frame.tiles, frame.traffic, frame.diagnosis, frame.edits, frame.phases,
                         frame.library_traffic, frame.message_sizes) +
                   kBytesOfCall * (frame.calls.size() + frame.blocked.size()));
}

void History::addPreview(const Frame& frame) {
  const auto owner = &TileSample::owner;
  if (latest_ && !std::ranges::equal(frame.tiles, latest_->tiles, {}, owner, owner)) preview_owners_.clear();
  if (frame.preview_owners.size() == run_.tiles.size() &&
      std::ranges::all_of(frame.preview_owners, [&](uint32_t rank) { return rank < run_.ranks; })) {
    preview_owners_ = frame.preview_owners;
  }
}

size_t History::bytes() const {
  size_t sum = frame_series_.bytes() + bin_series_.bytes() + frames_.bytes() + outcomes_.bytes() +
               traces_.bytes() + neurons_.bytes() + steps_.bytes() + sheets_.bytes() + weights_.bytes() +
               trial_history_.bytes();
  for (const auto& excerpt : {excerpts_.at_cursor, excerpts_.on_show}) sum += excerpt ? excerpt->bytes() : 0;
  return sum;
}

TimeRange History::kept() const {
  const double end_ms = latest_ ? latest_->end_ms : 0;
  return {begin_ms_.value_or(end_ms), end_ms};
}

const History& History::onShow() const {
  return excerpts_.on_show ? *excerpts_.on_show : excerpts_.at_cursor ? *excerpts_.at_cursor : *this;
}

// If none has any of the range, the nearest is chosen.
template <class ItemsOf>
const History& History::sourceFor(TimeRange range, ItemsOf items_of) const {
  const auto shared_ms = [&](const History& history) {
    return intersection(timeOf(items_of(history)), range).length();
  };
  const History* best = this;
  for (const History* excerpt : {excerpts_.at_cursor.get(), excerpts_.on_show.get()}) {
    if (excerpt != nullptr && shared_ms(*excerpt) > shared_ms(*best)) best = excerpt;
  }
  return *best;
}

const SeriesStore& History::storeOf(const Metric& metric) const {
  return metric.sampling == Metric::Sampling::per_bin ? bin_series_ : frame_series_;
}

Series History::detail(const Metric& metric, TimeRange range) const {
  const auto samples = [&](const History& history) -> auto& { return history.storeOf(metric).samples(); };
  return sourceFor(range, samples).storeOf(metric).detail(run_, metric);
}

Series History::series(const Metric& metric, TimeRange range) const {
  const Series fine = detail(metric, range);
  const TimeRange has = timeOf(fine.samples), wanted = intersection(range, kept());
  const bool covers =
      has.from_ms < wanted.from_ms + run_.dt_ms / 2 && has.to_ms > wanted.to_ms - run_.dt_ms / 2;
  return covers || !storeOf(metric).hasSummary() ? fine : storeOf(metric).summary(run_, metric);
}

std::vector<double> History::rates(Grouping grouping, TimeRange range) const {
  return detail(firingRates(grouping), range).over(range);
}

Work History::work(TimeRange range) const {
  const Sample wall = detail(kWallTime, range).total(range);
  return {wall.model_ms, wall.values[0], detail(kUsefulTime, range).total(range).values};
}

const std::deque<SheetSpan>& History::sheetSpans(TimeRange range) const {
  const auto spans = [](const History& history) -> auto& { return history.sheets_.spans(); };
  return spans(sourceFor(range, spans));
}

const WeightSample* History::weightsAt(double time_ms) const {
  const WeightSample* best = weights_.at(time_ms);
  for (const History* excerpt : {excerpts_.at_cursor.get(), excerpts_.on_show.get()}) {
    const WeightSample* other = excerpt != nullptr ? excerpt->weights_.at(time_ms) : nullptr;
    if (other != nullptr && (best == nullptr || other->time_ms > best->time_ms)) best = other;
  }
  return best;
}

double History::pace() const {
  const Sample wall = frame_series_.summary(run_, kWallTime).total(kept());
  return wall.values[0] > 0 ? wall.model_ms / wall.values[0] : 0;
}

const std::deque<History::KeptFrame>& History::framesFor(TimeRange range) const {
  const auto frames = [](const History& history) -> auto& { return history.frames_.items(); };
  return frames(sourceFor(range, frames));
}

const Frame* History::frameAt(double time_ms) const {
  const std::deque<KeptFrame>& frames = framesFor({time_ms - run_.dt_ms / 2, time_ms});
  if (frames.empty() || time_ms >= latest_->end_ms) return latest();
  const auto ends_before = [&](const KeptFrame& each) { return each.time.to_ms < time_ms; };
  return &std::partition_point(frames.begin(), frames.end() - 1, ends_before)->frame;
}

TimeRange History::recent(double wall_s, double end_ms) const {
  if (excerpts_.at_cursor) {
    const TimeRange has = timeOf(excerpts_.at_cursor->frames_.items());
    if (end_ms >= has.from_ms && end_ms <= has.to_ms) return excerpts_.at_cursor->recent(wall_s, end_ms);
  }
  const auto before = overlapping(frames_.items(), {0, end_ms});
  TimeRange range{end_ms, end_ms};
  for (auto each = before.end(); each != before.begin() && wall_s > 0; wall_s -= wallSeconds(each->frame))
    range.from_ms = (--each)->time.from_ms;
  return range;
}

std::vector<FramePart> History::framesIn(TimeRange range) const {
  std::vector<FramePart> parts;
  for (const auto& [time, frame] : overlapping(framesFor(range), range)) {
    if (const double share = intersection(time, range).length() / time.length();
        share > 0 && isMeasured(frame))
      parts.push_back({&frame, share});
  }
  return parts;
}

std::vector<TileSample> History::tiles(TimeRange range) const {
  std::vector<TileSample> sums;
  double model_s = 0;
  for (const auto& [frame, share] : framesIn(range)) {
    model_s += share * (frame->end_ms - frame->begin_ms) / 1000;
    sums.resize(frame->tiles.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      const TileSample& tile = frame->tiles[i];
      sums[i] = {tile.owner, sums[i].cost_s + share * tile.cost_s, sums[i].events + share * tile.events};
    }
  }
  for (TileSample& tile : sums) tile = {tile.owner, tile.cost_s / model_s, tile.events / model_s};
  return sums;
}

uint64_t History::idOf(ProbedNeuron neuron) const {
  const auto found = ids_.find({neuron.population, neuron.neuron});
  return found != ids_.end() ? found->second : neuron.neuron;
}

}  // namespace spikehelm::ui
