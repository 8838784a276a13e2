// The one list of neurons and the one list of synapses. The first of each is the default. Checkpoints know a
// model by its place, so a new one goes last.
#pragma once

#include <tuple>

#include "engine/dynamics/registry/model_headers.h"

namespace spikehelm::dynamics {

// clang-format off
using NeuronTypes = decltype(std::tuple{
    IafPscExp{},
    IafPscAlpha{},
    IafPscDelta{},
    SpikeSource{},
    IafCondExp{},
    IafCondAlpha{},
    AeifCondExp{},
    AeifCondAlpha{},
    Izhikevich{},
    GlifPsc{},
    ParrotNeuron{},
});

using SynapseTypes = decltype(std::tuple{
    StaticSynapse{},
    StdpSynapse{},
    StdpPlSynapseHom{},
    TsodyksSynapse{},
    Tsodyks2Synapse{},
});
// clang-format on

}  // namespace spikehelm::dynamics
