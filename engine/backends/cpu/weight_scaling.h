#pragma once

#include "engine/backends/cpu/wiring.h"

namespace spikehelm::cpu {

// The factors that edits have put on the weights into one group. Stored rows keep the model's weights, and a
// row may serve several target populations, so the factor is found from the slot as each event is delivered.
class WeightScaling {
 public:
  // One bundle's factors. The copy can stay in registers through a row.
  struct Lookup {
    const uint16_t* target_of_slots = nullptr;
    const double* factors = nullptr;  // by target; null if all are 1
    const int32_t* tables = nullptr;  // for rows of pieces, the weights by target and then code
    bool alike = true;                // whether the first table serves for all targets

    uint32_t target_of(uint32_t slot) const { return target_of_slots[slot / kernel::kBatchLanes]; }
  };

  WeightScaling(const Network& network, const Wiring& wiring, std::span<const uint32_t> tiles);
  WeightScaling(WeightScaling&&) = default;
  WeightScaling& operator=(WeightScaling&&) = default;

  bool is_edited() const { return !lookups_.empty(); }
  const Lookup& of_bundle(uint32_t bundle) const { return lookups_[bundle]; }  // only if is_edited()
  uint64_t bytes() const;

 private:
  Lookup add_bundle(const Network& network, const Bundle& bundle, std::span<const uint32_t> targets);

  std::vector<uint16_t> target_of_slots_;  // for each eight slots, the place of their population in the group
  std::vector<std::vector<double>> factors_;
  std::vector<std::vector<int32_t>> tables_;
  std::vector<Lookup> lookups_;
};

}  // namespace spikehelm::cpu
