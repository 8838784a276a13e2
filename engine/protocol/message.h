// The byte stream between rank 0 and its relay, which is also the body of a recording.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "engine/protocol/frame.h"
#include "engine/protocol/records.h"

namespace spikehelm {

using Message = std::variant<RunInfo, Frame, Request>;

constexpr size_t kMaxMessageBytes = size_t{256} << 20;

// It precedes a message's encoded columns.
struct MessageHeader {
  uint32_t length, kind, checksum;

  uint64_t body_bytes() const;  // throws InputError beyond kMaxMessageBytes
};

std::string encode_message(const Message& message);

// Empty for a kind of message that only a later version knows. Throws InputError if it is damaged.
std::optional<Message> decode_message(const Record<MessageHeader>& record);

// Cuts a stream that arrives in pieces into messages.
class MessageReader {
 public:
  void feed(std::string_view bytes);

  // Empty until a whole message has arrived. Throws InputError on a damaged one.
  std::optional<Message> next();

 private:
  std::string buffer_;
  size_t consumed_ = 0;
};

// Throws InputError unless every index and size in it fits, so that viewers may trust them.
void check_consistent(const RunInfo& run);
void check_consistent(const Frame& frame, const RunInfo& run);

}  // namespace spikehelm
