#include "engine/output/results/weight_file.h"

#include <numeric>

#include "engine/base/hash.h"
#include "engine/base/run_files.h"
#include "engine/model/limits.h"
#include "engine/output/results/section_file.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

bool fits(const WeightBatch& batch, uint32_t sources, uint32_t targets) {
  const uint64_t synapses = std::accumulate(batch.lengths.begin(), batch.lengths.end(), uint64_t{0});
  return batch.sources.size() == batch.lengths.size() && batch.delays.size() == batch.lengths.size() &&
         batch.targets.size() == synapses && batch.weights.size() == synapses * sizeof(float) &&
         std::ranges::all_of(batch.sources, [&](uint32_t source) { return source < sources; }) &&
         std::ranges::all_of(batch.targets, [&](uint32_t target) { return target < targets; });
}

}  // namespace

fs::path weight_part(const fs::path& folder, uint32_t part) {
  return folder / kWeightPartsFolder / fmt::format("{}.bin", part);
}

void remove_weights(const fs::path& folder) {
  std::error_code ignored;  // parts without their index do no harm
  fs::remove(folder / kWeightFile, ignored);
  fs::remove_all(folder / kWeightPartsFolder, ignored);
}

WeightReader::WeightReader(fs::path folder) : folder_(std::move(folder)) {
  SectionReader file(folder_ / kWeightFile, kWeightsKind, kWeightsFormat, "file of weights");
  index_ = file.decode<WeightIndex>(file.require_next());
  if (!(index_.dt_ms >= limits::kShortestStepMs && index_.dt_ms <= limits::kLongestStepMs))
    file.damaged("its time step is out of range");
  size_t ids = 0;
  for (const WeightIndex::Nodes& nodes : index_.populations)
    first_ids_.push_back(std::exchange(ids, ids + (nodes.has_ids ? nodes.neurons : 0)));
  if (ids != index_.node_ids.size()) file.damaged("node ids are missing");
  for (const auto [source, target] : index_.projections) {
    if (std::max(source, target) >= index_.populations.size()) file.damaged("a projection has no population");
  }
  for (const BatchPlace& place : index_.batches) {
    if (place.projection >= index_.projections.size()) file.damaged("some synapses have no projection");
  }
}

void WeightReader::for_each_batch(
    const std::function<void(WeightIndex::Ends, const WeightBatch&)>& use) const {
  std::optional<SectionReader> file;
  for (const BatchPlace& place : index_.batches) {
    if (const fs::path path = weight_part(folder_, place.part); !file || file->path() != path)
      file.emplace(path, kWeightPartKind, kWeightsFormat, "file of weights");
    file->go_to(place.offset, place.section);
    const std::string bytes = file->require_next();
    if (hash_bytes(bytes) != place.checksum) file->damaged("this part belongs to another run");
    const auto batch = file->decode<WeightBatch>(bytes);
    const WeightIndex::Ends ends = index_.projections[place.projection];
    if (!fits(batch, index_.populations[ends.source].neurons, index_.populations[ends.target].neurons))
      file->damaged("its synapses do not fit their populations");
    use(ends, batch);
  }
}

}  // namespace spikehelm::results
