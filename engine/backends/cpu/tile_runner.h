#pragma once

#include <utility>

#include "engine/backends/cpu/noise_cache.h"
#include "engine/dynamics/neuron_task.h"
#include "engine/network/tile_probes.h"

namespace spikehelm::cpu {

// Room for one tile's input in one step. Each thread has one, so that it stays in the first-level cache.
struct Scratch {
  AlignedVector<float> noise = AlignedVector<float>(dynamics::kMaxChannels * kMaxTileSize);
  AlignedVector<float> current = AlignedVector<float>(kMaxTileSize);
  AlignedVector<double> double_current = AlignedVector<double>(kMaxTileSize);
  std::vector<uint16_t> fired = std::vector<uint16_t>(kMaxTileSize);
  std::vector<uint32_t> poisson_bounds;
};

// The neurons of one tile on the CPU.
class TileRunner {
 public:
  TileRunner(const Network& network, uint32_t tile, int32_t* sums);

  uint32_t tile() const { return tile_; }
  TileState& state() { return state_; }
  uint64_t bytes() const { return bytes_of(state_) + bytes_of(coefficients_) + noise_.bytes(); }

  // Takes this state, and the network's present edits.
  void reload(TileState state);

  // Runs one step on the input in the tile's sums.
  void update(Step step, const Stimuli& stimuli, Scratch& scratch, std::vector<Spike>& emitted);

  void move_sums(ptrdiff_t distance) {
    task_.sums += distance;
    if (task_.wide_sums != nullptr) task_.wide_sums += distance / ptrdiff_t{kernel::kSlotsPerWideSum};
  }

  void watch(std::span<const Watched> neurons) { probes_ = make_probes(network_, tile_, neurons); }

  // Appends those recorded since the last call.
  void take_potentials(std::vector<Potential>& potentials);

  void take_edits(const TileRunner* done);  // which has just done so, and may save it some work

  // The earliest since the last call.
  bool has_fault() const { return fault_.has_value(); }
  std::optional<NeuronFault> take_fault() { return std::exchange(fault_, std::nullopt); }

 private:
  void add_noise(const PoissonInput& input, Step step, Scratch& scratch);
  void add_port_noise(kernel::PoissonTask noise, uint32_t channel, Scratch& scratch);
  template <class Number>
  void add_current(const CurrentInput& input, Step step, Number* current, const Number*& in_task);
  void read_probes(bool before_step);

  const Network& network_;
  uint32_t tile_;
  Tile span_;
  TileOrigin origin_;
  bool simulated_, has_ports_, repeats_;
  TileState state_;
  AlignedVector<float> coefficients_;
  std::vector<float> common_coefficients_;  // used in their place if all the tile's neurons are alike
  dynamics::NeuronTask task_;
  std::vector<PoissonInput> drives_;  // each at its rate in the latest step
  NoiseCache noise_;
  std::vector<TileProbe> probes_;
  std::vector<float> readings_;  // by probe, in the present step
  std::vector<Potential> potentials_;
  std::optional<NeuronFault> fault_;
};

}  // namespace spikehelm::cpu
