#include "engine/output/results/recovery.h"

#include "engine/output/results/branch.h"
#include "engine/output/results/folder_lock.h"
#include "engine/output/results/merge.h"
#include "engine/output/results/spike_file_reader.h"
#include "engine/output/results/voltage_reader.h"
#include "engine/protocol/recording.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

// A result file as it was found. A damaged one counts with what it claims to hold.
struct PresentFile {
  std::string name;
  bool intact = false;
  Step end = 0;
  uint64_t spikes = 0;
};

// Without a report, it is the file of spikes.
PresentFile examine(const StoredRun& run, const NodeMap::Report* report) {
  PresentFile file{report != nullptr ? variable_file(report->variable.name) : std::string(kSpikeFile)};
  try {
    if (report == nullptr) {
      SpikeFileReader reader(run);
      file.end = reader.file().end();
      file.spikes = reader.rows();
      while (reader.next()) {
      }
    } else {
      VoltageReader reader(run, report->variable.name);
      file.end = reader.file().end() == 0 ? 0 : reader.file().end() + report->lag();
      reader.check();
    }
    file.intact = true;
  } catch (const InputError&) {
    return file;
  }
  return file;
}

// A frame is recorded after its spikes are in the journal, so a whole journal reaches at least this far.
Step last_recorded_step(const StoredRun& run, const TimeGrid& grid) {
  Step end = 0;
  try {
    RecordingReader recording(run.folder / kRecordingFile);
    while (const std::optional<Frame> frame = recording.next())
      end = grid.step_at(frame->end_ms).value_or(end);
  } catch (const InputError&) {
    return end;
  }
  return end;
}

// Reads the journal up to its end or its first damage, whose message goes to `damage`.
JournalTotals count_journal(JournalReader& journal, std::string& damage) {
  std::vector<uint64_t> counts(journal.nodes().groups().size());
  try {
    while (const std::optional<Stretch> frame = journal.next()) {
      for (const RecordedSpike& spike : frame->spikes)
        ++counts[journal.nodes().parts()[spike.population].group];
    }
  } catch (const InputError& error) {
    damage = error.what();
  }
  return {journal.end(), counts, journal.digest()};
}

// A damaged file may hold more than the journal, so it is kept under another name, which this returns.
std::optional<std::string> replace_with_draft(const fs::path& folder, const PresentFile& old) {
  std::optional<std::string> kept;
  if (!old.intact && fs::exists(folder / old.name)) {
    kept = old.name + ".damaged";
    for (int copy = 2; fs::exists(folder / *kept); ++copy)
      kept = fmt::format("{}.damaged-{}", old.name, copy);
    rename_on_disk(folder / old.name, folder / *kept);
  }
  rename_on_disk(draft_of(folder, old.name), folder / old.name);
  return kept;
}

// Returns a line for the user, or nothing if the files are whole.
std::optional<std::string> recover_files(const StoredRun& run) {
  if (run.report && !run.has(kJournalFile)) return std::nullopt;
  if (!run.has(kJournalFile)) refuse("{}: this run has no {}", run.folder.string(), kJournalFile);
  JournalReader journal(run.folder);
  const TimeGrid grid = journal.grid();
  std::vector<PresentFile> files;
  if (journal.has_spikes()) files.push_back(examine(run, nullptr));
  for (const NodeMap::Report& report : journal.nodes().reports()) files.push_back(examine(run, &report));
  if (run.report) {
    std::erase_if(files, [](const PresentFile& file) { return file.intact; });
    if (files.empty()) return std::nullopt;
  }

  std::string damage;
  const JournalTotals found = count_journal(journal, damage);
  if (run.report &&
      (found.end != run.report->end || (journal.has_spikes() && journal.digest() != run.report->digest)))
    journal.damaged("it is cut short, or is not of the run that wrote the report; nothing was changed");
  write_drafts(Communicator(MPI_COMM_SELF), run.folder, found, run.report.has_value());

  std::vector<std::string> written, unchanged, outcome;
  for (const PresentFile& file : files) {
    if (file.end > found.end ||
        file.spikes > std::reduce(found.spikes_by_group.begin(), found.spikes_by_group.end())) {
      unchanged.push_back(file.name);
      continue;
    }
    if (const auto kept = replace_with_draft(run.folder, file))
      outcome.push_back(fmt::format("kept the old {} as {}", file.name, *kept));
    written.push_back(file.name);
  }
  remove_drafts(run.folder);
  if (!unchanged.empty())
    outcome.push_back(
        fmt::format("left {} unchanged, with more than the journal has", join(unchanged, " and ")));
  if (!written.empty())
    outcome.push_back(fmt::format("wrote {} up to {} ms", join(written, " and "), grid.to_ms(found.end)));

  if (damage.empty() && (!unchanged.empty() || found.end < last_recorded_step(run, grid)))
    damage = fmt::format("{}: the journal is cut short at {} ms", (run.folder / kJournalFile).string(),
                         grid.to_ms(found.end));
  if (!damage.empty()) refuse("{}; {}", damage, join(outcome, "; "));
  return fmt::format("{}: {}", run.folder.string(), join(outcome, "; "));
}

}  // namespace

std::string recover_run(const fs::path& folder) {
  std::vector<std::string> lines;
  std::string failure;  // of one branch, which must not cost the others or the run their files
  const auto complete = [&](const fs::path& branch) {
    if (!is_unfinished_branch(branch)) return;
    UnfinishedBranch(branch).complete();
    lines.push_back(fmt::format("{}: completed this branch", branch.string()));
  };
  complete(folder);
  const StoredRun run = open_run(folder);
  const Descriptor lock = lock_folder(run.folder);
  remove_partial_branches(run.folder);
  for (const fs::path& branch : list_branches(run.folder)) {
    try {
      complete(branch);
    } catch (const std::runtime_error& error) {
      failure = fmt::format("{}: this branch cannot be completed: {}", branch.string(), error.what());
    }
  }
  if (const std::optional<std::string> line = recover_files(run)) lines.push_back(*line);
  if (!failure.empty()) {
    lines.insert(lines.begin(), failure);
    refuse("{}", join(lines, "; "));
  }
  if (lines.empty())
    refuse("{}: this run ended in order, and there is nothing to recover", run.folder.string());
  return join(lines, "\n");
}

}  // namespace spikehelm::results
