#include "catalyst/wire/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

struct Header {
  int32_t tag;
  uint32_t length;
};

}  // namespace

short Channel::poll_events() const { return unsent() > 0 ? POLLIN | POLLOUT : POLLIN; }

std::optional<std::string> Channel::read() {
  std::array<char, size_t{64} << 10> buffer;
  const ssize_t count = recv(descriptor(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) return std::string(buffer.data(), static_cast<size_t>(count));
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::string();
  return std::nullopt;
}

void Channel::flush() {
  while (unsent() > 0) {
    const ssize_t count = send(descriptor(), outbox_.data() + sent_, unsent(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) break;
    if (count < 0) {
      if (sent_ > unsent()) outbox_.erase(0, std::exchange(sent_, 0));
      return;
    }
    sent_ += static_cast<size_t>(count);
  }
  outbox_.clear();
  sent_ = 0;
}

std::string encode_tagged(int32_t tag, std::string_view body) {
  if (body.size() > INT32_MAX) fail("a Catalyst message of {} is too large", format_bytes(body.size()));
  const Header header{tag, static_cast<uint32_t>(body.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(body);
}

void TaggedReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  buffer_ += bytes;
}

std::optional<Tagged> TaggedReader::next(size_t max_bytes) {
  Header header{};
  if (buffer_.size() - consumed_ < sizeof header) return std::nullopt;
  std::memcpy(&header, buffer_.data() + consumed_, sizeof header);
  if (header.length > max_bytes) {
    refuse("a message claims {} bytes, and the limit is {}", header.length, max_bytes);
  }
  if (buffer_.size() - consumed_ - sizeof header < header.length) return std::nullopt;
  Tagged message{header.tag, buffer_.substr(consumed_ + sizeof header, header.length)};
  consumed_ += sizeof header + header.length;
  return message;
}

}  // namespace spikehelm
