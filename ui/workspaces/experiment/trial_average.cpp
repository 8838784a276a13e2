#include "ui/workspaces/experiment/trial_average.h"

#include <cmath>

#include "engine/protocol/command.h"
#include "ui/store/rounding.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kMostBins = 2000, kMostCells = 100'000;

// The steps in the finest count.
int64_t unitOf(const RunInfo& run, const TrialRows& rows) {
  return rows.groups.by_step ? 1 : std::llround(run.bin_ms / run.dt_ms);
}

double inputMs(const TrialSet& set) {
  const std::optional<Command> command = applied_command({.command = set.command, .applied = true});
  return command ? command->number("duration") : 0;
}

}  // namespace

bool populationsAreAreas(const RunInfo& run) { return run.populations.size() == run.areas.size(); }

TrialRows trialRows(const RunInfo& run, Grouping grouping, const QStringList& names) {
  const bool by_step = run.counts_steps && (grouping == Grouping::areas || populationsAreAreas(run));
  TrialRows rows{names, std::vector<uint64_t>(names.size()), {by_step}};
  rows.groups.group_of.resize(by_step ? run.areas.size() : run.populations.size());
  for (size_t p = 0; p < run.populations.size(); ++p) {
    const PopulationInfo& population = run.populations[p];
    const qsizetype row =
        names.indexOf(text(grouping == Grouping::areas ? run.areas[population.area].name : population.name));
    if (row < 0) continue;
    rows.neurons[row] += population.neurons;
    rows.groups.group_of[by_step ? population.area : p] = row;
  }
  return rows;
}

int64_t binStepsFor(const RunInfo& run, const TrialRows& rows, double wanted_ms, double every_ms) {
  const double most_bins = std::min(kMostBins, kMostCells / std::max<size_t>(rows.neurons.size(), 1));
  const double bin_ms = every_ms / wanted_ms > most_bins ? niceAbove(every_ms / most_bins) : wanted_ms;
  const int64_t unit = unitOf(run, rows);
  return unit * std::llround(std::clamp(bin_ms / (unit * run.dt_ms), 1.0, 1e15));
}

TrialAverage TrialAverager::average(const RunInfo& run, const TrialHistory& history, const TrialSet& set,
                                    uint64_t line, const TrialRows& rows, int64_t bin_steps, double now_ms) {
  const int64_t unit = unitOf(run, rows);
  if (Key key{line, set.command, set.begin_ms, set.every_ms, rows, bin_steps};
      !over_ || key != key_ || now_ms < over_until_ms_) {
    key_ = std::move(key);
    const double unit_ms = unit * run.dt_ms;
    const double period_ms =
        unit == 1 ? set.every_ms : unit_ms * std::max(1.0, std::floor(set.every_ms / unit_ms + 1e-6));
    over_ = {Psth({period_ms, run.dt_ms, bin_steps}, rows.neurons), run.dt_ms, set.every_ms, inputMs(set)};
    over_until_ms_ = 0;
  }
  const auto addNext = [&](TrialAverage& sum) {
    const int64_t onset = std::llround(set.onsets_ms[sum.given++] / run.dt_ms), shift = onset % unit;
    if (!history.addTrial(sum.psth, rows.groups, onset - shift, std::llround(now_ms / run.dt_ms))) return;
    ++sum.counted;
    sum.shift_ms = std::max(sum.shift_ms, shift * run.dt_ms);
  };
  const auto nextOnsetMs = [&](const TrialAverage& sum) {
    return sum.given < set.onsets_ms.size() ? set.onsets_ms[sum.given] : INFINITY;
  };
  const double length_ms = over_->edgeMs(over_->psth.bins().size());
  while (nextOnsetMs(*over_) + length_ms <= now_ms) {
    over_until_ms_ = nextOnsetMs(*over_) + length_ms;
    addNext(*over_);
  }
  TrialAverage all = *over_;
  while (nextOnsetMs(all) <= now_ms) addNext(all);
  return all;
}

}  // namespace spikehelm::ui::experiment
