#include <algorithm>
#include <bit>
#include <functional>
#include <set>

#include "engine/model/checks.h"
#include "engine/model/counts.h"
#include "engine/model/currents.h"
#include "engine/model/limits.h"
#include "engine/model/parameter_checks.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/model/poisson_rate.h"
#include "engine/model/ports.h"
#include "engine/model/spatial_checks.h"
#include "engine/model/synapse_list.h"
#include "engine/model/validate.h"
#include "engine/model/variables.h"

namespace spikehelm {
namespace {

using dynamics::Parameter;
using dynamics::Role;

// A neuron that is reset to its threshold would never stop firing.
void check_reset(const Checker& check, const Population& population) {
  const Parameter *reset = population.neuron->find(Role::reset),
                  *threshold = population.neuron->find(Role::threshold);
  if (reset == nullptr || threshold == nullptr) return;
  const auto* resets = std::get_if<std::vector<double>>(given_value(population, reset->name));
  const auto* thresholds = std::get_if<std::vector<double>>(given_value(population, threshold->name));
  if (resets != nullptr && thresholds != nullptr) {
    for (size_t i = 0; i < resets->size(); ++i) {
      if ((*resets)[i] < (*thresholds)[i]) continue;
      check.refuse("{} of neuron {} ({}) must be below its {} ({})", reset->name, i, (*resets)[i],
                   threshold->name, (*thresholds)[i]);
    }
    return;
  }
  const double highest = value_range(value_of(population, *reset)).high;
  const double lowest = value_range(value_of(population, *threshold)).low;
  if (highest < lowest) return;
  check.refuse("the highest {} ({:g}) must be below the lowest {} ({:g})", reset->name, highest,
               threshold->name, lowest);
}

void check_parameters(const Checker& check, const Population& population, double dt_ms) {
  for (const auto& [name, value] : population.params) {
    if (population.neuron->find(name) == nullptr) check.refuse("{} has no {}", population.neuron->name, name);
  }
  for (const Parameter& parameter : population.neuron->parameters) {
    Range allowed = parameter.allowed;
    if (parameter.role == Role::refractory_period)
      allowed.high = std::min(allowed.high, dt_ms * limits::kRefractorySteps);
    check.neuron_value(parameter.name, value_of(population, parameter), population.size, allowed);
  }
  if (population.size > 0) check_reset(check, population);
  check_parameters_together(check, population);
}

void check_neuron_index(const Checker& check, std::string_view key, uint32_t index, uint32_t size) {
  if (index < size) return;
  check.refuse("{} is {}, but the population has {} neurons, counted from 0", key, index, size);
}

void check_neuron_list(const Checker& check, std::string_view key, const std::vector<uint32_t>& neurons,
                       uint32_t size) {
  if (std::adjacent_find(neurons.begin(), neurons.end(), std::greater_equal()) != neurons.end()) {
    check.refuse("{}: the neurons must be in ascending order, each once", key);
  }
  if (!neurons.empty()) check_neuron_index(check, fmt::format("{}: a neuron", key), neurons.back(), size);
}

void check_recorded_variables(const Checker& check, const Population& population) {
  const std::vector<std::string>& names = population.recorded_variables;
  if (!names.empty() && population.recorded_neurons.empty())
    check.refuse("record_variables needs record_V_m, which chooses the neurons");
  for (const std::string& name : names) {
    if (find_variable(population, name).name != name || name == kPotentialName ||
        std::ranges::count(names, name) > 1)
      check.refuse("record_variables: {} must be spelt exactly and named once, and V_m not at all",
                   in_quotes(name));
  }
}

void check_rate_list(const Checker& check, const PoissonDrive& drive, Range rates, double dt_ms) {
  const std::vector<double>& times = drive.rate_times_ms;
  if (times.size() != drive.rate_values_hz.size()) {
    check.refuse("poisson: rate_times has {} entries and rate_values has {}; each time needs one rate",
                 times.size(), drive.rate_values_hz.size());
  }
  if (!times.empty() && (drive.rate_hz != 0 || drive.amplitude_hz != 0))
    check.refuse(
        "poisson: rate_values takes the place of rate_hz and amplitude; list two inputs to add them");
  for (size_t i = 0; i < times.size(); ++i) {
    check.number(fmt::format("poisson: entry {} of rate_times", i + 1), times[i], {0, limits::kDurationMs});
    check.number(fmt::format("poisson: entry {} of rate_values", i + 1), drive.rate_values_hz[i], rates);
    if (i == 0 || to_steps(times[i], dt_ms) > to_steps(times[i - 1], dt_ms)) continue;
    check.refuse("poisson: entry {} of rate_times is {}, which is not in a later step of {} ms than {}",
                 i + 1, times[i], dt_ms, times[i - 1]);
  }
}

void check_poisson(const Checker& check, const PoissonDrive& drive, double dt_ms) {
  const Range rates = {0, limits::kPoissonMeanPerStep * 1000 / dt_ms};
  check.number("poisson: rate_hz", drive.rate_hz, rates);
  check.weight("poisson: weight", drive.weight);
  check.delay("poisson: delay", drive.delay_ms, dt_ms);
  check.number("poisson: start", drive.start_ms, {0, limits::kDurationMs});
  if (drive.stop_ms) check.number("poisson: stop", *drive.stop_ms, {drive.start_ms, limits::kDurationMs});
  check_rate_list(check, drive, rates, dt_ms);
  check.number("poisson: amplitude", drive.amplitude_hz, {-rates.high, rates.high});
  check.number("poisson: rate_hz plus amplitude", rate_range(drive).high, rates);
  check.number("poisson: frequency", drive.frequency_hz, {0, 500 / dt_ms});
  check.number("poisson: phase", drive.phase_degrees, kAnySign);
}

void check_spike_source(const Checker& check, const Population& population) {
  if (!population.poisson.empty()) check.refuse("a spike_source takes no poisson input");
  if (!population.currents.empty()) check.refuse("a spike_source takes no current");
  if (!population.recorded_neurons.empty()) check.refuse("a spike_source has no potential to record");
  const auto& spikes = population.input_spikes;
  if (!std::is_sorted(spikes.begin(), spikes.end())) check.refuse("the input spikes are not in order");
  for (const InputSpike& spike : spikes) {
    check_neuron_index(check, "the neuron of an input spike", spike.neuron, population.size);
  }
}

void check_parrot(const Checker& check, const Population& population) {
  if (!population.currents.empty()) check.refuse("a {} takes no current", population.neuron->name);
  if (!population.recorded_neurons.empty())
    check.refuse("a {} has no potential to record", population.neuron->name);
}

void check_population(const Checker& check, const Population& population, double dt_ms) {
  check.number("expected_rate_hz", population.expected_rate_hz, {0, limits::kMagnitude});
  if (const auto size = population.tile_size;
      size &&
      (!std::has_single_bit(*size) || *size < limits::kSmallestTile || *size > limits::kLargestTile)) {
    check.refuse("tile_size is {}, and must be a power of two from {} to {}", *size, limits::kSmallestTile,
                 limits::kLargestTile);
  }
  check_parameters(check, population, dt_ms);
  if (population.sheet) check_sheet(check, *population.sheet, population.size);
  if (!population.simulated()) return check_spike_source(check, population);
  if (!population.input_spikes.empty()) check.refuse("only a spike_source can have input spikes");
  if (population.neuron->counts_spikes) check_parrot(check, population);
  for (const PoissonDrive& drive : population.poisson) {
    check_poisson(check, drive, dt_ms);
    check_port(check, "poisson: receptor_type", population, drive.receptor);
  }
  for (const Current& current : population.currents) {
    check_current(check, current, dt_ms);
    check_neuron_list(check, "current", current.neurons, population.size);
  }
  check_recorded_variables(check, population);
  check_neuron_list(check, "record_V_m", population.recorded_neurons, population.size);
}

void check_populations(const Model& model) {
  std::set<std::string_view> names;
  for (const Population& population : model.populations) {
    Checker(fmt::format("population {}", names.size() + 1)).name(population.name);
    const Checker check("population " + in_quotes(population.name));
    if (population.name.starts_with('/') || population.name.ends_with('/')) {
      check.refuse("the name needs text on both sides of its slash, as in 'area/population'");
    }
    if (!names.insert(population.name).second) check.refuse("the name is used twice");
    check_population(check, population, model.dt_ms);
  }
}

// `choices` is the number of different partners, or pairs, among which `count` are drawn.
void check_count(const Checker& check, const Projection& projection, std::string_view key, uint64_t choices) {
  if (projection.count == 0) return;
  if (choices == 0) {
    check.refuse(
        "{} is {}, but {}", key, projection.count,
        skips_self(projection) ? "there is nobody to connect to without autapses" : "a population is empty");
  }
  if (!projection.allow_multapses && projection.count > choices) {
    check.refuse("{} is {}, but without multapses{} it can be {} at most", key, projection.count,
                 skips_self(projection) ? " and autapses" : "", choices);
  }
}

void check_listed(const Checker& check, const Model& model, const Projection& projection) {
  if (!projection.listed) check.refuse("from_file needs a file that lists the synapses");
  const uint32_t sources = model.populations[projection.source].size;
  const uint32_t targets = model.populations[projection.target].size;
  const ListSummary& all = projection.listed->summary();
  const bool is_sound =
      all.highest_source < sources && all.highest_target < targets && !all.has_nan &&
      within(all.magnitudes.high, kAnySign) && is_valid_delay(all.delays_ms.low, model.dt_ms) &&
      is_valid_delay(all.delays_ms.high, model.dt_ms) && !(skips_self(projection) && all.has_equal_ends);
  if (all.count == 0 || (is_sound && projection.allow_multapses)) return;

  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  pairs.reserve(projection.allow_multapses ? 0 : all.count);
  size_t number = 0;
  projection.listed->for_each([&](const ListedSynapse& synapse) {
    ++number;
    // Lists are long, so the texts are only made for a faulty entry.
    if (synapse.source >= sources || synapse.target >= targets || !within(synapse.weight, kAnySign) ||
        !is_valid_delay(synapse.delay_ms, model.dt_ms)) {
      check_neuron_index(check, fmt::format("source of synapse {}", number), synapse.source, sources);
      check_neuron_index(check, fmt::format("target of synapse {}", number), synapse.target, targets);
      check.weight(fmt::format("weight of synapse {}", number), synapse.weight);
      check.delay(fmt::format("delay of synapse {}", number), synapse.delay_ms, model.dt_ms);
    }
    if (skips_self(projection) && synapse.source == synapse.target) {
      check.refuse("synapse {} joins neuron {} to itself, but allow_autapses is false", number,
                   synapse.source);
    }
    if (!projection.allow_multapses) pairs.emplace_back(synapse.source, synapse.target);
  });
  std::sort(pairs.begin(), pairs.end());
  if (const auto twice = std::adjacent_find(pairs.begin(), pairs.end()); twice != pairs.end()) {
    check.refuse("source {} and target {} are listed twice, but allow_multapses is false", twice->first,
                 twice->second);
  }
}

void check_synapse(const Checker& check, const Projection& projection, double dt_ms) {
  const dynamics::SynapseModel& model = *projection.synapse;
  for (const auto& [name, value] : projection.params) {
    const auto parameter = std::ranges::find(model.parameters, name, &Parameter::name);
    if (parameter == model.parameters.end()) check.refuse("{} has no {}", model.name, name);
    check.number(name, value, parameter->allowed);
  }
  if (model.learns && model.prepare(synapse_parameters(projection), dt_ms)[0] * kLongestTraceSteps < 1)
    check.refuse("tau_plus can be {:g} ms at most, which is {:g} steps", kLongestTraceSteps * dt_ms,
                 kLongestTraceSteps);
  if (model.check == nullptr) return;
  if (const char* problem = model.check(synapse_parameters(projection))) check.refuse("{}", problem);
}

void check_plastic_weights(const Checker& check, const Projection& projection) {
  const Range allowed = allowed_weights(projection), start = starting_weights(projection);
  for (const double weight : {start.low, start.high}) {
    if (within(weight, allowed)) continue;
    check.refuse(
        "the weights of this {} must be from {:g} to {:g}{}, but one {} {:g}", projection.synapse->name,
        allowed.low, allowed.high, projection.synapse->weight_bounds != nullptr ? ", by its Wmax" : "",
        projection.rule != Rule::from_file && start.low != start.high ? "can be drawn as" : "is", weight);
  }
}

void check_projection(const Model& model, size_t index) {
  Projection projection = model.projections[index];
  if (std::max(projection.source, projection.target) >= model.populations.size()) {
    refuse("projection {}: its source or target is not a population of the model", index + 1);
  }
  const Population& source = model.populations[projection.source];
  const Population& target = model.populations[projection.target];
  const Checker check(
      fmt::format("projection {} from {} to {}", index + 1, in_quotes(source.name), in_quotes(target.name)));
  if (!target.simulated()) check.refuse("the target is a spike_source, which takes no input");
  check_synapse(check, projection, model.dt_ms);
  check_spatial_rule(check, model, projection);

  const uint32_t self = skips_self(projection) ? 1 : 0;
  switch (projection.rule) {
    case Rule::fixed_total_number:
      check_count(check, projection, "N", pair_count(model, projection));
      break;
    case Rule::fixed_indegree:
      if (target.size > 0) check_count(check, projection, "indegree", source.size - self);
      break;
    case Rule::fixed_outdegree:
      if (source.size > 0) check_count(check, projection, "outdegree", target.size - self);
      break;
    case Rule::pairwise_bernoulli:
      check.number("p", projection.probability, {0, 1});
      break;
    case Rule::all_to_all:
      break;
    case Rule::one_to_one:
      if (source.size != target.size) {
        check.refuse("one_to_one needs equal sizes, and these are {} and {}", source.size, target.size);
      }
      break;
    case Rule::from_file:
      check_listed(check, model, projection);
      check_port(check, target, projection);
      if (projection.synapse->plastic()) check_plastic_weights(check, projection);
      return;
  }
  check_port(check, target, projection);
  check.weight("weight", projection.weight);
  check.number("weight_scale", projection.weight_scale, kAnySign);
  const Range weights = weight_range(projection);
  for (const double weight : {weights.low, weights.high})
    check.number("a weight times weight_scale", weight, kAnySign);
  if (projection.synapse->plastic()) check_plastic_weights(check, projection);
  check.delay("delay", projection.delay_ms, model.dt_ms);
  const Range delays = delay_range(projection.delay_ms);
  for (const double ms : {delays.low, delays.high})
    check.number("delay", ms, projection.synapse->delay.allowed);
}

void check_positions(const Model& model) {
  std::set<std::string> areas, placed;
  for (const Population& population : model.populations) areas.insert(population.area());
  for (const AreaPosition& position : model.positions) {
    const Checker check("position of " + in_quotes(position.area));
    if (!areas.contains(position.area)) {
      check.refuse("there is no such area; {}",
                   suggest(position.area, std::vector(areas.begin(), areas.end())));
    }
    if (!placed.insert(position.area).second) check.refuse("it is given twice");
    for (const double mm : position.mm) check.number("a coordinate", mm, kAnySign);
  }
}

void check_total(std::string_view what, uint64_t count, uint64_t limit) {
  if (count <= limit) return;
  refuse("the model has {}{} {}, and the limit is {}", count == UINT64_MAX ? "over " : "",
         format_count(count), what, format_count(limit));
}

}  // namespace

void validate(const Population& population, double dt_ms) {
  check_population(Checker("population " + in_quotes(population.name)), population, dt_ms);
}

void validate(const Model& model) {
  const Checker check("model");
  if (!model.name.empty()) check.name(model.name);
  check.number("dt_ms", model.dt_ms, {limits::kShortestStepMs, limits::kLongestStepMs});
  if (model.duration_ms) check.number("duration_ms", *model.duration_ms, {0, limits::kDurationMs});
  if (model.populations.empty()) refuse("the model has no population");
  check_total("populations", model.populations.size(), limits::kPopulations);
  check_total("projections", model.projections.size(), limits::kProjections);
  uint64_t neurons = 0;  // spike sources take numbers too
  for (const Population& population : model.populations) neurons += population.size;
  check_total("neurons", neurons, limits::kNeurons);

  check_populations(model);
  for (size_t i = 0; i < model.projections.size(); ++i) check_projection(model, i);
  check_total("synapses", synapse_count(model), limits::kSynapses);
  check_positions(model);
}

}  // namespace spikehelm
