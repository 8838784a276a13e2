// The part of the Simulation that changes the network while it runs, and that goes back in time.
#include "engine/comm/shared_failure.h"
#include "engine/model/plasticity.h"
#include "engine/simulation/changeover.h"
#include "engine/simulation/editing.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {
namespace {

bool have_same_channels(const Edits& a, const Edits& b) {
  return std::ranges::equal(a, b, {}, &PopulationEdits::splits_channels, &PopulationEdits::splits_channels);
}

}  // namespace

void Simulation::give(const GivenCommand& given, Job& job) {
  const Stopwatch stall;
  experiment_->forget_finished_stimuli(now());
  const Experiment::StateChange change = experiment_->add(given, job.details);
  if (experiment_->edits() == network_->edits() && change.values.empty()) return;
  edit(change);
  job.details.set("stall_s", stall.elapsed());
}

void Simulation::give(Job& job) { give({now(), job.outcome.command, job.outcome.origin}, job); }

// This runs between any two windows, so it looks at the populations only when it must, or after a frame.
void Simulation::advance_experiment() {
  if (now() < experiment_->next_end() && now() > monitor_->last_frame_step()) return;
  experiment_->advance_to(now());
  if (experiment_->edits() != network_->edits()) edit({});
}

// No other thread may read the network during an edit, and the back end's measurements end with it.
void Simulation::prepare_edit() {
  controller_->complete_change();
  memory_->wait_for_predictions();
  catch_up();
}

// Most edits change no weight, and then the other tiles and all pending input can stay as they are.
bool Simulation::edit_neurons_alone(const Experiment::StateChange& change) {
  const Edits& edits = experiment_->edits();
  if (!edits_in_place_) return false;
  std::vector<uint32_t> tiles;
  bool allows_larger_volleys = false;
  for (uint32_t p = 0; p < edits.size(); ++p) {
    const PopulationEdits &was = network_->edits()[p], &is = edits[p];
    if (is == was && (change.values.empty() || !std::ranges::binary_search(change.populations, p))) continue;
    if (is.weight_factors != was.weight_factors || is.splits_channels != was.splits_channels ||
        !network_->population(p).plastic_incoming.empty())
      return false;
    if (const auto* period = network_->model().populations[p].neuron->find(dynamics::Role::refractory_period))
      allows_larger_volleys |= is.parameters.contains(period->name) || was.parameters.contains(period->name);
    const TileRange range = network_->tiles().of_population(p);
    for (uint32_t tile = range.begin; tile < range.end; ++tile) tiles.push_back(tile);
  }
  controller_->complete_change();
  memory_->wait_for_predictions();
  std::erase_if(tiles, [&](uint32_t tile) { return plan().placement[tile] != world_.rank(); });
  runner_->reload_neurons(tiles, edit_states(*network_, runner_->backend(), tiles, edits, change));
  if (allows_larger_volleys) memory_->watch().refresh();
  return true;
}

void Simulation::edit(const Experiment::StateChange& change) {
  if (edit_neurons_alone(change)) return;
  prepare_edit();
  const Edits& edits = experiment_->edits();
  const std::vector<uint32_t> own = tiles_owned(plan().placement, world_.rank());
  const bool rebuilds = !have_same_channels(edits, network_->edits());
  std::map<uint32_t, Variables> second_channels;
  if (rebuilds) {
    std::vector<uint32_t> split;
    std::ranges::copy_if(own, std::back_inserter(split), [&](uint32_t tile) {
      const uint32_t p = network_->tiles()[tile].population;
      return edits[p].splits_channels != network_->edits()[p].splits_channels;
    });
    second_channels =
        find_second_channels(*network_, *experiment_, split,
                             share_recent_spikes(*network_, world_, plan().placement, runner_->tiles(), split,
                                                 now(), network_->channel_memory()),
                             now());
    runner_->tiles().hand_over_synapses(own, runner_->backend(), now());
  }
  reload(edit_tiles(*network_, runner_->backend(), own, edits, change, second_channels), rebuilds);
}

// Stored rows name the slots of their targets' channels, so other channels need other rows.
void Simulation::reload(std::map<uint32_t, TileState> states, bool rebuilds) {
  if (!rebuilds) {
    runner_->reload(std::move(states));
    return memory_->watch().refresh();  // a shorter refractory period allows larger volleys
  }
  try {
    runner_->rebuild(std::move(states), [&] {
      std::vector<std::string> notes;
      return make_backend(*network_, backend_choice_, notes);
    });
  } catch (const InputError& error) {
    throw SharedFailure(kExitFailure, fmt::format("the network could not be built again: {}", error.what()));
  }
  memory_->refresh();
}

void Simulation::take_snapshot() {
  constexpr uint64_t kShareOfRoom = 4;
  const std::vector<GivenCommand>& log = experiment_->log();
  if (config_.rewind_bytes == 0 || (!log.empty() && log.back().step == now())) return;
  const uint64_t room = memory_->watch().room() + snapshots_->bytes();
  snapshots_->take(*runner_, monitor_->totals(), std::min(config_.rewind_bytes, room / kShareOfRoom));
}

void Simulation::begin_branch(Step fork, Step restart, Job& job) {
  if (branches_.size() == kMostBranches) refuse("the run has {} branches, which is the limit", kMostBranches);
  prepare_edit();
  Summary abandoned = summarise();
  abandoned.end_ms = time_ms();
  abandoned.ended_by = "rewind";
  const Branch branch{network_->to_ms(fork), time_ms(), network_->to_ms(restart)};
  const Rewind event{static_cast<uint32_t>(branches_.size() + 1), branch, restart, fork, abandoned};
  job.details.set("branch", uint64_t{event.number});
  job.details.set("from_ms", branch.end_ms);
  controller_->off_the_clock([&] {
    for (Observer* observer : observers_) observer->on_rewind(event, job);
  });
  branches_.push_back(branch);
}

void Simulation::rewind(Step to, Job& job) {
  const Stopwatch stall;
  if (to > now())
    refuse("the run is at {} ms, so it cannot go back to {} ms", time_ms(), network_->to_ms(to));
  const SnapshotStore::Kept* const kept = snapshots_->last_until(to);
  if (kept == nullptr && experiment_->known_since() > 0) {
    refuse(
        "the run holds no state from as early as {} ms: at {} ms its program changed the model, or it went "
        "on from a checkpoint of an earlier version",
        network_->to_ms(to), network_->to_ms(experiment_->known_since()));
  }
  const Step restart = kept != nullptr ? kept->step : 0;

  begin_branch(to, restart, job);

  const std::vector<GivenCommand> log = experiment_->log();
  const auto first_from = [&](Step step) {
    return std::ranges::lower_bound(log, step, {}, &GivenCommand::step);
  };
  controller_->off_the_clock([&] { return_to(kept, {log.begin(), first_from(restart)}); });
  controller_->repeat({first_from(restart), first_from(to)}, to);
  job.details.set("undone", static_cast<uint64_t>(log.end() - first_from(to)));
  job.details.set("stall_s", stall.elapsed());
}

// Without a snapshot it returns to time 0.
void Simulation::return_to(const SnapshotStore::Kept* kept, std::span<const GivenCommand> log) {
  const Step step = kept != nullptr ? kept->step : 0;
  *experiment_ = Experiment(*network_, experiment_->known_since());
  experiment_->replay(log, step);
  // The first state of a plastic synapse is known only by drawing it again.
  const bool rebuilds = !have_same_channels(experiment_->edits(), network_->edits()) ||
                        (kept == nullptr && has_plastic_synapses(network_->model()));
  network_->edit(experiment_->edits());

  OwnTiles& tiles = runner_->tiles();
  tiles.clear();
  const std::vector<uint32_t> own = tiles_owned(plan().placement, world_.rank());
  if (kept != nullptr) {
    snapshots_->return_to(*kept, plan().placement, tiles);
  } else {
    snapshots_->clear();
    for (const uint32_t tile : own) tiles.start_afresh(tile);
  }
  std::map<uint32_t, TileState> states = tiles.keep_only(plan().placement, world_.rank(), step);
  for (const uint32_t tile : own) {
    if (!states.contains(tile)) states[tile] = initial_state(*network_, tile);
  }
  runner_->set_step(step);
  reload(std::move(states), rebuilds);
  monitor_->return_to(step, kept != nullptr ? kept->totals : Totals());
  if (kept == nullptr) summary_.resumed_from_ms.reset();
}

}  // namespace spikehelm
