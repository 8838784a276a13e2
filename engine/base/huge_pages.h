#pragma once

#include <sys/mman.h>

#include "engine/base/memory.h"

namespace spikehelm {

// Asks for huge pages wherever a whole one lies within memory that has not been written yet. Reading it at
// random then seldom misses the TLB.
inline void prefer_huge_pages(void* memory, size_t bytes) {
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % Buffer::kHugePage;
  if (bytes < skipped + Buffer::kHugePage) return;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / Buffer::kHugePage * Buffer::kHugePage,
          MADV_HUGEPAGE);
}

}  // namespace spikehelm
