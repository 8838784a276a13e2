// What `set`, `scale` and `drive` have made of a model. The model itself never changes.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

struct PopulationEdits {
  using Parameters = std::map<std::string, double, std::less<>>;

  Parameters parameters;
  // The parameters before a `set`, for one step, if they weigh input that had fallen due already.
  std::optional<Parameters> for_due_input;
  std::map<uint32_t, double> weight_factors;  // by source population; none is 1
  double drive_factor = 1;
  bool splits_channels = false;  // it has an input channel for each sign, although the model needs only one

  bool operator==(const PopulationEdits&) const = default;
};

using Edits = std::vector<PopulationEdits>;  // by population

// The population as a model file would have to describe it.
Population edited_population(Population population, const PopulationEdits& edits);

}  // namespace spikehelm
