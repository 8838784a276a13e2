// The traffic that can be laid on a machine.
#pragma once

#include <memory>
#include <variant>

#include "engine/protocol/collective/spec.h"
#include "engine/teaching/machine/spread.h"

namespace spikehelm {

// `ranks` keeps the recorded ranks and their messages. `tiles` places the tiles on the nodes afresh.
enum class Mapped { ranks, tiles };

template <>
struct Names<Mapped> {
  static constexpr std::string_view what = "mapping";
  static constexpr std::array all = {"ranks", "tiles"};
};

// A run's mean exchange of spikes, as a single round.
struct SpikeTraffic {
  std::shared_ptr<const RunProfile> profile;
  Mapped mapped = Mapped::ranks;

  bool operator==(const SpikeTraffic&) const = default;
};

using Pattern = std::variant<std::monostate, CollectiveSpec, SpikeTraffic>;

// Neighbouring ranks share a node if they must, and otherwise lie evenly spaced.
constexpr uint32_t node_of_rank(uint32_t rank, uint32_t ranks, uint32_t nodes) {
  return uint64_t{rank} * nodes / ranks;
}

// Both throw InputError if the pattern does not fit.
void send_pattern(Flow& flow, const Pattern& pattern);
std::string describe_mapping(const Pattern& pattern, uint32_t nodes);  // a sentence on what lies where

void send_spread(Flow& flow, const RunProfile& profile, const Spread& spread);

}  // namespace spikehelm
