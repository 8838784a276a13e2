#pragma once

#include "engine/network/backend.h"
#include "engine/protocol/command.h"

namespace spikehelm {

// The populations that `probe` means by a name: one of the model's, or the parts of a node population. Throws
// InputError if there is none.
std::vector<uint32_t> find_probed_populations(const Model& model, const std::string& name);

// The neurons whose potentials are taken: the model's, for the run folder, and those picked live, for the
// frames.
class Probes {
 public:
  explicit Probes(const Network& network);

  // Returns what the back end has to watch beside the model's. Throws InputError, and then changes nothing.
  std::vector<Watched> apply(const command::Probe& probe);

  bool any() const { return recorded_ > 0 || !picked_.empty(); }

  // From all ranks' potentials of steps (begin, end], fills in the frame's, and returns the model's by step.
  std::vector<float> share_out(const std::vector<Potential>& potentials, Step begin, Step end,
                               Frame& frame) const;

 private:
  const Network& network_;
  size_t recorded_;
  std::vector<ProbedNeuron> picked_;
  std::vector<uint32_t> columns_;  // of the picked ones
};

}  // namespace spikehelm
