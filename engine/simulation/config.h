#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "engine/backends/backend_choice.h"
#include "engine/balance/placement.h"
#include "engine/model/distribution.h"
#include "engine/protocol/command.h"
#include "engine/protocol/script.h"
#include "engine/simulation/executor.h"

namespace spikehelm {

class Simulation;
struct Job;

// What a verb does. All ranks call it at the same step. To refuse, it throws InputError on all ranks, before
// it has changed anything.
using Action = void (*)(Simulation& simulation, const Command& command, Job& job);

// Flags that a signal handler or another thread may raise, on any rank.
struct Interrupts {
  std::atomic<bool> stop = false, checkpoint = false;

  // The simulation's own thread asks this every few milliseconds. If it is true on any rank, the present call
  // returns early on all, and the simulation can go on later.
  std::function<bool()> wants_return;
};

// How a model is to be run. It must be the same on all ranks. docs/running.md describes the choices.
struct Config {
  uint64_t seed = 1;
  double warmup_ms = 0;
  std::optional<double> duration_ms;  // after the warm-up; without one, the run goes on until it is stopped

  std::optional<uint32_t> threads;
  BackendKind backend = BackendKind::automatic;
  bool build_on_host = false;
  std::string simd = "auto";
  MemoryLevel memory_level = MemoryLevel::starts;
  std::optional<uint64_t> memory_limit;
  ExchangeKind exchange = ExchangeKind::p2p;
  ExecutorKind executor = ExecutorKind::out_of_order;
  PlacementKind placement = PlacementKind::balanced;
  std::vector<Pin> pins;
  std::optional<uint32_t> largest_tile;  // by default, as largest_tile_for() chooses it
  command::Balance balance;

  std::map<std::string, Action> actions;  // by verb, as commands::actions() gives them
  std::vector<TimedCommand> script;       // in order of time
  bool listen = false;                    // whether live commands can arrive, and so end a pause
  bool paused = false;
  // Whether run() and apply() may return without a frame unless the run listens. A loop of short calls would
  // otherwise spend most of its time on frames that nobody reads.
  bool defers_frames = false;
  double checkpoint_every_ms = 0, checkpoint_minutes = 0;  // of model and of wall time; 0 for never
  uint64_t rewind_bytes = uint64_t{256}
                          << 20;       // for each rank's snapshots; without any, a rewind starts at 0
  std::vector<std::string> arguments;  // for RunInfo
  Interrupts* interrupts = nullptr;
};

constexpr Step kNever = ~Step{0};

// The steps of a duration that a command gives. Throws InputError if it is too short for one.
inline Step steps_for(double duration_ms, double dt_ms) {
  if (nearest_steps(duration_ms, dt_ms) == 0)
    refuse("{} ms is shorter than one step of {} ms", duration_ms, dt_ms);
  return to_steps(duration_ms, dt_ms);
}

inline Step last_step(const Config& config, const Model& model) {
  if (!config.duration_ms) return kNever;
  return to_steps(config.warmup_ms, model.dt_ms) + to_steps(*config.duration_ms, model.dt_ms);
}

}  // namespace spikehelm
