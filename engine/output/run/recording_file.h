#pragma once

#include <optional>

#include "engine/base/files.h"
#include "engine/network/time_grid.h"
#include "engine/output/results/file_marks.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

// A frame of no length that follows `last`, with its state and none of its events or work.
Frame standing_frame_after(Frame last);

// Writes a run's telemetry recording.
class RecordingFile {
 public:
  // After a kill at any moment, a recording that exists can be opened.
  RecordingFile(std::filesystem::path path, double dt_ms, std::string_view first_message);

  void append(double begin_ms, std::string_view encoded_frame);
  AppendFile& file() { return *file_; }
  uint64_t bytes() const { return bytes_; }

  // Writes a copy that ends as the recording of a finished run does.
  void save_finished(const std::filesystem::path& copy) const;

  // Where the first frame lies that begins at or after that step, and how to drop it and all later ones.
  results::FileMarks::Mark find(Step step) const;
  void cut(const results::FileMarks::Mark& from);

 private:
  std::filesystem::path path_;
  TimeGrid grid_;
  std::optional<AppendFile> file_;
  uint64_t bytes_, last_frame_at_ = 0;
  results::FileMarks marks_;
};

}  // namespace spikehelm
