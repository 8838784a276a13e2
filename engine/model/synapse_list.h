// The synapses of a from_file projection: a small summary, and a source that can give them all in order.
#pragma once

#include <functional>

#include "engine/model/model.h"

namespace spikehelm {

struct ListedSynapse {
  uint32_t source = 0, target = 0;  // within their populations
  double weight = 1, delay_ms = 1;
};

// What can be known of a list without going through it again.
struct ListSummary {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  uint64_t count = 0;
  uint32_t highest_source = 0, highest_target = 0;
  bool has_equal_ends = false, has_nan = false;
  Range delays_ms{kInfinity, -kInfinity}, weights{kInfinity, -kInfinity};
  Range magnitudes{kInfinity, 0};  // of the weights other than 0
  double total_magnitude = 0;
  double most_excitation = 0, most_inhibition = 0;  // the largest sums of weights of one sign onto one neuron
};

class SynapseList {
 public:
  using Visitor = std::function<void(const ListedSynapse&)>;
  using Source = std::function<void(const Visitor&)>;
  class Builder;

  explicit SynapseList(std::vector<ListedSynapse> synapses = {});

  const ListSummary& summary() const { return summary_; }
  uint64_t size() const { return summary_.count; }

  // A list that is not in memory is read from its file in every call of for_each().
  bool in_memory() const { return !source_; }
  uint64_t bytes() const { return synapses_.capacity() * sizeof(ListedSynapse); }

  // Throws InputError if the file no longer gives the same synapses. That may show only at its end, so
  // nothing may be made of them until this has returned.
  void for_each(const auto& use) const {
    if (!in_memory()) return read_again(use);
    for (const ListedSynapse& synapse : synapses_) use(synapse);
  }

 private:
  void read_again(const Visitor& use) const;

  ListSummary summary_;
  std::vector<ListedSynapse> synapses_;
  std::string file_;
  Source source_;
  uint64_t checksum_ = 0;
};

// Takes the synapses of a list one by one.
class SynapseList::Builder {
 public:
  // With a capacity, the list is kept in memory.
  explicit Builder(std::optional<uint64_t> capacity = {});

  void add(const ListedSynapse& synapse);
  const ListSummary& summary() const { return list_.summary_; }

  // `source` reads the same synapses from `file` again. It is dropped if they are in memory.
  std::shared_ptr<const SynapseList> finish(std::string file, Source source) &&;

 private:
  struct Input {
    double excitation = 0, inhibition = 0;
  };

  bool keeps_;
  SynapseList list_;
  std::vector<std::vector<Input>> inputs_;  // by target, in pages, since a target may be out of range
};

}  // namespace spikehelm
