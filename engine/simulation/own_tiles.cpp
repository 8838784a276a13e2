#include "engine/simulation/own_tiles.h"

#include <cstring>

namespace spikehelm {
namespace {

template <class T>
std::string to_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// The back end refuses an array of the wrong length.
template <class T>
std::vector<T> from_bytes(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
  return values;
}

}  // namespace

size_t packed_state_bytes(const Network& network, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  return size_t{state_size(network, tile)} / tile_stride(span) * span.size * sizeof(float);
}

std::span<const Spike> OwnTiles::in_flight(Step now) {
  if (!std::exchange(oldest_first_, true)) {
    std::ranges::sort(spikes_.begin(), spikes_.begin() + static_cast<ptrdiff_t>(reported_), {},
                      [&](Spike spike) { return spike.step(now); });
    expired_ = 0;
  }
  while (expired_ < spikes_.size() && spikes_[expired_].step(now) + network_.kept_steps() <= now) ++expired_;
  return std::span(spikes_).subspan(expired_);
}

std::span<const Spike> OwnTiles::take_unreported(Step now) {
  in_flight(now);
  // Erasing moves the rest, so it waits until that is the smaller part.
  if (const size_t done = std::min(expired_, reported_); 2 * done > reported_) {
    spikes_.erase(spikes_.begin(), spikes_.begin() + static_cast<ptrdiff_t>(done));
    expired_ -= done;
    reported_ -= done;
  }
  return std::span(spikes_).subspan(std::exchange(reported_, spikes_.size()));
}

void OwnTiles::save(std::span<const uint32_t> tiles, const Backend& backend, Step now,
                    const std::function<void(TileSnapshot)>& take) {
  if (tiles.empty()) return;
  // They are sorted where they are, because a checkpoint must be possible when memory is short.
  oldest_first_ = false;
  const auto recent = std::ranges::partition(spikes_, [&](Spike spike) {
    return now - spike.step(now) >= network_.kept_steps() || !std::ranges::binary_search(tiles, spike.tile());
  });
  std::ranges::sort(recent, {},
                    [&](Spike spike) { return std::tuple(spike.tile(), spike.step(now), spike.index()); });
  auto next = recent.begin();
  for (const uint32_t tile : tiles) {
    TileSnapshot snapshot{tile};
    const Tile& span = network_.tiles()[tile];
    const TileState state = backend.state_of(tile);
    snapshot.state.reserve(packed_state_bytes(network_, tile));
    for (size_t row = 0; row < state.size(); row += tile_stride(span))
      snapshot.state.append(reinterpret_cast<const char*>(&state[row]), span.size * sizeof(float));
    for (; next != recent.end() && next->tile() == tile; ++next) {
      snapshot.spike_ages.push_back(now - next->step(now));
      snapshot.spike_neurons.push_back(next->index());
    }
    for (const PlasticState& each : backend.plastic_states_of(tile, now)) {
      snapshot.plastic.push_back({each.projection, to_bytes(each.weights), to_bytes(each.last_steps),
                                  to_bytes(each.variables), to_bytes(each.spikes)});
    }
    statistics_.save(snapshot);
    take(std::move(snapshot));
  }
}

void OwnTiles::take_in(const TileSnapshot& snapshot, Step now) {
  const uint32_t tile = snapshot.tile;
  if (tile >= network_.tiles().size() || snapshot.state.size() != packed_state_bytes(network_, tile) ||
      snapshot.spike_ages.size() != snapshot.spike_neurons.size() ||
      snapshot.plastic.size() !=
          network_.population(network_.tiles()[tile].population).plastic_incoming.size() ||
      !statistics_.restore(snapshot))
    refuse("the saved state of tile {} does not fit the model", tile);
  const Tile& span = network_.tiles()[tile];
  TileState& state = arrived_[tile] = TileState(state_size(network_, tile));
  const size_t row_bytes = span.size * sizeof(float);
  for (size_t row = 0; row * tile_stride(span) < state.size(); ++row)
    std::memcpy(&state[row * tile_stride(span)], &snapshot.state[row * row_bytes], row_bytes);
  for (const SavedSynapses& each : snapshot.plastic) {
    arrived_synapses_[tile].push_back(
        {each.projection, from_bytes<float>(each.weights), from_bytes<int64_t>(each.last_steps),
         from_bytes<float>(each.variables), from_bytes<TargetSpike>(each.spikes)});
  }
  take_in_spikes(snapshot, now);
}

void OwnTiles::take_in(const TileSnapshot& snapshot, TileState state, Step now) {
  if (!statistics_.restore(snapshot)) fail("the statistics of tile {} do not fit the model", snapshot.tile);
  arrived_[snapshot.tile] = std::move(state);
  take_in_spikes(snapshot, now);
}

void OwnTiles::take_in_spikes(const TileSnapshot& snapshot, Step now) {
  const uint32_t tile = snapshot.tile;
  const Tile& span = network_.tiles()[tile];
  for (size_t i = 0; i < snapshot.spike_ages.size(); ++i) {
    const uint32_t age = snapshot.spike_ages[i], neuron = snapshot.spike_neurons[i];
    if (age > now || neuron >= span.size) refuse("a saved spike of tile {} does not fit the model", tile);
    // A corrected model may have shorter delays, and then the oldest have arrived.
    if (age < network_.kept_steps()) spikes_.emplace_back(tile, neuron, now - age);
  }
}

// Input spikes at time 0 precede the first step, so they reach their targets as spikes in flight.
void OwnTiles::start_afresh(uint32_t tile) {
  if (!arrived_.contains(tile)) emit_input_spikes(network_, tile, 0, spikes_);
}

void OwnTiles::hand_over_synapses(std::span<const uint32_t> tiles, const Backend& backend, Step now) {
  for (const uint32_t tile : tiles) arrived_synapses_[tile] = backend.plastic_states_of(tile, now);
}

void OwnTiles::restore_synapses(Backend& backend) {
  for (auto& [tile, states] : std::exchange(arrived_synapses_, {}))
    backend.restore_plastic_states(tile, std::move(states));
}

void OwnTiles::clear() {
  spikes_.clear();
  expired_ = reported_ = 0;
  statistics_.clear();
}

std::map<uint32_t, TileState> OwnTiles::keep_only(const Placement& placement, uint32_t rank, Step now) {
  std::erase_if(spikes_, [&](Spike spike) {
    return placement[spike.tile()] != rank || now - spike.step(now) >= network_.kept_steps();
  });
  oldest_first_ = oldest_first_ && arrived_.empty();
  expired_ = 0;
  reported_ = spikes_.size();
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    if (placement[tile] != rank) statistics_.forget(tile);
  }
  return std::exchange(arrived_, {});
}

}  // namespace spikehelm
