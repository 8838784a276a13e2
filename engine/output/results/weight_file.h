// The weights that a run saves at its end. Each rank that sees the folder writes batches of synapses into a
// part of its own in weights.parts/. weights.bin says where they are, and is made last.
#pragma once

#include <filesystem>
#include <functional>

#include "engine/base/fields.h"
#include "engine/model/model.h"

namespace spikehelm::results {

constexpr std::string_view kWeightsKind = "weights", kWeightPartKind = "weight-part";
constexpr uint32_t kWeightsFormat = 1;

// Some synapses of one projection into one tile, in runs that share a source and a delay. Neurons count from
// 0 in the order of the model.
struct WeightBatch {
  std::vector<uint32_t> sources, delays, lengths;  // by run; a delay is in steps
  std::vector<uint32_t> targets;                   // by synapse
  std::string weights;                             // by synapse, as float32

  SPIKEHELM_FIELDS(sources, delays, lengths, targets, weights)
};

// The batches are listed in order of the first three members, which no placement changes.
struct BatchPlace {
  uint32_t projection = 0, tile = 0, number = 0;
  uint32_t part = 0;
  uint64_t offset = 0, section = 0;
  uint64_t checksum = 0;  // of its bytes, so that another run's part is noticed

  SPIKEHELM_FIELDS(projection, tile, number, part, offset, section, checksum)
};

struct WeightIndex {
  struct Nodes {
    std::string name;  // of the node population
    uint32_t neurons = 0;
    bool has_ids = false;

    SPIKEHELM_FIELDS(name, neurons, has_ids)
  };
  struct Ends {
    uint32_t source = 0, target = 0;

    SPIKEHELM_FIELDS(source, target)
  };

  double dt_ms = 0;
  uint64_t step = 0, digest = 0;  // of the run when they were saved
  std::vector<Nodes> populations;
  std::vector<uint64_t> node_ids;  // of the populations that have them, one after another
  std::vector<Ends> projections;
  std::vector<BatchPlace> batches;

  SPIKEHELM_FIELDS(dt_ms, step, digest, populations, node_ids, projections, batches)
};

std::filesystem::path weight_part(const std::filesystem::path& folder, uint32_t part);

void remove_weights(const std::filesystem::path& folder);

// Streams a run's weights, with bounded memory. Every failure is an InputError that names the file.
class WeightReader {
 public:
  explicit WeightReader(std::filesystem::path folder);

  const WeightIndex& index() const { return index_; }
  uint64_t node_id(uint32_t population, uint32_t neuron) const {
    return index_.populations[population].has_ids ? index_.node_ids[first_ids_[population] + neuron] : neuron;
  }

  // A batch is checked before it is given, so its neurons exist and its lists fit each other.
  void for_each_batch(const std::function<void(WeightIndex::Ends, const WeightBatch&)>& use) const;

 private:
  std::filesystem::path folder_;
  WeightIndex index_;
  std::vector<size_t> first_ids_;  // by population
};

// Throws InputError if the run has saved no weights, or if they are not those of its report.
struct StoredRun;
WeightReader open_weights(const StoredRun& run);

}  // namespace spikehelm::results
