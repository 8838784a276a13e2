// What the writer and the reader of checkpoints agree on. A checkpoint's sections are a SavedRun, a
// SavedPast, a TileIndex and then a TileSnapshot for each tile.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/protocol/outcome.h"

namespace spikehelm {

constexpr std::string_view kCheckpointKind = "checkpoint";
constexpr uint32_t kCheckpointFormat = 3;
constexpr uint64_t kSectionsBeforeTiles = 3;

// The commands so far. Earlier periodic checkpoints are left out.
struct SavedPast {
  std::vector<Outcome> outcomes;
  std::string log;  // commands.log, without its first line

  SPIKEHELM_FIELDS(outcomes, log)
};

// Where each tile's section starts, and then where the file ends. The offsets count from the first multiple
// of `alignment` at or after the end of the index. A section may be followed by padding.
struct TileIndex {
  std::vector<uint64_t> offsets;
  uint64_t alignment = 1;

  SPIKEHELM_FIELDS(offsets, alignment)
};

// A hash of all in a model that its spikes and result files depend on. Checkpoints store it, so it must give
// the same for the same model in every later version.
uint64_t fingerprint(const Model& model);

// These two are relative to the run folder. A checkpoint has the second name while it is written.
std::filesystem::path checkpoint_name(Step step);
std::filesystem::path partial_checkpoint_name();

std::optional<Step> step_in_name(const std::filesystem::path& checkpoint);

// The whole checkpoints in a run folder, newest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& run_folder);

// Removes those from that step on, and any half-written one.
void remove_checkpoints(const std::filesystem::path& run_folder, Step from = 0);

}  // namespace spikehelm
