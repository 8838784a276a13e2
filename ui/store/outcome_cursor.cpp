#include "ui/store/outcome_cursor.h"

#include <tuple>

#include "ui/store/history.h"

namespace spikehelm::ui {

std::vector<const Outcome*> OutcomeCursor::takeNew(const History& history) {
  const auto key = [](const Outcome& o) {
    return std::tie(o.ticket, o.time_ms, o.origin, o.command, o.details);
  };
  const std::deque<Outcome>& all = history.outcomes();
  std::vector<const Outcome*> fresh;
  for (auto each = all.rbegin(); each != all.rend() && !(last_ && key(*each) == key(*last_)); ++each)
    fresh.push_back(&*each);
  if (!fresh.empty()) last_ = all.back();
  std::ranges::reverse(fresh);
  return fresh;
}

}  // namespace spikehelm::ui
