#include "engine/output/checkpoint/migration.h"

#include "engine/simulation/own_tiles.h"

namespace spikehelm {
namespace {

struct SpikesInFlight {
  std::vector<uint32_t> ages, tiles, neurons;

  static void fields(auto& self, auto&& visit) {
    visit("in_flight.age", self.ages);
    visit("in_flight.tile", self.tiles);
    visit("in_flight.index", self.neurons);
  }
};

}  // namespace

void make_experiment_of_stimuli(SavedRun& run) {
  for (const SavedStimulus& each : std::exchange(run.stimuli, {})) {
    run.experiment.push_back(
        {each.begun, to_text(command::Stimulate{each.target, each.duration_ms, each.current_pa, each.rate_hz,
                                                each.weight})});
  }
  run.known_since = run.step;
  run.has_experiment = true;
}

OldTiles::OldTiles(results::SectionReader& sections, const SavedRun& run)
    : format_(run.format), in_flight_(run.tiles) {
  for (uint64_t section = 0; section <= run.flight_sections; ++section) {
    const auto spikes = sections.decode<SpikesInFlight>(sections.require_next());
    for (size_t i = 0; i < spikes.tiles.size(); ++i) {
      if (spikes.tiles[i] >= run.tiles || i >= spikes.ages.size() || i >= spikes.neurons.size())
        sections.damaged("a spike in flight does not fit the model");
      in_flight_[spikes.tiles[i]].spike_ages.push_back(spikes.ages[i]);
      in_flight_[spikes.tiles[i]].spike_neurons.push_back(spikes.neurons[i]);
    }
  }
  while (statistics_.size() < run.populations) {
    const Statistics& read = statistics_.emplace_back(sections.decode<Statistics>(sections.require_next()));
    const size_t neurons = read.spikes.size();
    if (read.firsts.size() != neurons || read.lasts.size() != neurons ||
        read.interval_squares.size() != neurons ||
        std::ranges::any_of(read.correlated, [&](uint64_t neuron) { return neuron >= neurons; }))
      sections.damaged("its statistics do not fit the model");
  }
}

// Format 1 lacks the second half of the rows, which a population has in double precision.
bool OldTiles::fit(const Network& network, std::span<const uint64_t> state_bytes) const {
  for (uint32_t tile = 0; tile < state_bytes.size(); ++tile) {
    const uint64_t wanted = packed_state_bytes(network, tile);
    if (state_bytes[tile] != wanted && (format_ > 1 || 2 * state_bytes[tile] != wanted)) return false;
  }
  return std::ranges::equal(statistics_, network.model().populations,
                            [](const Statistics& saved, const Population& each) {
                              return saved.spikes.size() == (each.simulated() ? each.size : 0);
                            });
}

TileSnapshot OldTiles::convert(const Network& network, uint32_t tile, std::string state) const {
  TileSnapshot snapshot = in_flight_[tile];
  snapshot.tile = tile;
  snapshot.state = std::move(state);
  snapshot.state.resize(packed_state_bytes(network, tile));  // rows that the file lacks start at zero
  const Tile& span = network.tiles()[tile];
  const Statistics& saved = statistics_[span.population];
  if (saved.spikes.empty()) return snapshot;
  const auto of_tile = [&](const auto& all) {
    return std::vector(all.begin() + span.first, all.begin() + span.first + span.size);
  };
  snapshot.spikes = of_tile(saved.spikes);
  snapshot.first_steps = of_tile(saved.firsts);
  snapshot.last_steps = of_tile(saved.lasts);
  snapshot.interval_squares = of_tile(saved.interval_squares);
  if (span.first > 0) return snapshot;
  snapshot.bin = saved.bin;
  snapshot.correlated = saved.correlated;
  snapshot.in_bin = saved.in_bin;
  snapshot.products = saved.products;
  for (const uint64_t neuron : saved.correlated) snapshot.correlated_spikes.push_back(saved.spikes[neuron]);
  return snapshot;
}

}  // namespace spikehelm
