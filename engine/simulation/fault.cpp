#include "engine/simulation/fault.h"

#include "engine/base/text.h"
#include "engine/dynamics/neuron_fault.h"
#include "engine/model/plasticity.h"

namespace spikehelm {
namespace {

std::string explain(dynamics::FaultCause cause, const PopulationPrecision& precision) {
  using enum dynamics::FaultCause;
  if (cause == too_many_spikes) {
    return fmt::format(
        "would emit more than {} spikes in one step, which is its bound; give it less input, and "
        "look for a loop of parrots that multiplies spikes",
        format_count(precision.most_repeats));
  }
  if (cause == fired_twice)
    return "would fire twice in one step; give it a t_ref, less input or a shorter dt_ms";
  if (cause == too_stiff) {
    return "is too stiff to integrate, as a time constant, or C_m over its conductances, is below about "
           "1/30,000 of a step; check its parameters and weights, or use a shorter dt_ms";
  }
  return "has run away, as its potential or its adaptation has left all sensible bounds; check its "
         "parameters "
         "and its input";
}

std::string describe(const Network& network, const NeuronFault& fault) {
  const Tile& tile = network.tiles()[fault.tile];
  const Population& population = network.model().populations[tile.population];
  return fmt::format(
      "at {} ms, neuron {} of {} ({}) {}", network.to_ms(fault.step),
      network.neuron_at(tile.population, tile.first + fault.index), in_quotes(population.name),
      population.neuron->name,
      explain(static_cast<dynamics::FaultCause>(fault.cause), network.population(tile.population).precision));
}

}  // namespace

// The linear neurons are those before the spike source in the registry.
bool can_fault(const Model& model) {
  const uint32_t last_linear = place_in_registry(dynamics::find_neuron_model("spike_source"));
  return has_plastic_synapses(model) || std::ranges::any_of(model.populations, [&](const Population& each) {
           return place_in_registry(each.neuron) > last_linear;
         });
}

std::optional<Fault> agree_on_fault(const Network& network, const Communicator& world, const Work& own,
                                    Step now) {
  std::array<uint64_t, 2> counts = {own.neuron_faults.size(), own.fault.empty() ? 0U : 1U};
  world.add_up(counts);
  if (counts[0] > 0) {
    const NeuronFault first = std::ranges::min(world.all_gather(std::span(own.neuron_faults)));
    return Fault{first.step - 1, describe(network, first)};
  }
  if (counts[1] == 0) return std::nullopt;
  return Fault{now, fmt::format("by {} ms, {}", network.to_ms(now), world.first_text(own.fault))};
}

}  // namespace spikehelm
