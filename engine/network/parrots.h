// Parrots, and other neurons that can emit several spikes in one step.
//
// The integer sums of a neuron's targets are safe only up to a known number of its spikes in a step. A parrot
// is allowed what the model can give it, and some more for stimuli, up to a limit. One that gets more, as in
// a loop that multiplies its spikes, ends the run.
#pragma once

#include <functional>

#include "engine/network/edits.h"
#include "engine/protocol/command.h"

namespace spikehelm {

constexpr uint32_t kMostParrotSpikes = 1024;
constexpr uint32_t kParrotSpikesForStimuli = 16;

// Whether delivery carries a 1 in place of each weight. A plastic synapse needs its weight, and counts
// itself.
inline bool carries_counts(const Model& model, const Projection& projection) {
  return model.populations[projection.target].neuron->counts_spikes && !projection.synapse->plastic();
}

// The most spikes that one neuron may emit in a step, by population. `largest_indegree` is asked only where
// the rule does not fix it. Throws InputError if a parrot's Poisson input alone would pass the limit.
std::vector<uint32_t> count_repeats(const Model& model,
                                    const std::function<double(const Projection&)>& largest_indegree);

// Each throws InputError if the population is one of parrots, and could get more spikes than it has room for.
void check_parrot_stimulus(const Population& population, double rate_hz, double dt_ms);
void check_parrot_drive(const Population& population, const PopulationEdits& edits, double dt_ms);

// The targets of a command that parrots cannot follow. Throws InputError with `cause` if there are no others.
std::vector<uint32_t> without_parrots(const Model& model, std::vector<uint32_t> targets,
                                      std::string_view cause);

// The populations on which a `set` acts. It passes over parrots unless they have all that it assigns.
std::vector<uint32_t> find_set_targets(const Model& model, const Command& set);

}  // namespace spikehelm
