#include "engine/results/folder_lock.h"
#include "engine/results/journal.h"
#include "engine/results/spike_writer.h"
#include "engine/results/stored_run.h"
#include "engine/results/voltage_writer.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

fs::path partial(const fs::path& folder, std::string_view file) {
  return folder / fmt::format("{}.partial", file);
}

// Returns the names of the files, which it leaves under their temporary ones.
std::vector<std::string> rewrite(JournalReader& journal, const fs::path& folder) {
  std::optional<SpikeWriter> spikes;
  std::optional<VoltageWriter> voltages;
  if (journal.has_spikes()) spikes.emplace(partial(folder, kSpikeFile), journal.outline());
  if (VoltageWriter::recorded_neurons(journal.outline()) > 0)
    voltages.emplace(partial(folder, kVoltageFile), journal.outline());
  while (const std::optional<JournalReader::Stretch> stretch = journal.next()) {
    if (spikes) spikes->add(stretch->spikes);
    if (voltages) voltages->add(stretch->potentials);
  }
  std::vector<std::string> written;
  if (spikes) {
    spikes->break_off(journal.end());
    written.emplace_back(kSpikeFile);
  }
  if (voltages) {
    voltages->break_off();
    written.emplace_back(kVoltageFile);
  }
  return written;
}

}  // namespace

std::string recover_run(const fs::path& folder) {
  const StoredRun run = open_run(folder);
  const FolderLock lock(run.folder);
  if (run.report) refuse("{}: this run ended in order, and there is nothing to recover", run.folder.string());
  if (!run.has(kJournalFile)) refuse("{}: this run has no {}", run.folder.string(), kJournalFile);
  JournalReader journal(run.folder / kJournalFile);
  std::vector<std::string> written;
  try {
    written = rewrite(journal, run.folder);
  } catch (const std::exception&) {
    std::error_code ignored;
    for (const std::string_view file : {kSpikeFile, kVoltageFile})
      fs::remove(partial(run.folder, file), ignored);
    throw;
  }
  for (const std::string& file : written) fs::rename(partial(run.folder, file), run.folder / file);
  return fmt::format("{}: wrote {} up to {} ms", run.folder.string(), join(written, " and "),
                     TimeGrid(journal.outline().dt_ms).to_ms(journal.end()));
}

}  // namespace spikehelm::results
