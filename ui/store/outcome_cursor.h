#pragma once

#include <optional>
#include <vector>

#include "engine/protocol/outcome.h"

namespace spikehelm::ui {

class History;

// Gives each outcome once, although the history forgets its oldest.
class OutcomeCursor {
 public:
  std::vector<const Outcome*> takeNew(const History& history);  // valid until the next frame

 private:
  std::optional<Outcome> last_;
};

}  // namespace spikehelm::ui
