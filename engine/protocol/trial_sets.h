// The sets of trials in a run, as its outcomes tell them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/protocol/outcome.h"

namespace spikehelm {

struct TrialNumber {
  uint64_t set = 0, trial = 0;  // both count from 1
};

// Empty unless it is the outcome of one trial that was given.
std::optional<TrialNumber> trial_of(const Outcome& outcome);

// A resumed run's recording may begin within a set. Its count is then 0, and so is its period until two
// trials show it.
struct TrialSet {
  std::string command;  // of each trial
  uint64_t count = 0;   // that was asked for
  double begin_ms = 0, every_ms = 0;
  std::vector<double> onsets_ms;  // of the trials that were given, ascending
};

using TrialSets = std::map<uint64_t, TrialSet>;  // by their numbers

// Takes outcomes in order of time, and passes over those that are not about trials.
void note_trials(TrialSets& sets, const Outcome& outcome);

}  // namespace spikehelm
