#include "engine/network/edits.h"

namespace spikehelm {

Population edited_population(Population population, const PopulationEdits& edits) {
  for (const auto& [name, value] : edits.parameters) population.params[name] = value;
  for (PoissonDrive& drive : population.poisson) drive.rate_hz *= edits.drive_factor;
  return population;
}

}  // namespace spikehelm
