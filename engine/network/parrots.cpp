#include "engine/network/parrots.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/model/poisson_rate.h"
#include "engine/network/poisson.h"
#include "engine/network/stimuli.h"

namespace spikehelm {
namespace {

uint32_t most_input_spikes(const Population& source) {
  uint32_t most = 1, run = 1;
  for (size_t i = 1; i < source.input_spikes.size(); ++i) {
    run = source.input_spikes[i] == source.input_spikes[i - 1] ? run + 1 : 1;
    most = std::max(most, run);
  }
  return most;
}

// The largest count that a train of this rate can draw in a step.
double largest_count(double rate_hz, double dt_ms) {
  const double mean = rate_hz * dt_ms / 1000;
  if (mean > kMostParrotSpikes) return mean;
  const PoissonInput train(0, mean, 1, 0, 0);
  return static_cast<double>(train.least() + std::ssize(train.thresholds()));
}

double most_from_drives(const Population& parrots, double factor, double dt_ms) {
  double most = 0;
  for (const PoissonDrive& drive : parrots.poisson) {
    if (drive.receptor.value_or(0) == 0) most += largest_count(rate_range(drive).high * factor, dt_ms);
  }
  return most;
}

std::optional<double> fixed_indegree(const Model& model, const Projection& projection) {
  if (projection.rule == Rule::one_to_one) return 1;
  if (projection.rule == Rule::all_to_all) return model.populations[projection.source].size;
  if (projection.rule == Rule::fixed_indegree) return static_cast<double>(projection.count);
  return std::nullopt;
}

}  // namespace

std::vector<uint32_t> count_repeats(const Model& model,
                                    const std::function<double(const Projection&)>& largest_indegree) {
  struct Parrots {
    double own = kParrotSpikesForStimuli;
    std::vector<std::pair<uint32_t, double>> inputs;  // source and in-degree
  };
  std::map<uint32_t, Parrots> parrots;
  std::vector<uint32_t> repeats;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    const Population& population = model.populations[p];
    repeats.push_back(most_input_spikes(population));
    if (!population.neuron->counts_spikes || population.size == 0) continue;
    if ((parrots[p].own += most_from_drives(population, 1, model.dt_ms)) <= kMostParrotSpikes) continue;
    refuse(
        "population {}: its Poisson input can give a parrot more than {} spikes in one step, which is the "
        "limit",
        in_quotes(population.name), format_count(kMostParrotSpikes - kParrotSpikesForStimuli));
  }
  for (const Projection& projection : model.projections) {
    if (!parrots.contains(projection.target) || projection.receptor.value_or(0) != 0) continue;
    const std::optional<double> fixed = fixed_indegree(model, projection);
    parrots[projection.target].inputs.emplace_back(projection.source,
                                                   fixed ? *fixed : largest_indegree(projection));
  }
  // The counts only grow, and those of a loop grow to the limit.
  for (bool grew = true; std::exchange(grew, false);) {
    for (const auto& [p, each] : parrots) {
      double most = each.own;
      for (const auto& [source, indegree] : each.inputs) most += indegree * repeats[source];
      const auto allowed = static_cast<uint32_t>(std::min<double>(most, kMostParrotSpikes));
      if (std::exchange(repeats[p], allowed) != allowed) grew = true;
    }
  }
  return repeats;
}

void check_parrot_stimulus(const Population& population, double rate_hz, double dt_ms) {
  if (!population.neuron->counts_spikes || largest_count(rate_hz, dt_ms) <= kParrotSpikesForStimuli) return;
  refuse(
      "rate={:g} can give a parrot of {} more than {} spikes in one step; use a lower rate, or Poisson input "
      "in the model",
      rate_hz, in_quotes(population.name), kParrotSpikesForStimuli);
}

void check_parrot_drive(const Population& population, const PopulationEdits& edits, double dt_ms) {
  if (!population.neuron->counts_spikes ||
      most_from_drives(population, edits.drive_factor, dt_ms) <=
          most_from_drives(population, 1, dt_ms) + kParrotSpikesForStimuli)
    return;
  refuse(
      "a factor of {:g} can give a parrot of {} over {} spikes more in one step than the model does; use a "
      "smaller one, or raise the rate in the model",
      edits.drive_factor, in_quotes(population.name), kParrotSpikesForStimuli);
}

std::vector<uint32_t> without_parrots(const Model& model, std::vector<uint32_t> targets,
                                      std::string_view cause) {
  const Population& first = model.populations[targets.at(0)];
  std::erase_if(targets, [&](uint32_t p) { return model.populations[p].neuron->counts_spikes; });
  if (targets.empty())
    refuse("the neurons of {} are {}, which {}", in_quotes(first.name), first.neuron->name, cause);
  return targets;
}

std::vector<uint32_t> find_set_targets(const Model& model, const Command& set) {
  std::vector<uint32_t> targets = find_targets(model, set.text("target"));
  for (const command::Assignment& each : assignments_of(set)) {
    if (each.parameter != dynamics::kTauMinus.name)
      return without_parrots(model, std::move(targets), fmt::format("has no {}", in_quotes(each.parameter)));
  }
  return targets;
}

}  // namespace spikehelm
