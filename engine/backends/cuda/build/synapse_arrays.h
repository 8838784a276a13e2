#pragma once

#include "engine/backends/cuda/device/array.h"

namespace spikehelm::cuda {

// Owns the stored synapses of one set of rows.
struct SynapseArrays {
  SynapseArrays() = default;
  SynapseArrays(const Device& device, SynapseFormat form, uint64_t count)
      : format(form), packed(device, count), high_places(device, form.has_high_places ? count : 0) {}

  StoredSynapses view() const { return {format, packed.span(), high_places.span()}; }
  uint64_t size() const { return packed.size(); }
  uint64_t bytes() const { return packed.bytes() + high_places.bytes(); }

  SynapseFormat format;
  Array<PackedSynapse> packed;
  Array<uint8_t> high_places;
};

}  // namespace spikehelm::cuda
