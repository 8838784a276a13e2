// The exact counts of a watched program, for one frame or for the whole run.
#pragma once

#include "app/watch/program_state.h"
#include "engine/protocol/frame.h"

namespace spikehelm::watch {

struct Counts {
  struct Pair {
    uint64_t messages = 0, bytes = 0;
  };
  using Pairs = std::map<std::pair<uint32_t, uint32_t>, Pair>;  // by sender and receiver

  std::map<uint16_t, CallSample> calls;  // by site, and without their names
  Pairs traffic, library_traffic;
  std::map<std::string, std::map<uint32_t, PhaseSample>> phases;  // by name and rank
  std::array<uint64_t, tap::kSizeClasses> sizes{};
  uint64_t dropped_calls = 0;

  // The report's sites must be the program's. Traffic is summed over blocks of `per_block` ranks.
  void add(uint32_t rank, const tap::Report& report, uint32_t per_block);

  // The `most` sites that took longest, and then one entry for each function's other sites.
  std::vector<CallSample> list_calls(const std::vector<Site>& sites, size_t most) const;

  void describe(const std::vector<Site>& sites, Frame& frame) const;
};

}  // namespace spikehelm::watch
