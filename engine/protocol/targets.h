// What a command's TARGET or SOURCE stands for, which the engine and its viewers must agree on.
#pragma once

#include <span>
#include <string_view>

#include "engine/protocol/frame.h"

namespace spikehelm {

struct TargetCandidate {
  std::string_view name;  // of a population; its area is the part before the first slash
  bool takes_input = true;
};

// Spike sources have no neurons to act on, but they do have spikes and outgoing synapses.
enum class SpikeSources { excluded, included };

// The populations that an area, a population, `all` or a pattern with * stands for, in ascending order. A
// name in the model wins over the other two. Throws InputError if there is none.
std::vector<uint32_t> find_targets(std::span<const TargetCandidate> populations, std::string_view name,
                                   SpikeSources sources);

std::vector<uint32_t> find_targets(const RunInfo& run, std::string_view name,
                                   SpikeSources sources = SpikeSources::excluded);

}  // namespace spikehelm
