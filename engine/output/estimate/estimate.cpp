#include "engine/output/estimate/estimate.h"

#include <map>
#include <numeric>
#include <set>

#include "engine/base/knapsack.h"
#include "engine/model/counts.h"
#include "engine/network/space.h"

namespace spikehelm::planning {
namespace {

// Up to this many ranks, each one is worked out.
constexpr uint32_t kFewRanks = 64;

// By tile: `of_projection` summed over the projections into it, for each of its neurons or once.
template <class Amount>
std::vector<double> incoming(const Network& network, bool per_neuron, Amount of_projection) {
  std::vector<double> amounts(network.tiles().size());
  for (uint32_t p = 0; p < network.model().populations.size(); ++p) {
    double sum = 0;
    for (const uint32_t projection : network.population(p).incoming) sum += of_projection(projection);
    const TileRange tiles = network.tiles().of_population(p);
    for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
      amounts[tile] =
          per_neuron ? sum * network.tiles()[tile].size / network.model().populations[p].size : sum;
    }
  }
  return amounts;
}

std::vector<double> synapses_by_tile(const Network& network) {
  return incoming(network, true, [&](uint32_t p) { return network.projection(p).synapses; });
}

uint32_t most_loaded(std::span<const double> amounts, const Placement& placement, uint32_t ranks) {
  const std::vector<double> load = loads(amounts, placement, ranks);
  return std::ranges::max_element(load) - load.begin();
}

class RankSurvey {
 public:
  RankSurvey(const Network& network, PlacementKind placement)
      : network_(network), kind_(placement), costs_(expected_costs(network)) {
    const Model& model = network.model();
    std::vector<double> neurons(costs_.size());
    for (uint32_t tile = 0; tile < neurons.size(); ++tile) neurons[tile] = network.tiles()[tile].size;
    measures_ = {synapses_by_tile(network), std::move(neurons), costs_,
                 incoming(network, false,
                          [&](uint32_t p) { return model.populations[model.projections[p].source].size; })};
  }

  // Calls use(share) for each rank that may need the most. Among many ranks, those are rank 0, the leader in
  // each measure of size, and the one with the most populations, whose index has the most parts.
  template <class Use>
  void for_each_candidate(uint32_t ranks, Use use) const {
    Share share{.placement = first_placement(network_, kind_, ranks), .ranks = ranks};
    std::set<uint32_t> candidates = {0};
    if (ranks <= kFewRanks) {
      for (uint32_t rank = 0; rank < ranks; ++rank) candidates.insert(rank);
    } else {
      for (const auto& measure : measures_) candidates.insert(most_loaded(measure, share.placement, ranks));
      candidates.insert(most_varied(share.placement, ranks));
    }
    for (const uint32_t rank : candidates) {
      share.rank = rank;
      share.tiles = tiles_owned(share.placement, rank);
      share.costs.clear();
      for (const uint32_t tile : share.tiles) share.costs.push_back(costs_[tile]);
      use(share);
    }
  }

  // Doubles or halves from a guess, then bisects. It takes the need to fall as ranks are added.
  std::optional<uint32_t> fewest_gpus(MemoryLevel level, uint64_t gpu_bytes, double guess) {
    const uint32_t most = network_.tiles().size();
    const auto fits = [&](uint32_t ranks) {
      return device_peaks(ranks)[static_cast<size_t>(level)] <= gpu_bytes;
    };
    uint32_t too_few = 0;
    auto enough = static_cast<uint32_t>(std::clamp<double>(guess, 1, most));
    for (; !fits(enough); too_few = std::exchange(enough, std::min<uint64_t>(2ULL * enough, most))) {
      if (enough == most) return std::nullopt;
    }
    while (enough - too_few > 1) {
      const uint32_t middle = std::midpoint(too_few, enough);
      (fits(middle) ? enough : too_few) = middle;
    }
    return enough;
  }

 private:
  // Placing the tiles is the slow part, and the levels' searches try many of the same counts.
  const ByLevel<uint64_t>& device_peaks(uint32_t ranks) {
    const auto [entry, is_new] = device_peaks_.try_emplace(ranks);
    ByLevel<uint64_t>& peaks = entry->second;
    if (!is_new) return peaks;
    for_each_candidate(ranks, [&](const Share& share) {
      const ByLevel<Footprint> needs = predict_levels(network_, share, {.gpu = true}, true);
      for (size_t l = 0; l < peaks.size(); ++l) peaks[l] = std::max(peaks[l], device_peak(needs[l]));
    });
    return peaks;
  }

  uint32_t most_varied(const Placement& placement, uint32_t ranks) const {
    std::vector<uint32_t> latest(ranks, ~0U), count(ranks);
    for (uint32_t tile = 0; tile < placement.size(); ++tile) {
      const uint32_t population = network_.tiles()[tile].population;
      if (std::exchange(latest[placement[tile]], population) != population) ++count[placement[tile]];
    }
    return std::ranges::max_element(count) - count.begin();
  }

  const Network& network_;
  PlacementKind kind_;
  std::vector<double> costs_;
  std::vector<std::vector<double>> measures_;           // each by tile
  std::map<uint32_t, ByLevel<uint64_t>> device_peaks_;  // by the number of ranks
};

void keep_larger(Peak& peak, const Peak& other) {
  if (other.total() > peak.total()) peak = other;
}

}  // namespace

Estimate estimate(const Network& network, const JobShape& job, std::optional<uint64_t> gpu_bytes) {
  const Model& model = network.model();
  Estimate result{model.name, neuron_count(model), expected_synapses(network), job, gpu_bytes,
                  {},         model.notes};
  if (const std::string note = note_on_stored_projections(model); !note.empty())
    result.notes.push_back("at the procedural level, " + note);
  if (job.ranks > network.tiles().size()) {
    result.notes.push_back(
        fmt::format("the model has only {} tiles, so some ranks hold nothing", network.tiles().size()));
  }

  RankSurvey survey(network, job.placement);
  const uint64_t process = process_bytes(network);
  survey.for_each_candidate(job.ranks, [&](const Share& share) {
    const ByLevel<Footprint> needs = predict_levels(network, share, job.hardware, true);
    for (size_t l = 0; l < needs.size(); ++l) {
      // The statistics and files fill only once the scratch has been given back.
      const uint64_t later = output_bytes(network, share);
      const uint64_t scratch = needs[l].host_scratch - std::min(needs[l].host_scratch, later);
      keep_larger(result.levels[l].host, {share.rank, needs[l].host, scratch, process + later});
      keep_larger(result.levels[l].device, {share.rank, needs[l].device, needs[l].device_scratch});
    }
  });
  for (size_t l = 0; gpu_bytes && l < result.levels.size(); ++l) {
    const Bytes& held = result.levels[l].device.held;
    const double guess = static_cast<double>(held.synapses + held.state) *
                         std::min(job.ranks, network.tiles().size()) / static_cast<double>(*gpu_bytes + 1);
    result.levels[l].fewest_gpus = survey.fewest_gpus(static_cast<MemoryLevel>(l), *gpu_bytes, guess + 1);
  }
  return result;
}

uint32_t fullest_rank(const Network& network, const Placement& placement, uint32_t ranks) {
  return most_loaded(synapses_by_tile(network), placement, ranks);
}

}  // namespace spikehelm::planning
