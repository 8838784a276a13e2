#include "engine/network/space.h"

#include "engine/base/aligned.h"
#include "engine/base/hash.h"
#include "engine/model/counts.h"
#include "engine/network/network.h"

namespace spikehelm {
namespace {

constexpr uint32_t kSampledTargets = 32, kSampledSources = SheetLayout::kBatch;  // of a tile, and of a run

// A sample can miss every synapse of a tile that may have some, and others divide by their number.
constexpr double kFewestSynapses = 1e-6;

// One of `samples` equal parts of `count` items gives each sample. A fixed offset would favour the corners of
// the curve.
uint32_t sampled_item(uint32_t count, uint32_t samples, uint32_t sample, uint64_t salt) {
  const uint64_t first = uint64_t{sample} * count / samples, end = (sample + uint64_t{1}) * count / samples;
  return first + hash_words(salt, sample) % (end - first);
}

// Sums over the sources of one target, each times its p.
struct Input {
  double synapses = 0, weight = 0, magnitude = 0;

  void add(const Input& other, double factor) {
    synapses += other.synapses * factor;
    weight += other.weight * factor;
    magnitude += other.magnitude * factor;
  }
};

Input expected_input(const Projection& projection, const Neighbourhood& near, uint32_t target) {
  const DistanceFunction* const weight_at = weight_function(projection);
  Input input;
  for (const Neighbourhood::Run& run : near.cover(near.targets().box_of(target, 1))) {
    const uint32_t samples = std::min(run.count, kSampledSources);
    for (uint32_t sample = 0; sample < samples; ++sample) {
      const uint32_t source =
          run.first + sampled_item(run.count, samples, sample, uint64_t{target} << 32 | run.first);
      if (skips_self(projection) && source == target) continue;
      const double distance = near.distance(source, target), p = near.probability(distance);
      const double weight =
          weight_at != nullptr && p > 0 ? (*weight_at)(distance)*projection.weight_scale : 0;
      input.add({1, weight, std::abs(weight)}, p * run.count / samples);
    }
  }
  return input;
}

Input input_from_partner(const Projection& projection, const Neighbourhood& near, uint32_t target) {
  const DistanceFunction* const weight_at = weight_function(projection);
  const double distance = near.distance(near.sources().places[near.targets().neurons[target]], target);
  const double weight = weight_at != nullptr ? (*weight_at)(distance)*projection.weight_scale : 0;
  return {1, weight, std::abs(weight)};
}

// Groups of targets that cover about as much space as 256 sources keep the bound close and its cost low.
double bound_indegrees(const Neighbourhood& near) {
  const uint64_t targets = near.targets().size();
  const uint64_t group = std::clamp<uint64_t>(256 * targets / near.sources().size(), 1, 256);
  double largest = 0;
  for (uint64_t first = 0; first < targets; first += group)
    largest = std::max(largest, Neighbourhood::total(near.cover(near.targets().box_of(first, group), 0.25)));
  return largest;
}

double count_likely_sources(const Neighbourhood& near, uint32_t tile, double outdegree) {
  double sources = 0;
  for (const Neighbourhood::Run& run :
       near.cover(near.targets().tiles.leaf(tile - near.targets().first_tile), 0.125))
    sources += run.count * std::min(run.most / near.highest_probability() * std::max(outdegree, 1.0), 1.0);
  return std::max(sources, 1.0);
}

Space::Expected expect(const Model& model, const Tiling& tiling, const Projection& projection,
                       const Neighbourhood& near) {
  const bool counts_vary = projection.rule == Rule::pairwise_bernoulli && projection.spatial->chooses_pairs();
  const double indegree = projection.rule == Rule::pairwise_bernoulli
                              ? projection.probability * near.sources().size()
                              : static_cast<double>(synapse_count(model, projection)) / near.targets().size();
  Space::Expected expected{.largest_indegree = counts_vary ? bound_indegrees(near) : indegree};
  if (expected.largest_indegree == 0) return expected;

  Input all;
  const TileRange tiles = tiling.of_population(projection.target);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Tile& span = tiling[tile];
    const uint32_t samples = std::min(span.size, kSampledTargets);
    Input own;
    for (uint32_t sample = 0; sample < samples && (counts_vary || projection.spatial->weight); ++sample) {
      const uint32_t target = span.first + sampled_item(span.size, samples, sample, tile);
      const Input input = projection.rule == Rule::one_to_one ? input_from_partner(projection, near, target)
                                                              : expected_input(projection, near, target);
      if (input.synapses > 0)
        own.add(input, (counts_vary ? 1 : indegree / input.synapses) * span.size / samples);
    }
    all.add(own, 1);
    const double synapses = counts_vary ? std::max(own.synapses, kFewestSynapses) : indegree * span.size;
    expected.tile_synapses.push_back(synapses);
    expected.synapses += synapses;
  }
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile)
    expected.tile_sources.push_back(
        count_likely_sources(near, tile, expected.synapses / near.sources().size()));
  if (all.synapses > 0) {
    expected.mean_weight = all.weight / all.synapses;
    expected.mean_magnitude = all.magnitude / all.synapses;
  }
  return expected;
}

}  // namespace

Space::Space(const Model& model, const Tiling& tiling, uint64_t seed) : layouts_(model.populations.size()) {
  for (uint32_t p = 0; p < layouts_.size(); ++p) {
    const Population& population = model.populations[p];
    if (!population.sheet || population.size == 0) continue;
    layouts_[p] = std::make_unique<const SheetLayout>(model, tiling, p, seed);
    std::vector<InputSpike>& spikes = input_spikes_[p] = population.input_spikes;
    for (InputSpike& spike : spikes) spike.neuron = layouts_[p]->places[spike.neuron];
    std::ranges::sort(spikes);
  }
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    const Projection& projection = model.projections[p];
    if (projection.spatial && projection.spatial->uses_distance() && layouts_[projection.source] &&
        layouts_[projection.target])
      expected_[p] = expect(model, tiling, projection, neighbourhood(projection));
  }
}

const Space::Expected* Space::expected(uint32_t projection) const {
  const auto found = expected_.find(projection);
  return found != expected_.end() ? &found->second : nullptr;
}

uint64_t Space::bytes() const {
  uint64_t bytes = 0;
  for (const auto& [population, spikes] : input_spikes_)
    bytes += bytes_of(spikes) + kSheetBytesPerNeuron * layouts_[population]->size();
  return bytes;
}

double likely_sources(const Network& network, uint32_t projection, uint32_t tile) {
  const Projection& joined = network.model().projections[projection];
  const Space::Expected* expected = network.space().expected(projection);
  if (expected == nullptr || expected->synapses == 0) return network.model().populations[joined.source].size;
  return expected->tile_sources[tile - network.tiles().of_population(joined.target).begin];
}

uint64_t expected_synapses(const Network& network, uint32_t projection) {
  const Projection& joined = network.model().projections[projection];
  return joined.spatial && joined.spatial->chooses_pairs()
             ? std::llround(network.projection(projection).synapses)
             : synapse_count(network.model(), joined);
}

uint64_t expected_synapses(const Network& network) {
  uint64_t count = 0;
  for (uint32_t p = 0; p < network.model().projections.size(); ++p) count += expected_synapses(network, p);
  return count;
}

std::vector<uint32_t> places_of(const Network& network, uint32_t population, std::vector<uint32_t> neurons) {
  for (uint32_t& neuron : neurons) neuron = network.place_of(population, neuron);
  std::ranges::sort(neurons);
  return neurons;
}

}  // namespace spikehelm
