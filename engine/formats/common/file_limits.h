// The largest model files and tables that are read. The manual states these for users.
#pragma once

#include <cstdint>

namespace spikehelm::limits {

constexpr uint64_t kDataFileBytes = 16 << 20;  // of a JSON or .npy file
constexpr int kJsonDepth = 64;
constexpr uint64_t kTableBytes = 1 << 30;
constexpr uint64_t kTableRows = 100'000'000;  // in all the tables of a model
constexpr uint32_t kTableColumns = 20'000;
constexpr uint32_t kTableTitleRows = 1000;
constexpr uint32_t kTableQuotedBytes = 1 << 16;  // how far a cell in quotes may run on past its line
constexpr double kLargestId = 9e15;              // ids are read as doubles, which are exact up to here

}  // namespace spikehelm::limits
