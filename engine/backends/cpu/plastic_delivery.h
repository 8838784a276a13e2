#pragma once

#include <map>
#include <memory>

#include "engine/backends/cpu/plastic_batch.h"
#include "engine/backends/cpu/wiring.h"

namespace spikehelm::cpu {

// By tile, and then as the population's plastic_incoming. A block outlasts its group while its tile stays.
using PlasticBlocks = std::map<uint32_t, std::vector<std::shared_ptr<PlasticBlock>>>;

// The plastic synapses into one group of tiles, and the spikes on their way to them.
class PlasticDelivery {
 public:
  // Takes over the blocks of those tiles that `earlier` has, and draws the others.
  PlasticDelivery(const Network& network, const Wiring::Request& request, const PlasticBlocks& earlier,
                  const std::stop_token& stop, BuildTimes& times);

  bool empty() const { return members_.empty(); }
  void list_blocks(PlasticBlocks& blocks) const;

  // Drops all spikes that are on their way, and takes the network's present edits.
  void reset();

  // As in Delivery.
  void receive(std::span<const Spike> spikes, Step now);
  void deliver(Step step, int32_t* sums);
  uint64_t rows_due(Step now, uint32_t steps) const;

  // Tells the synapses what the group's own neurons have emitted in a step.
  void note_spikes(std::span<const Spike> emitted, Step step);

  // Adds to `work`, and to the events and the relative cost of each tile of the group.
  void take_sample(Work& work, std::span<TileSample> tiles, std::span<double> costs);

  bool has_runaway() const { return batch_.has_runaway(); }

 private:
  struct Member {
    std::shared_ptr<PlasticBlock> block;
    uint32_t place = 0;  // of its tile in the group
    kernel::SumSlots slots;
    bool is_dense = false;  // every source has one row, with the same delay, so none need be looked up
    uint64_t events = 0, rows = 0;  // since the last sample
  };

  struct DueRow {
    uint32_t member = 0, row = 0;
  };

  void sort_by_member(std::vector<DueRow>& due);
  dynamics::RowStart prefetch(std::span<const DueRow> coming) const;

  const Network& network_;
  std::vector<Member> members_;
  std::vector<std::vector<uint32_t>> by_source_;     // the members that each population feeds
  std::multimap<uint32_t, PlasticBlock*> learning_;  // by tile
  std::vector<std::vector<DueRow>> due_;             // a ring of steps
  std::vector<DueRow> unsorted_;                     // these two are kept only for their room
  std::vector<size_t> next_places_;
  PlasticBatch batch_;
};

}  // namespace spikehelm::cpu
