#include "engine/simulation/weight_summaries.h"

#include <cmath>
#include <numeric>

#include "engine/base/arithmetic.h"
#include "engine/base/hash.h"
#include "engine/model/distribution.h"
#include "engine/model/plasticity.h"
#include "engine/network/listed_synapses.h"

namespace spikehelm {
namespace {

constexpr uint64_t kPerProjection = 4096, kInAll = 65536;
constexpr size_t kMostLearning = 1024, kMostFixed = 128;
constexpr uint32_t kQuantiles = 1024;

// Synapses that are not in memory have to be read or drawn once more, which must not hold up the start.
constexpr uint64_t kMostSynapsesReadAgain = 1 << 20;

// The projections that pass the test and have synapses, in order. Of more than `most`, the largest.
std::vector<uint32_t> largest_projections(const Network& network, size_t most, const auto& test) {
  std::vector<uint32_t> chosen;
  for (uint32_t p = 0; p < network.model().projections.size(); ++p) {
    if (network.projection(p).synapses > 0 && test(network.model().projections[p])) chosen.push_back(p);
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](uint32_t p) { return network.projection(p).synapses; });
  chosen.resize(std::min(chosen.size(), most));
  std::ranges::sort(chosen);
  return chosen;
}

// Appends kWeightBins counts. Without bounds, the bins span the weights.
WeightSummary summarise(uint32_t projection, std::span<const float> weights, std::optional<Range> bounds,
                        std::vector<uint32_t>& counts) {
  if (!bounds && !weights.empty()) bounds = Range{std::ranges::min(weights), std::ranges::max(weights)};
  auto [low, high] = bounds.value_or(Range{});
  if (low == high) {
    const double margin = low == 0 ? 1 : std::abs(low) / 100;
    low -= margin;
    high += margin;
  }
  const auto count = static_cast<double>(std::max<size_t>(weights.size(), 1));
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / count;
  const double bins_per_unit = kWeightBins / (high - low);
  const size_t first = counts.size();
  counts.resize(first + kWeightBins);
  double squares = 0;
  for (const double weight : weights) {
    squares += (weight - mean) * (weight - mean);
    const double bin = (weight - low) * bins_per_unit;
    ++counts[first + (bin > 0 ? static_cast<size_t>(std::min(bin, kWeightBins - 1.0)) : 0)];
  }
  return {projection, weights.size(), mean, std::sqrt(squares / count), low, high};
}

bool has_differing_fixed_weights(const Projection& projection) {
  if (projection.synapse->learns) return false;
  if (projection.spatial != nullptr) return true;
  const Range weights = starting_weights(projection);
  return weights.low != weights.high;
}

// Empty if its file can no longer be read, which the construction will report.
std::vector<float> sample_list(const SynapseList& list) try {
  std::vector<float> weights;
  const uint64_t stride = divide_up(list.size(), kPerProjection);
  uint64_t place = 0, next = 0;
  list.for_each([&](const ListedSynapse& synapse) {
    if (place++ != next) return;
    weights.push_back(static_cast<float>(synapse.weight));
    next = weights.size() * stride + mix(weights.size()) % stride;  // a list may have a period of its own
  });
  return weights;
} catch (const InputError&) {
  return {};
}

// Weights that follow from distances are known only once they are drawn, so one tile stands for all. Empty if
// it cannot be drawn, which the construction will report.
std::vector<float> sample_spatial(const Network& network, uint32_t p) try {
  const TileRange tiles = network.tiles().of_population(network.model().projections[p].target);
  const uint32_t tile = tiles.begin + tiles.size() / 2;
  const std::vector<ListedSynapse> synapses = ListedSynapses(network, {&tile, 1}, {}).take(p, tile);
  std::vector<float> weights;
  const uint64_t stride = divide_up(synapses.size(), kPerProjection);
  for (size_t first = 0; first + stride <= synapses.size() && stride > 0; first += stride)
    weights.push_back(static_cast<float>(synapses[first + mix(first) % stride].weight));
  return weights;
} catch (const InputError&) {
  return {};
}

}  // namespace

void describe_fixed_weights(const Network& network, RunInfo& run) {
  std::map<Distribution, std::vector<double>> quantiles;  // many projections share a distribution
  uint64_t read_again = 0;
  for (const uint32_t p : largest_projections(network, kMostFixed, has_differing_fixed_weights)) {
    const Projection& projection = network.model().projections[p];
    if (projection.rule == Rule::from_file) {
      const uint64_t unread = projection.listed->in_memory() ? 0 : projection.listed->size();
      if (read_again + unread > kMostSynapsesReadAgain) continue;
      read_again += unread;
      const std::vector<float> weights = sample_list(*projection.listed);
      if (!weights.empty()) run.weights.push_back(summarise(p, weights, {}, run.weight_counts));
      continue;
    }
    if (projection.spatial != nullptr) {
      const double synapses =
          network.projection(p).synapses / network.tiles().of_population(projection.target).size();
      if (static_cast<double>(read_again) + synapses > kMostSynapsesReadAgain) continue;
      read_again += static_cast<uint64_t>(synapses);
      const std::vector<float> weights = sample_spatial(network, p);
      if (std::ranges::adjacent_find(weights, std::not_equal_to()) != weights.end())
        run.weights.push_back(summarise(p, weights, {}, run.weight_counts));
      continue;
    }
    const auto& distribution = std::get<Distribution>(projection.weight);
    const Quantiles at(distribution);
    std::vector<double>& values = quantiles[distribution];
    while (values.size() < kQuantiles)
      values.push_back(at((static_cast<double>(values.size()) + 0.5) / kQuantiles));
    std::vector<float> weights(kQuantiles);
    std::ranges::transform(values, weights.begin(),
                           [&](double value) { return static_cast<float>(value * projection.weight_scale); });
    WeightSummary& summary = run.weights.emplace_back(summarise(p, weights, {}, run.weight_counts));
    summary.sampled = 0;
    summary.mean = run.projections[p].weight;
  }
}

WeightSample::WeightSample(const Network& network) {
  const std::vector<uint32_t> learning = largest_projections(
      network, kMostLearning, [](const Projection& each) { return each.synapse->learns; });
  for (const uint32_t p : learning) {
    const Projection& projection = network.model().projections[p];
    const uint64_t wanted = std::min(kPerProjection, kInAll / learning.size());
    const double synapses = network.projection(p).synapses;
    Sampled& sampled = projections_.emplace_back(Sampled{p});
    sampled.is_whole = synapses <= static_cast<double>(wanted);
    if (projection.synapse->weight_bounds != nullptr) sampled.bounds = allowed_weights(projection);

    // Each tile gives its first synapse, so only a few tiles must make up the sample.
    const auto [first, end] = network.tiles().of_population(projection.target);
    const auto tile_stride =
        static_cast<uint32_t>(sampled.is_whole ? 1 : divide_up(uint64_t{end - first}, wanted / 16));
    double neurons = 0;
    for (uint32_t tile = first; tile < end; tile += tile_stride) {
      sampled.tiles.push_back(tile);
      neurons += network.tiles()[tile].size;
    }
    if (sampled.is_whole) continue;
    const double share = neurons / network.model().populations[projection.target].size;
    sampled.stride = static_cast<uint64_t>(std::ceil(synapses * share / static_cast<double>(wanted)));
    // A stride that divides a full row would meet the same few targets in every row.
    const auto shares_factor = [&](uint32_t tile) {
      return std::gcd(sampled.stride, network.tiles()[tile].size) > 1;
    };
    while (std::ranges::any_of(sampled.tiles, shares_factor)) ++sampled.stride;
  }
}

void WeightSample::gather(const Backend& backend, const Placement& placement, const Communicator& world,
                          Frame& frame) {
  if (projections_.empty()) return;
  std::vector<float> own;
  std::vector<uint64_t> counts;  // by projection and tile
  for (const Sampled& sampled : projections_) {
    for (const uint32_t tile : sampled.tiles) {
      const size_t before = own.size();
      if (placement[tile] == world.rank())
        backend.read_weights(sampled.projection, tile, sampled.stride, own);
      counts.push_back(own.size() - before);
    }
  }
  world.reduce(counts, MPI_SUM);
  const std::vector<float> all = world.gather<float>(own);
  if (!world.is_root()) return;

  // They have arrived in order of rank, and are summed in order of tile, so that the placement changes no
  // bit.
  std::vector<size_t> next(world.size() + 1);
  const uint64_t* count = counts.data();
  for (const Sampled& sampled : projections_) {
    for (const uint32_t tile : sampled.tiles) next[placement[tile] + 1] += *count++;
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  count = counts.data();
  latest_.clear();
  for (const Sampled& sampled : projections_) {
    own.clear();
    for (const uint32_t tile : sampled.tiles) {
      const std::span<const float> part = std::span(all).subspan(next[placement[tile]], *count++);
      own.insert(own.end(), part.begin(), part.end());
      next[placement[tile]] += part.size();
    }
    frame.weights.push_back(summarise(sampled.projection, own, sampled.bounds, frame.weight_counts));
    latest_.push_back({frame.weights.back(), sampled.is_whole});
  }
}

}  // namespace spikehelm
