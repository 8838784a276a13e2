#include "app/view/earlier_frames.h"

#include <QDeadlineTimer>

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

constexpr int kSliceMs = 15;

}  // namespace

EarlierFrames::EarlierFrames(std::filesystem::path recording,
                             std::function<void(const FramePointer&)> pass_on)
    : recording_(std::move(recording)), pass_on_(std::move(pass_on)) {
  connect(&slices_, &QTimer::timeout, this, &EarlierFrames::readSlice);
}

void EarlierFrames::take(FramePointer frame) {
  if (!std::exchange(has_begun_, true) && frame->begin_ms > 0) slices_.start();
  if (!isReading()) return pass_on_(frame);
  waiting_.push_back(std::move(frame));
}

void EarlierFrames::readSlice() {
  for (const QDeadlineTimer slice(kSliceMs); passOnOne();) {
    if (slice.hasExpired()) return;
  }
  slices_.stop();
  reader_.reset();
  for (const FramePointer& frame : std::exchange(waiting_, {})) pass_on_(frame);
}

bool EarlierFrames::passOnOne() try {
  if (!reader_) reader_.emplace(recording_);
  std::optional<Frame> frame = reader_->next();
  if (!frame || frame->sequence >= waiting_.front()->sequence) return false;
  pass_on_(std::make_shared<const Frame>(std::move(*frame)));
  return true;
} catch (const InputError&) {
  return false;  // the window names the gap
}

}  // namespace spikehelm::view
