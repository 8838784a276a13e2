#include "engine/formats/common/memory_budget.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace spikehelm {

void MemoryBudget::require(std::string_view what, uint64_t bytes) {
  // Asking the system takes several files, and a model may have thousands of small tables.
  constexpr uint64_t kCheckEveryBytes = 1 << 20;
  unchecked_ += bytes;
  if (unchecked_ < kCheckEveryBytes) return;
  unchecked_ = 0;
  if (const uint64_t used = resident_bytes(); limit_ && used + bytes > *limit_) {
    refuse("{}: reading this needs {} of memory, {} is in use, and the memory limit is {}", what,
           format_bytes(bytes), format_bytes(used), format_bytes(*limit_));
  }
  if (const uint64_t free = available_bytes(); bytes > free)
    refuse("{}: reading this needs {} of memory, and {} is free", what, format_bytes(bytes),
           format_bytes(free));
}

}  // namespace spikehelm
