// The form in which static synapses are stored.
#pragma once

#include "engine/backends/cuda/kernels/rows.h"

namespace spikehelm::cuda {

// A synapse with its slot and delay as one number: the offset of its sum in a ring that begins at the step
// after the spike. Delivery needs no more, and no bit is lost between two fields.
struct PlacedSynapse {
  uint64_t offset = 0;
  int32_t weight = 0;
  bool wide = false;

  static constexpr PlacedSynapse from(const Synapse& synapse, uint32_t ring_width) {
    return {uint64_t{synapse.delay() - 1} * ring_width + synapse.slot(), synapse.weight(), synapse.wide()};
  }

  constexpr Synapse synapse(uint32_t ring_width) const {
    return {static_cast<uint32_t>(offset % ring_width), static_cast<uint32_t>(offset / ring_width + 1),
            weight, wide};
  }
};

// Aligned, so that a thread reads it with one instruction.
struct alignas(8) PackedSynapse {
  uint32_t low_place = 0;
  int32_t weight = 0;
};

// A synapse's place is twice its offset, plus one if it is wide. The low bits serve a ring of up to 8 GiB,
// and only rows that reach further have a byte more.
struct SynapseFormat {
  static constexpr uint32_t kLowBits = 32, kHighBits = 8;

  uint32_t ring_width = 0, low_bits = kLowBits;
  bool has_high_places = false;

  static constexpr uint64_t place_of(const PlacedSynapse& placed) {
    return 2 * placed.offset + (placed.wide ? 1 : 0);
  }

  constexpr uint64_t bytes() const { return sizeof(PackedSynapse) + (has_high_places ? 1 : 0); }

  constexpr PackedSynapse packed(const Synapse& synapse) const {
    const uint64_t place = place_of(PlacedSynapse::from(synapse, ring_width));
    return {static_cast<uint32_t>(place & ((uint64_t{1} << low_bits) - 1)), synapse.weight()};
  }
  constexpr uint8_t high_place(const Synapse& synapse) const {
    return static_cast<uint8_t>(place_of(PlacedSynapse::from(synapse, ring_width)) >> low_bits);
  }
};

struct StoredSynapses {
  SynapseFormat format;
  Span<PackedSynapse> packed;
  Span<uint8_t> high_places;

  constexpr bool empty() const { return packed.size == 0; }

  SPIKEHELM_PORTABLE PlacedSynapse placed(uint64_t i) const {
    const PackedSynapse own = packed[i];
    uint64_t place = own.low_place;
    if (format.has_high_places) place |= uint64_t{high_places[i]} << format.low_bits;
    return {place / 2, own.weight, place % 2 == 1};
  }

  // This takes a division, which placed() does not.
  SPIKEHELM_PORTABLE Synapse get(uint64_t i) const { return placed(i).synapse(format.ring_width); }

  SPIKEHELM_PORTABLE void put(uint64_t i, const Synapse& synapse) const {
    packed[i] = format.packed(synapse);
    if (format.has_high_places) high_places[i] = format.high_place(synapse);
  }
};

}  // namespace spikehelm::cuda
