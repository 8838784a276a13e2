// Where one algorithm of a collective overtakes the others.
#pragma once

#include "engine/protocol/collective/link_model.h"

namespace spikehelm {

// One algorithm's times, at each size or rank count of a sweep.
struct Timings {
  std::string name;
  std::vector<double> seconds;
};

struct Sweep {
  std::vector<double> at;  // ascending
  std::vector<Timings> timings;
};

struct Crossover {
  double at = 0;
  std::string from, to;  // the quickest before it, and after it
};

enum class Varied { bytes, ranks };

// An algorithm takes the lead only if it is quicker by the factor `margin`, so that noise makes no crossover.
// A time is linear in the size, so a crossover is placed between two sizes. Among rank counts, it is the
// first at which the new leader leads.
std::vector<Crossover> find_crossovers(const Sweep& sweep, Varied varied, double margin);

// For every algorithm of the collective. What is varied replaces the spec's bytes, or `ranks`.
Sweep model_sweep(CollectiveSpec spec, uint32_t ranks, Varied varied, const std::vector<double>& at,
                  const LinkModel& link);

}  // namespace spikehelm
