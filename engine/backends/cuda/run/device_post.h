#pragma once

#include <functional>

#include "engine/backends/cuda/build/routes.h"
#include "engine/backends/cuda/build/wiring.h"
#include "engine/backends/cuda/run/holding.h"

namespace spikehelm::cuda {

// The buffers through which spikes enter and leave the device. They grow to fit and stay grown, so no spike
// is dropped and a steady run allocates nothing. MPI gets pinned memory, or the device's if it can read that.
// Open MPI's non-blocking collectives never can, so the first call on their behalf moves to pinned memory.
class DevicePost final : public SpikeBuffers {
 public:
  static constexpr uint32_t kFirstRoom = 16;

  // Calls on_move() whenever a buffer has moved, as graphs hold their addresses.
  DevicePost(const Queue& queue, const Holding& holding, const Wiring& wiring, const Routes& routes,
             bool mpi_reads_device, std::function<void()> on_move);

  const Routing& routing() const override { return routes_.ranks; }
  void reserve(size_t own, size_t arriving) override;
  std::span<const Spike> own() override { return {sample_.address(), emitted_}; }
  std::span<const std::span<const Spike>> pack() override;
  std::span<const std::span<const Spike>> pack_together() override;
  void take_in(std::span<const Spike> spikes) override;
  Spike* make_room(size_t count) override;
  Spike* make_room_for_all(size_t count) override;

  // Moves what has arrived into the orders of the next graph.
  void hand_over(Orders& orders);

  // After a graph has logged this many spikes: fetches what did not fit, and packs again if need be.
  void settle(uint32_t spikes);

  Begin begin(Span<Orders> given) const;
  Pack packing() const;
  Finish finish(uint32_t windows, Span<Results> results) const;
  Span<Spike> inbox() const { return inbox_.span(); }
  Span<RowJob> jobs(uint32_t set) const { return jobs_[set].span(); }

  void add_bytes(Footprint& held) const;

 private:
  void grow_arrivals(uint64_t size);
  void pack_again();
  void move_to_host();

  const Queue& queue_;
  const Holding& holding_;
  const Wiring& wiring_;
  const Routes& routes_;
  Memory wire_memory_;
  std::function<void()> on_move_;

  Array<Spike> arrived_, inbox_, sample_, outboxes_;
  std::array<Array<RowJob>, kRowSets> jobs_;
  Array<uint32_t> counts_, reported_counts_;
  std::vector<std::span<const Spike>> packed_;
  uint32_t arrivals_ = 0, emitted_ = 0, room_ = kFirstRoom;
};

}  // namespace spikehelm::cuda
