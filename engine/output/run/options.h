#pragma once

#include <filesystem>
#include <set>

#include "engine/model/options.h"
#include "engine/simulation/config.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

// What `spikehelm run` was asked for: a simulation's Config, its model, and where its output goes.
// docs/running.md describes each option.
struct RunOptions : Config {
  ModelOptions model;
  std::optional<uint32_t> ranks;
  std::filesystem::path relay_program;
  std::vector<std::string> relay_arguments;  // any of these starts a relay, even if it is not to listen

  std::optional<std::filesystem::path> out;
  bool force = false;
  bool record_spikes = true, record_weights = false;
  std::vector<std::string> recorded_voltages, recorded_variables;
  std::optional<std::vector<SavedNeuron>> kept_recorded;  // by a resumed run, in place of any other choice
  bool show_progress = false;

  // The file from which a checkpoint is to be resumed, if a program has made or changed the model.
  std::optional<std::filesystem::path> saved_model;

  std::optional<std::filesystem::path> resume;
  std::set<std::string> given;  // the names of the options that the user gave, which a checkpoint's yield to
};

// The model's name, or the absolute path of its file, for a run that starts in another working directory.
std::string absolute_model(const ModelOptions& options);

// The words after `spikehelm run` that give the same model, seed, warm-up and records.
std::vector<std::string> model_arguments(const RunOptions& options);

}  // namespace spikehelm
