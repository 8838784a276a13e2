#pragma once

#include "engine/model/model.h"
#include "engine/model/options.h"
#include "engine/simulation/tally.h"

namespace spikehelm {

// Wall time from the start to the first step, less the back end's own start. What the named phases leave
// over is preparation.
struct Construction {
  double total_s = 0;
  double neurons_s = 0, local_synapses_s = 0, remote_synapses_s = 0;

  double drawing_s() const { return neurons_s + local_synapses_s + remote_synapses_s; }
};

struct Report {
  RunInfo run;
  std::vector<std::string> notes;
  ModelOptions options;
  std::string memory_level, exchange, simd, ended_by;
  Construction construction;
  double backend_start_s = 0;
  std::vector<std::string> backends, devices;  // by rank
  std::vector<uint64_t> peaks;                 // of resident bytes, by rank
  std::vector<LevelNeed> levels;
  Totals totals;
  std::vector<Outcome> commands;
  std::optional<double> resumed_from_ms;
};

// The text of report.json.
std::string to_json(const Report& report);

// A few lines for people.
std::string summarise(const Report& report, const std::filesystem::path& folder);

}  // namespace spikehelm
