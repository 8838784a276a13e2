#pragma once

#include <filesystem>
#include <string>

namespace spikehelm::results {

// Writes a run's HDF5 files from its journal, unless they hold more, and returns a line for the user. If the
// journal ends before the run did, it writes what it can and then throws InputError.
std::string recover_run(const std::filesystem::path& folder);

}  // namespace spikehelm::results
