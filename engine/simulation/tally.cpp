#include "engine/simulation/tally.h"

#include <algorithm>
#include <numeric>

#include "engine/base/arithmetic.h"
#include "engine/base/hash.h"
#include "engine/protocol/busiest.h"

namespace spikehelm {
namespace {

// A population's statistics are cheap only while they are in cache, so its spikes are saved up.
constexpr size_t kStatisticsBatch = 1 << 17;

}  // namespace

uint32_t raster_stride(const Model& model, uint32_t population) {
  const uint64_t each = std::clamp<uint64_t>(4096 / model.populations.size(), 1, 256);
  return divide_up(model.populations[population].size, each);
}

Tally::Tally(const Network& network, uint32_t ranks, Step warmup)
    : network_(network),
      warmup_(warmup),
      bin_steps_(steps_per_bin(network.model())),
      uncounted_(network.model().populations.size()) {
  totals_.ranks.resize(ranks);
  for (const Population& population : network.model().populations) {
    statistics_.emplace_back(population.simulated() ? population.size : 0, bin_steps_);
    raster_strides_.push_back(raster_stride(network.model(), raster_strides_.size()));
  }
}

// A counting sort by step leaves only each step's few spikes to be compared.
void Tally::sort_spikes(std::span<const Spike> spikes, Step begin, Step end) {
  std::vector<size_t> next(end - begin + 2);
  for (const Spike spike : spikes) ++next[spike.step(end) - begin + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  sorted_.resize(spikes.size());
  for (const Spike spike : spikes) {
    const Tile& tile = network_.tiles()[spike.tile()];
    sorted_[next[spike.step(end) - begin]++] = {spike.step(end), tile.population, tile.first + spike.index()};
  }
  const auto order = [](const RecordedSpike& spike) {
    return uint64_t{spike.population} << 32 | spike.neuron;
  };
  size_t first = 0;
  for (const size_t last : next) {
    std::ranges::sort(std::span(sorted_).subspan(first, last - first), {}, order);
    first = last;
  }
}

void Tally::count_spikes(Step begin, Step end, Frame& frame) const {
  const size_t populations = network_.model().populations.size();
  const uint64_t steps = end - begin, cells = steps * network_.areas().size();
  frame.first_bin = begin / bin_steps_;
  if (end > begin) frame.spike_counts.resize((divide_up(end, bin_steps_) - frame.first_bin) * populations);
  uint64_t last_cell = cells;
  for (const RecordedSpike& spike : sorted_) {
    if (spike.step == 0) continue;  // input that precedes the first bin
    ++frame.spike_counts[((spike.step - 1) / bin_steps_ - frame.first_bin) * populations + spike.population];
    const uint64_t cell = network_.population(spike.population).area * steps + (spike.step - begin - 1);
    if (std::exchange(last_cell, cell) != cell) frame.step_counts.push_back(cell);
    frame.step_counts.back() += cells;
    if (spike.neuron % raster_strides_[spike.population] == 0)
      frame.raster.push_back({spike.population, spike.neuron, static_cast<uint32_t>(spike.step - begin)});
  }
}

std::span<const RecordedSpike> Tally::add(std::span<const Spike> spikes, Step begin, Step end, Frame& frame) {
  now_ = end;
  sort_spikes(spikes, begin, end);
  count_spikes(begin, end, frame);

  const std::vector<Population>& populations = network_.model().populations;
  std::erase_if(sorted_,
                [&](const RecordedSpike& spike) { return !populations[spike.population].simulated(); });
  for (const RecordedSpike& spike : sorted_) {
    totals_.digest +=
        hash_words(spike.step, network_.population(spike.population).first_neuron + spike.neuron);
    if (spike.step > warmup_) uncounted_[spike.population].push_back(spike);
  }
  if ((uncounted_spikes_ += sorted_.size()) >= kStatisticsBatch) update_statistics();
  frame.spikes = totals_.spikes += sorted_.size();
  frame.spike_digest = totals_.digest;
  add_work(frame, end > warmup_);
  return sorted_;
}

void Tally::update_statistics() {
  for (size_t p = 0; p < uncounted_.size(); ++p) {
    for (const RecordedSpike& spike : uncounted_[p]) statistics_[p].add(spike.step - warmup_, spike.neuron);
    uncounted_[p].clear();
  }
  uncounted_spikes_ = 0;
}

SpikeStatistics& Tally::statistics(size_t population) {
  if (uncounted_spikes_ > 0) update_statistics();
  return statistics_[population];
}

void Tally::resume(Step steps, uint64_t spikes, uint64_t digest) {
  resumed_at_ = now_ = steps;
  totals_.spikes = spikes;
  totals_.digest = digest;
}

void Tally::add_work(const Frame& frame, bool measured) {
  if (measured) {
    totals_.wall_s += frame.wall_s;
    totals_.busiest_s += busiest_seconds(frame);
  }
  for (size_t rank = 0; rank < frame.ranks.size(); ++rank) {
    const RankSample before = totals_.ranks[rank];
    RankSample& total = totals_.ranks[rank] = frame.ranks[rank];
    const auto add = [&](auto member) { total.*member = measured ? total.*member + before.*member : 0; };
    add(&RankSample::update_s);
    add(&RankSample::deliver_s);
    add(&RankSample::exchange_s);
    add(&RankSample::telemetry_s);
    add(&RankSample::wait_s);
    add(&RankSample::timing_s);
    add(&RankSample::sampled_s);
    add(&RankSample::slowest_windows);
    add(&RankSample::spikes);
    add(&RankSample::events);
  }
}

uint64_t Tally::rss_bytes() const {
  uint64_t bytes = 0;
  for (const RankSample& rank : totals_.ranks) bytes += rank.rss_bytes;
  return bytes;
}

Totals Tally::totals() {
  update_statistics();
  Totals totals = totals_;
  const Step measured = now_ - std::min(now_, warmup_);
  totals.warmup_ms = network_.to_ms(now_ - measured);
  totals.duration_ms = network_.to_ms(measured);
  totals.timed_ms = network_.to_ms(std::min(measured, now_ - resumed_at_));
  const Model& model = network_.model();
  for (size_t p = 0; p < statistics_.size(); ++p) {
    if (!model.populations[p].simulated()) continue;
    totals.populations.push_back(statistics_[p].summarise(measured, model.dt_ms));
    totals.populations.back().name = model.populations[p].name;
  }
  return totals;
}

}  // namespace spikehelm
