#pragma once

#include "engine/formats/sonata/node_sets.h"

namespace spikehelm::sonata {

// Adds the spikes of one entry of `inputs` to its virtual nodes, unsorted.
void read_spike_input(Reading& reading, NodeSets& sets, const JsonValue& input, bool is_table);

}  // namespace spikehelm::sonata
