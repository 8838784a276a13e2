#pragma once

#include "engine/model/options.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// The text of report.json. For a branch, `fork_ms` is where the next line leaves it.
std::string report_json(const Summary& summary, const ModelOptions& options,
                        const std::vector<Outcome>& commands, std::optional<double> fork_ms = {});

// A few lines for people.
std::string summarise(const Summary& summary, const std::filesystem::path& folder);

}  // namespace spikehelm
