#include "ui/store/history.h"

#include <algorithm>
#include <cmath>

#include "engine/protocol/busiest.h"

namespace spikehelm::ui {
namespace {

size_t bytesOf(const Frame& frame) {
  return sizeof frame + frame.ranks.size() * sizeof(RankSample) + frame.tiles.size() * sizeof(TileSample) +
         frame.traffic.size() * sizeof(Traffic) + frame.diagnosis.size();
}

size_t bytesOf(const Outcome& outcome) {
  return sizeof outcome + outcome.origin.size() + outcome.command.size() + outcome.reason.size() +
         outcome.details.size();
}

}  // namespace

History::History(RunInfo run, HistoryLimits limits)
    : run_(std::move(run)),
      limits_(limits),
      load_(run_, limits.load_bytes),
      traces_(limits.trace_bytes),
      neurons_(run_.dt_ms, limits.neuron_bytes),
      steps_(run_, limits.step_bytes),
      summary_(run_, limits.summary_bytes) {
  for (const NodeId& node : run_.raster_ids) ids_[{node.population, node.neuron}] = node.id;
}

void History::add(std::shared_ptr<const Frame> frame) {
  if (latest_ && frame->begin_ms < latest_->end_ms - run_.dt_ms / 2) return;
  if (frame->end_ms > frame->begin_ms) {
    addSpikes(*frame);
    addWork(*frame);
    load_.add(*frame);
    summary_.add(*frame, run_);
    neurons_.add(*frame);
    if (run_.counts_steps) steps_.add(*frame);
    exchange_trials_.add(*frame);
  }
  for (const NodeId& node : frame->probe_ids) ids_[{node.population, node.neuron}] = node.id;
  traces_.add(*frame, run_);
  addPreview(*frame);
  level_trials_.add(*frame);
  addOutcomes(*frame);
  latest_ = std::move(frame);
}

void History::addSpikes(const Frame& frame) {
  const size_t populations = run_.populations.size();
  if (populations == 0) return;
  for (size_t row = 0; row < frame.spike_counts.size() / populations; ++row) {
    const uint64_t index = frame.first_bin + row;
    const double covered_ms =
        overlap({index * run_.bin_ms, (index + 1) * run_.bin_ms}, {frame.begin_ms, frame.end_ms});
    if (covered_ms < run_.dt_ms / 2 || (!bins_.empty() && index < bins_.back().index)) continue;
    if (bins_.empty() || index > bins_.back().index) {
      bins_.push_back(
          {index, 0, std::vector<uint32_t>(populations), std::vector<uint64_t>(run_.areas.size())});
    }
    Bin& bin = bins_.back();
    bin.covered_ms += covered_ms;
    for (size_t population = 0; population < populations; ++population) {
      const uint32_t count = frame.spike_counts[row * populations + population];
      bin.by_population[population] += count;
      bin.by_area[run_.populations[population].area] += count;
    }
    while (bins_.size() > 1 && bins_.size() * bytesPerBin() > limits_.bin_bytes) bins_.pop_front();
  }
}

void History::addWork(const Frame& frame) {
  Frame& copy = frames_.emplace_back(frame);
  copy.spike_counts = std::vector<uint32_t>();
  copy.outcomes = std::vector<Outcome>();
  copy.levels = std::vector<LevelNeed>();
  copy.instructions = std::vector<InstructionSpan>();
  copy.dependencies = std::vector<Dependency>();
  copy.preview_owners = std::vector<uint32_t>();
  copy.raster = std::vector<SampledSpike>();
  copy.potentials = std::vector<double>();
  copy.step_counts = std::vector<uint64_t>();
  frame_bytes_ += bytesOf(copy);
  while (frames_.size() > 1 && frame_bytes_ > limits_.frame_bytes) {
    frame_bytes_ -= bytesOf(frames_.front());
    frames_.pop_front();
  }
}

void History::addPreview(const Frame& frame) {
  const auto owner = &TileSample::owner;
  if (latest_ && !std::ranges::equal(frame.tiles, latest_->tiles, {}, owner, owner)) preview_owners_.clear();
  if (frame.preview_owners.size() == run_.tiles.size() &&
      std::ranges::all_of(frame.preview_owners, [&](uint32_t rank) { return rank < run_.ranks; })) {
    preview_owners_ = frame.preview_owners;
  }
}

void History::addOutcomes(const Frame& frame) {
  for (const Outcome& outcome : frame.outcomes) outcome_bytes_ += bytesOf(outcomes_.emplace_back(outcome));
  while (outcomes_.size() > limits_.outcomes ||
         (outcomes_.size() > 1 && outcome_bytes_ > limits_.outcome_bytes)) {
    outcome_bytes_ -= bytesOf(outcomes_.front());
    outcomes_.pop_front();
  }
}

size_t History::bytes() const {
  size_t sum = bins_.size() * bytesPerBin() + frame_bytes_ + load_.bytes() + traces_.bytes() +
               neurons_.bytes() + steps_.bytes() + summary_.bytes() + outcome_bytes_;
  if (recalled_.at_cursor) sum += recalled_.at_cursor->bytes();
  if (recalled_.on_show && recalled_.on_show != recalled_.at_cursor) sum += recalled_.on_show->bytes();
  return sum;
}

size_t History::bytesPerBin() const {
  return sizeof(Bin) + run_.populations.size() * sizeof(uint32_t) + run_.areas.size() * sizeof(uint64_t);
}

TimeRange History::kept() const {
  const double end_ms = latest_ ? latest_->end_ms : 0;
  const double first_bin_ms = bins_.empty() ? end_ms : bins_.front().index * run_.bin_ms;
  return {std::min(load_.beginMs().value_or(end_ms), first_bin_ms), end_ms};
}

TimeRange History::detailed() const {
  if (frames_.empty()) return {};
  const double first_bin_ms = bins_.empty() ? 0 : bins_.front().index * run_.bin_ms;
  return {std::max(frames_.front().begin_ms, first_bin_ms), frames_.back().end_ms};
}

const History& History::sourceFor(TimeRange range) const {
  // Negative by the distance where they do not meet.
  const auto shared_ms = [&](const History& history) {
    const TimeRange has = history.detailed();
    return std::min(has.to_ms, range.to_ms) - std::max(has.from_ms, range.from_ms);
  };
  const History* best = this;
  for (const History* stretch : {recalled_.at_cursor.get(), recalled_.on_show.get()}) {
    if (stretch != nullptr && shared_ms(*stretch) > shared_ms(*best)) best = stretch;
  }
  return *best;
}

bool History::hasDetail(TimeRange range) const {
  const TimeRange has = sourceFor(range).detailed(), all = kept();
  return has.from_ms < std::max(range.from_ms, all.from_ms) + run_.bin_ms &&
         has.to_ms > std::min(range.to_ms, all.to_ms) - run_.dt_ms / 2;
}

const LoadHistory& History::load(TimeRange range) const {
  return hasDetail(range) ? sourceFor(range).load_ : load_;
}

const NeuronHistory& History::neurons() const {
  if (recalled_.on_show) return recalled_.on_show->neurons_;
  return recalled_.at_cursor ? recalled_.at_cursor->neurons_ : neurons_;
}

const StepHistory& History::steps() const {
  if (recalled_.on_show) return recalled_.on_show->steps_;
  return recalled_.at_cursor ? recalled_.at_cursor->steps_ : steps_;
}

uint64_t History::idOf(ProbedNeuron neuron) const {
  const auto found = ids_.find({neuron.population, neuron.neuron});
  return found != ids_.end() ? found->second : neuron.neuron;
}

double History::resolutionMs(TimeRange range) const {
  return hasDetail(range) ? run_.bin_ms : summary_.bucketMs();
}

std::vector<double> History::overviewRates(Grouping grouping, TimeRange range) const {
  const bool coarse = range.length() > summary_.bucketMs() - run_.dt_ms / 2 && !hasDetail(range);
  return coarse ? summary_.rates(grouping, range, run_) : rates(grouping, range);
}

Work History::overviewWork(TimeRange range) const {
  const bool coarse = range.length() > summary_.bucketMs() - run_.dt_ms / 2 && !hasDetail(range);
  return coarse ? summary_.work(range) : work(range);
}

double History::pace() const {
  const Work all = summary_.work({0, INFINITY});
  return all.wall_s > 0 ? all.model_ms / all.wall_s : 0;
}

const Frame* History::frameAt(double time_ms) const {
  const History& source = sourceFor({time_ms - run_.dt_ms / 2, time_ms});
  if (&source != this && time_ms < latest_->end_ms) return source.frameAt(time_ms);
  const auto frame = std::partition_point(frames_.begin(), frames_.end(),
                                          [&](const Frame& f) { return f.end_ms < time_ms; });
  return frame == frames_.end() || time_ms >= latest_->end_ms ? latest() : &*frame;
}

TimeRange History::recent(double wall_s, double end_ms) const {
  if (recalled_.at_cursor) {
    const TimeRange has = recalled_.at_cursor->detailed();
    if (end_ms >= has.from_ms && end_ms <= has.to_ms) return recalled_.at_cursor->recent(wall_s, end_ms);
  }
  auto frame = std::partition_point(frames_.begin(), frames_.end(),
                                    [&](const Frame& f) { return f.begin_ms < end_ms; });
  TimeRange range{end_ms, end_ms};
  while (frame != frames_.begin() && wall_s > 0) {
    --frame;
    range.from_ms = frame->begin_ms;
    wall_s -= frame->wall_s;
  }
  return range;
}

std::vector<double> History::rates(Grouping grouping, TimeRange range) const {
  if (const History& source = sourceFor(range); &source != this) return source.rates(grouping, range);
  const bool by_area = grouping == Grouping::areas;
  const auto middle = [&](const Bin& bin) { return (bin.index + 0.5) * run_.bin_ms; };
  std::vector<double> sums(by_area ? run_.areas.size() : run_.populations.size());
  size_t complete = 0;
  auto bin = std::partition_point(bins_.begin(), bins_.end(),
                                  [&](const Bin& b) { return middle(b) <= range.from_ms; });
  for (; bin != bins_.end() && middle(*bin) <= range.to_ms; ++bin) {
    if (bin->covered_ms < run_.bin_ms - run_.dt_ms / 2) continue;
    ++complete;
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += by_area ? bin->by_area[i] : bin->by_population[i];
  }
  if (complete == 0) return {};
  const double seconds = complete * run_.bin_ms / 1000;
  for (size_t i = 0; i < sums.size(); ++i) {
    const uint64_t neurons = by_area ? run_.areas[i].neurons : run_.populations[i].neurons;
    sums[i] = neurons > 0 ? sums[i] / neurons / seconds : NAN;
  }
  return sums;
}

template <class Visit>
void History::forFramesIn(TimeRange range, Visit visit) const {
  const std::deque<Frame>& frames = sourceFor(range).frames_;
  auto frame = std::partition_point(frames.begin(), frames.end(),
                                    [&](const Frame& f) { return f.end_ms <= range.from_ms; });
  for (; frame != frames.end() && frame->begin_ms < range.to_ms; ++frame) {
    const TimeRange whole{frame->begin_ms, frame->end_ms};
    visit(*frame, overlap(whole, range) / whole.length());
  }
}

std::vector<FramePart> History::framesIn(TimeRange range) const {
  std::vector<FramePart> parts;
  forFramesIn(range, [&](const Frame& frame, double share) {
    if (share > 0) parts.push_back({&frame, share});
  });
  return parts;
}

Work History::work(TimeRange range) const {
  Work total{0, 0, std::vector<double>(run_.ranks)};
  forFramesIn(range, [&](const Frame& frame, double share) {
    total.model_ms += share * (frame.end_ms - frame.begin_ms);
    total.wall_s += share * frame.wall_s;
    total.busiest_s += share * busiest_seconds(frame);
    for (size_t rank = 0; rank < run_.ranks; ++rank) {
      total.useful_s[rank] += share * frame.ranks[rank].useful_s();
    }
  });
  return total;
}

std::vector<TrafficTotal> History::traffic(TimeRange range) const {
  std::map<std::pair<uint32_t, uint32_t>, double> bytes;
  forFramesIn(range, [&](const Frame& frame, double share) {
    for (const Traffic& pair : frame.traffic) bytes[{pair.sender, pair.receiver}] += share * pair.bytes;
  });
  std::vector<TrafficTotal> totals;
  totals.reserve(bytes.size());
  for (const auto& [pair, sum] : bytes) totals.push_back({pair.first, pair.second, sum});
  return totals;
}

std::vector<TileSample> History::tiles(TimeRange range) const {
  std::vector<TileSample> sums;
  double model_s = 0;
  forFramesIn(range, [&](const Frame& frame, double share) {
    model_s += share * (frame.end_ms - frame.begin_ms) / 1000;
    sums.resize(frame.tiles.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      const TileSample& tile = frame.tiles[i];
      sums[i] = {tile.owner, sums[i].cost_s + share * tile.cost_s, sums[i].events + share * tile.events};
    }
  });
  if (!(model_s > 0)) return {};
  for (TileSample& tile : sums) tile = {tile.owner, tile.cost_s / model_s, tile.events / model_s};
  return sums;
}

}  // namespace spikehelm::ui
