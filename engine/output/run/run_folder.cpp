#include "engine/output/run/run_folder.h"

#include <algorithm>
#include <ctime>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/spike_writer.h"
#include "engine/output/results/voltage_reader.h"
#include "engine/output/results/voltage_writer.h"
#include "engine/protocol/script.h"
#include "engine/protocol/recording.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

bool make_folder(const fs::path& path) {
  std::error_code error;
  const bool is_new = fs::create_directories(path, error);
  if (error) refuse("{}: cannot be made a run folder: {}", path.string(), to_lower(error.message()));
  return is_new;
}

fs::path make_dated_folder(std::string name) {
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '-';
  }
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  const std::string stem = fmt::format("runs/{}-{}", name.substr(0, 40), date.data());
  fs::path path = stem;
  for (int copy = 2; !make_folder(path); ++copy) path = fmt::format("{}-{}", stem, copy);
  return path;
}

fs::path made_folder(const std::optional<fs::path>& path, const Model& model) {
  if (!path) return make_dated_folder(model.name);
  make_folder(*path);
  return *path;
}

// No lock stops a program that removes or truncates a file, so only reading it shows that it is whole.
void read_back(const results::StoredRun& run, bool spikes, bool voltages) try {
  for (const auto& [wanted, name] : {std::pair(spikes, kSpikeFile), std::pair(voltages, kVoltageFile)}) {
    if (wanted && !run.has(name)) {
      fail("{}: the file was removed during the run; to write it afresh: spikehelm recover {}",
           (run.folder / name).string(), shell_word(run.folder.string()));
    }
  }
  if (spikes) {
    for (results::SpikeReader reader(run); reader.next();) {
    }
  }
  if (voltages) results::VoltageReader(run).check();
} catch (const InputError& error) {
  fail("{}", error.what());
}

}  // namespace

RunFolder::RunFolder(const std::optional<fs::path>& path, const Model& model, bool force, bool record_spikes)
    : path_(made_folder(path, model)), lock_(path_), nodes_(std::make_unique<results::NodeMap>(model)) {
  claim(force);
  recording_.emplace(path_ / kRecordingFile).append(kRecordingHeader);
  commands_.emplace(path_ / kCommandLogFile).append(kCommandLogHeader);
  if (record_spikes) spikes_ = std::make_unique<results::SpikeWriter>(path_ / kSpikeFile, model);
  if (results::VoltageWriter::recorded_neurons(model) > 0)
    voltages_ = std::make_unique<results::VoltageWriter>(path_ / kVoltageFile, model);
  if (spikes_ || voltages_)
    journal_ = std::make_unique<results::JournalWriter>(path_ / kJournalFile, model, record_spikes);
}

RunFolder::~RunFolder() = default;

void RunFolder::claim(bool force) {
  const auto exists = [&](std::string_view name) { return fs::exists(path_ / name); };
  if (!force && (std::ranges::any_of(kRunFiles, exists) || !list_checkpoints(path_).empty())) {
    refuse("{}: this folder holds an earlier run; choose another --out, or add --force to replace it",
           path_.string());
  }
  remove_checkpoints(path_);
  for (const std::string_view name : kRunFiles) fs::remove(path_ / name);
}

void RunFolder::log(std::string_view lines) {
  commands_->append(lines);
  logged_ += lines;
}

void RunFolder::write_steps(Step end, std::span<const RecordedSpike> spikes,
                            std::span<const float> potentials) {
  if (journal_) journal_->add(end, spikes, potentials);
  write_spikes(spikes);
  write_potentials(potentials);
}

void RunFolder::sync_journal() {
  if (journal_) journal_->sync();
}

void RunFolder::write_spikes(std::span<const RecordedSpike> spikes) {
  if (spikes_) spikes_->add(spikes);
}

void RunFolder::write_potentials(std::span<const float> potentials) {
  if (voltages_) voltages_->add(potentials);
}

void RunFolder::finish(std::string_view report) {
  const std::string text = results::complete_report(report, *nodes_);
  const results::StoredRun run{path_, results::parse_report(text, path_ / kReportFile)};
  const bool has_spikes = spikes_ != nullptr, has_voltages = voltages_ != nullptr;
  const bool keeps_journal = !list_checkpoints(path_).empty();
  if (journal_) {
    if (keeps_journal) journal_->sync();
    journal_->close();
  }
  if (spikes_) std::exchange(spikes_, nullptr)->close(run.report->end, true);
  if (voltages_) std::exchange(voltages_, nullptr)->close(true);
  for (AppendFile* file : {&*recording_, &*commands_}) {
    file->sync();
    file->close();
  }
  sync_to_disk(path_);
  read_back(run, has_spikes, has_voltages);
  write_file(path_ / kReportFile, text);
  sync_to_disk(path_ / "..");  // the folder itself may be new
  std::error_code ignored;
  if (!keeps_journal) fs::remove(path_ / kJournalFile, ignored);
}

}  // namespace spikehelm
