#pragma once

#include "engine/base/aligned.h"
#include "engine/kernel/wide_weight.h"
#include "engine/network/plastic_block.h"

namespace spikehelm::cpu {

// Carries out the events of some rows of one plastic block together.
//
// Each synapse has its own number of pairings, so a loop over them would be mispredicted at every turn, and
// lanes would wait for the longest. The pairings are listed in rounds instead, without a branch: first the
// newest of each synapse, then the one before, and so on. The rounds are then applied from last to first.
class PlasticBatch {
 public:
  // A row may be added only once between two calls of finish().
  void add(PlasticBlock& block, uint32_t row, Step emitted);
  bool is_full() const { return synapses_ >= kSynapses; }

  // Changes the weights and adds them to the sums. Returns false if one has run away.
  bool finish(PlasticBlock& block, const kernel::Kernels& kernels, kernel::SumSlots slots, int32_t* sums);

  uint64_t bytes() const;

 private:
  static constexpr uint32_t kSynapses = 192;  // with their pairings, they stay in the first-level cache

  struct Row {
    uint32_t first = 0, length = 0;  // in the block
    float share = 0;
    float trace = 0;    // of the source, just after its last spike
    int64_t since = 0;  // the target's spikes after this step are paired with that one
  };

  // A spike of a synapse's target that potentiates it.
  struct Pairing {
    uint32_t synapse = 0, entry = 0, row = 0;
  };

  // The arrays of a dynamics::PairingTask.
  struct Operands {
    AlignedVector<float> weights, traces, time_constants;

    void make_room(size_t count);
  };

  void look_up_targets(const PlasticBlock& block, int64_t until);
  void list_earlier_pairings(const PlasticBlock& block);
  void learn(const PlasticBlock& block, const kernel::Kernels& kernels);
  void make_room_for_pairings(size_t count);

  std::vector<Row> rows_;
  uint32_t synapses_ = 0;
  size_t pairing_count_ = 0;
  std::vector<Pairing> pairings_;
  std::vector<size_t> round_ends_;
  Operands depression_, potentiation_;  // by synapse, and by pairing
};

}  // namespace spikehelm::cpu
