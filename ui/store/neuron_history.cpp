#include "ui/store/neuron_history.h"

#include <algorithm>
#include <cmath>

namespace spikehelm::ui {
namespace {

constexpr double kSlack = 1e-4;  // of a step, for the rounding of times

}  // namespace

std::span<const SampledSpike> NeuronHistory::Piece::spikesOf(uint32_t population) const {
  const auto first = std::ranges::lower_bound(spikes, population, {}, &SampledSpike::population);
  return {first, std::ranges::upper_bound(first, spikes.end(), population, {}, &SampledSpike::population)};
}

void NeuronHistory::add(const Frame& frame) {
  if (!(frame.end_ms > frame.begin_ms)) return;
  if (!pieces_.items().empty() && frame.begin_ms < pieces_.newest().time.to_ms - dt_ms_ / 2) return;
  Piece piece{{frame.begin_ms, frame.end_ms}, frame.raster, frame.probes, {}};
  std::ranges::sort(piece.spikes, {}, [](const SampledSpike& s) { return std::pair(s.population, s.steps); });
  if (const size_t probes = piece.probes.size(); probes > 0) {
    const size_t steps = frame.potentials.size() / probes;
    piece.potentials.resize(steps * probes);
    for (size_t i = 0; i < piece.potentials.size(); ++i)
      piece.potentials[i % probes * steps + i / probes] = static_cast<float>(frame.potentials[i]);
  }
  const size_t bytes = heapBytes(piece.spikes, piece.probes, piece.potentials);
  pieces_.push(std::move(piece), bytes);
}

void NeuronHistory::cutAt(double time_ms) {
  pieces_.dropNewestWhile([&](const Piece& piece) { return piece.time.to_ms > time_ms + dt_ms_ / 2; });
}

std::vector<TimeRange> NeuronHistory::covered(TimeRange range) const {
  std::vector<TimeRange> parts;
  for (const Piece& piece : piecesIn(range)) {
    if (parts.empty() || piece.time.from_ms > parts.back().to_ms + dt_ms_ / 2)
      parts.push_back({std::max(piece.time.from_ms, range.from_ms), 0});
    parts.back().to_ms = std::min(piece.time.to_ms, range.to_ms);
  }
  return parts;
}

TimeRange NeuronHistory::newest(TimeRange range, std::span<const uint32_t> populations, size_t most) const {
  const auto pieces = piecesIn(range);
  size_t count = 0;
  for (auto piece = pieces.end(); piece != pieces.begin();) {
    --piece;
    for (const uint32_t population : populations) count += piece->spikesOf(population).size();
    if (count > most && piece + 1 != pieces.end()) return {piece->time.to_ms, range.to_ms};
  }
  return range;
}

std::vector<TimedSpike> NeuronHistory::spikes(uint32_t population, TimeRange range) const {
  std::vector<TimedSpike> found;
  const double slack_ms = kSlack * dt_ms_;
  for (const Piece& piece : piecesIn(range)) {
    for (const SampledSpike& spike : piece.spikesOf(population)) {
      const double time_ms = piece.time.from_ms + spike.steps * dt_ms_;
      if (time_ms > range.from_ms + slack_ms && time_ms <= range.to_ms + slack_ms)
        found.push_back({time_ms, spike.neuron});
    }
  }
  return found;
}

std::vector<ProbedNeuron> NeuronHistory::probed(TimeRange range) const {
  std::vector<ProbedNeuron> found;
  const auto pieces = piecesIn(range);
  for (auto piece = pieces.end(); piece != pieces.begin();) {
    --piece;
    for (auto probe = piece->probes.rbegin(); probe != piece->probes.rend(); ++probe) {
      if (std::ranges::find(found, *probe) == found.end()) found.push_back(*probe);
    }
  }
  return found;
}

std::vector<PotentialRun> NeuronHistory::potentials(ProbedNeuron neuron, TimeRange range) const {
  std::vector<PotentialRun> runs;
  for (const Piece& piece : piecesIn(range)) {
    const auto probe = std::ranges::find(piece.probes, neuron);
    if (probe == piece.probes.end()) continue;
    const size_t steps = piece.potentials.size() / piece.probes.size();
    const auto steps_until = [&](double time_ms) {
      const double whole = std::floor((time_ms - piece.time.from_ms) / dt_ms_ + kSlack);
      return static_cast<size_t>(std::clamp(whole, 0.0, static_cast<double>(steps)));
    };
    const size_t first = steps_until(range.from_ms), end = steps_until(range.to_ms);
    if (first >= end) continue;
    const size_t offset = (probe - piece.probes.begin()) * steps + first;
    runs.push_back({piece.time.from_ms + static_cast<double>(first + 1) * dt_ms_,
                    std::span(piece.potentials).subspan(offset, end - first)});
  }
  return runs;
}

}  // namespace spikehelm::ui
