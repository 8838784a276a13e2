#pragma once

#include <functional>

#include "engine/backends/cuda/build/context.h"
#include "engine/network/tile_probes.h"

namespace spikehelm::cuda {

// The sizes of the buffers of DeviceTiles, which follow from the tiles alone.
struct BufferSizes {
  BufferSizes(const Network& network, std::span<const uint32_t> tiles);

  uint64_t ring_length = 1, ring_width = 0;
  uint64_t most_spikes = 0;  // in one window
  uint64_t log = 0;
};

// A rank's tiles on the device: their neurons, their pending input, and the log of their spikes. None of it
// depends on the memory level.
class DeviceTiles {
 public:
  DeviceTiles(const BuildContext& context, std::vector<uint32_t> tiles);

  const std::vector<uint32_t>& tiles() const { return tiles_; }
  bool holds(uint32_t tile) const { return std::ranges::binary_search(tiles_, tile); }
  Span<float> state_of(uint32_t tile) const;

  Span<SourceTile> sources() const { return sources_.span(); }
  Span<uint64_t> counts() const { return counts_.span(); }  // the three below, in this order
  Span<uint64_t> events() const { return counts().part(0, counts_.size() - 2 * tiles_.size()); }
  Span<uint64_t> tile_cycles() const { return counts().part(events().size, tiles_.size()); }
  Span<uint64_t> faults() const { return counts().part(events().size + tiles_.size(), tiles_.size()); }
  NeuronViews neurons() const;
  const std::map<uint32_t, Slice>& families() const { return families_; }  // with their chunks; at least one
  Ring ring() const;
  WeightFactorViews factors() const { return {first_target_.span(), scaled_targets_.span()}; }
  RunState run_state() const;

  // Takes these states and the network's present edits, and drops all pending input. Views from neurons() and
  // factors() are stale afterwards.
  void reload(const BuildContext& context, const std::map<uint32_t, TileState>& states);

  // Reallocates arrays, so views from neurons() are stale afterwards.
  void watch(const Queue& queue, std::span<const Watched> neurons);

  // Appends the potentials of the graphs that ran `steps` steps from `now`.
  void read_potentials(Step now, uint32_t steps, std::vector<Potential>& potentials) const;

  void add_bytes(Footprint& held) const;

 private:
  void make_neurons(const BuildContext& context, const std::function<TileState(uint32_t tile)>& state_for);
  void make_factors(const Queue& queue);

  const Network& network_;
  std::vector<uint32_t> tiles_;
  BufferSizes size_;
  std::vector<Slice> states_;
  std::map<uint32_t, Slice> families_;
  std::vector<TileProbe> probes_;
  std::vector<TileView> host_views_;

  Array<SourceTile> sources_;
  Array<TileView> views_;
  Array<Chunk> chunks_;
  Array<float> state_, coefficients_, potentials_;
  Array<TimedNeuron> input_spikes_;
  Array<dynamics::Reading> readings_;
  Array<uint32_t> first_target_;
  Array<ScaledSlots> scaled_targets_;
  Array<int32_t> sums_;
  Array<GraphInput> graph_input_;
  Array<PhaseClock> clock_;
  Array<Spike> log_;
  Array<LogMark> marks_;
  Array<uint64_t> counts_;
};

}  // namespace spikehelm::cuda
