#include "engine/simulation/editing.h"

#include "engine/backends/backend_choice.h"

namespace spikehelm {

// The first channel keeps the rest of the sum, so the total current does not jump.
void add_second_channel(Variables& merged, const Variables& second) {
  const size_t first = merged.rows.size() - second.rows.size();
  for (size_t row = 0; row < second.rows.size(); ++row) {
    std::ranges::transform(merged.rows[first + row], second.rows[row], merged.rows[first + row].begin(),
                           std::minus());
    merged.rows.push_back(second.rows[row]);
  }
}

std::map<uint32_t, TileState> edit_states(Network& network, const Backend& backend,
                                          std::span<const uint32_t> tiles, const Edits& edits,
                                          const Experiment::StateChange& change,
                                          const std::map<uint32_t, Variables>& second_channels) {
  const auto is_assigned = [&](uint32_t p) {
    return !change.values.empty() && std::ranges::binary_search(change.populations, p);
  };
  std::map<uint32_t, Variables> edited;
  std::map<uint32_t, bool> is_edited;  // by population
  for (const uint32_t tile : tiles) {
    const uint32_t p = network.tiles()[tile].population;
    if (!is_edited.contains(p)) is_edited[p] = is_assigned(p) || network.changes_state(p, edits[p]);
    if (is_edited[p]) edited[tile] = read_variables(network, tile, backend.state_of(tile));
  }
  network.edit(edits);
  std::map<uint32_t, TileState> states;
  for (auto& [tile, variables] : edited) {
    if (second_channels.contains(tile)) add_second_channel(variables, second_channels.at(tile));
    const size_t assigned = is_assigned(network.tiles()[tile].population) ? change.values.size() : 0;
    states[tile] = write_variables(network, tile, std::exchange(variables, {}),
                                   std::span(change.values).first(assigned));
  }
  return states;
}

std::map<uint32_t, TileState> edit_tiles(Network& network, const Backend& backend,
                                         std::span<const uint32_t> tiles, const Edits& edits,
                                         const Experiment::StateChange& change,
                                         const std::map<uint32_t, Variables>& second_channels) {
  std::map<uint32_t, TileState> states = edit_states(network, backend, tiles, edits, change, second_channels);
  for (const uint32_t tile : tiles) {
    if (!states.contains(tile)) states[tile] = backend.state_of(tile);
  }
  return states;
}

std::map<uint32_t, Variables> find_second_channels(const Network& network, const Experiment& experiment,
                                                   const std::vector<uint32_t>& tiles,
                                                   std::vector<Spike> spikes, Step now) {
  if (tiles.empty()) return {};
  const auto step_of = [&](Spike spike) { return spike.step(now); };
  std::ranges::sort(spikes, {}, step_of);
  const auto spikes_until = [&](Step step) {
    return std::span<const Spike>(spikes.begin(), std::ranges::upper_bound(spikes, step, {}, step_of));
  };

  Network copy = network;
  Experiment past(copy, experiment.known_since());
  std::span<const GivenCommand> to_come = experiment.log();
  Stimuli stimuli(copy);
  // Returns the edits at that step. The copy emits no spike, because it is given the real ones.
  const auto go_to = [&](Step step) {
    const size_t given = std::ranges::upper_bound(to_come, step, {}, &GivenCommand::step) - to_come.begin();
    past.replay(to_come.first(given), step);
    past.advance_to(step);
    to_come = to_come.subspan(given);
    stimuli = past.stimuli();
    Edits edits = past.edits();
    for (const uint32_t tile : tiles) {
      edits[copy.tiles()[tile].population].splits_channels = true;
      stimuli.silence(copy.tiles()[tile].population, kNever);
    }
    return edits;
  };

  Step at = now - std::min<Step>(now, network.channel_memory());
  copy.edit(go_to(at));
  std::vector<std::string> notes;
  const std::unique_ptr<Backend> backend = make_backend(copy, {.kind = BackendKind::cpu}, notes);
  backend->install(backend->prepare({tiles, std::vector(tiles.size(), 1.0), MemoryLevel::procedural}, {}), {},
                   spikes_until(at), at);
  for (std::vector<Spike> none; at < now;) {
    const Step until =
        std::min({now, at + copy.window(), past.next_end(), to_come.empty() ? kNever : to_come[0].step});
    backend->advance(at, until - at, stimuli, none);
    const size_t delivered = spikes_until(std::exchange(at, until)).size();
    if (at == now) break;
    if (const Edits edits = go_to(at); edits != copy.edits()) {
      backend->reload(edit_tiles(copy, *backend, tiles, edits), spikes_until(at), at);
    } else {
      backend->spike_buffers().take_in(spikes_until(at).subspan(delivered));
    }
  }

  std::map<uint32_t, Variables> found;
  for (const uint32_t tile : tiles) {
    std::vector<std::vector<double>>& rows =
        (found[tile] = read_variables(copy, tile, backend->state_of(tile))).rows;
    const Population& population = copy.model().populations[copy.tiles()[tile].population];
    rows.erase(rows.begin(), rows.end() - std::ssize(population.neuron->channel_variables));
  }
  return found;
}

}  // namespace spikehelm
