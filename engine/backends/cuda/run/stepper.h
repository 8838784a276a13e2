#pragma once

#include "engine/backends/cuda/run/device_post.h"
#include "engine/backends/cuda/run/inputs.h"

namespace spikehelm::cuda {

// Runs steps by replaying graphs. A rank that sends no spikes runs up to kLongestAdvance steps in one graph,
// with no word to the host. Any other runs a window, and delivers its own spikes while the others travel.
// It makes all its graphs at once, so that no step waits for one, and from then on only updates them.
class Stepper {
 public:
  // What launches hold that can change.
  enum class Part { none, buffers, neurons };

  Stepper(const Queue& queue, const Network& network, const Holding& holding, const Wiring& wiring,
          const Routes& routes, const Inputs& inputs, const Settings& settings, bool times_tiles);

  DevicePost& post() { return post_; }

  // Rebuilds the pending input of a new Holding.
  void replay(std::span<const Spike> history, Step now);

  // Returns how many steps ran: fewer than `steps` if they are no power of two of windows, or the log filled
  // up. Their spikes are in post().own().
  uint32_t run(Step now, uint32_t steps);

  void time_tiles(bool timed);
  void refresh(Part part);  // after it has changed; the neurons include their inputs and probes

  void add_bytes(Footprint& held) const;

 private:
  struct Shape {
    uint32_t windows = 1;
    bool with_arrivals = false;

    auto operator<=>(const Shape&) const = default;
  };

  struct Node {
    Launch launch;
    Part holds = Part::none;
  };

  uint32_t run_graph(Orders orders);
  uint32_t most_windows() const;
  std::unique_ptr<Graph> make_graph(const std::vector<Node>& nodes) const;
  std::vector<Node> plan_graph(Shape shape) const;
  void plan_delivery(uint32_t window, std::vector<Node>& nodes) const;
  bool sends() const { return !post_.routing().receivers().empty(); }

  const Queue& queue_;
  const Network& network_;
  const Holding& holding_;
  const Wiring& wiring_;
  const Inputs& inputs_;
  DevicePost post_;
  bool times_tiles_;
  Array<Orders> given_;
  Array<Results> results_;
  std::map<Shape, std::unique_ptr<Graph>> graphs_;
  std::unique_ptr<Graph> own_delivery_;
};

}  // namespace spikehelm::cuda
