#pragma once

#include <atomic>
#include <cstdint>

namespace spikehelm::cpu {

// The synapses that this process's builders have drawn, or counted for redrawing. It serves to show progress.
inline std::atomic<uint64_t> drawn_synapses = 0;

}  // namespace spikehelm::cpu
