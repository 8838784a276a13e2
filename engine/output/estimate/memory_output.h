// Estimates and dry runs, for people and for programs. docs/memory.md describes the keys.
#pragma once

#include "engine/output/estimate/estimate.h"

namespace spikehelm::planning {

// One rank's share of a pretended job, built and measured.
struct DryRun {
  std::string model, backend, device;
  MemoryLevel level = MemoryLevel::starts;
  uint32_t ranks = 1, rank = 0, threads = 1;
  uint64_t neurons = 0, synapses = 0;  // of the whole model
  uint64_t rank_tiles = 0, rank_neurons = 0, rank_synapses = 0;
  Footprint measured, predicted;  // scratch is not measured
  uint64_t rss_bytes = 0, peak_rss_bytes = 0;
  double construction_s = 0;
  BuildTimes phases;
  std::vector<std::string> notes;
};

std::string to_json(const Estimate& estimate);
std::string to_text(const Estimate& estimate);
std::string to_json(const DryRun& run);
std::string to_text(const DryRun& run);

}  // namespace spikehelm::planning
