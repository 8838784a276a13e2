#include "engine/output/checkpoint/checkpoint_file.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/layout.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKind = "checkpoint", kPrefix = "step-", kSuffix = ".ckpt";
constexpr std::string_view kPartialName = "writing.partial";

std::optional<Step> step_in_name(const fs::path& file) {
  const std::string name = file.filename().string();
  if (!name.starts_with(kPrefix)) return std::nullopt;
  Step step = 0;
  const auto [end, error] = std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), step);
  return error == std::errc() && end == kSuffix ? std::optional(step) : std::nullopt;
}

// Works for a bare name too, and keeps a relative path short for messages.
fs::path folder_above(const fs::path& path) {
  const fs::path above = (path / "..").lexically_normal();
  return above.has_filename() ? above : above.parent_path();
}

std::string offer_earlier(const fs::path& damaged, bool with_spikes) {
  const Step before = step_in_name(damaged).value_or(0);
  for (const fs::path& file : list_checkpoints(folder_above(folder_above(damaged)))) {
    if (step_in_name(file).value_or(before) >= before) continue;
    try {
      return fmt::format("The previous whole checkpoint is from {} ms: use --resume {}",
                         CheckpointReader(file, with_spikes).run().time_ms, shell_word(file.string()));
    } catch (const InputError&) {
      continue;
    }
  }
  return "The run has no earlier checkpoint that is whole";
}

}  // namespace

std::vector<fs::path> list_checkpoints(const fs::path& run_folder) {
  std::map<Step, fs::path, std::greater<>> by_step;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(run_folder / kCheckpointFolder, ignored)) {
    if (const std::optional<Step> step = step_in_name(entry.path())) by_step[*step] = entry.path();
  }
  std::vector<fs::path> files;
  files.reserve(by_step.size());
  for (const auto& entry : by_step) files.push_back(entry.second);
  return files;
}

void remove_checkpoints(const fs::path& run_folder) {
  for (const fs::path& file : list_checkpoints(run_folder)) fs::remove(file);
  std::error_code ignored;
  fs::remove(run_folder / kCheckpointFolder / kPartialName, ignored);
}

fs::path CheckpointWriter::name_for(Step step) {
  return fs::path(kCheckpointFolder) / fmt::format("{}{:012}{}", kPrefix, step, kSuffix);
}

CheckpointWriter::CheckpointWriter(const fs::path& run_folder, Step step, uint32_t format)
    : path_(run_folder / name_for(step)), partial_(path_.parent_path() / kPartialName) {
  std::error_code error;
  if (fs::create_directory(path_.parent_path(), error)) sync_to_disk(run_folder);
  if (error) fail("{}: cannot be made: {}", path_.parent_path().string(), to_lower(error.message()));
  try {
    sections_.emplace(partial_, kKind, format);
  } catch (const std::exception&) {
    discard();
    throw;
  }
}

CheckpointWriter::~CheckpointWriter() { discard(); }

void CheckpointWriter::discard() const {
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

void CheckpointWriter::commit() {
  sections_->sync();
  sections_->close();
  rename_on_disk(partial_, path_);
}

CheckpointReader::CheckpointReader(const fs::path& file, bool with_spikes)
    : sections_(file, kKind, kCheckpointFormat), run_(sections_.decode<SavedRun>(sections_.require_next())) {
  if (run_.format != sections_.format()) sections_.damaged("its first line names another format than it has");
  for (const uint64_t count : {uint64_t{1}, run_.flight_sections, run_.format < 3 ? run_.populations : 0}) {
    for (uint64_t i = 0; i < count; ++i) sections_.require_next();
  }
  while (tile_bytes_.size() < run_.tiles) tile_bytes_.push_back(sections_.require_next().size());
  if (!sections_.at_end()) sections_.damaged("it goes on after its last tile");
  sections_.rewind();
  sections_.require_next();
  past_ = sections_.decode<SavedPast>(sections_.require_next());
  if (run_.format < 3) {
    sections_.rewind();
    sections_.require_next();
    old_.emplace(sections_, run_);
  }
  check_journal(with_spikes && run_.record_spikes);
  if (run_.format > 1) return;
  run_.keeps_recorded = true;
  for (uint32_t p = 0; outline_ && p < outline_->populations.size(); ++p) {
    for (const uint32_t neuron : outline_->populations[p].recorded_neurons)
      run_.recorded.push_back({p, neuron});
  }
}

TileSnapshot CheckpointReader::next_tile(const Network& network) {
  const uint32_t tile = next_tile_++;
  if (old_) return old_->convert(network, tile, sections_.require_next());
  auto snapshot = sections_.decode<TileSnapshot>(sections_.require_next());
  if (snapshot.tile != tile) sections_.damaged("its tiles are out of order");
  return snapshot;
}

fs::path CheckpointReader::run_folder() const { return folder_above(folder_above(path())); }

void CheckpointReader::check_journal(bool with_spikes) try {
  if (!with_spikes && !run_.record_potentials) return;
  results::JournalReader journal(run_folder() / kJournalFile);
  while (journal.end() < run_.step && journal.next()) {
  }
  if (journal.end() < run_.step) journal.damaged("it ends before the checkpoint");
  if (journal.end() > run_.step || (with_spikes && journal.digest() != run_.digest))
    journal.damaged("it is not of the run that wrote the checkpoint");
  outline_ = journal.outline();
} catch (const InputError& error) {
  refuse("{}. {} needs it for what was recorded up to {} ms{}", error.what(), path().string(), run_.time_ms,
         run_.record_potentials ? "" : ", unless you add --record none");
}

void CheckpointReader::copy_to(const fs::path& folder) {
  CheckpointWriter copy(folder, run_.step, run_.format);
  sections_.rewind();
  while (!sections_.at_end()) copy.sections().add(sections_.require_next());
  copy.commit();
}

CheckpointReader open_checkpoint(const fs::path& place, bool with_spikes) {
  std::error_code error;
  const fs::file_status status = fs::status(place, error);
  if (error) refuse("{}: {}", place.string(), to_lower(error.message()));
  fs::path file = place;
  if (fs::is_directory(status)) {
    std::vector<fs::path> files = list_checkpoints(place);
    if (files.empty() && fs::equivalent(place, folder_above(place) / kCheckpointFolder, error))
      files = list_checkpoints(folder_above(place));
    if (files.empty()) refuse("{}: this folder holds no checkpoint", place.string());
    file = files[0];
  }
  try {
    return {file, with_spikes};
  } catch (const InputError& problem) {
    if (!step_in_name(file)) throw;
    refuse("{}. {}", problem.what(), offer_earlier(file, with_spikes));
  }
}

}  // namespace spikehelm
