#include "engine/output/checkpoint/checkpoint_reader.h"

#include "engine/base/arithmetic.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/output/results/branch.h"
#include "engine/output/results/journal.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

// Works for a bare name too, and keeps a relative path short for messages.
fs::path folder_above(const fs::path& path) {
  const fs::path above = (path / "..").lexically_normal();
  return above.has_filename() ? above : above.parent_path();
}

fs::path find_checkpoint(const fs::path& place) {
  std::error_code error;
  const fs::file_status status = fs::status(place, error);
  if (error) refuse("{}: {}", place.string(), to_lower(error.message()));
  if (!fs::is_directory(status)) return place;
  std::vector<fs::path> files = list_checkpoints(place);
  if (files.empty() && fs::equivalent(place, folder_above(place) / kCheckpointFolder, error))
    files = list_checkpoints(folder_above(place));
  if (files.empty()) refuse("{}: this folder holds no checkpoint", place.string());
  return files[0];
}

std::string offer_earlier(const fs::path& damaged, Step before, bool with_spikes) {
  for (const fs::path& file : list_checkpoints(folder_above(folder_above(damaged)))) {
    if (step_in_name(file).value_or(before) >= before) continue;
    try {
      CheckpointReader reader(file);
      reader.check(Communicator(MPI_COMM_SELF), with_spikes);
      return fmt::format("The previous whole checkpoint is from {} ms: use --resume {}", reader.run().time_ms,
                         shell_word(file.string()));
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return "The run has no earlier checkpoint that is whole";
}

// Another host may have no file of that name, or another run's. Only rank 0 reads the older formats, which
// have no index.
std::optional<CheckpointReader> open_if_same(const fs::path& file, const SavedRun& run) try {
  if (run.format < kCheckpointFormat) return std::nullopt;
  CheckpointReader reader(file);
  if (results::encode_fields(reader.run()) != results::encode_fields(run)) return std::nullopt;
  return reader;
} catch (const InputError&) {
  return std::nullopt;
}

SavedRun share_run(const Communicator& world, const std::optional<CheckpointReader>& reader) {
  const std::vector<char> bytes =
      world.all_gather<char>(world.is_root() ? results::encode_fields(reader->run()) : "");
  return from_columns<SavedRun>(decode_columns({bytes.data(), bytes.size()}));
}

}  // namespace

CheckpointReader::CheckpointReader(const fs::path& file)
    : sections_(file, kCheckpointKind, kCheckpointFormat),
      run_(sections_.decode<SavedRun>(sections_.require_next())) {
  if (run_.format != sections_.format()) sections_.damaged("its first line names another format than it has");
  if (!run_.has_experiment) make_experiment_of_stimuli(run_);
  const uint64_t past_offset = sections_.offset();
  past_ = sections_.decode<SavedPast>(sections_.require_next());
  if (run_.format < 3) {
    sections_.go_to(past_offset, 1);
    old_.emplace(sections_, run_);
    sections_before_tiles_ = 2 + run_.flight_sections + run_.populations;
    for (tile_offsets_ = {sections_.offset()}; old_tile_bytes_.size() < run_.tiles;
         tile_offsets_.push_back(sections_.offset()))
      old_tile_bytes_.push_back(sections_.require_next().size());
  } else {
    const auto index = sections_.decode<TileIndex>(sections_.require_next());
    if (index.offsets.size() != run_.tiles + 1 || index.alignment == 0)
      sections_.damaged("its index does not fit its tiles");
    for (const uint64_t offset : index.offsets)
      tile_offsets_.push_back(round_up(sections_.offset(), index.alignment) + offset);
  }
  sections_.seek(tile_offsets_.back());
  if (!sections_.at_end()) sections_.damaged("it goes on after its last tile");
}

std::string CheckpointReader::tile_section(uint64_t tile) {
  sections_.go_to(tile_offsets_.at(tile), sections_before_tiles_ + tile);
  return sections_.require_next();
}

TileSnapshot CheckpointReader::read_tile(const Network& network, uint32_t tile) {
  return old_ ? old_->convert(network, tile, tile_section(tile))
              : sections_.decode<TileSnapshot>(tile_section(tile));
}

fs::path CheckpointReader::run_folder() const { return folder_above(folder_above(path())); }

void CheckpointReader::check(const Communicator& ranks, bool with_spikes) {
  on_every_rank(ranks, [&] {
    for (uint64_t tile = ranks.rank(); tile < run_.tiles; tile += ranks.size()) tile_section(tile);
  });
  check_journal(ranks, with_spikes && run_.record_spikes);
  if (run_.format > 1) return;
  run_.keeps_recorded = true;
  for (uint32_t p = 0; outline_ && p < outline_->populations.size(); ++p) {
    for (const uint32_t neuron : outline_->populations[p].recorded_neurons)
      run_.recorded.push_back({p, neuron});
  }
}

void CheckpointReader::check_journal(const Communicator& ranks, bool with_spikes) try {
  if (!with_spikes && !run_.record_potentials) return;
  std::optional<results::JournalReader> journal;
  on_every_rank(ranks, [&] {
    journal.emplace(run_folder(), results::Worker{ranks.rank(), ranks.size()});
    while (journal->end() < run_.step) journal->take(journal->read_towards(run_.step));
  });
  const uint64_t digest = ranks.sum(journal->digest());
  on_root(ranks, [&] {
    if (with_spikes && digest != run_.digest)
      journal->damaged("it is not of the run that wrote the checkpoint");
  });
  outline_ = journal->outline();
} catch (const SharedFailure& failure) {
  throw SharedFailure(
      failure.status,
      fmt::format("{}. {} needs it for what was recorded up to {} ms{}", failure.what(), path().string(),
                  run_.time_ms, run_.record_potentials ? "" : ", unless you add --record none"));
}

OpenCheckpoint::OpenCheckpoint(const Communicator& world, const fs::path& place, bool with_spikes) {
  on_root(world, [&] {
    name = find_checkpoint(place).string();
    results::await_branch(folder_above(folder_above(name)));
  });
  name = world.first_text(name);
  try {
    on_root(world, [&] { reader.emplace(name); });
    run = share_run(world, reader);
    if (!world.is_root()) reader = open_if_same(name, run);
    access.emplace(world, reader.has_value());
    access->on_direct_ranks([&](const Communicator& ranks) { reader->check(ranks, with_spikes); });
    if (run.format == 1) run = share_run(world, reader);  // now with the recorded neurons
  } catch (const SharedFailure& failure) {
    if (const std::optional<Step> step = step_in_name(name))
      on_root(world, [&] { refuse("{}. {}", failure.what(), offer_earlier(name, *step, with_spikes)); });
    throw;
  }
}

}  // namespace spikehelm
