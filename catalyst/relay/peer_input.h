// The only reader of what an admitted peer sends: the viewer's half of Catalyst Live.
#pragma once

#include <optional>

#include "catalyst/wire/protocol.h"

namespace spikehelm {

class PeerInput {
 public:
  struct Event {
    bool wants_update = false;
    std::optional<Request> request;
  };

  // Throws InputError for any message that vtkLiveInsituLink would not send at this point.
  Event take(const Tagged& message);

  // The relay has sent an update, which may be replied to once.
  void expect_reply() { next_ = Next::state_size; }
  bool is_idle() const { return next_ == Next::nothing; }

 private:
  enum class Next { viewer_ranks, nothing, state_size, state, subscriptions_size, subscriptions };

  Next next_ = Next::viewer_ranks;
  size_t promised_bytes_ = 0;
  bool has_asked_ = false;  // for an update, since its last reply
};

}  // namespace spikehelm
