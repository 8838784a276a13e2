#include "engine/network/edits.h"

#include "engine/model/poisson_rate.h"

namespace spikehelm {

Population edited_population(Population population, const PopulationEdits& edits) {
  for (const auto& [name, value] : edits.parameters) population.params[name] = value;
  for (PoissonDrive& drive : population.poisson) scale_rates(drive, edits.drive_factor);
  return population;
}

}  // namespace spikehelm
