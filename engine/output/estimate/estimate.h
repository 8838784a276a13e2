// Predicts a job's memory for any number of ranks, without building it.
#pragma once

#include "engine/backends/prediction.h"
#include "engine/balance/placement.h"

namespace spikehelm::planning {

struct JobShape {
  uint32_t ranks = 1;
  Hardware hardware;
  PlacementKind placement = PlacementKind::balanced;
};

// One memory of the rank that needs the most of it.
struct Peak {
  uint32_t rank = 0;
  Bytes held;
  uint64_t scratch = 0;
  uint64_t process = 0;  // on the host: the program and the model, and on rank 0 the statistics

  uint64_t total() const { return held.total() + scratch + process; }
};

struct LevelEstimate {
  Peak host, device;
  std::optional<uint32_t> fewest_gpus;  // empty if none was asked for, or no number is enough
};

struct Estimate {
  std::string model;
  uint64_t neurons = 0, synapses = 0;
  JobShape job;
  std::optional<uint64_t> gpu_bytes;
  ByLevel<LevelEstimate> levels;
  std::vector<std::string> notes;
};

// With `gpu_bytes`, it also looks for the fewest GPUs of that size, one to a rank.
Estimate estimate(const Network& network, const JobShape& job, std::optional<uint64_t> gpu_bytes = {});

// The rank with the most synapses.
uint32_t fullest_rank(const Network& network, const Placement& placement, uint32_t ranks);

}  // namespace spikehelm::planning
