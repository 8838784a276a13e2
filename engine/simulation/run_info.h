// What viewers and the report are told of a run at its start.
#pragma once

#include "engine/simulation/config.h"
#include "engine/simulation/plan.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

RunInfo describe_run(const Network& network, const Config& config, const Plan& plan, uint32_t threads,
                     uint32_t ranks);

// All ranks call it. On rank 0 it adds all their back ends, and their notes on them.
// All ranks call it, each with the cores of its machine.
void describe_nodes(const Communicator& world, const Communicator& host, uint32_t cores, RunInfo& run);

void describe_backends(const Backend& backend, const std::vector<std::string>& notes,
                       const Communicator& world, Summary& summary);

}  // namespace spikehelm
