// The two kinds of list that a model file can name: synapses and input spikes.
#pragma once

#include "engine/model/model.h"
#include "engine/formats/toml/table_reader.h"

namespace spikehelm {

// `section` is the from_file projection in the model file, and `projection` what has been read of it.
std::vector<ListedSynapse> read_synapse_list(const TomlValue& section, const Projection& projection,
                                             std::optional<double> weight_scale, const Model& model,
                                             TableContext& context);

// `section` is the spike_source in the model file. The result is in order.
std::vector<InputSpike> read_spike_list(const TomlValue& section, const Population& population,
                                        TableContext& context);

}  // namespace spikehelm
