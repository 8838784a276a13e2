#include "engine/io/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <ctime>

#include "engine/base/error.h"
#include "engine/base/text.h"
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

}  // namespace

RunFolder::RunFolder(const std::optional<fs::path>& path, const Model& model, bool force, bool record_spikes)
    : path_(path ? *path : make_dated_folder(model.name)) {
  claim(force);
  recording_.emplace(path_ / kRecordingFile).append(kRecordingHeader);
  commands_.emplace(path_ / kCommandLogFile).append(kCommandLogHeader);
  if (record_spikes) spikes_ = std::make_unique<results::SpikeWriter>(path_ / kSpikeFile, model);
  if (results::VoltageWriter::recorded_neurons(model) > 0)
    voltages_ = std::make_unique<results::VoltageWriter>(path_ / kVoltageFile, model);
}

RunFolder::~RunFolder() {
  spikes_.reset();  // these write once more, which must happen under the lock
  voltages_.reset();
  close(lock_);
}

void RunFolder::claim(bool force) {
  make_folder(path_);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0 || access(path_.c_str(), W_OK) != 0)
    refuse("{}: cannot be written: {}", path_.string(), std::strerror(errno));
  // Some cluster file systems have no locks, and that is no reason to refuse.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("{}: another run is using this folder", path_.string());
  }
  const std::array own_files = {path_ / kReportFile,    path_ / kSpikeFile,      path_ / kVoltageFile,
                                path_ / kRecordingFile, path_ / kCommandLogFile, connection_file()};
  for (const fs::path& file : own_files) {
    if (!force && fs::exists(file)) {
      refuse("{}: this folder holds an earlier run; choose another --out, or add --force to replace it",
             path_.string());
    }
  }
  for (const fs::path& file : own_files) fs::remove(file);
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
}

}  // namespace spikehelm
