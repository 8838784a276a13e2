#include "engine/output/run/recording_file.h"

#include "engine/base/error.h"
#include "engine/output/results/file_copy.h"
#include "engine/protocol/recording.h"

namespace spikehelm {

namespace fs = std::filesystem;

Frame standing_frame_after(Frame last) {
  Frame next = std::move(last);
  ++next.sequence;
  next.begin_ms = next.end_ms;
  next.wall_s = next.serial_s = next.sampled_peak_s = 0;
  next.sampled_windows = 0;
  next.repeated = next.recalled = false;
  [](auto&... lists) { (lists.clear(), ...); }(next.spike_counts, next.step_counts, next.raster,
                                               next.potentials, next.outcomes, next.traffic,
                                               next.instructions, next.dependencies, next.preview_owners);
  for (TileSample& tile : next.tiles) tile = {tile.owner};
  for (RankSample& rank : next.ranks) {
    rank.update_s = rank.deliver_s = rank.exchange_s = rank.telemetry_s = 0;
    rank.wait_s = rank.timing_s = rank.sampled_s = 0;
    rank.queued_s = rank.stopped_s = rank.asleep_s = rank.late_s = rank.caused_s = 0;
    rank.spikes = rank.events = rank.slowest_windows = 0;
  }
  return next;
}

RecordingFile::RecordingFile(fs::path path, double dt_ms, std::string_view first_message)
    : path_(std::move(path)),
      grid_(dt_ms),
      bytes_(kRecordingHeader.size() + first_message.size()),
      marks_(results::FileMarks::Mark{0, bytes_}) {
  write_transient_file(path_, std::string(kRecordingHeader).append(first_message));
  file_.emplace(path_, AppendFile::Existing{});
}

void RecordingFile::append(double begin_ms, std::string_view encoded_frame) {
  file_->append(encoded_frame);
  marks_.offer({grid_.step_at(begin_ms).value_or(0), bytes_});
  last_frame_at_ = std::exchange(bytes_, bytes_ + encoded_frame.size());
}

void RecordingFile::save_finished(const fs::path& copy) const {
  RecordingReader reader(path_);
  reader.seek(last_frame_at_);
  std::optional<Frame> frame = reader.next();
  if (!frame) fail("{}: the file is cut short", path_.string());
  Frame last = standing_frame_after(std::move(*frame));
  last.finished = true;
  results::join_pieces({{path_, 0, bytes_}}, copy);
  AppendFile file(copy, AppendFile::Existing{});
  file.append(encode_message(last));
  file.close();
}

results::FileMarks::Mark RecordingFile::find(Step step) const {
  RecordingReader reader(path_);
  reader.seek(marks_.before(step).offset);
  for (;;) {
    const uint64_t offset = reader.offset();
    const std::optional<Frame> frame = reader.next();
    if (!frame || grid_.step_at(frame->begin_ms) >= step) return {step, offset};
  }
}

void RecordingFile::cut(const results::FileMarks::Mark& from) {
  file_->close();
  fs::resize_file(path_, from.offset);
  file_.emplace(path_, AppendFile::Existing{});
  bytes_ = from.offset;
  marks_.forget_from(from.begin);
}

}  // namespace spikehelm
