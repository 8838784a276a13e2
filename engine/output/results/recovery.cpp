#include "engine/output/results/folder_lock.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/spike_writer.h"
#include "engine/output/results/voltage_reader.h"
#include "engine/output/results/voltage_writer.h"
#include "engine/protocol/recording.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

// How much a file holds, or says that it holds.
struct Extent {
  Step end = 0;
  uint64_t spikes = 0;
};

struct PresentFile {
  std::string name;
  bool sound = false;
  Extent extent;
};

PresentFile examine(const StoredRun& run, std::string_view name) {
  PresentFile file{std::string(name)};
  try {
    if (name == kSpikeFile) {
      SpikeReader reader(run);
      file.extent = {reader.file().end(), reader.rows()};
      while (reader.next()) {
      }
    } else {
      VoltageReader reader(run);
      file.extent.end = reader.file().end();
      reader.check();
    }
    file.sound = true;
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

// The new files, which keep their temporary names until they are known to be better than the old ones.
class Drafts {
 public:
  explicit Drafts(fs::path folder) : folder_(std::move(folder)) {}
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    std::error_code ignored;
    for (const std::string_view file : {kSpikeFile, kVoltageFile}) fs::remove(path_of(file), ignored);
  }

  // Takes the journal up to its end or its first damage, whose message goes to `damage`.
  Extent write(JournalReader& journal, bool complete, std::string& damage) const {
    std::optional<SpikeWriter> spikes;
    std::optional<VoltageWriter> voltages;
    if (journal.has_spikes()) spikes.emplace(path_of(kSpikeFile), journal.outline());
    if (VoltageWriter::recorded_neurons(journal.outline()) > 0)
      voltages.emplace(path_of(kVoltageFile), journal.outline());
    uint64_t count = 0;
    try {
      while (const std::optional<JournalReader::Stretch> stretch = journal.next()) {
        count += stretch->spikes.size();
        if (spikes) spikes->add(stretch->spikes);
        if (voltages) voltages->add(stretch->potentials);
      }
    } catch (const InputError& error) {
      damage = error.what();
    }
    if (spikes) spikes->close(journal.end(), complete);
    if (voltages) voltages->close(complete);
    return {journal.end(), count};
  }

  // Nobody can say what a damaged file holds, so it is kept under another name, which this returns.
  std::optional<std::string> install(const PresentFile& old) const {
    std::optional<std::string> kept;
    if (!old.sound && fs::exists(folder_ / old.name)) {
      kept = old.name + ".damaged";
      for (int copy = 2; fs::exists(folder_ / *kept); ++copy)
        kept = fmt::format("{}.damaged-{}", old.name, copy);
      rename_on_disk(folder_ / old.name, folder_ / *kept);
    }
    rename_on_disk(path_of(old.name), folder_ / old.name);
    return kept;
  }

 private:
  fs::path path_of(std::string_view file) const { return folder_ / fmt::format("{}.partial", file); }

  fs::path folder_;
};

[[noreturn]] void refuse_whole_run(const StoredRun& run) {
  refuse("{}: this run ended in order, and there is nothing to recover", run.folder.string());
}

}  // namespace

std::string recover_run(const fs::path& folder) {
  const StoredRun run = open_run(folder);
  const FolderLock lock(run.folder);
  if (run.report && !run.has(kJournalFile)) refuse_whole_run(run);
  if (!run.has(kJournalFile)) refuse("{}: this run has no {}", run.folder.string(), kJournalFile);
  const fs::path path = run.folder / kJournalFile;
  JournalReader journal(path);
  const TimeGrid grid(journal.outline().dt_ms);
  std::vector<PresentFile> files;
  if (journal.has_spikes()) files.push_back(examine(run, kSpikeFile));
  if (VoltageWriter::recorded_neurons(journal.outline()) > 0) files.push_back(examine(run, kVoltageFile));
  if (run.report) {
    std::erase_if(files, [](const PresentFile& file) { return file.sound; });
    if (files.empty()) refuse_whole_run(run);
  }

  const Drafts drafts(run.folder);
  std::string damage;
  const Extent found = drafts.write(journal, run.report.has_value(), damage);
  if (run.report &&
      (found.end != run.report->end || (journal.has_spikes() && journal.digest() != run.report->digest)))
    journal.damaged("it is cut short, or is not of the run that wrote the report; nothing was changed");

  std::vector<std::string> written, spared, outcome;
  for (const PresentFile& file : files) {
    if (file.extent.end > found.end || file.extent.spikes > found.spikes) {
      spared.push_back(file.name);
      continue;
    }
    if (const auto kept = drafts.install(file))
      outcome.push_back(fmt::format("kept the old {} as {}", file.name, *kept));
    written.push_back(file.name);
  }
  if (!spared.empty())
    outcome.push_back(
        fmt::format("left {} unchanged, with more than the journal has", join(spared, " and ")));
  if (!written.empty())
    outcome.push_back(fmt::format("wrote {} up to {} ms", join(written, " and "), grid.to_ms(found.end)));

  if (damage.empty() && (!spared.empty() || found.end < last_recorded_step(run, grid)))
    damage = fmt::format("{}: the journal is cut short at {} ms", path.string(), grid.to_ms(found.end));
  if (!damage.empty()) refuse("{}; {}", damage, join(outcome, "; "));
  return fmt::format("{}: {}", run.folder.string(), join(outcome, "; "));
}

}  // namespace spikehelm::results
