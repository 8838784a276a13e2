// The keys node_population and node_ids, with which a model file keeps a SONATA network's names for its
// neurons.
#pragma once

#include "engine/model/model.h"
#include "engine/formats/toml/document.h"

namespace spikehelm {

struct IdRange {
  uint64_t first = 0, last = 0;
};

// The population's node ids, as few ranges as hold them.
std::vector<IdRange> id_ranges(const Population& population);

void read_node_ids(const TomlValue& section, Population& population, MemoryBudget& budget);

// Refuses an id that two parts of one node population share. `root` is what the model was read from.
void check_node_ids_differ(const Model& model, const TomlValue& root);

}  // namespace spikehelm
