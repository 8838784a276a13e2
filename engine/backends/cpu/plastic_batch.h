#pragma once

#include "engine/base/aligned.h"
#include "engine/kernel/wide_weight.h"
#include "engine/network/plastic_block.h"

namespace spikehelm::cpu {

// Carries out the events that are due in one step, for one plastic block after another. It takes several rows
// at a time, so that short ones fill the lanes too.
class PlasticBatch {
 public:
  explicit PlasticBatch(const kernel::Kernels& kernels) : kernels_(kernels) {}

  // Its rows are expected to have so many synapses in all.
  void begin(PlasticBlock& block, Step step, uint64_t synapses, kernel::SumSlots slots, int32_t* sums);
  // As often as its source has fired. `later` is a row that will soon be added.
  void add(uint32_t row, dynamics::RowStart later);
  void finish();

  // The projection of a weight that has run away, if there was one.
  std::optional<uint32_t>& runaway() { return runaway_; }
  bool has_runaway() const { return runaway_.has_value(); }
  uint64_t bytes() const;

 private:
  static constexpr uint32_t kSynapses = 448;  // with their pairings, they stay in the first-level cache

  void find_records(dynamics::PairingRow& row, int64_t until, int64_t interval);
  void learn();
  void make_room(size_t room);
  void transmit(const float* weights, const uint16_t* targets, uint32_t length, float share) const;

  const kernel::Kernels& kernels_;
  PlasticBlock* block_ = nullptr;
  int64_t step_ = 0;
  kernel::SumSlots slots_;
  int32_t* sums_ = nullptr;
  std::optional<uint32_t> runaway_;

  // Where a step has more events than the tile has neurons, each neuron is looked up only once. With more
  // than a vector for each neuron, its trace is decayed only once too.
  bool shares_records_ = false, decays_shared_ = false;
  std::optional<int64_t> shared_until_;
  std::vector<dynamics::TargetRecord> shared_records_;

  struct Waiting {
    uint32_t first = 0;  // in the block
    float share = 0;
  };
  std::vector<Waiting> waiting_;
  std::vector<dynamics::PairingRow> rows_;
  std::vector<dynamics::TargetRecord> own_records_;
  size_t synapses_ = 0;  // with the padding of each row

  // The room of a PairingTask.
  AlignedVector<float> weights_, traces_, source_traces_;
  AlignedVector<int32_t> ages_;
  AlignedVector<uint32_t> spikes_, round_begins_;
  std::vector<uint8_t> masks_;
};

}  // namespace spikehelm::cpu
