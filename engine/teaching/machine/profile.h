// What a run measured, summed up for predictions about other machines.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "engine/protocol/frame.h"
#include "engine/teaching/machine/flow.h"

namespace spikehelm {

// Sums over a stretch of model time.
struct RunProfile {
  struct Sent {
    double messages = 0, bytes = 0;
  };

  explicit RunProfile(RunInfo info);

  // Takes frames that passed check_consistent.
  void add(const Frame& frame);

  double model_s() const { return model_ms / 1000; }
  double useful_s() const;

  RunInfo run;
  double model_ms = 0, wall_s = 0;
  double serial_s = 0;           // rank 0's CPU time for finishing and writing the frames
  std::vector<double> tile_s;    // CPU time
  std::vector<uint32_t> owners;  // by tile, at the end
  std::vector<double> spikes;    // by population

  // Since the last change of exchange or of placement.
  std::string exchange;
  double traffic_ms = 0, needed_spikes = 0;
  std::map<std::pair<uint32_t, uint32_t>, Sent> traffic;  // as in Frame::traffic
};

// `assumed`, with the latency and bandwidth of a ping-pong. Empty for any other outcome.
std::optional<LinkCosts> measured_costs(const Outcome& outcome, LinkCosts assumed = {});

struct RecordedProfile {
  RunProfile profile;
  std::optional<LinkCosts> ping_pong;  // the last
};

// Throws InputError, which names the file.
RecordedProfile read_profile(const std::filesystem::path& recording, double warmup_ms);

}  // namespace spikehelm
