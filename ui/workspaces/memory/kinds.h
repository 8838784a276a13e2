// The kinds of memory that the engine counts, from the bottom of a bar to its top.
#pragma once

#include <QRgb>
#include <array>

#include "engine/protocol/footprint.h"

namespace spikehelm::ui {

struct MemoryKind {
  const char *name, *meaning;
  uint64_t Bytes::*bytes;
  QRgb color;  // from Okabe and Ito's palette, which reads without colour vision
};

inline constexpr std::array kMemoryKinds = {
    MemoryKind{"Synapses", "targets, weights and delays", &Bytes::synapses, 0x56b4e9},
    MemoryKind{"Index", "finds a spike's synapses", &Bytes::index, 0xe69f00},
    MemoryKind{"State", "the neurons' variables", &Bytes::state, 0x009e73},
    MemoryKind{"Buffers", "spikes and input on their way", &Bytes::buffers, 0xcc79a7}};

}  // namespace spikehelm::ui
