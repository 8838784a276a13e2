// What the ranks of one machine share: its cores and its memory.
#pragma once

#include <optional>

#include "engine/comm/communicator.h"

namespace spikehelm {

// The cores that the ranks of `host` may use between them.
uint32_t count_cores(const Communicator& host);

// Empty if every rank can take `need` more bytes, and otherwise why not; the same text on all ranks. Without
// a limit for each rank, those of a machine share what it has.
std::string check_memory(const Communicator& world, const Communicator& host, uint64_t need,
                         std::optional<uint64_t> limit);

}  // namespace spikehelm
