#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "engine/network/spike.h"

namespace spikehelm {

constexpr std::string_view kReportFile = "report.json";
constexpr std::string_view kSpikeFile = "spikes.h5";

// The files of one run, written by rank 0. The report comes last, so a folder that has one is whole.
class RunFolder {
 public:
  // Without a path, it is a new folder under runs/. Throws InputError if it holds an earlier run and `force`
  // is not set, or a run that is still going.
  RunFolder(const std::optional<std::filesystem::path>& path, const Model& model, bool force,
            bool record_spikes);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path connection_file() const { return path_ / "connection.json"; }

  void record(std::string_view message) { recording_->append(message); }
  void log(std::string_view line) { commands_->append(line); }
  void write_spikes(std::span<const RecordedSpike> spikes);  // in order of time
  void finish(std::string_view report);

 private:
  void claim(bool force);

  std::filesystem::path path_;
  int lock_ = -1;
  std::optional<AppendFile> recording_, commands_;
};

}  // namespace spikehelm
