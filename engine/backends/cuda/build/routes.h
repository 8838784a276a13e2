#pragma once

#include "engine/backends/cuda/build/context.h"
#include "engine/network/backend.h"

namespace spikehelm::cuda {

// The tables from which the device learns which ranks need a spike. Building them takes no message.
struct Routes {
  Routes(const BuildContext& context, const Share& share);

  uint64_t device_bytes() const { return first_route.bytes() + routes.bytes() + needed.bytes(); }

  Placement placement;
  Routing ranks;
  Array<uint32_t> first_route;
  Array<RouteView> routes;
  Array<uint32_t> needed;
};

}  // namespace spikehelm::cuda
