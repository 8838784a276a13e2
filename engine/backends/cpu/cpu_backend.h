#pragma once

#include "engine/base/backoff.h"
#include "engine/network/backend.h"

namespace spikehelm::cpu {

std::unique_ptr<Backend> make_backend(const Network& network, uint32_t threads, Patience patience);

}  // namespace spikehelm::cpu
