#pragma once

#include <QTimer>
#include <functional>

#include "app/view/recording_index.h"
#include "ui/store/session.h"

namespace spikehelm::view {

// Feeds a session from a recording. One pass gives the session its summary of the whole run and indexes the
// file. From then on, what the cursor and the time axes need is read again whenever they move. Long reads go
// in slices, so the window stays responsive.
class RecordingSource : public QObject {
 public:
  using OnFailure = std::function<void(const std::exception_ptr&)>;

  // Throws InputError unless the file starts as a recording does. Later damage goes to `on_failure`, and the
  // frames before it stay open.
  RecordingSource(const std::filesystem::path& path, ui::Session& session, OnFailure on_failure);

  bool isLoading() const { return indexing_.isActive() || reading_.isActive(); }
  size_t indexBytes() const { return index_.bytes(); }

 private:
  void indexMore();
  void finishIndex();
  void followFocus();
  void readMore();
  void stopReadingExcerpts();

  ui::Session& session_;
  OnFailure on_failure_;
  RecordingReader first_pass_, again_;
  uint64_t file_bytes_;
  size_t held_weight_;               // the session's own history forgets nothing up to this
  std::optional<double> gap_at_ms_;  // where frames are first missing
  RecordingIndex index_;
  ExcerptReader at_cursor_, on_show_;
  QTimer indexing_, reading_;
};

}  // namespace spikehelm::view
