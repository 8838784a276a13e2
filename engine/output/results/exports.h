// The formats of `spikehelm export`. Each streams, so its memory does not grow with the length of the run.
#pragma once

#include "engine/output/results/stored_run.h"

namespace spikehelm::results {

struct ExportRequest {
  StoredRun run;
  std::filesystem::path out;  // empty for standard output
  bool force = false;
  std::optional<double> bin_ms;
};

// Call these inside write_text.
void export_csv(const ExportRequest& request);
void export_nest(const ExportRequest& request);
void export_rates(const ExportRequest& request);
void export_voltages(const ExportRequest& request);

}  // namespace spikehelm::results
