#include "engine/simulation/statistics.h"

#include <cmath>
#include <set>

namespace spikehelm {
namespace {

// A Correlation is cheap to update only while it is in cache, so its spikes are saved up.
constexpr size_t kSpikesPerUpdate = 1024;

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
      neurons_(network.tiles().size()),
      correlations_(network.model().populations.size(), Correlation(steps_per_bin(network.model()))),
      highest_wanted_(correlations_.size(), ~0U) {}

void Statistics::share(const Communicator& world, const Placement& placement) {
  const auto holder = [&](uint32_t population) {
    return placement[network_.tiles().of_population(population).begin];
  };
  const auto take = [&](const RecordedSpike& spike) {
    correlations_[spike.population].add(spike.step, spike.neuron);
  };
  std::vector<std::vector<RecordedSpike>> leaving(world.size());
  for (const RecordedSpike& spike : correlated_) {
    const uint32_t rank = holder(spike.population);
    rank == world.rank() ? take(spike) : leaving[rank].push_back(spike);
  }
  correlated_.clear();

  // One sum tells all ranks what each Correlation wants, and in its last place whether any spike has to
  // travel.
  std::vector<uint64_t> shared(correlations_.size() + 1);
  for (uint32_t p = 0; p < correlations_.size(); ++p)
    shared[p] = holder(p) == world.rank() ? correlations_[p].highest_wanted() : 0;
  for (std::vector<RecordedSpike>& spikes : leaving) {
    keep_lowest_neurons(spikes);
    shared.back() += spikes.size();
  }
  world.add_up(shared);
  if (shared.back() > 0) std::ranges::for_each(world.all_to_all(leaving), take);

  for (uint32_t p = 0; p < correlations_.size(); ++p) {
    highest_wanted_[p] = shared[p];
    const bool others_wait = shared[p] == ~0U && network_.tiles().of_population(p).size() > 1;
    if (others_wait || correlations_[p].waiting() >= kSpikesPerUpdate) correlations_[p].settle();
  }
}

std::vector<PopulationSummary> Statistics::summarise(const Communicator& world, const Placement& placement,
                                                     Step steps) {
  std::vector<TileSummary> tiles;
  for (const uint32_t tile : tiles_owned(placement, world.rank())) {
    TileSummary& sums = tiles.emplace_back(TileSummary{tile});
    for (const Neuron& neuron : neurons_[tile]) {
      sums.spikes += neuron.spikes;
      if (neuron.spikes < 3) continue;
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
    if (!std::isnan(tiles[range.begin].correlation)) summary.correlation = tiles[range.begin].correlation;
  }
  return summaries;
}

void Statistics::save(TileSnapshot& snapshot) {
  for (const Neuron& neuron : neurons_[snapshot.tile]) {
    snapshot.spikes.push_back(neuron.spikes);
    snapshot.first_steps.push_back(neuron.first);
    snapshot.last_steps.push_back(neuron.last);
    snapshot.interval_squares.push_back(neuron.interval_squares);
  }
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
  return !holds_correlation(snapshot.tile) ||
         correlations_[span.population].restore(snapshot, network_.model().populations[span.population].size);
}

void Statistics::forget(uint32_t tile) {
  neurons_[tile] = std::vector<Neuron>();
  if (holds_correlation(tile))
    correlations_[network_.tiles()[tile].population] = Correlation(steps_per_bin(network_.model()));
}

}  // namespace spikehelm
