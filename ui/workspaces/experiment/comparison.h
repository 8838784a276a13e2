// The difference between the firing rates of two lines. Populations are those of the run on show, and are
// found in each line by their names.
#pragma once

#include "ui/store/history.h"

namespace spikehelm::ui::experiment {

using Group = std::vector<uint32_t>;  // of populations

// In spikes/s, by column and then population. NaN is for what a line does not have.
struct ComparedRates {
  using Columns = std::vector<std::vector<double>>;

  double left_ms = 0, bin_ms = 1;
  Columns shown, reference, difference;

  double middleOf(size_t column) const { return left_ms + (column + 0.5) * bin_ms; }
};

// A command that only one of the two lines has.
struct OwnCommand {
  const Outcome* outcome = nullptr;
  bool in_reference = false;
};

// It is valid until either history changes.
class Comparison {
 public:
  // Without a reference it gives the rates of the shown line alone.
  Comparison(const RunInfo& run, const History& shown, const History* reference);

  const RunInfo& run() const { return run_; }
  bool hasReference() const { return reference_.history != nullptr; }
  TimeRange common() const;  // the time that both lines have
  TimeRange whole() const;   // the time that either has
  bool hasBoth(uint32_t population) const {
    return shown_.places[population] && reference_.places[population];
  }

  double resolution(TimeRange range) const;  // the narrowest bin that both still have for that time
  // A `bin_ms` of 0 suits the bins to the range. Bins that would be too many are widened.
  ComparedRates rates(TimeRange range, double bin_ms) const;
  double meanOf(const std::vector<double>& by_population, const Group& group) const;  // over its neurons

  std::vector<OwnCommand> ownCommands() const;  // in order of time, without the single trials
  QString caveats() const;                      // why two runs may differ by more than their commands

  // Reads both lines over any part of one range.
  class Reader {
   public:
    Reader(const Comparison& comparison, TimeRange range);

    std::vector<double> shown(TimeRange part) const;
    std::vector<double> reference(TimeRange part) const;
    std::vector<double> difference(TimeRange part) const;  // empty unless both have the same time there

   private:
    const Comparison& comparison_;
    Series shown_, reference_;
  };

 private:
  struct Side {
    const History* history = nullptr;
    std::vector<std::optional<uint32_t>> places;  // of the run's populations in that history

    std::vector<double> ratesOf(const Sample& counts) const;
  };

  const RunInfo& run_;
  Side shown_, reference_;
};

// When each population's spike counts first differ, and by how much on average since the fork. It reads only
// what is new, so it must be made afresh for other lines and after a rewind.
class Divergence {
 public:
  void follow(const Comparison& comparison, double fork_ms);

  double resolutionMs() const { return resolution_ms_; }
  std::optional<double> firstMs(const Group& group) const;  // the end of the first bin that differs
  std::vector<double> meanDifference() const;               // by population

 private:
  double resolution_ms_ = 0, compared_ms_ = 0;
  int64_t next_bin_ = 0;
  std::vector<std::optional<double>> first_ms_;
  std::vector<double> sums_;
};

}  // namespace spikehelm::ui::experiment
