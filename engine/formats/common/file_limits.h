// The largest model files and tables that are read. docs/model-files.md states these for users.
#pragma once

#include <cstdint>

namespace spikehelm::limits {

constexpr uint64_t kTomlBytes = 64 << 20;
constexpr uint64_t kTomlValues = 4'000'000;
constexpr uint32_t kTomlDepth = 16;         // of brackets, and of the parts of a dotted key
constexpr uint64_t kTomlKeyDots = 100'000;  // in all; the parser's time grows with their square
constexpr uint64_t kTableBytes = 1 << 30;
constexpr uint64_t kTableRows = 100'000'000;  // in all the tables of a model
constexpr uint32_t kTableColumns = 20'000;
constexpr uint32_t kTableTitleRows = 1000;

}  // namespace spikehelm::limits
