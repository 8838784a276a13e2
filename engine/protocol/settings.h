// The settings that can be switched while a simulation runs, and their names.
#pragma once

#include "engine/base/names.h"

namespace spikehelm {

enum class MemoryLevel { searched, direct, starts, full, procedural };
enum class ExchangeKind { p2p, allgather, alltoall, ring, recursive_doubling, bruck };
enum class Strategy { knapsack, sfc, graph };
enum class CostSource { counts, timer, device_clock, cupti };

template <>
struct Names<MemoryLevel> {
  static constexpr std::string_view what = "memory level";
  static constexpr std::array all = {"0", "1", "2", "3", "procedural"};
};

template <>
struct Names<ExchangeKind> {
  static constexpr std::string_view what = "exchange";
  static constexpr std::array all = {"p2p", "allgather", "alltoall", "ring", "recursive-doubling", "bruck"};
};

template <>
struct Names<Strategy> {
  static constexpr std::string_view what = "strategy";
  static constexpr std::array all = {"knapsack", "sfc", "graph"};
};

template <>
struct Names<CostSource> {
  static constexpr std::string_view what = "cost source";
  static constexpr std::array all = {"counts", "timer", "device-clock", "cupti"};
};

}  // namespace spikehelm
