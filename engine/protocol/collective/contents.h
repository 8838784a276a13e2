// Follows a schedule on paper: what is in every slot after each round.
#pragma once

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {

// The first number of each rank's vector in a reduction, in real runs too. They are easy to work with by
// hand.
constexpr int32_t first_operand(uint32_t rank) { return static_cast<int32_t>(rank) + 1; }

// Sums and differences wrap round.
int32_t apply_operator(Operator op, int32_t left, int32_t right);

// The ranks' first operands, combined from left to right.
int32_t in_rank_order(Operator op, uint32_t ranks);

struct Content {
  // The rank that the block came from, or that a scatter has it for. A reduction lists its operands' ranks
  // from left to right. An empty slot has none.
  std::vector<uint32_t> origins;
  int32_t value = 0;    // of a reduction's first operands
  std::string formula;  // as in ((1 - 2) - (3 - 4))
};

using Contents = std::vector<std::vector<Content>>;  // by rank and slot

Contents initial_contents(const Schedule& schedule);

// A sender keeps its copy.
void carry_out(const Schedule& schedule, const Round& round, Contents& contents);

}  // namespace spikehelm
