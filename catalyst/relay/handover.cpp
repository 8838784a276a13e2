#include "catalyst/relay/handover.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

// A message of some text and one descriptor. It points into itself, so it cannot be copied.
struct DescriptorMessage {
  explicit DescriptorMessage(std::string& text) : body{text.data(), text.size()} {}
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  iovec body;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &body, 1, control.data(), control.size(), 0};
};

}  // namespace

Handover::Handover(int first)
    : sending_(adopt_descriptor(first)), receiving_(adopt_descriptor(first < 0 ? -1 : first + 1)) {}

void Handover::store(const Endpoint& endpoint) const {
  if (!*this) return;
  std::string text = endpoint.steering_token + ' ' + endpoint.watching_token;
  DescriptorMessage message(text);
  const int listener = endpoint.socket.get();
  cmsghdr header{};
  header.cmsg_len = CMSG_LEN(sizeof listener);
  header.cmsg_level = SOL_SOCKET;
  header.cmsg_type = SCM_RIGHTS;
  std::memcpy(message.control.data(), &header, sizeof header);
  std::memcpy(message.control.data() + CMSG_LEN(0), &listener, sizeof listener);
  if (sendmsg(sending_.get(), &message.header, MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
    fmt::print(stderr, "note: a restarted relay would have another port and other tokens: {}\n",
               std::strerror(errno));
  }
}

std::optional<Endpoint> Handover::peek() const {
  std::string text(256, '\0');
  DescriptorMessage message(text);
  const ssize_t size = recvmsg(receiving_.get(), &message.header, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size <= 0 || message.header.msg_controllen < CMSG_LEN(sizeof(int))) return std::nullopt;
  int listener = -1;
  std::memcpy(&listener, message.control.data() + CMSG_LEN(0), sizeof listener);
  text.resize(static_cast<size_t>(size));
  const size_t blank = text.find(' ');
  return Endpoint{Descriptor(listener), text.substr(0, blank), text.substr(blank + 1)};
}

}  // namespace spikehelm
