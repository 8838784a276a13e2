#include "ui/store/weight_history.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spikehelm::ui {
namespace {

constexpr size_t kLeastSpaced = 4;  // they stay whatever their size
constexpr double kLargestWeight = 1e100, kRoundingSpread = 1e-9;

uint32_t projectionOf(const Weights& weights) { return weights.summary.projection; }

size_t bytesOf(const WeightSample& sample) { return sizeof sample + heapBytes(sample.projections); }

bool makesSense(const WeightSummary& each) {
  return std::abs(each.mean) + std::abs(each.low) + std::abs(each.high) + each.std < kLargestWeight &&
         each.std >= 0 && each.low <= each.high;
}

const WeightSample* lastUpTo(const auto& samples, double time_ms) {
  const auto after =
      std::ranges::partition_point(samples, [&](const auto& each) { return each->time_ms <= time_ms; });
  return after == samples.begin() ? nullptr : std::prev(after)->get();
}

}  // namespace

std::vector<Weights> weightsOf(std::span<const WeightSummary> summaries, std::span<const uint32_t> counts) {
  std::vector<Weights> all;
  if (counts.size() != summaries.size() * kWeightBins) return all;
  all.reserve(summaries.size());
  for (size_t i = 0; i < summaries.size(); ++i) {
    const std::span<const uint32_t> own = counts.subspan(i * kWeightBins, kWeightBins);
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    if (total == 0 || !makesSense(summaries[i])) continue;
    Weights& weights = all.emplace_back(Weights{summaries[i]});
    // The engine's bins have a width even if all weights are equal, which would pass for a spread.
    if (WeightSummary& summary = weights.summary; summary.std <= kRoundingSpread * std::abs(summary.mean)) {
      summary.low = summary.high = summary.mean;
      summary.std = 0;
    }
    for (size_t bin = 0; bin < kWeightBins; ++bin) weights.shares[bin] = static_cast<float>(own[bin] / total);
  }
  std::ranges::sort(all, {}, projectionOf);
  return all;
}

const Weights* findWeights(std::span<const Weights> all, uint32_t projection) {
  const auto found = std::ranges::lower_bound(all, projection, {}, projectionOf);
  return found != all.end() && projectionOf(*found) == projection ? &*found : nullptr;
}

void WeightHistory::add(const Frame& frame) {
  if (frame.weights.empty()) return;
  if (const WeightSample* last = at(INFINITY); last != nullptr && frame.end_ms < last->time_ms + dt_ms_ / 2)
    return;
  const Shared sample = std::make_shared<const WeightSample>(
      WeightSample{frame.end_ms, weightsOf(frame.weights, frame.weight_counts)});
  newest_.push(sample, bytesOf(*sample));
  if (whole_run_bytes_ == 0 || (!spaced_.empty() && !isDue(spaced_.back()->time_ms, sample->time_ms))) return;
  spaced_.push_back(sample);
  spaced_bytes_ += bytesOf(*sample);
  while (spaced_bytes_ > whole_run_bytes_ && spaced_.size() > kLeastSpaced) thinOut();
}

void WeightHistory::thinOut() {
  gap_ms_ *= 2;
  spaced_bytes_ = 0;
  for (Shared& sample : std::exchange(spaced_, {})) {
    if (!spaced_.empty() && !isDue(spaced_.back()->time_ms, sample->time_ms)) continue;
    spaced_bytes_ += bytesOf(*sample);
    spaced_.push_back(std::move(sample));
  }
}

void WeightHistory::cutAt(double time_ms) {
  const auto is_later = [&](const Shared& sample) { return sample->time_ms > time_ms + dt_ms_ / 2; };
  newest_.dropNewestWhile(is_later);
  for (; !spaced_.empty() && is_later(spaced_.back()); spaced_.pop_back())
    spaced_bytes_ -= bytesOf(*spaced_.back());
  gap_ms_ = dt_ms_;  // there may be room again
}

const WeightSample* WeightHistory::first() const {
  if (!spaced_.empty()) return spaced_.front().get();
  return newest_.items().empty() ? nullptr : newest_.items().front().get();
}

const WeightSample* WeightHistory::at(double time_ms) const {
  const WeightSample* fine = lastUpTo(newest_.items(), time_ms + dt_ms_ / 2);
  return fine != nullptr ? fine : lastUpTo(spaced_, time_ms + dt_ms_ / 2);
}

}  // namespace spikehelm::ui
