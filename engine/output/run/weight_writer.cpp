#include "engine/output/run/weight_writer.h"

#include "engine/base/files.h"
#include "engine/base/hash.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/model/node_names.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/present_synapses.h"
#include "engine/output/results/section_file.h"
#include "engine/output/results/weight_file.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;
using results::BatchPlace;

constexpr size_t kBatchSynapses = 1 << 16;
constexpr uint64_t kMostListedBytes = 256 << 20;  // beyond this, files of synapses are read once more

// Takes a team's batches to its direct rank, in rounds of one batch from each member.
class PartWriter {
 public:
  PartWriter(const Communicator& team, fs::path path, uint32_t part)
      : team_(team), path_(std::move(path)), part_(part) {}

  void add(BatchPlace place, const results::WeightBatch& batch) {
    const std::string bytes = results::encode_fields(batch);
    const Offer offer{place, bytes.size()};
    pass({&offer, 1}, bytes);
  }

  // Takes part in the rounds that the other members still need. A rank must call it even if it has failed.
  void await_team() {
    while (pass({}, "")) {
    }
  }

  std::vector<BatchPlace> finish() {
    if (failure_) std::rethrow_exception(failure_);
    if (file_) {
      file_->sync();
      file_->close();
    }
    return std::move(places_);
  }

 private:
  struct Offer {
    BatchPlace place;
    uint64_t bytes = 0;
  };

  // Returns whether any member had a batch.
  bool pass(std::span<const Offer> own, std::string_view own_bytes) {
    const std::vector<Offer> offers = team_.all_gather(own);
    const std::vector<char> bytes = team_.gather<char>(own_bytes);
    if (!team_.is_root() || failure_) return !offers.empty();
    try {
      const char* next = bytes.data();
      for (const Offer& offer : offers)
        write(offer.place, {std::exchange(next, next + offer.bytes), offer.bytes});
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    return !offers.empty();
  }

  void write(BatchPlace place, std::string_view bytes) {
    if (!file_) {
      const std::string line = format_line(results::kWeightPartKind, results::kWeightsFormat);
      file_.emplace(path_).append(line);
      offset_ = line.size();
    }
    place.part = part_;
    place.offset = offset_;
    place.section = places_.size();
    place.checksum = hash_bytes(bytes);
    const std::string section = results::encode_section(bytes, place.section);
    file_->append(section);
    offset_ += section.size();
    places_.push_back(place);
  }

  const Communicator& team_;
  fs::path path_;
  uint32_t part_;
  std::optional<AppendFile> file_;
  uint64_t offset_ = 0;
  std::vector<BatchPlace> places_;
  std::exception_ptr failure_;
};

void write_block(const Simulation& simulation, uint32_t p, uint32_t tile, std::vector<ListedSynapse> listed,
                 PartWriter& writer) {
  size_t taken = 0;
  BatchPlace place{p, tile};
  results::WeightBatch batch;
  const auto flush = [&] {
    if (batch.lengths.empty()) return;
    writer.add(place, std::exchange(batch, {}));
    ++place.number;
  };
  const auto add_row = [&](uint32_t source, std::span<const PresentSynapse> row) {
    for (const PresentSynapse& synapse : row) {
      if (batch.lengths.empty() || batch.sources.back() != source || batch.delays.back() != synapse.delay) {
        batch.sources.push_back(source);
        batch.delays.push_back(synapse.delay);
        batch.lengths.push_back(0);
      }
      ++batch.lengths.back();
      batch.targets.push_back(synapse.target);
      const auto weight = static_cast<float>(synapse.weight);
      batch.weights.append(reinterpret_cast<const char*>(&weight), sizeof weight);
      if (++taken % kBatchSynapses == 0) flush();
    }
  };
  for_each_present_row(simulation.network(), &simulation.backend(), p, tile, std::move(listed), add_row);
  flush();
}

void write_own_tiles(const Simulation& simulation, PartWriter& writer) {
  const Network& network = simulation.network();
  const auto incoming = [&](uint32_t tile) -> const std::vector<uint32_t>& {
    return network.population(network.tiles()[tile].population).incoming;
  };
  const auto is_recorded = [&](uint32_t p) { return network.model().projections[p].record_weights; };
  const auto needs_list = [&](uint32_t p) {
    return is_recorded(p) && network.model().projections[p].is_listed();
  };

  std::vector<uint32_t> with_lists;
  for (const uint32_t tile : tiles_owned(simulation.plan().placement, simulation.world().rank())) {
    for (const uint32_t p : incoming(tile)) {
      if (is_recorded(p) && !needs_list(p)) write_block(simulation, p, tile, {}, writer);
    }
    if (std::ranges::any_of(incoming(tile), needs_list)) with_lists.push_back(tile);
  }
  for (std::span<const uint32_t> rest = with_lists; !rest.empty();) {
    size_t count = 0;
    for (uint64_t bytes = 0; count < rest.size() && bytes < kMostListedBytes; ++count)
      bytes += ListedSynapses::predict_bytes(network, rest.subspan(count, 1));
    ListedSynapses listed(network, rest.first(count), {});
    for (const uint32_t tile : rest.first(count)) {
      for (const uint32_t p : incoming(tile)) {
        if (needs_list(p)) write_block(simulation, p, tile, listed.take(p, tile), writer);
      }
    }
    rest = rest.subspan(count);
  }
}

results::WeightIndex make_index(const Simulation& simulation, std::vector<BatchPlace> batches) {
  const Model& model = simulation.network().model();
  results::WeightIndex index{model.dt_ms, simulation.now(), simulation.digest()};
  for (const Population& population : model.populations) {
    index.populations.push_back(
        {node_population_of(population), population.size, !population.node_ids.empty()});
    index.node_ids.insert(index.node_ids.end(), population.node_ids.begin(), population.node_ids.end());
  }
  for (const Projection& projection : model.projections)
    index.projections.push_back({projection.source, projection.target});
  index.batches = std::move(batches);
  std::ranges::sort(index.batches, {}, [](const BatchPlace& place) {
    return std::tuple(place.projection, place.tile, place.number);
  });
  return index;
}

}  // namespace

void write_weights(const FolderAccess& access, const fs::path& folder, const Simulation& simulation) try {
  if (std::ranges::none_of(simulation.network().model().projections, &Projection::record_weights)) return;
  const Communicator& world = access.world();
  const fs::path parts = folder / kWeightPartsFolder;
  on_root(world, [&] {
    std::error_code error;
    fs::create_directory(parts, error);
    if (error) fail("{}: cannot be made: {}", parts.string(), to_lower(error.message()));
  });
  std::vector<BatchPlace> places;
  on_every_rank(world, [&] {
    PartWriter writer(access.team(), results::weight_part(folder, world.rank()), world.rank());
    try {
      write_own_tiles(simulation, writer);
    } catch (const std::exception&) {
      writer.await_team();
      throw;
    }
    writer.await_team();
    places = writer.finish();
  });
  places = world.gather<BatchPlace>(places);
  on_root(world, [&] {
    sync_to_disk(parts);
    write_file(
        folder / kWeightFile,
        format_line(results::kWeightsKind, results::kWeightsFormat) +
            results::encode_section(results::encode_fields(make_index(simulation, std::move(places))), 0));
  });
} catch (const SharedFailure&) {
  if (access.world().is_root()) results::remove_weights(folder);
  throw;
}

}  // namespace spikehelm
