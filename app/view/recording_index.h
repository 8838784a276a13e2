// Where each frame of a recording lies in its file, and excerpts that are read again from there.
#pragma once

#include <QDeadlineTimer>

#include "engine/protocol/recording.h"
#include "ui/store/history.h"

namespace spikehelm::view {

struct FrameSpan {
  size_t first = 0, end = 0;
};

class RecordingIndex {
 public:
  // A frame in which nothing was measured is left out, so a long pause costs nothing.
  void add(uint64_t offset, const Frame& frame, const RunInfo& run);

  size_t size() const { return places_.size(); }
  size_t bytes() const { return places_.size() * sizeof(Place); }

  // The frames that touch a range of time, with those on either side. Never empty, unless the index is.
  FrameSpan spanOf(ui::TimeRange range, size_t before, size_t after) const;

  // An upper bound on the bytes that these frames take in any one part of a History.
  uint64_t weight(FrameSpan span) const { return weightBefore(span.end) - weightBefore(span.first); }

  // Throws InputError if the file no longer has that frame.
  std::shared_ptr<const Frame> read(RecordingReader& reader, size_t frame) const;

 private:
  struct Place {
    uint64_t offset = 0;
    double end_ms = 0;
    uint64_t weight_so_far = 0;
  };

  uint64_t weightBefore(size_t frame) const { return frame == 0 ? 0 : places_[frame - 1].weight_so_far; }

  std::deque<Place> places_;
  size_t branches_ = 0;
};

// Reads some consecutive frames into a History. While the cursor moves forwards it adds to them, and after a
// jump it starts afresh.
class ExcerptReader {
 public:
  ExcerptReader(const RecordingIndex& index, RecordingReader& reader, size_t most_weight)
      : index_(index), reader_(reader), most_weight_(most_weight) {}

  bool fits(FrameSpan span) const {
    return span.end - span.first <= 1 || index_.weight(span) <= most_weight_;
  }
  void request(FrameSpan wanted);  // one that fits
  void drop();

  // Reads at least one frame, if any is missing.
  void readUntil(QDeadlineTimer deadline);
  bool isComplete() const { return held_.end >= goal_; }

  std::shared_ptr<const ui::History> history() const { return history_; }  // null until it has a frame

 private:
  const RecordingIndex& index_;
  RecordingReader& reader_;
  size_t most_weight_;
  std::shared_ptr<ui::History> history_;
  FrameSpan held_;
  size_t goal_ = 0;
};

}  // namespace spikehelm::view
