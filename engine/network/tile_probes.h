// What a back end reads from a tile for the variables that are recorded or watched.
#pragma once

#include "engine/dynamics/reading.h"
#include "engine/model/variables.h"
#include "engine/network/backend.h"

namespace spikehelm {

// The variables that a probe can read in a population, whatever the edits. Watched::variable counts in these.
std::vector<StateVariable> probed_variables(const Network& network, uint32_t population);

// One term of a value. A variable has one for each of its rows, and one for each channel whose input it
// takes.
struct TileProbe {
  dynamics::Reading reading;
  uint32_t column = 0;
  double offset = 0, factor = 1;
};

// In order of neuron, with the terms of a column next to each other.
std::vector<TileProbe> make_probes(const Network& network, uint32_t tile,
                                   std::span<const Watched> watched = {});

// At most, for each neuron that the population records.
uint64_t probes_per_neuron(const Network& network, uint32_t population);

// Appends the values that follow from a step's readings, of which each probe has one.
void add_values(std::span<const TileProbe> probes, const float* readings, Step step,
                std::vector<Potential>& values);

}  // namespace spikehelm
