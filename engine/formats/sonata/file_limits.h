// The most that the SONATA reader takes. docs/sonata.md states these for users.
#pragma once

#include "engine/formats/common/file_limits.h"

namespace spikehelm::sonata {

constexpr uint64_t kNodes = 100'000'000;  // this and the next three count the whole network
constexpr uint64_t kEdges = 1'000'000'000;
constexpr uint64_t kInputSpikes = 500'000'000;
constexpr uint64_t kClampedNeurons = 100'000'000;  // summed over the steps of current
constexpr uint64_t kClampSteps = 10'000;           // in one input
constexpr uint64_t kTableBytes = 64 << 20, kTableCells = 20'000'000;
constexpr uint64_t kSmallestEdgePiece = 1 << 16, kLargestEdgePiece = 1 << 22;  // edges read at once
constexpr uint64_t kGroupMembers = 10'000;
constexpr uint64_t kChunkBytes = 256 << 20;
constexpr uint64_t kTextBytes = 4096;  // of a path, a variable's value or a text in an HDF5 file
constexpr int kReferenceDepth = 32;    // of variables, and of compound node sets
using limits::kLargestId;
constexpr uint64_t kEdgeKinds = 10'000;  // combinations of synapse model, parameters and port

}  // namespace spikehelm::sonata
