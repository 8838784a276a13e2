#include "catalyst/locker.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

// A message of some text and one descriptor. It points into itself.
struct Parcel {
  explicit Parcel(std::string& text) : body{text.data(), text.size()} {}
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;

  iovec body;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &body, 1, control.data(), control.size(), 0};
};

}  // namespace

Locker::Locker(int first) : front_(inherit(first)), back_(inherit(first < 0 ? -1 : first + 1)) {}

void Locker::put(const Entrance& entrance) const {
  if (!*this) return;
  std::string text = entrance.steering_token + ' ' + entrance.watching_token;
  Parcel parcel(text);
  const int listener = entrance.listener.get();
  cmsghdr header{};
  header.cmsg_len = CMSG_LEN(sizeof listener);
  header.cmsg_level = SOL_SOCKET;
  header.cmsg_type = SCM_RIGHTS;
  std::memcpy(parcel.control.data(), &header, sizeof header);
  std::memcpy(parcel.control.data() + CMSG_LEN(0), &listener, sizeof listener);
  if (sendmsg(front_.get(), &parcel.message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
    fmt::print(stderr, "note: a restarted relay would have another port and other tokens: {}\n",
               std::strerror(errno));
  }
}

std::optional<Entrance> Locker::look() const {
  std::string text(256, '\0');
  Parcel parcel(text);
  const ssize_t size = recvmsg(back_.get(), &parcel.message, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size <= 0 || parcel.message.msg_controllen < CMSG_LEN(sizeof(int))) return std::nullopt;
  int listener = -1;
  std::memcpy(&listener, parcel.control.data() + CMSG_LEN(0), sizeof listener);
  text.resize(static_cast<size_t>(size));
  const size_t blank = text.find(' ');
  return Entrance{Descriptor(listener), text.substr(0, blank), text.substr(blank + 1)};
}

}  // namespace spikehelm
