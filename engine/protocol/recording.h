// The telemetry recording of a run: a line that names the format, then the messages of message.h.
#pragma once

#include <filesystem>

#include "engine/base/run_files.h"
#include "engine/protocol/message.h"

namespace spikehelm {

constexpr std::string_view kRecordingHeader = "spikehelm telemetry 1\n";

class RecordingReader {
 public:
  // Throws InputError unless the file starts as a recording does.
  explicit RecordingReader(std::filesystem::path path);

  const RunInfo& run() const { return run_; }

  // Empty after the last whole frame, so the recording of a crashed run opens. Damage throws InputError.
  std::optional<Frame> next();

  // The place in the file from which next() reads on, and a return to such a place.
  uint64_t offset() const { return file_.offset(); }
  void seek(uint64_t place) { file_.seek(place); }

 private:
  template <class T>
  std::optional<T> next_of_kind();

  RecordFile file_;
  RunInfo run_;
};

}  // namespace spikehelm
