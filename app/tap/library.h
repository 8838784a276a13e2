// The functions of the program's own MPI library, which are found when they are first called.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace spikehelm::tap {

#define TAP_VARIADIC(name) TAP_FUNCTION(name, 0)

enum class Function : uint16_t {
#define TAP_FUNCTION(name, arguments) name,
#include <mpi_functions.inc>
#undef TAP_FUNCTION
};

inline constexpr const char* kProfilingNames[] = {
#define TAP_FUNCTION(name, arguments) "PMPI_" #name,
#include <mpi_functions.inc>
#undef TAP_FUNCTION
};

#undef TAP_VARIADIC

constexpr size_t kFunctions = std::size(kProfilingNames);

constexpr std::string_view name_of(Function function) {
  return kProfilingNames[static_cast<size_t>(function)] + 1;
}

// The definition that the name would have had without the tap. Null if there is none.
void* find_next(const char* name);

// A call of MPI_X goes on to the next MPI_X, so that another tool in the program still gets it.
inline void* next_function(Function function, bool by_profiling_name) {
  static std::array<std::atomic<void*>, 2 * kFunctions> known;
  const auto index = static_cast<size_t>(function);
  std::atomic<void*>& entry = known[2 * index + (by_profiling_name ? 1 : 0)];
  void* found = entry.load(std::memory_order_relaxed);
  if (found == nullptr) entry = found = find_next(kProfilingNames[index] + (by_profiling_name ? 0 : 1));
  return found;
}

// For the tap's own calls.
#define TAP_MPI(name) reinterpret_cast<decltype(&PMPI_##name)>(next_function(Function::name, true))
#define TAP_RARE_MPI(name) reinterpret_cast<decltype(&PMPI_##name)>(find_next("PMPI_" #name))

}  // namespace spikehelm::tap
