// Chooses, from the model alone, the cheapest numbers that keep its results. docs/models.md gives the rules.
#pragma once

#include <vector>

#include "engine/model/model.h"

namespace spikehelm {

// An ordinary weight must fit beside a target and a delay in eight bytes.
constexpr int kWeightBits = 28;

struct PopulationPrecision {
  bool doubles = false;  // whether its neurons are integrated in double precision

  // The weight of an integer 1: a power of two, so coarse that no sum can overflow even if every source fires
  // at once.
  double weight_unit = 1;
  double wide_unit = 0;  // the same for its 64-bit sums; 0 if it has none

  bool has_wide_sums() const { return wide_unit > 0; }
};

struct Precision {
  std::vector<PopulationPrecision> populations;
  std::vector<bool> wide;  // by projection; see kernel/wide_weight.h
};

// Throws InputError if a population's weights lie too far apart even for 64 bits.
Precision choose_precision(const Model& model);

}  // namespace spikehelm
