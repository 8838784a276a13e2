#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/output/results/layout.h"
#include "engine/simulation/summary.h"

namespace spikehelm::results {

class NodeMap;

constexpr uint64_t kLargestReport = 256 << 20;  // bytes

// What exports and comparisons need of report.json.
struct StoredReport {
  std::string model, state;
  double scale = 1, indegree_scale = 1;
  uint64_t seed = 0;
  double dt_ms = 0;
  Step warmup = 0, end = 0;
  uint64_t spikes = 0, digest = 0;
  bool thalamus = false, plastic = false;
  std::vector<PopulationSummary> populations;
  std::vector<std::string> node_populations;  // one for each of the populations
};

// Throws InputError, which names `path`.
StoredReport parse_report(std::string_view text, const std::filesystem::path& path);

// Adds what a report's readers need beside its figures: the node populations, and a checksum.
std::string complete_report(std::string_view text, const NodeMap& nodes);

// A run folder, for reading.
struct StoredRun {
  std::filesystem::path folder;
  std::optional<StoredReport> report;  // empty if the run has not finished
  bool is_program = false;             // of `spikehelm watch`; it has frames alone, and never a StoredReport

  bool has(std::string_view file) const;

  // Whether the run has not got as far as making this result file, so that readers must join the journal.
  bool has_only_journal_for(std::string_view file) const {
    return !report && !has(file) && has(kJournalFile);
  }
};

// Takes a run folder, or one of its files. Throws InputError if it is neither. It waits for a branch that
// is still being written.
StoredRun open_run(const std::filesystem::path& path);

// The same, but it also takes a watched program's folder.
StoredRun open_run_or_program(const std::filesystem::path& path);

}  // namespace spikehelm::results
