#pragma once

#include <functional>

#include "engine/backends/cuda/build/routes.h"
#include "engine/backends/cuda/build/wiring.h"
#include "engine/backends/cuda/run/device_tiles.h"

namespace spikehelm::cuda {

// The buffers through which spikes enter and leave the device. They grow to fit and stay grown, so no spike
// is dropped and a steady run allocates nothing. MPI gets pinned memory, or the device's if it can read that.
// Open MPI's non-blocking collectives never can, so the first call on their behalf moves to pinned memory.
class DeviceSpikeBuffers final : public SpikeBuffers {
 public:
  static constexpr uint32_t kFirstCapacity = 16;

  // Calls on_move() whenever a buffer has moved, as graphs hold their addresses.
  DeviceSpikeBuffers(const Queue& queue, const DeviceTiles& device_tiles, const Wiring& wiring,
                     const Routes& routes, bool mpi_reads_device, std::function<void()> on_move);

  const Routing& routing() const override { return routes_.ranks; }
  void reserve(size_t own, size_t arriving) override;
  std::span<const Spike> own() override { return {host_spikes_.address(), emitted_}; }
  std::span<const std::span<const Spike>> pack() override;
  std::span<const std::span<const Spike>> pack_together() override;
  void take_in(std::span<const Spike> spikes) override;
  Spike* make_room(size_t count) override;
  Spike* make_room_for_all(size_t count) override;

  void drop_arrivals() { arrivals_ = 0; }

  // Moves what has arrived into the input of the next graph.
  void pass_arrivals(GraphInput& graph_input);

  // After a chain of graphs has logged this many spikes: fetches what did not fit, and packs again if need
  // be.
  void collect_spikes(uint32_t spikes);

  Begin begin(Span<GraphInput> given) const;
  Pack packing() const;
  Finish finish(uint32_t windows, Span<GraphOutput> output) const;
  Span<Spike> inbox() const { return inbox_.span(); }
  Span<RowJob> jobs(uint32_t set) const { return jobs_[set].span(); }

  void add_bytes(Footprint& held) const;

 private:
  void grow_arrivals(uint64_t size);
  void pack_again();
  void move_to_host();

  const Queue& queue_;
  const DeviceTiles& device_tiles_;
  const Wiring& wiring_;
  const Routes& routes_;
  Memory mpi_memory_;
  std::function<void()> on_move_;

  Array<Spike> arrived_, inbox_, host_spikes_, outboxes_;
  std::array<Array<RowJob>, kRowSets> jobs_;
  Array<uint32_t> counts_, reported_counts_, logged_;
  std::vector<std::span<const Spike>> packed_;
  uint32_t arrivals_ = 0, emitted_ = 0, room_ = kFirstCapacity;
};

}  // namespace spikehelm::cuda
