// The formats of `spikehelm export`. Each streams, so its memory does not grow with the length of the run.
#pragma once

#include "engine/network/time_grid.h"
#include "engine/output/results/stored_run.h"

namespace spikehelm::results {

struct ExportRequest {
  StoredRun run;
  std::filesystem::path out;  // empty for standard output
  bool force = false;
  std::optional<double> bin_ms;
};

// The width of the bins. The source counts spikes in units of `unit` steps, which `what` names for the user.
Step steps_in_bin(const ExportRequest& request, const TimeGrid& grid, Step unit, std::string_view what);

// Call these inside write_text.
void export_csv(const ExportRequest& request);
void export_nest(const ExportRequest& request);
void export_psth(const ExportRequest& request);
void export_rates(const ExportRequest& request);
void export_variables(const ExportRequest& request);
void export_voltages(const ExportRequest& request);
void export_weights(const ExportRequest& request);

}  // namespace spikehelm::results
