// Lets a reader ask before it takes memory, so that a file that is too large is refused unread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spikehelm {

class MemoryBudget {
 public:
  // `limit` is on this process's resident bytes.
  MemoryBudget(std::optional<uint64_t> limit, uint32_t ranks) : limit_(limit), ranks_(ranks) {}

  // A single rank needs every listed synapse, so it keeps them and is spared a second reading.
  bool keeps_lists() const { return ranks_ == 1; }

  // Throws InputError, starting with `what`, unless `bytes` more are free and within the limit. What was
  // asked for earlier counts only once it has been written to.
  void require(std::string_view what, uint64_t bytes);

 private:
  std::optional<uint64_t> limit_;
  uint32_t ranks_;
  uint64_t unchecked_ = 0;
};

}  // namespace spikehelm
