// Names one collective operation.
#pragma once

#include <cstdint>

#include "engine/base/names.h"

namespace spikehelm {

enum class Collective {
  broadcast,
  scatter,
  gather,
  reduce,
  allgather,
  allreduce,
  alltoall,
  scan,
  reduce_scatter,
  barrier
};
enum class Algorithm {
  linear,
  binomial,
  ring,
  recursive_doubling,
  bruck,
  pairwise,
  dissemination,
  pipelined,
  scatter_allgather,
  rabenseifner,
  recursive_halving
};
enum class Operator { sum, max, subtract };

template <>
struct Names<Collective> {
  static constexpr std::string_view what = "collective";
  static constexpr std::array all = {"broadcast", "scatter",  "gather", "reduce",         "allgather",
                                     "allreduce", "alltoall", "scan",   "reduce-scatter", "barrier"};
};

template <>
struct Names<Algorithm> {
  static constexpr std::string_view what = "algorithm";
  static constexpr std::array all = {
      "linear",           "binomial",      "ring",      "recursive-doubling", "bruck",
      "pairwise",         "dissemination", "pipelined", "scatter-allgather",  "rabenseifner",
      "recursive-halving"};
};

template <>
struct Names<Operator> {
  static constexpr std::string_view what = "operator";
  static constexpr std::array all = {"sum", "max", "subtract"};
};

constexpr uint64_t kMostBlockBytes = 16 << 20;
constexpr uint32_t kMostSegments = 1024;

struct CollectiveSpec {
  Collective collective = Collective::broadcast;
  Algorithm algorithm = Algorithm::linear;
  uint32_t root = 0;
  uint64_t bytes = 1024;  // of one block: what one rank has for another, or the vector of a reduction
  Operator op = Operator::sum;
  uint32_t segments = 8;  // of a pipelined broadcast

  bool operator==(const CollectiveSpec&) const = default;
};

constexpr bool has_root(Collective collective) { return collective <= Collective::reduce; }
constexpr bool reduces(Collective collective) {
  return collective == Collective::reduce || collective == Collective::allreduce ||
         collective == Collective::scan || collective == Collective::reduce_scatter;
}

std::vector<Algorithm> algorithms_for(Collective collective);
std::vector<std::string> algorithm_names(Collective collective);

// Throws InputError if the algorithm is not one for this collective.
void check_algorithm(const CollectiveSpec& spec);

}  // namespace spikehelm
