#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "ui/store/history.h"

namespace spikehelm::ui {

// Gives each outcome once, although the history forgets its oldest and a rewind repeats some.
class OutcomeCursor {
 public:
  // The pointers are valid until the next frame.
  std::vector<const Outcome*> takeNew(const History& history) {
    const auto key = [](const Outcome& o) {
      return std::tie(o.ticket, o.time_ms, o.origin, o.command, o.details);
    };
    const std::deque<Outcome>& all = history.answers();
    std::vector<const Outcome*> fresh;
    for (auto each = all.rbegin(); each != all.rend() && !(last_ && key(*each) == key(*last_)); ++each)
      fresh.push_back(&*each);
    if (!fresh.empty()) last_ = all.back();
    std::ranges::reverse(fresh);
    return fresh;
  }

 private:
  std::optional<Outcome> last_;
};

}  // namespace spikehelm::ui
