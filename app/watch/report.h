#pragma once

#include "app/watch/collector.h"

namespace spikehelm::watch {

// The report.json of a watched program, which docs/watch.md describes.
std::string report_json(const Collector& collector, const std::vector<std::string>& command, int exit_status);

// A few lines for the terminal.
std::string summarise(const Collector& collector);

}  // namespace spikehelm::watch
