#pragma once

#include "engine/cuda/run/device_post.h"
#include "engine/cuda/run/inputs.h"

namespace spikehelm::cuda {

// Runs steps by replaying graphs. A rank that sends no spikes runs up to kLongestAdvance steps in one graph,
// with no word to the host. Any other runs a window, and delivers its own spikes while the others travel.
class Stepper {
 public:
  Stepper(const Queue& queue, const Network& network, const Holding& holding, const Wiring& wiring,
          const Routes& routes, bool mpi_reads_device);

  DevicePost& post() { return post_; }

  // Rebuilds the pending input of a new Holding.
  void replay(std::span<const Spike> history, Step now);

  // Returns how many steps ran: fewer than `steps` if they are no power of two of windows, or the log filled
  // up. Their spikes are in post().own().
  uint32_t run(Step now, uint32_t steps, const Stimuli& stimuli);

  void time_tiles(bool timed);
  void forget_graphs();  // before anything moves that they hold the address of

  void add_bytes(Footprint& held) const;

 private:
  uint32_t run_graph(Orders orders);
  std::vector<Launch> plan_graph(uint32_t windows, bool with_arrivals) const;
  void plan_delivery(uint32_t window, std::vector<Launch>& launches) const;
  bool sends() const { return !post_.routing().receivers().empty(); }

  const Queue& queue_;
  const Network& network_;
  const Holding& holding_;
  const Wiring& wiring_;
  DevicePost post_;
  Inputs inputs_;
  bool times_tiles_ = false;
  Array<Orders> given_;
  Array<Results> results_;
  std::map<std::pair<uint32_t, bool>, std::unique_ptr<Graph>> graphs_;  // by the arguments of plan_graph()
  std::unique_ptr<Graph> own_delivery_;
};

}  // namespace spikehelm::cuda
