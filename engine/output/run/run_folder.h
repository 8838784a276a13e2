#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/output/results/folder_lock.h"
#include "engine/output/results/layout.h"

namespace spikehelm {

namespace results {
class JournalWriter;
class NodeMap;
class SpikeWriter;
class VoltageWriter;
}  // namespace results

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
  std::filesystem::path connection_file() const { return path_ / kConnectionFile; }

  void record(std::string_view message) { recording_->append(message); }
  void log(std::string_view lines);
  const std::string& logged() const { return logged_; }

  // What the steps up to `end` gave, for the journal and for the two functions below.
  void write_steps(Step end, std::span<const RecordedSpike> spikes, std::span<const float> potentials);
  void sync_journal();                                       // before a checkpoint that relies on it
  void write_spikes(std::span<const RecordedSpike> spikes);  // of whole steps, in order of time
  // The potentials in mV of Population::recorded_neurons, by step and then in model order. The steps follow
  // on from those of the last call, and start at 1.
  void write_potentials(std::span<const float> potentials);

  // Takes the text of report.json. The journal goes only once the disk has all the rest.
  void finish(std::string_view report);

 private:
  void claim(bool force);

  std::filesystem::path path_;
  results::FolderLock lock_;  // before the writers, which write once more as they go
  std::string logged_;
  std::unique_ptr<results::NodeMap> nodes_;
  std::optional<AppendFile> recording_, commands_;
  std::unique_ptr<results::JournalWriter> journal_;
  std::unique_ptr<results::SpikeWriter> spikes_;
  std::unique_ptr<results::VoltageWriter> voltages_;
};

}  // namespace spikehelm
