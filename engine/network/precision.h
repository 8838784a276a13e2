// Chooses, from the model alone, the cheapest numbers that keep its results. docs/models.md gives the rules.
#pragma once

#include <vector>

#include "engine/network/edits.h"

namespace spikehelm {

class Space;

// An ordinary weight must fit beside a target and a delay in eight bytes.
constexpr int kWeightBits = 28;

struct PopulationPrecision {
  bool doubles = false;  // whether its neurons are integrated in double precision

  // The weight of an integer 1: a power of two, so coarse that no sum can overflow even if every source fires
  // at once.
  double weight_unit = 1;
  double wide_unit = 0;  // the same for its 64-bit sums; 0 if it has none

  // The most spikes that one neuron can emit in a step, which the units of its targets allow for.
  uint32_t most_repeats = 1;

  bool has_wide_sums() const { return wide_unit > 0; }
};

// The most that one neuron can receive in one step.
struct InputBound {
  double positive = 0, negative = 0, largest_weight = 0;

  void add(const InputBound& other, double factor = 1);
  double unit(int sum_bits, int weight_bits) const;  // the finest with which no sum can overflow
};

// What the choice took a projection's weights to be.
struct ProjectionInput {
  InputBound bound;
  double typical_weight = 0;  // with its sign, unless they are listed
};

struct Precision {
  std::vector<PopulationPrecision> populations;
  std::vector<bool> wide;  // by projection; see kernel/wide_weight.h
  std::vector<ProjectionInput> inputs;
};

// On the weights that a network holds for one source. They include any change of the target's unit.
struct WeightFactors {
  double ordinary = 1, wide = 1;
};

struct EditedPrecision {
  PopulationPrecision precision;
  std::map<uint32_t, WeightFactors> factors;  // by source population; only those that are not 1
};

// Throws InputError if a population's weights lie too far apart even for 64 bits. A model with sheets needs
// their `space`.
Precision choose_precision(const Model& model, const Space* space = nullptr);

// Chooses again for one edited population, which has the projections `incoming`. Which of them are wide stays
// as it is. Throws InputError if a unit that cannot overflow would round some of the weights badly.
EditedPrecision edit_precision(const Model& model, const Precision& chosen, uint32_t population,
                               std::span<const uint32_t> incoming, const PopulationEdits& edits);

}  // namespace spikehelm
