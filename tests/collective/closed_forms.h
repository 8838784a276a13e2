// The rounds, messages and bytes of every algorithm, as docs/collectives.md gives them. No schedule is used.
#pragma once

#include <bit>

#include "engine/protocol/collective/recognition.h"

namespace spikehelm::test {

// The bytes of these have a closed form only for root 0, and for blocks that the ranks divide.
inline bool depends_on_root(const CollectiveSpec& spec) {
  const bool deals_out = spec.collective == Collective::scatter || spec.collective == Collective::gather;
  return spec.algorithm == Algorithm::scatter_allgather ||
         (deals_out && spec.algorithm == Algorithm::binomial);
}

inline Effort closed_form(const CollectiveSpec& spec, uint64_t p) {
  using enum Collective;
  using enum Algorithm;
  if (p == 1) return {};
  const Collective c = spec.collective;
  const uint64_t b = c == barrier ? 0 : reduces(c) ? (spec.bytes + 3) / 4 * 4 : spec.bytes, s = spec.segments;
  const uint64_t log = std::bit_width(p - 1), q = std::bit_floor(p), e = p - q, k = std::bit_width(q) - 1;
  const uint64_t extra = e > 0 ? 2 : 0, pairs = p * (p - 1);
  uint64_t ones = 0;
  for (uint64_t rank = 0; rank < p; ++rank) ones += std::popcount(rank);
  const uint64_t depth = spec.algorithm == binomial ? log : p - 1;
  switch (spec.algorithm) {
    case pipelined:
      return {p + s - 2, s * (p - 1), (p - 1) * b};
    case scatter_allgather:
      return {log + p - 1, p * p - 1, (p - 1) * b + ones * b / p};
    case dissemination:
      return {log, p * log, 0};
    case bruck:
      return {log, p * log, (c == alltoall ? p * ones : pairs) * b};
    case pairwise:
      return {p - 1, pairs, pairs * b};
    case rabenseifner:
      return {2 * k + extra, 2 * q * k + 2 * e, 2 * (p - 1) * b};
    case recursive_halving:
      return {k + extra, q * k + 2 * e, (pairs + e) * b};
    case recursive_doubling: {
      const uint64_t messages = c == scan ? p * log - std::bit_ceil(p) + 1 : q * k + 2 * e;
      return {c == scan ? log : k + extra, messages, (c == allgather ? pairs : messages) * b};
    }
    default:
      break;
  }
  if (c == broadcast || c == reduce || c == scan) return {depth, p - 1, (p - 1) * b};
  if (c == scatter || c == gather)
    return {depth, p - 1, b * (spec.algorithm == linear ? p - 1 : spec.algorithm == ring ? pairs / 2 : ones)};
  if (c == alltoall)
    return spec.algorithm == linear ? Effort{1, pairs, pairs * b} : Effort{p - 1, pairs, p * pairs / 2 * b};
  if (spec.algorithm != ring) return {2 * depth, 2 * (p - 1), (c == allgather ? pairs : 2 * (p - 1)) * b};
  return c == allreduce ? Effort{2 * (p - 1), 2 * pairs, 2 * (p - 1) * b} : Effort{p - 1, pairs, pairs * b};
}

}  // namespace spikehelm::test
