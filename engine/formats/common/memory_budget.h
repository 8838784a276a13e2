// Lets a reader ask before it takes memory, so that a file that is too large is refused unread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spikehelm {

class MemoryBudget {
 public:
  // `limit` is on this process's resident bytes.
  explicit MemoryBudget(std::optional<uint64_t> limit) : limit_(limit) {}

  // Throws InputError, starting with `what`, unless `bytes` more are free and within the limit. What was
  // asked for earlier counts only once it has been written to.
  void require(std::string_view what, uint64_t bytes);

 private:
  std::optional<uint64_t> limit_;
  uint64_t unchecked_ = 0;
};

}  // namespace spikehelm
