#pragma once

#include <span>

#include "engine/network/routing.h"

namespace spikehelm {

// Where a back end leaves a window's spikes for the exchange, and takes those of other ranks. The memory may
// be a GPU's, so an exchange hands it to MPI and never looks inside.
class SpikeBuffers {
 public:
  virtual ~SpikeBuffers() = default;

  virtual const Routing& routing() const = 0;

  // Sizes the buffers for windows with so many spikes. They still grow for a larger one.
  virtual void reserve(size_t own, size_t arriving) = 0;

  virtual std::span<const Spike> own() = 0;

  // The part of own() that each of routing().receivers() needs.
  virtual std::span<const std::span<const Spike>> pack() = 0;

  // The same for a collective, with all the parts in one allocation, in order. It is host memory, and so is
  // all room that is made afterwards: Open MPI's non-blocking collectives cannot take a GPU's.
  virtual std::span<const std::span<const Spike>> pack_together() = 0;

  // Copies spikes of other ranks from the host's memory.
  virtual void take_in(std::span<const Spike> spikes) = 0;

  // Room for more spikes from other ranks. It may move what has arrived, so finish each receive first.
  virtual Spike* make_room(size_t count) = 0;

  // Room for all that will arrive in this window, this rank's own spikes among them, which are ignored.
  // It is host memory.
  virtual Spike* make_room_for_all(size_t count) = 0;
};

}  // namespace spikehelm
