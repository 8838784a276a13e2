#include "ui/store/trial_history.h"

#include <algorithm>
#include <cmath>

#include "ui/store/bounded_log.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kPartsOfBudget = 8;                      // one is for the newest frames
constexpr double kBeforeMs = 2 * kLongestPsthBaselineMs;  // a baseline is rounded up to whole bins

}  // namespace

size_t TrialHistory::Piece::bytes() const { return sizeof(Piece) + heapBytes(spike_counts, step_counts); }

void TrialHistory::Pieces::push(std::shared_ptr<const Piece> piece) {
  bytes += items.emplace_back(std::move(piece))->bytes();
}

std::shared_ptr<const TrialHistory::Piece> TrialHistory::Pieces::popOldest() {
  std::shared_ptr<const Piece> oldest = std::move(items.front());
  items.pop_front();
  bytes -= oldest->bytes();
  return oldest;
}

TrialHistory::TrialHistory(const RunInfo& run, size_t most_bytes)
    : dt_ms_(run.dt_ms),
      bin_steps_(std::llround(run.bin_ms / run.dt_ms)),
      areas_(run.areas.size()),
      populations_(run.populations.size()),
      most_bytes_(most_bytes) {}

void TrialHistory::add(const Frame& frame) {
  for (const Outcome& outcome : frame.outcomes) note_trials(sets_, outcome);
  const int64_t begin = std::llround(frame.begin_ms / dt_ms_), end = std::llround(frame.end_ms / dt_ms_);
  if (begin < 0 || end <= begin || end - begin > UINT32_MAX || areas_ == 0 || populations_ == 0) return;
  recent_.push(
      std::make_shared<Piece>(Piece{begin, end, frame.first_bin, frame.spike_counts, frame.step_counts}));
  while (recent_.bytes > most_bytes_ / kPartsOfBudget) {
    if (auto piece = recent_.popOldest(); isNearTrial(*piece)) older_.push(std::move(piece));
  }
  while (bytes() > most_bytes_) older_.popOldest();
}

bool TrialHistory::isNearTrial(const Piece& piece) const {
  return std::ranges::any_of(sets_, [&](const auto& each) {
    const TrialSet& set = each.second;
    return !set.onsets_ms.empty() && piece.end * dt_ms_ > set.begin_ms - kBeforeMs &&
           piece.begin * dt_ms_ < set.onsets_ms.back() + set.every_ms + dt_ms_;
  });
}

void TrialHistory::cutAt(double time_ms) {
  const double from_ms = time_ms - dt_ms_ / 2;
  for (Pieces* pieces : {&recent_, &older_}) {
    for (auto& items = pieces->items; !items.empty() && items.back()->begin * dt_ms_ > from_ms;
         items.pop_back())
      pieces->bytes -= items.back()->bytes();
  }
  std::erase_if(sets_, [&](const auto& each) { return each.second.begin_ms > from_ms; });
  for (auto& [number, set] : sets_) std::erase_if(set.onsets_ms, [&](double ms) { return ms > from_ms; });
}

void TrialHistory::count(const Piece& piece, const TrialGroups& groups, const Psth& psth, int64_t onset,
                         std::vector<uint64_t>& spikes) const {
  const auto note = [&](size_t row, int64_t step, uint64_t count) {
    const std::optional<uint32_t> group = groups.group_of[row];
    if (const std::optional<size_t> bin = group ? psth.bins().bin_of(step - onset) : std::nullopt)
      spikes[*bin * psth.neurons().size() + *group] += count;
  };
  if (groups.by_step) {
    const uint64_t steps = piece.end - piece.begin, cells = steps * areas_;
    for (const uint64_t entry : piece.step_counts)
      note(entry % cells / steps, piece.begin + static_cast<int64_t>(entry % steps) + 1, entry / cells);
    return;
  }
  for (size_t i = 0; i < piece.spike_counts.size(); ++i) {
    const auto bin = static_cast<int64_t>(piece.first_bin + i / populations_);
    note(i % populations_, bin * bin_steps_ + 1, piece.spike_counts[i]);
  }
}

bool TrialHistory::addTrial(Psth& psth, const TrialGroups& groups, int64_t onset, int64_t now) const {
  const PsthBins& bins = psth.bins();
  const size_t width = psth.neurons().size();
  const int64_t from = onset + bins.edge(0), to = std::min(now, onset + bins.edge(bins.size()));
  std::vector<uint64_t> spikes(bins.size() * width);
  std::vector<std::pair<int64_t, int64_t>> covered;  // unbroken stretches of steps
  for (const Pieces* pieces : {&older_, &recent_}) {
    auto piece =
        std::ranges::partition_point(pieces->items, [&](const auto& each) { return each->end <= from; });
    for (; piece != pieces->items.end() && (*piece)->begin < to; ++piece) {
      count(**piece, groups, psth, onset, spikes);
      if (covered.empty() || covered.back().second != (*piece)->begin)
        covered.emplace_back((*piece)->begin, 0);
      covered.back().second = std::min((*piece)->end, to);
    }
  }
  bool any = false;
  for (const auto& [begin, end] : covered) {
    for (size_t bin = 0; bin < bins.size(); ++bin) {
      if (onset + bins.edge(bin) < begin || onset + bins.edge(bin + 1) > end) continue;
      psth.add(bin, std::span(spikes).subspan(bin * width, width));
      any = true;
    }
  }
  return any;
}

}  // namespace spikehelm::ui
