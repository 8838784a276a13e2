#pragma once

#include <filesystem>
#include <optional>

#include "engine/base/descriptor.h"

namespace spikehelm {

struct ClaimedFolder {
  std::filesystem::path path;
  Descriptor lock;  // no other run can use the folder while this is open
};

// Makes an empty run folder. Without a path, it is a new one under runs/. Throws InputError for a folder that
// holds a run that is still going, or an earlier run unless `force` is set.
ClaimedFolder claim_folder(const std::optional<std::filesystem::path>& path, const std::string& name,
                           bool force);

}  // namespace spikehelm
