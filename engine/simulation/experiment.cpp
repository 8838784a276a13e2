#include "engine/simulation/experiment.h"

#include "engine/model/parameters.h"
#include "engine/model/variables.h"
#include "engine/network/parrots.h"

namespace spikehelm {

Experiment::Experiment(const Network& network, Step known_since)
    : network_(&network),
      known_since_(known_since),
      edits_(network.model().populations.size()),
      stimuli_(network) {}

Experiment::StateChange Experiment::add(const GivenCommand& given, Details& details) {
  StateChange change = carry_out(parse_command(given.command), given.step, details);
  log_.push_back(given);
  if (given.trial == 0) return change;
  details.set("trial_set", uint64_t{given.trial_set});
  details.set("trial", uint64_t{given.trial});
  if (const auto set = std::ranges::find(trials_, given.trial_set, &TrialSet::number); set != trials_.end())
    set->given = given.trial;
  return change;
}

void Experiment::replay(std::span<const GivenCommand> log, Step now) {
  for (const GivenCommand& given : log) {
    advance_to(given.step);
    Details unused;
    add(given, unused);
  }
  if (now > 0) advance_to(now - 1);
  // A trial that was refused is not in the log.
  for (TrialSet& set : trials_) {
    while (next_step(set) < now) ++set.given;
  }
}

void Experiment::advance_to(Step now) {
  stimuli_.forget_finished(now);
  std::erase_if(trials_, [](const TrialSet& set) { return set.given == set.count; });
  if (now < due_input_ends_) return;
  for (PopulationEdits& each : edits_) each.for_due_input.reset();
  due_input_ends_ = kNever;
}

Experiment::StateChange Experiment::carry_out(const Command& command, Step now, Details& details) {
  if (command.is("set")) return set(command, now);
  if (command.is("stimulate")) stimuli_.add(stimulus_of(command), now);
  if (command.is("scale")) scale(command);
  if (command.is("drive")) drive(command);
  if (command.is("silence")) silence(command, now);
  if (command.is("cancel")) cancel(command, now, details);
  if (command.is("trials")) begin_trials(command, now, details);
  return {};
}

Experiment::StateChange Experiment::set(const Command& command, Step now) {
  const std::vector<command::Assignment> assignments = assignments_of(command);
  StateChange change{find_set_targets(model(), command)};
  std::map<uint32_t, PopulationEdits> changed;
  std::map<std::string, command::Assignment> states, parameters;
  std::vector<std::pair<uint32_t, std::string>> sums;  // over the channels of a population
  for (const uint32_t p : change.populations) {
    const Population& population = model().populations[p];
    PopulationEdits& edits = changed[p] = edits_[p];
    for (const command::Assignment& each : assignments) {
      const std::optional<StateVariable> variable = find_settable_variable(population, each.parameter);
      if (variable && is_derived(*variable))
        refuse("the {} of {} follows from its other variables, and cannot be set", each.parameter,
               in_quotes(population.name));
      const Range allowed =
          variable ? variable->schema->allowed : find_settable(population, each.parameter).allowed;
      const bool of_state = variable || is_state(*population.neuron, each.parameter);
      if (variable && variable->channel) split_channels_if_needed(p, edits, now, true);
      if (variable && variable->of_channels && !variable->channel) sums.emplace_back(p, each.parameter);
      (of_state ? states : parameters).emplace(each.parameter, each);
      if (!each.value) {
        edits.parameters.erase(each.parameter);
      } else if (!of_state) {
        edits.parameters[each.parameter] = *each.value;
      } else if (*each.value < allowed.low || *each.value > allowed.high) {
        refuse("{} must be from {:g} to {:g}, not {:g}", each.parameter, allowed.low, allowed.high,
               *each.value);
      }
    }
    if (edits.parameters == edits_[p].parameters) continue;
    network_->check(p, edits);
    split_channels_if_needed(p, edits, now, false);
    if (population.neuron->input_coefficients != 0 && !edits.for_due_input)
      edits.for_due_input = edits_[p].parameters;
  }
  for (const auto& [p, name] : sums) {
    if (!changed[p].splits_channels &&
        (merges_channels(model(), p) || model().populations[p].neuron->channels == 1))
      continue;
    refuse("{} of {} is the sum of several currents; set those, such as {}_{}", name,
           in_quotes(model().populations[p].name), name,
           model().populations[p].neuron->first_receptor ? "1" : "ex");
  }
  if (std::ranges::any_of(changed, [](const auto& each) { return each.second.for_due_input.has_value(); }))
    due_input_ends_ = now + 1;
  for (auto& [p, edits] : changed) edits_[p] = std::move(edits);
  for (const auto& [name, each] : states) change.values.push_back(each);
  for (const auto& [name, each] : parameters)
    note_in_force({"set", name, "", command.text("target"), each.value.value_or(0), !each.value});
  return change;
}

// A longer time constant splits the channel too, since later on its past would no longer be known.
void Experiment::split_channels_if_needed(uint32_t population, PopulationEdits& edits, Step now,
                                          bool sets_one_channel) const {
  const Population& original = model().populations[population];
  const Step memory = merged_channel_memory(original, model().dt_ms);
  if (memory == 0 || edits.splits_channels || !network_->population(population).plastic_incoming.empty())
    return;
  const Step edited_memory = merged_channel_memory(edited_population(original, edits), model().dt_ms);
  if (!sets_one_channel && edited_memory > 0 && edited_memory <= memory) return;
  check_past_for_split(population, now);
  edits.splits_channels = true;
}

// A command from before the known past was checked when it was given.
void Experiment::check_past_for_split(uint32_t population, Step now) const {
  if (now < known_since_) return;
  const Population& original = model().populations[population];
  const Step memory = merged_channel_memory(original, model().dt_ms);
  const Step known = std::min<Step>(now - known_since_, network_->channel_memory());
  if (known >= memory || known >= now) return;
  refuse(
      "{} sums excitation and inhibition as one current, and parting them takes the last {} ms of spikes, of "
      "which {} ms are known; give its synaptic time constants different values in the model",
      in_quotes(original.name), network_->to_ms(memory), network_->to_ms(known));
}

void Experiment::scale(const Command& command) {
  const std::vector<uint32_t> sources = find_targets(model(), command.text("source"), SpikeSources::included);
  const double factor = command.number("factor");
  std::map<uint32_t, PopulationEdits> changed;
  for (const uint32_t target : without_parrots(model(), find_targets(model(), command.text("target")),
                                               "ignores weights; silence the source instead")) {
    for (const uint32_t projection : network_->population(target).incoming) {
      const uint32_t source = model().projections[projection].source;
      if (!std::ranges::binary_search(sources, source)) continue;
      std::map<uint32_t, double>& factors =
          changed.try_emplace(target, edits_[target]).first->second.weight_factors;
      factors[source] = factor;
      if (factor == 1) factors.erase(source);
    }
  }
  if (changed.empty()) {
    refuse("the model has no synapse from {} to {}", in_quotes(command.text("source")),
           in_quotes(command.text("target")));
  }
  commit(std::move(changed));
  note_in_force({"scale", "", command.text("source"), command.text("target"), factor, factor == 1});
}

void Experiment::drive(const Command& command) {
  const double factor = command.number("factor");
  std::map<uint32_t, PopulationEdits> changed;
  for (const uint32_t p : find_targets(model(), command.text("target"))) {
    if (!model().populations[p].poisson.empty()) (changed[p] = edits_[p]).drive_factor = factor;
  }
  if (changed.empty()) refuse("{} has no Poisson input in the model", in_quotes(command.text("target")));
  commit(std::move(changed));
  note_in_force({"drive", "", "", command.text("target"), factor, factor == 1});
}

// Of two silences that overlap, each lasts its whole time.
void Experiment::silence(const Command& command, Step now) {
  const Step until =
      command.has("duration") ? now + steps_for(command.number("duration"), model().dt_ms) : kNever;
  for (const uint32_t p : find_targets(model(), command.text("target"), SpikeSources::included))
    stimuli_.silence(p, command.has("off") ? 0 : std::max(until, stimuli_.silent_until(p)));
}

void Experiment::cancel(const Command& command, Step now, Details& details) {
  std::vector<uint32_t> targets(model().populations.size());
  std::iota(targets.begin(), targets.end(), 0);
  if (command.has("target")) targets = find_targets(model(), command.text("target"), SpikeSources::included);
  uint64_t ended = 0;
  for (const uint32_t p : targets) ended += stimuli_.cancel(p, now);
  const uint64_t before = trials_to_come();
  std::erase_if(trials_, [&](const TrialSet& set) {
    return std::ranges::any_of(
        find_targets(model(), parse_command(set.command).text("target"), SpikeSources::included),
        [&](uint32_t p) { return std::ranges::binary_search(targets, p); });
  });
  details.set("stimuli", ended);
  details.set("trials", before - trials_to_come());
}

void Experiment::begin_trials(const Command& command, Step now, Details& details) {
  const double every_ms = command.number("every");
  if (every_ms < model().dt_ms)
    refuse("every={} ms is shorter than one step of {} ms", every_ms, model().dt_ms);
  // The first trial is tried on a copy, so that a fault in it refuses the whole set.
  std::vector<GivenCommand> log = std::exchange(log_, {});
  Experiment copy = *this;
  log_ = std::move(log);
  Details unused;
  copy.carry_out(parse_command(command.text("command")), now, unused);

  trials_.push_back({++trial_sets_, static_cast<uint32_t>(command.whole_number("count")), 0,
                     network_->to_ms(now), every_ms, command.text("command")});
  details.set("trial_set", uint64_t{trial_sets_});
}

// Each time is rounded to the grid by itself, as that of an --at is.
Step Experiment::next_step(const TrialSet& set) const {
  return set.given < set.count ? to_steps(set.first_ms + set.given * set.every_ms, model().dt_ms) : kNever;
}

Step Experiment::next_trial() const {
  Step next = kNever;
  for (const TrialSet& set : trials_) next = std::min(next, next_step(set));
  return next;
}

std::optional<GivenCommand> Experiment::take_trial(Step now) {
  for (TrialSet& set : trials_) {
    if (next_step(set) <= now)
      return GivenCommand{now, set.command, std::string(kTrialsOrigin), set.number, ++set.given};
  }
  return std::nullopt;
}

uint64_t Experiment::trials_to_come() const {
  uint64_t count = 0;
  for (const TrialSet& set : trials_) count += set.count - set.given;
  return count;
}

void Experiment::commit(std::map<uint32_t, PopulationEdits> changed) {
  for (const auto& [p, edits] : changed) network_->check(p, edits);
  for (auto& [p, edits] : changed) edits_[p] = std::move(edits);
}

// Every frame carries the list, so an edit takes the place of those that it covers.
void Experiment::note_in_force(const EditInForce& edit) {
  const auto is_alike = [&](const EditInForce& other) {
    return other.verb == edit.verb && other.parameter == edit.parameter;
  };
  const auto covers = [&](const std::string& wide, const std::string& narrow) {
    return wide == narrow || std::ranges::includes(find_targets(model(), wide, SpikeSources::included),
                                                   find_targets(model(), narrow, SpikeSources::included));
  };
  std::erase_if(in_force_, [&](const EditInForce& other) {
    return is_alike(other) && covers(edit.target, other.target) && covers(edit.source, other.source);
  });
  if (!edit.restores || std::ranges::any_of(in_force_, is_alike)) in_force_.push_back(edit);
}

std::vector<EditInForce> Experiment::in_force(Step now) const {
  std::vector<EditInForce> all = in_force_;
  for (uint32_t p = 0; p < model().populations.size(); ++p) {
    if (const Step until = stimuli_.silent_until(p); until > now)
      all.push_back(
          {"silence", "", "", model().populations[p].name, until == kNever ? 0 : network_->to_ms(until)});
  }
  return all;
}

}  // namespace spikehelm
