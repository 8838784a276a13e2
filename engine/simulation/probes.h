#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/backend.h"

namespace spikehelm {

// The populations that `probe` means by a name: one of the model's, or the parts of a node population. Throws
// InputError if there is none.
std::vector<uint32_t> find_probed_populations(const Model& model, const std::string& name);

// Throws InputError unless the neuron exists and a probe can read that variable of it. Empty text means the
// potential.
ProbedNeuron find_probe(const Network& network, const std::string& population, uint64_t id,
                        const std::string& variable);

// The neurons whose variables are read: the model's, for the run folder, and those picked live, for the
// frames.
class Probes {
 public:
  explicit Probes(const Network& network);

  // Throws InputError, and then changes nothing. `id` is as in the model's own files. Without a `variable`,
  // it starts the potential or ends all of the neuron's probes.
  void set(const std::string& population, uint64_t id, const std::string& variable, bool on);
  void clear() { picked_.clear(); }
  const std::vector<ProbedNeuron>& picked() const { return picked_; }
  void pick(std::vector<ProbedNeuron> neurons);  // it passes over those whose variable is gone

  // What the back end has to watch beside the model's. Call it after each change.
  std::vector<Watched> watched();

  // All ranks call it with their potentials of steps (begin, end]. It fills in rank 0's frame, and leaves in
  // `own` only those that the model records.
  void gather(std::vector<Potential>& own, const Communicator& world, Step begin, Step end,
              Frame& frame) const;

 private:
  const Network& network_;
  size_t recorded_;
  std::vector<ProbedNeuron> picked_;
  std::vector<uint32_t> columns_;  // of the picked ones
};

}  // namespace spikehelm
