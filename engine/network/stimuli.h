#pragma once

#include <vector>

#include "engine/network/network.h"
#include "engine/protocol/command.h"

namespace spikehelm {

// A current into some or all neurons of a population, in steps first to last.
struct CurrentInput {
  double amplitude_pa = 0;
  Step first = 0, last = 0;
  const std::vector<uint32_t>* neurons = nullptr;  // ascending; null for all

  bool active(Step step) const { return step >= first && step <= last; }
};

// The model's step currents and the stimuli given since, by population. Inputs are kept in an order that
// depends on their values alone, since sums of floats depend on their order.
class Stimuli {
 public:
  explicit Stimuli(const Network& network);

  // The stimulus acts from the step after `now`. Throws InputError if it cannot.
  void add(const command::Stimulate& stimulus, Step now);
  void forget_finished(Step now);

  // Grows with each change, so that a copy on a GPU knows when it is stale.
  uint64_t revision() const { return revision_; }

  const std::vector<CurrentInput>& currents(uint32_t population) const { return currents_[population]; }
  const std::vector<PoissonInput>& trains(uint32_t population) const { return trains_[population]; }

 private:
  const Network& network_;
  std::vector<std::vector<CurrentInput>> currents_;
  std::vector<std::vector<PoissonInput>> trains_;
  uint64_t revision_ = 0;
};

// Appends what a tile of a spike source emits in one step.
void emit_input_spikes(const Network& network, uint32_t tile, Step step, std::vector<Spike>& emitted);

// The simulated populations that a name of an area or a population stands for. Throws InputError.
std::vector<uint32_t> find_targets(const Model& model, std::string_view name);

}  // namespace spikehelm
