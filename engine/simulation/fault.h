// What makes it impossible to go on: a neuron that cannot be integrated, or a weight that has run away.
#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/backend.h"

namespace spikehelm {

// The command of the refused outcome that tells viewers of a fault. Its origin is kEngineOrigin.
constexpr std::string_view kFaultCommand = "run";

struct Fault {
  Step last_sound_step = 0;
  std::string text;
};

// False if the model has only linear neurons and static synapses.
bool can_fault(const Model& model);

// All ranks call it together with their work up to `now`, and get the earliest fault of any of them.
std::optional<Fault> agree_on_fault(const Network& network, const Communicator& world, const Work& own,
                                    Step now);

}  // namespace spikehelm
