// The largest model that the engine takes. docs/models.md states these for users.
#pragma once

#include <cstdint>

#include "engine/dynamics/schema.h"

namespace spikehelm::limits {

constexpr uint64_t kNeurons = 4'000'000'000;  // in all, and so in one population
constexpr uint64_t kSynapses = 1'000'000'000'000'000;
constexpr uint32_t kPopulations = 10'000;
constexpr uint32_t kProjections = 1'000'000;
constexpr uint32_t kSmallestTile = 8, kLargestTile = 4096;
constexpr uint64_t kProjectionSeed = 1'000'000'000'000'000;
constexpr uint32_t kNameBytes = 200;
constexpr uint32_t kDelaySteps = 1'000'000;
constexpr uint32_t kRefractorySteps = 1'000'000;
constexpr double kShortestStepMs = 1e-4, kLongestStepMs = 10;
constexpr double kPoissonMeanPerStep = 1e5;
constexpr double kDurationMs = 1e12;
constexpr double kSmallestScale = 1e-6, kLargestScale = 1e6;  // both factors of a built-in model

}  // namespace spikehelm::limits
