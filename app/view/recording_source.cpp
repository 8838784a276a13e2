#include "app/view/recording_source.h"

#include "engine/base/error.h"
#include "ui/store/faults.h"
#include "ui/store/wording.h"

namespace spikehelm::view {
namespace {

using ui::LinkState;

constexpr size_t kMiB = size_t{1} << 20;
constexpr int kSliceMs = 15;

// A short file is held whole. Of a long one the session itself needs only the end.
constexpr size_t kShortFileBytes = 16 * kMiB, kWholeWeight = 32 * kMiB, kEndWeight = 4 * kMiB;
constexpr size_t kCursorWeight = 6 * kMiB, kShowWeight = 32 * kMiB;

constexpr size_t kFramesBeforeCursor = 70;  // the views average up to three seconds of running
constexpr size_t kMarginFrames = 2;         // a bin can lie across two frames

uint64_t sizeOf(const std::filesystem::path& path) {
  std::error_code error;
  const uint64_t bytes = std::filesystem::file_size(path, error);
  return error ? 0 : bytes;
}

}  // namespace

RecordingSource::RecordingSource(const std::filesystem::path& path, ui::Session& session,
                                 OnFailure on_failure)
    : session_(session),
      on_failure_(std::move(on_failure)),
      first_pass_(path),
      again_(path),
      file_bytes_(sizeOf(path)),
      held_weight_(file_bytes_ <= kShortFileBytes ? kWholeWeight : kEndWeight),
      at_cursor_(index_, again_, kCursorWeight),
      on_show_(index_, again_, kShowWeight) {
  session_.begin(first_pass_.run(), ui::HistoryLimits::each(held_weight_));
  session_.setLink(LinkState::recording, "Reading the recording…");
  connect(&indexing_, &QTimer::timeout, this, &RecordingSource::indexMore);
  connect(&reading_, &QTimer::timeout, this, &RecordingSource::readMore);
  connect(&session_, &ui::Session::aboutToShow, this, &RecordingSource::followFocus);
  indexing_.start();
}

void RecordingSource::indexMore() try {
  const QDeadlineTimer slice(kSliceMs);
  do {
    const uint64_t offset = first_pass_.offset();
    std::optional<Frame> frame = first_pass_.next();
    if (!frame) return finishIndex();
    const Frame* last = session_.latest();
    // The frames that a rewind abandoned are in its branch's folder.
    if (!gap_at_ms_ && last != nullptr && frame->sequence > last->sequence + 1 &&
        frame->branches.size() == last->branches.size())
      gap_at_ms_ = last->end_ms;
    index_.add(offset, *frame, first_pass_.run());
    session_.add(std::make_shared<const Frame>(std::move(*frame)));
  } while (!slice.hasExpired());
  const double share =
      static_cast<double>(first_pass_.offset()) / std::max(file_bytes_, first_pass_.offset());
  session_.setLink(LinkState::recording, "Reading the recording… " + ui::formatPercent(share));
} catch (const std::exception&) {
  indexing_.stop();
  on_failure_(std::current_exception());
}

void RecordingSource::finishIndex() {
  if (session_.latest() == nullptr) refuse("the recording ends before its first frame");
  indexing_.stop();
  const std::deque<Outcome>& outcomes = session_.history()->outcomes();
  const auto fault = std::ranges::find_if(outcomes, ui::isFault);
  session_.setLink(LinkState::recording,
                   gap_at_ms_ ? QString("This recording is damaged: a frame is missing after %1.")
                                    .arg(ui::formatModelTime(*gap_at_ms_))
                   : fault != outcomes.end() ? "This run ended with a fault: " + ui::text(fault->reason)
                   : session_.latest()->finished
                       ? "This is the recording of a finished run, so it cannot be steered."
                       : "This recording has no end: its run was cut short, or goes on without --listen.");
  followFocus();
}

void RecordingSource::followFocus() try {
  if (index_.weight({0, index_.size()}) <= held_weight_) return;

  const double cursor_ms = session_.cursorMs();
  if (indexing_.isActive() && !session_.focus().cursor_ms) {
    at_cursor_.drop();  // the end is still moving, and the session's own history has it
  } else {
    FrameSpan near = index_.spanOf({cursor_ms, cursor_ms}, kFramesBeforeCursor, 0);
    while (!at_cursor_.fits(near)) ++near.first;
    at_cursor_.request(near);
    at_cursor_.readUntil(QDeadlineTimer::Forever);
  }

  if (const FrameSpan shown = index_.spanOf(session_.visible(), kMarginFrames, kMarginFrames);
      on_show_.fits(shown)) {
    on_show_.request(shown);
    on_show_.readUntil(QDeadlineTimer(kSliceMs));
  } else {
    on_show_.drop();
  }
  on_show_.isComplete() ? reading_.stop() : reading_.start();
  session_.setExcerpts({at_cursor_.history(), on_show_.history()});
} catch (const std::exception&) {
  stopReadingExcerpts();
}

void RecordingSource::readMore() try {
  on_show_.readUntil(QDeadlineTimer(kSliceMs));
  if (!on_show_.isComplete()) return;
  reading_.stop();
  session_.setExcerpts({at_cursor_.history(), on_show_.history()});
} catch (const std::exception&) {
  stopReadingExcerpts();
}

void RecordingSource::stopReadingExcerpts() {
  indexing_.stop();
  reading_.stop();
  disconnect(&session_, &ui::Session::aboutToShow, this, nullptr);
  session_.setExcerpts({});
  on_failure_(std::current_exception());
}

}  // namespace spikehelm::view
