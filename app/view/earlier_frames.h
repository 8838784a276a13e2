#pragma once

#include <QTimer>
#include <deque>
#include <functional>

#include "engine/protocol/recording.h"

namespace spikehelm::view {

// The relay has only the end of a resumed run's past. This passes on the frames before it from the recording,
// in slices, and then those that have arrived meanwhile.
class EarlierFrames : public QObject {
 public:
  using FramePointer = std::shared_ptr<const Frame>;

  EarlierFrames(std::filesystem::path recording, std::function<void(const FramePointer&)> pass_on);

  void take(FramePointer frame);  // each frame from the link
  bool isReading() const { return slices_.isActive(); }

 private:
  void readSlice();
  bool passOnOne();

  std::filesystem::path recording_;
  std::function<void(const FramePointer&)> pass_on_;
  std::optional<RecordingReader> reader_;
  std::deque<FramePointer> waiting_;
  bool has_begun_ = false;
  QTimer slices_;
};

}  // namespace spikehelm::view
