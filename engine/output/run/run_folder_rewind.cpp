// The part of the RunFolder that turns the present line into a branch. The branch gets its name once it has
// all that the run is about to drop, and only then are the run's own files cut, so a kill loses nothing.
#include "engine/base/text.h"
#include "engine/formats/hdf5/hdf5.h"
#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/results/file_copy.h"
#include "engine/output/results/stored_run.h"
#include "engine/output/run/run_folder.h"
#include "engine/protocol/script.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

// A branch with up to so many spikes and potentials is complete when the rewind answers.
constexpr uint64_t kMostValuesAtOnce = 200'000;
constexpr uint64_t kBytesPerSpike = sizeof(double) + sizeof(uint64_t), kBytesPerGroup = 4096;
constexpr uint64_t kSpareBytes = 1 << 20;

fs::path next_log(const fs::path& folder) { return fs::path(folder / kCommandLogFile) += ".partial"; }

void write_closed(const fs::path& path, std::string_view text) {
  AppendFile file(path);
  file.append(text);
  file.close();
}

// A checkpoint is never changed in place, so two folders can share the file.
void share_checkpoints(const fs::path& run_folder, const fs::path& branch) {
  const fs::path folder = branch / kCheckpointFolder;
  fs::create_directory(folder);
  for (const fs::path& file : list_checkpoints(run_folder)) {
    const fs::path copy = folder / file.filename();
    std::error_code error;
    fs::create_hard_link(file, copy, error);
    if (!error) continue;
    results::join_pieces({{file, 0, fs::file_size(file)}}, copy);
    sync_to_disk(copy);
  }
  sync_to_disk(folder);
}

void make_draft_folder(const fs::path& draft, const fs::path& branch) {
  std::error_code error;
  if (fs::exists(fs::symlink_status(branch, error))) refuse("{}: this is in the way", branch.string());
  fs::remove_all(draft, error);
  fs::create_directories(results::unfinished_folder(draft), error);
  if (error) fail("{}: cannot be made: {}", draft.string(), to_lower(error.message()));
}

void require_room(const fs::path& folder, uint64_t bytes) {
  std::error_code error;
  const uint64_t room = fs::space(folder, error).available;
  if (!error && room < bytes)
    fail("{}: the disk has {} free, and {} are needed", folder.string(), format_bytes(room),
         format_bytes(bytes));
}

}  // namespace

// One rewind under way. Each rank has its own `cut`, and only rank 0 uses the three members before it.
struct RunFolder::Branching {
  const Rewind& rewind;
  fs::path draft, folder;
  results::BranchPlan plan;
  results::FileMarks::Mark first_dropped_frame;
  uint64_t deferred_bytes = 0;  // of what is written beside the run; 0 if all is written at once
  std::optional<results::JournalWriter::Cut> cut;
};

void RunFolder::rewind(const Rewind& rewind, std::string_view report, const SaveWeights& save_weights) {
  const Communicator& world = access_->world();
  Branching branching{rewind, path_ / results::partial_branch_name(rewind.number),
                      path_ / results::branch_name(rewind.number)};
  try {
    on_root(world, [&] {
      branching.plan.report = results::complete_report(report, results::NodeMap(model_));
      branching.plan.keeps_journal = !list_checkpoints(path_).empty();
      branching.first_dropped_frame = recording_->find(rewind.restart);
      branches_.prepare_cut(rewind.fork);
      make_draft_folder(branching.draft, branching.folder);
    });
    if (has_journal_)
      access_->on_direct_ranks([&](const Communicator& ranks) { save_journal_ends(ranks, branching); });
    save_weights(branching.draft);
    on_root(world, [&] { save_branch(branching); });
  } catch (const SharedFailure& failure) {
    if (std::error_code ignored; world.is_root()) {
      fs::remove(next_log(path_), ignored);
      results::remove_partial_branches(path_);
    }
    refuse("the branch cannot be saved: {}", failure.what());
  }
  cut_back(branching);
}

void RunFolder::save_journal_ends(const Communicator& ranks, Branching& branching) {
  uint64_t shared_bytes = 0;
  on_every_rank(ranks, [&] {
    shared_bytes = branching.cut.emplace(journal_->plan_cut(branching.rewind.fork)).kept.offset;
    const fs::path end = results::journal_end_file(branching.draft, ranks.rank());
    results::join_pieces({{journal_->path(), shared_bytes, journal_->bytes()}}, end);
    if (journal_synced_) sync_to_disk(end);
    journal_->reopen();
  });
  results::BranchPlan& plan = branching.plan;
  plan.shared_bytes = ranks.all_gather_one(shared_bytes);
  plan.end = journal_->end();
  plan.spikes_by_group = journal_->spikes_by_group();
  ranks.add_up(plan.spikes_by_group);

  const uint64_t journal_bytes = ranks.sum(journal_->bytes());
  const uint64_t spikes = std::reduce(plan.spikes_by_group.begin(), plan.spikes_by_group.end());
  const uint64_t potentials = plan.end * journal_->nodes().columns().size();
  // A short branch may be completed while a long one is under way, and both use HDF5.
  if (!ranks.is_root() || spikes + potentials <= kMostValuesAtOnce || !hdf5::is_thread_safe()) return;
  branching.deferred_bytes = journal_bytes + spikes * kBytesPerSpike + potentials * sizeof(float) +
                             plan.spikes_by_group.size() * kBytesPerGroup + kSpareBytes;
}

void RunFolder::save_branch(Branching& branching) {
  const fs::path& draft = branching.draft;
  const Branch& branch = branching.rewind.branch;
  if (branching.deferred_bytes > 0)
    require_room(draft.parent_path(),
                 recording_->bytes() + branching.deferred_bytes + branches_.promised_bytes());
  recording_->save_finished(draft / kRecordingFile);
  const std::string log = read_file(path_ / kCommandLogFile, UINT64_MAX);
  write_closed(draft / kCommandLogFile, log + log_line(branch.end_ms, {.command = "stop", .applied = true}));
  write_closed(next_log(path_), log_before(log, branch.fork_ms));
  if (branching.plan.keeps_journal) share_checkpoints(path_, draft);
  results::write_branch_plan(draft, branching.plan);
  if (branching.deferred_bytes == 0) {
    results::UnfinishedBranch(draft).complete();
  } else if (branching.plan.keeps_journal) {
    sync_to_disk(draft);
  }
  fs::rename(draft, branching.folder);
}

// In this order, no frame or checkpoint is ever beyond the journal, and the log has every command that its
// spikes depend on. The journal stays whole up to the fork, as the repeated steps give the same spikes.
void RunFolder::cut_back(Branching& branching) {
  const Communicator& world = access_->world();
  last_fork_ = branching.rewind.fork;
  on_root(world, [&] {
    if (branching.plan.keeps_journal) {
      sync_to_disk(branching.folder.parent_path());
      sync_to_disk(path_);
    }
    remove_checkpoints(path_, last_fork_);
    recording_->cut(branching.first_dropped_frame);
  });
  on_every_rank(world, [&] {
    if (branching.cut) journal_->cut(std::move(*branching.cut));
  });
  on_root(world, [&] {
    fs::rename(next_log(path_), path_ / kCommandLogFile);
    commands_.emplace(path_ / kCommandLogFile, AppendFile::Existing{});
    if (branching.deferred_bytes > 0) branches_.add(branching.folder, last_fork_, branching.deferred_bytes);
  });
}

void RunFolder::drop_after(Step end) {
  on_root(access_->world(), [&] {
    branches_.prepare_cut(end);
    remove_checkpoints(path_, end + 1);
  });
  on_every_rank(access_->world(), [&] {
    if (journal_) journal_->cut(journal_->plan_cut(end));
  });
}

}  // namespace spikehelm
