// The ways to put a number on traffic, and the kinds into which its bytes fall.
#pragma once

#include <array>

#include "ui/plot/plot.h"
#include "ui/store/history.h"
#include "ui/store/volume.h"

namespace spikehelm::ui {

enum class Measure { bytes, useful, unneeded, padding, spikes, messages };

inline constexpr std::array kMeasures = {Measure::bytes,   Measure::useful, Measure::unneeded,
                                         Measure::padding, Measure::spikes, Measure::messages};

Quantity quantityOf(Measure measure);
double amountOf(const Volume& volume, Measure measure);  // in that quantity's unit

struct BytePart {
  KeyEntry kind;
  double bytes = 0;
};

// Useful, unneeded and padding, in that order.
std::vector<KeyEntry> kindsOfBytes();
std::vector<BytePart> partsOf(const Volume& volume);

QString formatShare(double share);            // never rounded to all or nothing
QString describeParts(const Volume& volume);  // 71% useful, 27% unneeded, 2% padding

// The traffic of all ranks per model second.
Volume volumeOf(const Trial& trial);
std::optional<Volume> volumeOver(const History& history, TimeRange range);  // empty if it is not known

// "measured", "logical" or both, by the exchanges in use in that time. Empty if it is not known.
QString trafficKinds(const History& history, TimeRange range);

}  // namespace spikehelm::ui
