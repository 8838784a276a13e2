#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spikehelm {

std::vector<double> loads(std::span<const double> costs, std::span<const uint32_t> owners, uint32_t bins);

// The mean load over the largest: 1 is a perfect balance.
double efficiency(std::span<const double> loads);

// Cuts the items, in order, into `bins` runs of about equal cost.
std::vector<uint32_t> split_in_order(std::span<const double> costs, uint32_t bins);

// Moves and swaps items out of the fullest bin until the efficiency is `good_enough` or nothing helps. Items
// keep their present owner unless moving them helps, because a move costs time and memory.
// An item takes `slowness` times its cost in a bin; all bins are alike if that is empty.
std::vector<uint32_t> knapsack(std::span<const double> costs, std::vector<uint32_t> owners, uint32_t bins,
                               double good_enough, std::span<const double> slowness = {});

}  // namespace spikehelm
