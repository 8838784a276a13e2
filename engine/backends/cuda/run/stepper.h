#pragma once

#include <bit>

#include "engine/backends/cuda/run/device_spike_buffers.h"
#include "engine/backends/cuda/run/inputs.h"
#include "engine/backends/cuda/run/plastic_synapses.h"

namespace spikehelm::cuda {

// Runs steps by replaying graphs. A rank that sends no spikes runs up to kLongestAdvance steps in a chain of
// graphs, without waiting for the host. Any other runs one window, and delivers its own spikes while the
// others travel. It makes all its graphs at once, so that no step waits for one, and from then on only
// updates them.
class Stepper {
 public:
  // The things that can move in memory while launches hold their addresses.
  enum class Part { none, buffers, neurons, plastic };

  // `plastic` is null if the tiles have no plastic synapses.
  Stepper(const Queue& queue, const Network& network, const DeviceTiles& device_tiles, const Wiring& wiring,
          PlasticSynapses* plastic, const Routes& routes, const Inputs& inputs, const Settings& settings,
          bool times_tiles);

  DeviceSpikeBuffers& spike_buffers() { return buffers_; }

  // Rebuilds the pending input of new or reloaded DeviceTiles, in place of any spikes that have arrived.
  void replay(std::span<const Spike> history, Step now);

  // Queues the steps and does not wait for them. Call nothing else until finish().
  void launch(Step now, uint32_t steps);

  // Waits, and returns how many steps ran: fewer than were asked for if one chain cannot hold them, or the
  // log filled up. Their spikes are in spike_buffers().own().
  uint32_t finish();

  void time_tiles(bool timed);

  // Updates the graphs after a part has moved. The neurons include their inputs and probes.
  void refresh(Part part);

  // Updates all nodes after DeviceTiles::reload().
  void refresh_all();

  void add_bytes(Footprint& held) const;

 private:
  struct Shape {
    uint32_t windows = 1;
    bool with_arrivals = false;

    // Of its input and output. A chain has at most one graph of each size.
    uint32_t place() const { return std::countr_zero(windows); }

    auto operator<=>(const Shape&) const = default;
  };

  struct Node {
    Launch launch;
    Part holds = Part::none;
  };

  void launch_chain(GraphInput whole);
  uint32_t most_windows() const;
  std::unique_ptr<Graph> make_graph(const std::vector<Node>& nodes) const;
  void update_graph(Graph& graph, const std::vector<Node>& nodes, std::optional<Part> only) const;
  std::vector<Node> plan_graph(Shape shape) const;
  std::vector<Node> plan_own_delivery() const;
  void plan_window(uint32_t window_index, std::vector<Node>& nodes) const;
  void plan_delivery(uint32_t window_index, std::vector<Node>& nodes) const;
  bool sends() const { return !buffers_.routing().receivers().empty(); }

  const Queue& queue_;
  const Network& network_;
  const DeviceTiles& device_tiles_;
  const Wiring& wiring_;
  PlasticSynapses* plastic_;
  const Inputs& inputs_;
  DeviceSpikeBuffers buffers_;
  bool times_tiles_;
  Array<GraphInput> given_;
  Array<GraphOutput> output_;
  uint32_t launched_windows_ = 0;  // each bit stands for a graph of the chain
  std::map<Shape, std::unique_ptr<Graph>> graphs_;
  std::unique_ptr<Graph> own_delivery_;
};

}  // namespace spikehelm::cuda
