#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>
#include <utility>

namespace spikehelm {

// A fault in what the user gave us. The text names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

// Any failure that is not the user's input.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

constexpr int kExitDone = 0;
constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;

inline int exit_status(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr ? kExitBadInput : kExitFailure;
}

inline std::string error_text(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

inline void print_error(const std::string& text) { std::fprintf(stderr, "spikehelm: %s\n", text.c_str()); }

// Prints the one message a failed program leaves, and gives its exit status.
inline int report_error(const std::exception& error) {
  print_error(error_text(error));
  return exit_status(error);
}

}  // namespace spikehelm
