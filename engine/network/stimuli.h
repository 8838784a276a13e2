#pragma once

#include <memory>
#include <vector>

#include "engine/network/network.h"
#include "engine/protocol/command.h"
#include "engine/protocol/targets.h"

namespace spikehelm {

struct CurrentShape;

// A current into some or all neurons of a population, in steps first to last.
struct CurrentInput {
  double amplitude_pa = 0;
  Step first = 0, last = 0;
  std::shared_ptr<const std::vector<uint32_t>> neurons;  // ascending; null for all
  double turns_per_step = 0;                             // of a sine
  bool of_model = false;
  std::shared_ptr<const CurrentShape> shape;  // if it is a current of the model that is not constant

  bool active(Step step) const { return step >= first && step <= last; }
  double at(Step step) const;  // without its noise
};

// The model's currents, and the stimuli and silences given since, by population. Inputs are kept in an
// order that depends on their values alone, since sums of floats depend on their order.
class Stimuli {
 public:
  explicit Stimuli(const Network& network);

  // The stimulus acts from the step after `now`. Throws InputError if it cannot.
  void add(const command::Stimulate& stimulus, Step now);
  // Ends the stimuli into a population after step `now`, and returns how many were running.
  uint64_t cancel(uint32_t population, Step now);
  void forget_finished(Step now);

  // The population's spikes are dropped up to and including this step. Its neurons run and reset as ever.
  Step silent_until(uint32_t population) const { return silent_until_[population]; }
  void silence(uint32_t population, Step until);

  // Grows with each change, so that a copy on a GPU knows when it is stale.
  uint64_t revision() const { return revision_; }

  const std::vector<CurrentInput>& currents(uint32_t population) const { return currents_[population]; }
  const std::vector<PoissonInput>& trains(uint32_t population) const { return trains_[population]; }

 private:
  const Network* network_;
  std::vector<Step> silent_until_;
  std::vector<std::vector<CurrentInput>> currents_;
  std::vector<std::vector<PoissonInput>> trains_;
  uint64_t revision_ = 0;
};

CurrentInput make_current_input(const Network& network, uint32_t population, size_t current);  // of the model

// Appends what a tile of a spike source emits in one step.
void emit_input_spikes(const Network& network, uint32_t tile, Step step, std::vector<Spike>& emitted);

// As protocol/targets.h finds them. Throws InputError.
std::vector<uint32_t> find_targets(const Model& model, std::string_view name,
                                   SpikeSources sources = SpikeSources::excluded);

}  // namespace spikehelm
