// The ways to put a number on traffic, and the kinds into which its bytes fall.
#pragma once

#include <array>

#include "ui/plot/plot.h"
#include "ui/store/volume.h"

namespace spikehelm::ui {

enum class Measure { bytes, useful, unneeded, padding, spikes, messages };

inline constexpr std::array kMeasures = {Measure::bytes,   Measure::useful, Measure::unneeded,
                                         Measure::padding, Measure::spikes, Measure::messages};

Quantity quantityOf(Measure measure);
double amountOf(const Volume& volume, Measure measure);  // in that quantity's unit
inline bool restsOnNeeded(Measure measure) {
  return measure == Measure::useful || measure == Measure::unneeded;
}

struct BytePart {
  KeyEntry kind;
  double bytes = 0;
};

// Useful, unneeded and padding; or spikes and padding, if what was needed is not known.
std::vector<BytePart> partsOf(const Volume& volume, bool counts_needed);

QString formatShare(double share);                                // never rounded to all or nothing
QString describeParts(const Volume& volume, bool counts_needed);  // 71% useful, 27% unneeded, 2% padding
QString formatTraffic(double bytes);                              // 1.23 MB

}  // namespace spikehelm::ui
