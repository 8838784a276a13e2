#include "catalyst/relay/peer_input.h"

#include <cstring>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

constexpr size_t kCallBytes = 16;  // function, argument length, sender and a flag

[[noreturn]] void refuse_message(const Tagged& message) {
  refuse("message {} with {} bytes has no place here in Catalyst Live", message.tag, message.body.size());
}

void require(const Tagged& message, int32_t tag, size_t bytes) {
  if (message.tag != tag || message.body.size() != bytes) refuse_message(message);
}

uint32_t first_word(const Tagged& message, int32_t tag, size_t bytes = sizeof(uint32_t)) {
  require(message, tag, bytes);
  uint32_t word = 0;
  std::memcpy(&word, message.body.data(), sizeof word);
  return word;
}

size_t promised_size(const Tagged& message, int32_t tag) {
  const uint32_t size = first_word(message, tag);
  if (size > kMaxPeerMessageBytes) {
    refuse("a message claims {} bytes, and the limit is {}", size, kMaxPeerMessageBytes);
  }
  return size;
}

}  // namespace

PeerInput::Event PeerInput::take(const Tagged& message) {
  // A request for an update may cross the update itself.
  if (message.tag == tag::kRemoteCall && (next_ == Next::nothing || next_ == Next::state_size)) {
    const bool asks = first_word(message, tag::kRemoteCall, kCallBytes) == remote_call::kViewerChanged;
    if (!asks || std::exchange(has_asked_, true)) refuse_message(message);
    return {.wants_update = true};
  }
  switch (next_) {
    case Next::nothing:
      refuse_message(message);
    case Next::viewer_ranks:
      if (first_word(message, tag::kViewerRanks) != 1) refuse("a viewer must be a single process");
      next_ = Next::nothing;
      break;
    case Next::state_size:
      promised_bytes_ = promised_size(message, tag::kStateSize);
      next_ = promised_bytes_ > 0 ? Next::state : Next::subscriptions_size;
      break;
    case Next::state:
      require(message, tag::kState, promised_bytes_);
      next_ = Next::subscriptions_size;
      return {.request = parse_steering_state(message.body)};
    case Next::subscriptions_size:
      promised_bytes_ = promised_size(message, tag::kSubscriptions);
      next_ = Next::subscriptions;
      break;
    case Next::subscriptions:  // left unread: every peer gets every extract, and none may pause Catalyst
      require(message, tag::kSubscriptions, promised_bytes_);
      next_ = Next::nothing;
      has_asked_ = false;
      break;
  }
  return {};
}

}  // namespace spikehelm
