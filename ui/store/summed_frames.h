// A sum over the frames of the selected span, or of the recent ones. It is made again only when they change.
#pragma once

#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

// `Sum` has add(run, frame, share).
template <class Sum>
class SummedFrames {
 public:
  const Sum& of(const Session& session) {
    constexpr double kRecentSecondsOfProgram = 3;
    const History& history = *session.history();
    const TimeRange wanted = session.selectedSpan().value_or(
        session.recent(history.run().is_program ? kRecentSecondsOfProgram : 1));
    const std::vector<FramePart> parts = history.framesIn(wanted);
    const TimeRange range =
        parts.empty() ? TimeRange{}
                      : intersection(wanted, {parts[0].frame->begin_ms, parts.back().frame->end_ms});
    const uint64_t last = parts.empty() ? 0 : parts.back().frame->sequence;
    if (range.from_ms == range_.from_ms && range.to_ms == range_.to_ms && last == last_) return sum_;
    sum_ = {};
    for (const auto& [frame, share] : parts) sum_.add(history.run(), *frame, share);
    range_ = range;
    last_ = last;
    return sum_;
  }

  // What the last sum covered, which is less than was wanted if older frames are not at hand.
  QString span() const {
    return formatModelTime(range_.from_ms).section(' ', 0, 0) + " to " + formatModelTime(range_.to_ms);
  }

 private:
  Sum sum_;
  TimeRange range_;
  uint64_t last_ = 0;
};

}  // namespace spikehelm::ui
