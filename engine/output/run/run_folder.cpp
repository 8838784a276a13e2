#include "engine/output/run/run_folder.h"

#include <unistd.h>

#include <fstream>
#include <random>

#include "engine/base/text.h"
#include "engine/model/counts.h"
#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/results/merge.h"
#include "engine/output/results/stored_run.h"
#include "engine/output/results/weight_file.h"
#include "engine/output/run/folder_claim.h"
#include "engine/protocol/script.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

}  // namespace

RunFolder::RunFolder(const Communicator& world, const std::optional<fs::path>& path, const Model& model,
                     bool force, bool record_spikes, std::string_view first_message)
    : model_(model), has_journal_(record_spikes || recorded_count(model) > 0) {
  on_root(world, [&] {
    ClaimedFolder claimed = claim_folder(path, model.name, force);
    path_ = std::move(claimed.path);
    lock_ = std::move(claimed.lock);
  });
  path_ = world.first_text(path_.string());
  const uint64_t run_id = world.sum<uint64_t>(std::random_device()());
  find_direct_ranks(world, run_id);
  access_->on_direct_ranks([&](const Communicator& ranks) {
    if (!has_journal_) return;
    const auto start_part = [&] {
      journal_.emplace(path_, model, record_spikes, results::Worker{ranks.rank(), ranks.size()}, run_id);
    };
    on_every_rank(ranks, [&] {
      if (!ranks.is_root()) start_part();
    });
    on_root(ranks, start_part);
  });
  on_root(world, [&] {
    recording_.emplace(path_ / kRecordingFile, model.dt_ms, first_message);
    commands_.emplace(path_ / kCommandLogFile).append(kCommandLogHeader);
  });
}

// Another host may have a folder of the same name, so the ranks look for a file that only this run can have
// written.
void RunFolder::find_direct_ranks(const Communicator& world, uint64_t run_id) {
  const fs::path probe = path_ / "run-id.partial";
  on_root(world, [&] { write_transient_file(probe, std::to_string(run_id)); });
  uint64_t found = ~run_id;
  std::ifstream(probe) >> found;
  access_.emplace(world, world.is_root() || (found == run_id && ::access(probe.c_str(), W_OK) == 0));
  on_root(world, [&] { fs::remove(probe); });
}

void RunFolder::write_steps(Step end, std::span<const RecordedSpike> spikes,
                            std::span<const Potential> potentials) {
  if (!has_journal_) return;
  const Communicator& team = access_->team();
  on_every_rank(access_->world(), [&] {
    if (team.size() == 1) return journal_->add(end, spikes, potentials);
    const std::vector<RecordedSpike> all_spikes = team.gather(spikes);
    const std::vector<Potential> all_potentials = team.gather(potentials);
    if (journal_) journal_->add(end, all_spikes, all_potentials);
  });
}

void RunFolder::sync_journal() {
  if (!has_journal_) return;
  access_->on_direct_ranks([&](const Communicator& ranks) {
    journal_->file().sync();
    if (ranks.is_root() && ranks.size() > 1 && !journal_synced_) sync_to_disk(path_ / kJournalPartsFolder);
  });
  journal_synced_ = true;
}

void RunFolder::make_result_files(const Communicator& ranks, uint64_t digest) try {
  on_every_rank(ranks, [&] { journal_->file().close(); });
  results::JournalTotals totals{journal_->end(), journal_->spikes_by_group(), digest};
  ranks.add_up(totals.spikes_by_group);
  results::write_drafts(ranks, path_, totals, true);
  on_root(ranks, [&] { results::rename_drafts(path_); });
} catch (const SharedFailure& failure) {
  fail("{}. To write the result files from what the journal holds: spikehelm recover {}", failure.what(),
       shell_word(path_.string()));
}

void RunFolder::finish(std::string_view report, const SaveWeights& save_weights) {
  const Communicator& world = access_->world();
  std::string text, failed_branch;
  results::StoredReport stored;
  on_root(world, [&] {
    text = results::complete_report(report, results::NodeMap(model_));
    stored = results::parse_report(text, path_ / kReportFile);
    for (AppendFile* file : {&recording_->file(), &*commands_}) {
      file->sync();
      file->close();
    }
  });
  // A run can end while it runs forward to the time of a rewind. The branch has the rest.
  if (const Step end = world.sum(stored.end); end < last_fork_) drop_after(end);
  on_root(world, [&] { failed_branch = branches_.finish(); });
  if (journal_synced_) sync_journal();
  if (has_journal_)
    access_->on_direct_ranks([&](const Communicator& ranks) { make_result_files(ranks, stored.digest); });
  std::string failed_weights;  // which must not cost the run its report
  try {
    if (save_weights) save_weights(path_);
  } catch (const SharedFailure& failure) {
    failed_weights = failure.what();
  }
  on_root(world, [&] {
    write_file(path_ / kReportFile, text);
    sync_to_disk(path_ / "..");  // the folder itself may be new
    if (!failed_branch.empty()) {
      fail("{}. The run's own files are whole. To complete its branches: spikehelm recover {}", failed_branch,
           shell_word(path_.string()));
    }
    if (list_checkpoints(path_).empty()) results::remove_journal(path_);
    if (!failed_weights.empty())
      fail("the weights cannot be saved: {}. The run's other files are whole", failed_weights);
  });
}

}  // namespace spikehelm
