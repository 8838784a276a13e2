#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "engine/balance/placement.h"
#include "engine/output/checkpoint/saved.h"
#include "engine/formats/load.h"
#include "engine/backends/backend_choice.h"
#include "engine/simulation/executor.h"
#include "engine/protocol/command.h"
#include "engine/protocol/script.h"
#include "engine/protocol/settings.h"

namespace spikehelm {

// What `spikehelm run` was asked for. docs/running.md describes each option.
struct RunOptions {
  ModelOptions model;
  uint64_t seed = 1;
  double warmup_ms = 0;
  std::optional<double> duration_ms;

  std::optional<uint32_t> ranks, threads;
  BackendKind backend = BackendKind::automatic;
  bool build_on_host = false;
  std::string simd = "auto";
  MemoryLevel memory_level = MemoryLevel::starts;
  std::optional<uint64_t> memory_limit;
  ExchangeKind exchange = ExchangeKind::p2p;
  ExecutorKind executor = ExecutorKind::out_of_order;
  PlacementKind placement = PlacementKind::balanced;
  std::vector<Pin> pins;
  command::Balance balance;

  std::vector<TimedCommand> script;
  bool listen = false, paused = false;
  std::vector<std::string> relay_arguments;  // any of these starts a relay, even if it is not to listen

  std::optional<std::filesystem::path> out;
  bool force = false;
  bool record_spikes = true;
  std::vector<std::string> recorded_voltages;
  std::optional<std::vector<SavedNeuron>> kept_recorded;  // by a resumed run, in place of any other choice
  bool show_progress = false;

  double checkpoint_every_ms = 0, checkpoint_minutes = 0;  // of model and of wall time; 0 for never
  std::optional<std::filesystem::path> resume;
  std::set<std::string> given;  // the names of the options that the user gave, which a checkpoint's yield to
};

// The steps at which the warm-up and the run end.
struct Timeline {
  Step warmup = 0;
  std::optional<Step> end;  // none if it runs until it is stopped
};

}  // namespace spikehelm
