#include "engine/balance/policy.h"

#include <algorithm>
#include <numeric>

namespace spikehelm {
namespace {

// A large move is planned on costs that are still changing, and changes them itself.
constexpr uint32_t kCorrections = 2;
constexpr double kShareOfThreshold = 0.3;

constexpr double kFewestSightings = 2, kMostCaution = 64, kShareOfMoveCost = 0.5;

}  // namespace

double needed_gain(const Vigil& vigil, double threshold) {
  return vigil.corrections > 0 ? 1 + kShareOfThreshold * (threshold - 1) : threshold;
}

Vigil after_check(Vigil vigil, const Sighting& sighting, double threshold) {
  const std::vector<double>& times = sighting.times;
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
  const bool worthwhile = sighting.gain > needed_gain(vigil, threshold);
  if (!worthwhile || times[vigil.suspect] <= mean) {
    vigil.sightings = 0;
    vigil.lost_s = 0;
  }
  vigil.suspect = static_cast<uint32_t>(std::ranges::max_element(times) - times.begin());
  vigil.moves = false;
  if (!worthwhile) return vigil;

  ++vigil.sightings;
  vigil.lost_s += sighting.lost_s;
  if (vigil.sightings < kFewestSightings * vigil.caution ||
      vigil.lost_s < kShareOfMoveCost * sighting.move_cost_s * vigil.caution)
    return vigil;
  return {vigil.suspect, 0,   0, sighting.gain > threshold ? kCorrections : vigil.corrections - 1,
          vigil.caution, true};
}

Vigil after_move(Vigil vigil, bool paid) {
  vigil.caution = paid ? 1 : std::min(2 * vigil.caution, kMostCaution);
  return vigil;
}

}  // namespace spikehelm
