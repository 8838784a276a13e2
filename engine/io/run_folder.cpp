#include "engine/io/run_folder.h"

#include <algorithm>
#include <ctime>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/checkpoint/checkpoint_file.h"
#include "engine/results/journal.h"
#include "engine/results/spike_writer.h"
#include "engine/results/stored_run.h"
#include "engine/results/voltage_writer.h"
#include "engine/steering/script.h"
#include "engine/telemetry/recording.h"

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

}  // namespace

RunFolder::RunFolder(const std::optional<fs::path>& path, const Model& model, bool force, bool record_spikes)
    : path_(made_folder(path, model)), lock_(path_) {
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
  if (spikes_) spikes_->finish(results::parse_report(report, path_ / kReportFile).end);
  if (voltages_) voltages_->finish();
  write_file(path_ / kReportFile, report);
  journal_.reset();
  std::error_code ignored;
  if (list_checkpoints(path_).empty()) fs::remove(path_ / kJournalFile, ignored);
}

}  // namespace spikehelm
