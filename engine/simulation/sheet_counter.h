#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/network.h"
#include "engine/network/spike.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

// Counts the spikes of spatial populations by cell of their sheet, for the frames. Without a sheet it does
// nothing.
class SheetCounter {
 public:
  explicit SheetCounter(const Network& network);

  void describe(RunInfo& run) const;

  // All ranks call it together, each with its own spikes of the steps after `begin`. Rank 0 gets the sums.
  void count(std::span<const Spike> spikes, Step begin, Step end, const Communicator& world,
             Frame& frame) const;

 private:
  static constexpr uint32_t kNoSheet = ~0U;

  uint32_t cell_of(uint32_t sheet, uint32_t place) const;  // among the cells of all sheets

  const Network& network_;
  std::vector<SheetInfo> sheets_;
  std::vector<uint32_t> first_cells_;  // by sheet
  std::vector<uint32_t> sheet_of_;     // by population
  uint32_t cells_ = 0;
};

}  // namespace spikehelm
