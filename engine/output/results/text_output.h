#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <string>

namespace spikehelm::results {

// Runs `work`, which uses TextOutput. It ends quietly if the reader of a pipe leaves, as `head` does.
void write_text(const std::function<void()>& work);

// Buffered text for standard output, or for a file that gets its name only when it is whole.
class TextOutput {
 public:
  // An empty path means standard output. Throws InputError if the file is a run's own, or exists and `force`
  // is not set.
  TextOutput(const std::filesystem::path& path, bool force);
  TextOutput(const TextOutput&) = delete;
  TextOutput& operator=(const TextOutput&) = delete;
  ~TextOutput();

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  void flush();
  void commit();

 private:
  static constexpr size_t kBufferBytes = 1 << 16;

  [[noreturn]] void fail_to_write() const;

  std::string name_;  // for messages
  std::filesystem::path target_, partial_;
  int descriptor_ = -1;
  fmt::memory_buffer buffer_;
};

}  // namespace spikehelm::results
