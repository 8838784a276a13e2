#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "engine/backends/cpu/length_table.h"
#include "engine/backends/cpu/row_index.h"
#include "engine/base/memory.h"
#include "engine/network/backend.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/row_drawer.h"

namespace spikehelm::cpu {

struct DrawnBlock {
  RowDrawer drawer;
  BlockDecoder decoder;
  std::optional<uint16_t> first_weight;  // of its table in Wiring::drawn_weights(), if that had room
};

struct Bundle {
  BundlePlan plan;
  uint64_t synapses = 0;

  // If it is stored. A switch between stored levels makes a new index over the same rows.
  std::shared_ptr<const Buffer> rows;
  RowIndex index;
  const int32_t* weights = nullptr;  // by code, for rows of pieces

  // If it is drawn again at each spike.
  std::vector<DrawnBlock> drawn;
  LengthTable lengths;
};

// The synapses into one group of tiles, at one memory level. It never changes once built.
class Wiring {
 public:
  struct Request {
    std::span<const uint32_t> tiles;
    ListedSynapses& listed;
    MemoryLevel level = MemoryLevel::starts;
    const Wiring* earlier = nullptr;                   // of the same tiles at another level, if there is one
    const std::vector<double>* local_share = nullptr;  // by population, the part of it that this rank owns
    std::atomic<uint64_t>* drawn = nullptr;            // counts the synapses as they are drawn
  };

  Wiring(const Network& network, const Request& request, const std::stop_token& stop, BuildTimes& times);

  MemoryLevel level() const { return level_; }
  const std::vector<Bundle>& bundles() const { return bundles_; }

  // The positions in bundles() of those that a source population feeds.
  std::pair<uint32_t, uint32_t> bundles_of(uint32_t population) const {
    return {first_bundle_[population], first_bundle_[population + 1]};
  }

  // The tables of the drawn blocks, end to end, so that a queued event needs only 16 bits for its weight.
  const std::vector<int32_t>& drawn_weights() const { return drawn_weights_; }

  uint32_t steps_per_piece() const { return steps_per_piece_; }  // the most of any stored bundle
  uint32_t longest_piece_delay() const { return longest_piece_delay_; }
  uint32_t longest_event_delay() const { return longest_event_delay_; }
  uint32_t longest_wide_delay() const { return longest_wide_delay_; }
  uint64_t synapse_bytes() const { return synapse_bytes_; }
  uint64_t index_bytes() const { return index_bytes_; }

 private:
  void store(const Network& network, Bundle& bundle, const Bundle* earlier, ListedSynapses& listed,
             const std::stop_token& stop, std::atomic<uint64_t>& drawn);
  void keep_lengths(const Network& network, Bundle& bundle);
  std::optional<uint16_t> place_weights(const Network& network, uint32_t projection);

  MemoryLevel level_;
  std::vector<Bundle> bundles_;
  std::vector<uint32_t> first_bundle_;
  std::vector<uint32_t> drawn_tables_;  // their numbers in the network
  std::vector<int32_t> drawn_weights_;
  uint32_t steps_per_piece_ = 1;
  uint32_t longest_piece_delay_ = 0, longest_event_delay_ = 0, longest_wide_delay_ = 0;
  uint64_t synapse_bytes_ = 0, index_bytes_ = 0;
};

}  // namespace spikehelm::cpu
