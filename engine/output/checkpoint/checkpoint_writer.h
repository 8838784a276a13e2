// All ranks write a checkpoint together, each at its own places in one file. The file gets its name once the
// disk has all of it. A failure throws SharedFailure, and leaves nothing behind.
#pragma once

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/checkpoint/folder_access.h"
#include "engine/output/results/journal.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {

// `run` and `past` count only on rank 0.
void write_checkpoint(const FolderAccess& access, const std::filesystem::path& run_folder,
                      Simulation& simulation, const SavedRun& run, const SavedPast& past);

// Copies another run's checkpoint. The ranks that have a `worker` see both folders, and divide the work.
void copy_checkpoint(const FolderAccess& access, const std::filesystem::path& run_folder,
                     const std::filesystem::path& source, Step step, std::optional<results::Worker> worker);

}  // namespace spikehelm
