// The part of the Simulation that goes on with a changed model.
#include "engine/base/memory.h"
#include "engine/comm/shared_failure.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/simulation/changeover.h"
#include "engine/simulation/editing.h"
#include "engine/simulation/run_info.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {
namespace {

// A parameter that the new model changes is no longer overridden by an earlier `set`.
std::vector<GivenCommand> undo_overridden(const Network& old, const Model& next, Step now) {
  std::vector<GivenCommand> commands;
  for (uint32_t p = 0; p < old.edits().size(); ++p) {
    const Population &was = old.model().populations[p], &is = next.populations[p];
    for (const auto& [name, value] : old.edits()[p].parameters) {
      const dynamics::Parameter& parameter = *was.neuron->find(name);
      if (value_of(was, parameter) == value_of(is, parameter)) continue;
      commands.push_back(
          {now, fmt::format("set {} {}=model", quote_word(is.name), name), std::string(kProgramOrigin)});
    }
  }
  return commands;
}

// All of the log counts as checked already.
Experiment replayed(const Network& network, std::span<const GivenCommand> log, Step now) {
  Experiment experiment(network, now + 1);
  experiment.replay(log, now);
  return experiment;
}

// Those that `next` lists for this step beyond the ones that were emitted.
std::vector<Spike> new_input_spikes(const Network& next, std::span<const uint32_t> tiles,
                                    std::span<const Spike> emitted, Step now) {
  std::vector<Spike> listed, earlier, added;
  for (const uint32_t tile : tiles) emit_input_spikes(next, tile, now, listed);
  if (listed.empty()) return {};
  std::ranges::copy_if(emitted, std::back_inserter(earlier),
                       [&](Spike spike) { return spike.step(now) == now; });
  const auto neuron = [](Spike spike) { return std::pair(spike.tile(), spike.index()); };
  std::ranges::sort(earlier, {}, neuron);
  std::ranges::set_difference(listed, earlier, std::back_inserter(added), {}, neuron, neuron);
  return added;
}

bool records_alike(const Model& a, const Model& b) {
  const auto records = [](const Population& each) {
    return std::tie(each.recorded_neurons, each.recorded_variables);
  };
  return std::ranges::equal(a.populations, b.populations, {}, records, records);
}

bool consists_alike(const RunInfo& a, const RunInfo& b) {
  const auto ends = [](const PathwayInfo& each) { return std::tie(each.source, each.target, each.synapse); };
  const auto variable = [](const VariableInfo& each) { return std::tie(each.population, each.name); };
  return std::ranges::equal(a.populations, b.populations, {}, &PopulationInfo::neuron,
                            &PopulationInfo::neuron) &&
         std::ranges::equal(a.projections, b.projections, {}, ends, ends) &&
         std::ranges::equal(a.variables, b.variables, {}, variable, variable) &&
         a.sheet_neurons == b.sheet_neurons;
}

// Viewers know the parameters of the first model, and so are shown later values as edits.
std::vector<EditInForce> changed_parameters(const RunInfo& first, const RunInfo& next) {
  std::vector<EditInForce> changed;
  for (size_t i = 0; i < std::min(first.parameters.size(), next.parameters.size()); ++i) {
    const ParameterInfo& is = next.parameters[i];
    if (!is.is_state && is.value != first.parameters[i].value)
      changed.push_back({"set", is.name, "", next.populations[is.population].name, is.value});
  }
  return changed;
}

}  // namespace

// A revision that has been checked, and that nothing has taken over yet.
struct Simulation::Revised {
  Revision asked;
  std::optional<Network> network;
  std::vector<GivenCommand> log;
  Step step = 0;  // from which it goes on
  Plan plan;
  RunInfo description;
  Predecessors predecessors;
  std::vector<Spike> new_spikes;
};

void Simulation::fix_description(bool with_records) {
  description_is_fixed_ = true;
  records_are_fixed_ = records_are_fixed_ || with_records;
}

std::vector<EditInForce> Simulation::edits_in_force() const {
  std::vector<EditInForce> edits = experiment_->in_force(now());
  edits.insert(edits.begin(), revised_parameters_.begin(), revised_parameters_.end());
  return edits;
}

void Simulation::check_description(const Revised& next) const {
  if (description_is_fixed_ && !consists_alike(summary_.run, next.description)) {
    refuse(
        "this simulation is watched or has a run folder, so it must keep its populations, its projections "
        "and their kinds");
  }
  if (records_are_fixed_ && !records_alike(network_->model(), next.network->model()))
    refuse("this simulation has a run folder, so it must go on recording the same neurons and variables");
}

Simulation::Revised Simulation::prepare_revision(Revision revision) {
  Revised next{std::move(revision)};
  const bool restarts = next.asked.restarts;
  next.step = restarts ? 0 : now();
  try {
    on_every_rank(world_, [&] {
      Network& network =
          next.network.emplace(std::move(next.asked.model), next.asked.seed.value_or(network_->seed()),
                               network_->kernels(), network_->tiles().largest());
      check_populations_stay(*network_, network);
      if (!restarts) {
        next.log = experiment_->log();
        std::ranges::copy(undo_overridden(*network_, network.model(), now()), std::back_inserter(next.log));
      }
      network.edit(replayed(network, next.log, next.step).edits());
      for (const StateValues& given : next.asked.states) check_state_values(network, given);

      next.plan = plan();
      if (network.tiles().size() > network_->tiles().size()) next.plan.costs = expected_costs(network);
      for (uint32_t tile = network_->tiles().size(); tile < network.tiles().size(); ++tile)
        next.plan.placement.push_back(tile % world_.size());
      next.description = describe_run(network, config_, next.plan, summary_.run.threads, world_.size());
      check_description(next);
    });
  } catch (const SharedFailure& failure) {
    throw InputError(failure.what());
  }
  std::span<const Spike> in_flight;
  if (!restarts) {
    in_flight = runner_->tiles().in_flight(now());
    next.predecessors =
        find_predecessors(*network_, *next.network, tiles_owned(plan().placement, world_.rank()), world_);
    check_spikes_in_flight(*network_, *next.network, next.predecessors, in_flight, now(), world_);
  }
  next.new_spikes =
      new_input_spikes(*next.network, tiles_owned(next.plan.placement, world_.rank()), in_flight, next.step);
  return next;
}

// Throws InputError if a merged channel has to be parted and cannot be.
std::map<uint32_t, Variables> Simulation::carry_variables(const Revised& next) {
  const auto splits = [&](uint32_t p) {
    return network_->model().populations[p].neuron->has(dynamics::Role::merges_channels) &&
           next.network->population(p).channels > network_->population(p).channels;
  };
  bool any_splits = false;
  for (uint32_t p = 0; p < network_->model().populations.size(); ++p) {
    if (splits(p)) experiment_->check_past_for_split(p, now());
    any_splits = any_splits || splits(p);
  }
  std::map<uint32_t, Variables> variables;
  std::vector<uint32_t> split;
  for (const uint32_t tile : tiles_owned(plan().placement, world_.rank())) {
    variables[tile] = read_variables(*network_, tile, backend().state_of(tile));
    if (splits(network_->tiles()[tile].population)) split.push_back(tile);
  }
  if (!any_splits) return variables;
  std::vector<Spike> recent = share_recent_spikes(*network_, world_, plan().placement, runner_->tiles(),
                                                  split, now(), network_->channel_memory());
  for (const auto& [tile, second] :
       find_second_channels(*network_, *experiment_, split, std::move(recent), now()))
    add_second_channel(variables[tile], second);
  return variables;
}

// What led to the present state is in no log, so no rewind can repeat it.
void Simulation::take_network(Revised& next) {
  *experiment_ = replayed(*network_, next.log, next.step);
  experiment_->set_known_since(std::max<Step>(next.step, next.asked.states.empty() ? 0 : 1));
  snapshots_->clear();
  if (description_is_fixed_) {
    revised_parameters_ = changed_parameters(summary_.run, next.description);
    summary_.run.seed = next.description.seed;
  } else {
    next.description.backend = summary_.run.backend;
    next.description.nodes = summary_.run.nodes;
    next.description.node_of_rank = summary_.run.node_of_rank;
    next.description.device = summary_.run.device;
    next.description.synapses = summary_.run.synapses;
    next.description.weights = std::move(summary_.run.weights);
    next.description.weight_counts = std::move(summary_.run.weight_counts);
    summary_.run = std::move(next.description);
  }
}

void Simulation::reload_revised(Revised& next, std::map<uint32_t, Variables> variables) {
  network_->take_over(std::move(*next.network));
  take_network(next);
  std::map<uint32_t, TileState> states;
  for (const uint32_t tile : tiles_owned(plan().placement, world_.rank()))
    states[tile] = revised_state(*network_, tile, std::move(variables[tile]), next.asked.states);
  if (next.asked.restarts) runner_->tiles().clear();
  runner_->tiles().add_late_spikes(next.new_spikes);
  runner_->set_step(next.step);
  runner_->watch({});
  reload(std::move(states), false);
}

void Simulation::rebuild_revised(Revised& next, std::map<uint32_t, Variables> variables) {
  std::map<uint32_t, TileSnapshot> snapshots;
  std::map<uint32_t, PlasticStates> synapses;
  if (!next.asked.restarts) {
    save_tiles([&](TileSnapshot snapshot) {
      synapses[snapshot.tile] = backend().plastic_states_of(snapshot.tile, now());
      snapshot.plastic.clear();
      snapshots[snapshot.tile] = std::move(snapshot);
    });
  }
  const std::vector<Projection> old_projections = network_->model().projections;
  const ExchangeKind exchange = runner_->exchange_kind();
  const CostSource cost_source = runner_->cost_source();
  const command::Balance balance = advisor_ ? advisor_->balance() : config_.balance;
  // The old rows go first, so that the memory never holds two networks.
  balancer_.reset();
  memory_.reset();
  runner_.reset();
  release_free_memory();
  *network_ = std::move(*next.network);
  take_network(next);

  std::unique_ptr<Backend> made;
  std::vector<std::string> notes;
  on_every_rank(world_, [&] { made = make_backend(*network_, backend_choice_, notes); });
  set_up_runner(std::move(made), exchange, next.plan);
  runner_->set_step(next.step);
  OwnTiles& tiles = runner_->tiles();
  for (const uint32_t tile : tiles_owned(next.plan.placement, world_.rank())) {
    TileState state = revised_state(*network_, tile, std::move(variables[tile]), next.asked.states);
    tiles.take_in(snapshots.try_emplace(tile, TileSnapshot{tile}).first->second, std::move(state), next.step);
  }
  tiles.add_late_spikes(next.new_spikes);
  runner_->begin_change(next.plan);
  on_every_rank(world_, [&] { runner_->finish_change(); });
  for (auto& [tile, before] : synapses) {
    PlasticStates states = backend().plastic_states_of(tile, now());
    carry_plastic_states(old_projections, network_->model(), next.predecessors, std::move(before), states);
    if (!states.empty()) runner_->restore_plastic_states(tile, std::move(states));
  }
  runner_->measure_by(cost_source);
  memory_->refresh();

  summary_.run.synapses = world_.sum(backend().synapses());
  if (world_.is_root()) {
    if (!description_is_fixed_) {
      summary_.run.weights.clear();
      summary_.run.weight_counts.clear();
      describe_fixed_weights(*network_, summary_.run);
    }
    advisor_.emplace(*network_, summary_.run, balance).set_construction(summary_.construction.drawing_s());
  }
  balancer_.emplace(*network_, world_, *memory_, *runner_, advisor());
}

std::vector<Spike> Simulation::revise(Revision revision) {
  build();
  prepare_edit();
  const bool restarts = revision.restarts;
  if (!controller_->ended_by().empty()) refuse("the run ended at {} ms", time_ms());
  if (monitor_->fault() && !restarts) refuse("the run cannot go on: {}", monitor_->fault()->text);
  Revised next = prepare_revision(std::move(revision));
  std::map<uint32_t, Variables> variables;
  if (!restarts) variables = carry_variables(next);
  if (Job job; restarts && next.asked.keeps_branch && now() > 0) begin_branch(0, 0, job);

  Monitor::Past past = monitor_->past();
  if (restarts)
    past = {past.frames, 0, 0, {.ranks = std::vector<RankSample>(past.totals.ranks.size())}, past.probed};
  // The first state of a plastic synapse is known only by drawing it again.
  const bool keeps_rows = edits_in_place_ && network_->is_wired_like(*next.network) &&
                          !(restarts && has_plastic_synapses(network_->model()));
  try {
    keeps_rows ? reload_revised(next, std::move(variables)) : rebuild_revised(next, std::move(variables));
  } catch (const InputError& error) {
    throw SharedFailure(kExitFailure, fmt::format("the network could not be built again: {}", error.what()));
  }
  ++revisions_;
  set_up_monitor();
  monitor_->go_on_from(std::move(past));
  runner_->watch(monitor_->probes().watched());
  controller_->take_new_model();
  if (restarts) {
    summary_.resumed_from_ms.reset();
    controller_->repeat({}, 0);
  }
  const std::string line = fmt::format("# The program changed the model at {} ms.\n", time_ms());
  monitor_->tell([&](Observer& observer) { observer.on_log_line(line); });
  take_snapshot();
  return std::move(next.new_spikes);
}

}  // namespace spikehelm
