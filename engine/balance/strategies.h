// The ways to choose a new placement. Each is a pure function.
#pragma once

#include "engine/balance/workload.h"
#include "engine/network/network.h"
#include "engine/protocol/settings.h"

namespace spikehelm {

Placement propose(Strategy strategy, const Network& network, const Workload& work);

// The tiles along a Hilbert curve through their areas' positions. Areas with none follow in model order. The
// tiles of sheets follow their own curve.
std::vector<uint32_t> curve_order(const Network& network);

// Gives each rank in turn a run of `order`, such that the longest time is the least possible.
Placement cut_curve(std::span<const uint32_t> order, const Workload& work);

// Cuts the graph of spike traffic with METIS, into parts whose costs suit the ranks' speeds.
Placement cut_graph(const Network& network, const Workload& work);

// Moves single tiles so that no rank's time passes `longest`, where that can be done, and so that less is
// sent.
Placement refine_cut(const Network& network, const Workload& work, Placement placement, double longest);

// Exchanges whole parts among ranks of one speed, so that many bytes stay where they are.
Placement keep_owners(Placement parts, const Workload& work);

// A tile's part of Workload::spikes.
double spikes_of(const Network& network, const Workload& work, uint32_t tile);

// How many of Workload::spikes the p2p exchange is expected to carry, counted once for each receiver.
double cut_traffic(const Network& network, const Workload& work, const Placement& placement);

}  // namespace spikehelm
