#pragma once

#include "engine/model/options.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// The text of report.json.
std::string report_json(const Summary& summary, const ModelOptions& options,
                        const std::vector<Outcome>& commands);

// A few lines for people.
std::string summarise(const Summary& summary, const std::filesystem::path& folder);

}  // namespace spikehelm
