#pragma once

#include <filesystem>

#include "engine/output/checkpoint/folder_access.h"

namespace spikehelm {

class Simulation;

// Saves the present weights of the projections that have record_weights, if there are any. All ranks call it
// after a frame, and each holds the synapses of one projection into one tile at a time. The disk has them
// when it returns. If it fails, it leaves nothing behind and throws SharedFailure.
void write_weights(const FolderAccess& access, const std::filesystem::path& folder,
                   const Simulation& simulation);

}  // namespace spikehelm
