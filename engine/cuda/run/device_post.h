#pragma once

#include "engine/cuda/build/routes.h"
#include "engine/cuda/build/wiring.h"
#include "engine/cuda/run/holding.h"

namespace spikehelm::cuda {

// The buffers through which spikes enter and leave the device. They grow to fit and stay grown, so no spike
// is dropped and a steady run allocates nothing. MPI gets pinned memory, or the device's if it can read that.
class DevicePost final : public SpikePost {
 public:
  static constexpr uint32_t kFirstRoom = 16;

  DevicePost(const Queue& queue, const Holding& holding, const Wiring& wiring, const Routes& routes,
             bool mpi_reads_device);

  const Routing& routing() const override { return routes_.ranks; }
  void reserve(size_t own, size_t arriving) override;
  std::span<const Spike> own() override { return {sample_.address(), emitted_}; }
  std::span<const std::span<const Spike>> pack() override;
  std::span<const std::span<const Spike>> pack_together() override { return pack(); }
  void take_in(std::span<const Spike> spikes) override;
  Spike* make_room(size_t count) override;
  Spike* make_room_for_all(size_t count) override;

  // Moves what has arrived into the orders of the next graph.
  void hand_over(Orders& orders);

  // After a graph has logged this many spikes: fetches what did not fit, and packs again if need be.
  void settle(uint32_t spikes);

  // Whether a buffer has moved since the last call, so that graphs with its address are stale.
  bool take_moved() { return std::exchange(moved_, false); }

  Begin begin(Span<Orders> given) const;
  Pack packing() const;
  Finish finish(uint32_t windows, Span<Results> results) const;
  Span<Spike> inbox() const { return inbox_.span(); }
  Span<RowJob> jobs(uint32_t set) const { return jobs_[set].span(); }

  void add_bytes(Footprint& held) const;

 private:
  void grow_arrivals(uint64_t size);

  const Queue& queue_;
  const Holding& holding_;
  const Wiring& wiring_;
  const Routes& routes_;
  Memory wire_memory_;

  Array<Spike> arrived_, inbox_, sample_, outboxes_;
  std::array<Array<RowJob>, kRowSets> jobs_;
  Array<uint32_t> counts_, reported_counts_;
  std::vector<std::span<const Spike>> packed_;
  uint32_t arrivals_ = 0, emitted_ = 0, room_ = kFirstRoom;
  bool moved_ = false;
};

}  // namespace spikehelm::cuda
