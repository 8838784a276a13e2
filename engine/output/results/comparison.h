#pragma once

#include "engine/output/results/stored_run.h"

namespace spikehelm::results {

// Two runs side by side. Populations are matched by name, and neurons by node id.
struct RunComparison {
  enum class Verdict { identical, same_while_both_last, different };

  struct FirstDifference {
    double time_ms = 0;
    std::string population;
    uint64_t node_id = 0;
    bool in_a = false;  // which run has the spike
  };
  struct Setting {
    std::string key, a, b;
  };
  struct Pair {
    std::optional<PopulationSummary> a, b;  // at least one

    const std::string& name() const { return a ? a->name : b->name; }
  };
  struct Side {
    std::string folder;
    StoredReport report;

    double end_ms() const;
  };

  Side a, b;
  Verdict verdict = Verdict::different;
  bool by_spikes = false;  // and otherwise by the reports' digests
  bool same_populations = false;
  std::optional<FirstDifference> first_difference;  // in the time that both runs cover
  std::vector<Setting> settings;                    // those that differ
  std::vector<Pair> populations;                    // A's in order, then those of B alone
};

// Throws InputError for a run that is damaged, or unfinished unless `partial` is set.
RunComparison compare(const StoredRun& a, const StoredRun& b, bool partial);

std::string to_text(const RunComparison& comparison);
std::string to_json(const RunComparison& comparison);

}  // namespace spikehelm::results
