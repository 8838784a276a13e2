#include "engine/simulation/statistics.h"

#include <cmath>
#include <set>

#include "engine/network/space.h"

namespace spikehelm {
namespace {

constexpr size_t kBatchSpikes = 2048;
constexpr Step kLongestBatch =
    Spike::kStepPeriod - 2 * kLongestFrame;  // in steps, so that they fit their bits

// Until a Correlation has all its neurons it wants every spike. But it is sure to pass over one that comes
// after the spikes of enough lower neurons.
void keep_lowest_neurons(std::vector<RecordedSpike>& spikes) {
  std::ranges::sort(spikes, {},
                    [](const RecordedSpike& spike) { return std::pair(spike.step, spike.neuron); });
  std::map<uint32_t, std::set<uint32_t>> lowest;  // by population
  std::erase_if(spikes, [&](const RecordedSpike& spike) {
    std::set<uint32_t>& neurons = lowest[spike.population];
    neurons.insert(spike.neuron);
    if (neurons.size() > Correlation::kNeurons) neurons.erase(*neurons.rbegin());
    return spike.neuron > *neurons.rbegin();
  });
}

struct TileSummary {
  uint32_t tile = 0;
  uint64_t spikes = 0;
  double cv_sum = 0, cv_count = 0, correlation = NAN;
};

}  // namespace

Statistics::Statistics(const Network& network)
    : network_(network),
      batches_(network.tiles().size()),
      neurons_(network.tiles().size()),
      highest_wanted_(network.model().populations.size(), ~0U),
      from_later_tiles_(highest_wanted_.size()) {
  for (const Population& population : network.model().populations)
    correlations_.emplace_back(population.size, steps_per_bin(network.model()));
}

// By the rank that holds their Correlation. A first tile's own spikes reach it when they are counted.
std::vector<std::vector<RecordedSpike>> Statistics::find_wanted(const Placement& placement, uint32_t ranks) {
  std::vector<std::vector<RecordedSpike>> wanted(ranks);
  for (uint32_t tile = 0; tile < batches_.size(); ++tile) {
    Batch& batch = batches_[tile];
    const Tile& span = network_.tiles()[tile];
    const std::span fresh = std::span(batch.spikes).subspan(std::exchange(batch.shared, batch.spikes.size()));
    const SheetLayout* const layout = network_.space().layout(span.population);
    if (holds_correlation(tile) || (layout == nullptr && span.first > highest_wanted_[span.population]))
      continue;
    std::vector<RecordedSpike>& of_holder =
        wanted[placement[network_.tiles().of_population(span.population).begin]];
    for (const uint32_t spike : fresh) {
      const uint32_t place = span.first + spike % kMaxTileSize;
      if (const uint32_t neuron = layout != nullptr ? layout->neurons[place] : place;
          neuron <= highest_wanted_[span.population])
        of_holder.push_back({batch.first_step + spike / kMaxTileSize, span.population, neuron});
    }
  }
  return wanted;
}

void Statistics::update(const Communicator& world, const Placement& placement, Step step) {
  std::vector<std::vector<RecordedSpike>> leaving = find_wanted(placement, world.size());
  const auto take = [&](const RecordedSpike& spike) {
    from_later_tiles_[spike.population].emplace_back(spike.step, spike.neuron);
  };
  std::ranges::for_each(std::exchange(leaving[world.rank()], {}), take);

  // One sum tells all ranks what each Correlation wants, and in its last place whether any spike has to
  // travel.
  std::vector<uint64_t> shared(correlations_.size() + 1);
  for (uint32_t p = 0; p < correlations_.size(); ++p) {
    const TileRange tiles = network_.tiles().of_population(p);
    if (tiles.size() > 0 && placement[tiles.begin] == world.rank())
      shared[p] = correlations_[p].highest_wanted();
  }
  for (std::vector<RecordedSpike>& spikes : leaving) {
    keep_lowest_neurons(spikes);
    shared.back() += spikes.size();
  }
  world.add_up(shared);
  highest_wanted_.assign(shared.begin(), shared.end() - 1);
  if (shared.back() > 0) std::ranges::for_each(world.all_to_all(leaving), take);

  for (uint32_t tile = 0; tile < batches_.size(); ++tile) {
    const Batch& batch = batches_[tile];
    const uint32_t p = network_.tiles()[tile].population;
    const size_t others = holds_correlation(tile) ? from_later_tiles_[p].size() : 0;
    // Counting at once soon gives the other tiles a limit to what they send.
    if (batch.spikes.size() + others >= kBatchSpikes || (others > 0 && highest_wanted_[p] == ~0U) ||
        (!batch.spikes.empty() && step - batch.first_step > kLongestBatch))
      count(tile);
  }
}

void Statistics::count_all() {
  for (uint32_t tile = 0; tile < batches_.size(); ++tile) count(tile);
}

void Statistics::count(uint32_t tile) {
  Batch& batch = batches_[tile];
  const Tile& span = network_.tiles()[tile];
  if (!std::ranges::is_sorted(batch.spikes))
    std::ranges::sort(batch.spikes);  // a GPU gives them in any order
  if (!batch.spikes.empty()) neurons_[tile].resize(span.size);
  for (const uint32_t spike : batch.spikes) {
    const Step step = batch.first_step + spike / kMaxTileSize;
    Neuron& neuron = neurons_[tile][spike % kMaxTileSize];
    if (neuron.spikes++ == 0) neuron.first = neuron.last = step;
    const auto interval = static_cast<double>(step - std::exchange(neuron.last, step));
    neuron.interval_squares += interval * interval;
  }
  if (holds_correlation(tile)) {
    Correlation& correlation = correlations_[span.population];
    correlation.prefetch();
    std::vector<std::pair<Step, uint32_t>> others = std::exchange(from_later_tiles_[span.population], {});
    // On a sheet, the first tile's neurons are not the lowest.
    if (const SheetLayout* layout = network_.space().layout(span.population)) {
      for (const uint32_t spike : batch.spikes)
        others.emplace_back(batch.first_step + spike / kMaxTileSize, layout->neurons[spike % kMaxTileSize]);
      batch.spikes.clear();
    }
    std::ranges::sort(others);
    auto other = others.begin();
    for (const uint32_t spike : batch.spikes) {
      const Step step = batch.first_step + spike / kMaxTileSize;
      for (; other != others.end() && other->first < step; ++other)
        correlation.add(other->first, other->second);
      correlation.add(step, spike % kMaxTileSize);
    }
    for (; other != others.end(); ++other) correlation.add(other->first, other->second);
  }
  batch.spikes.clear();
  batch.shared = 0;
}

std::vector<PopulationSummary> Statistics::summarise(const Communicator& world, const Placement& placement,
                                                     Step steps) {
  count_all();
  std::vector<TileSummary> tiles;
  for (const uint32_t tile : tiles_owned(placement, world.rank())) {
    TileSummary& sums = tiles.emplace_back(TileSummary{tile});
    for (const Neuron& neuron : neurons_[tile]) {
      sums.spikes += neuron.spikes;
      if (neuron.spikes < 3 || neuron.last == neuron.first) continue;  // a parrot can fire thrice in a step
      const auto intervals = static_cast<double>(neuron.spikes - 1);
      const double mean = static_cast<double>(neuron.last - neuron.first) / intervals;
      sums.cv_sum += std::sqrt(std::max(neuron.interval_squares / intervals - mean * mean, 0.0)) / mean;
      ++sums.cv_count;
    }
    if (holds_correlation(tile))
      sums.correlation = correlations_[network_.tiles()[tile].population].mean(steps).value_or(NAN);
  }
  tiles = world.gather<TileSummary>(tiles);
  std::ranges::sort(tiles, {}, &TileSummary::tile);  // so that the sums do not depend on the placement

  std::vector<PopulationSummary> summaries;
  const Model& model = network_.model();
  for (uint32_t p = 0; world.is_root() && p < model.populations.size(); ++p) {
    if (!model.populations[p].simulated()) continue;
    PopulationSummary& summary =
        summaries.emplace_back(PopulationSummary{model.populations[p].name, model.populations[p].size});
    const TileRange range = network_.tiles().of_population(p);
    double cv_sum = 0, cv_count = 0;
    for (const TileSummary& tile : std::span(tiles).subspan(range.begin, range.size())) {
      summary.spikes += tile.spikes;
      cv_sum += tile.cv_sum;
      cv_count += tile.cv_count;
    }
    const double neuron_seconds =
        static_cast<double>(summary.neurons) * static_cast<double>(steps) * model.dt_ms / 1000;
    if (neuron_seconds > 0) summary.rate_hz = static_cast<double>(summary.spikes) / neuron_seconds;
    if (cv_count > 0) summary.cv_isi = cv_sum / cv_count;
    if (range.size() > 0 && !std::isnan(tiles[range.begin].correlation))
      summary.correlation = tiles[range.begin].correlation;
  }
  return summaries;
}

void Statistics::save(TileSnapshot& snapshot) {
  count(snapshot.tile);
  const auto copy = [&](auto& column, auto member) {
    column.resize(neurons_[snapshot.tile].size());
    std::ranges::transform(neurons_[snapshot.tile], column.begin(), member);
  };
  copy(snapshot.spikes, &Neuron::spikes);
  copy(snapshot.first_steps, &Neuron::first);
  copy(snapshot.last_steps, &Neuron::last);
  copy(snapshot.interval_squares, &Neuron::interval_squares);
  if (holds_correlation(snapshot.tile))
    correlations_[network_.tiles()[snapshot.tile].population].save(snapshot);
}

bool Statistics::restore(const TileSnapshot& snapshot) {
  const Tile& span = network_.tiles()[snapshot.tile];
  const size_t count = snapshot.spikes.size();
  if ((count != 0 && count != span.size) || snapshot.first_steps.size() != count ||
      snapshot.last_steps.size() != count || snapshot.interval_squares.size() != count)
    return false;
  neurons_[snapshot.tile].resize(count);
  for (size_t i = 0; i < count; ++i) {
    neurons_[snapshot.tile][i] = {snapshot.first_steps[i], snapshot.last_steps[i],
                                  snapshot.interval_squares[i], snapshot.spikes[i]};
  }
  return !holds_correlation(snapshot.tile) || correlations_[span.population].restore(snapshot);
}

void Statistics::clear() {
  for (uint32_t tile = 0; tile < batches_.size(); ++tile) forget(tile);
  std::ranges::fill(highest_wanted_, ~0U);
  for (auto& spikes : from_later_tiles_) spikes.clear();
}

void Statistics::forget(uint32_t tile) {
  batches_[tile] = Batch();
  neurons_[tile] = std::vector<Neuron>();
  const uint32_t p = network_.tiles()[tile].population;
  if (holds_correlation(tile))
    correlations_[p] = {network_.model().populations[p].size, steps_per_bin(network_.model())};
}

}  // namespace spikehelm
