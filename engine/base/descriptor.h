// File descriptors that close themselves. None of those made here is inherited by another program.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace spikehelm {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    reset(std::exchange(other.number_, -1));
    return *this;
  }
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void reset(int number = -1);

 private:
  int number_;
};

// Takes over a descriptor that the parent process passed on. It is empty if there is no such descriptor.
Descriptor adopt_descriptor(int number);

struct Pipe {
  Pipe();
  Descriptor reading, writing;
};

// A file with no name, which holds `bytes` at first. As a program's output it needs no reader while the
// program runs, unlike a pipe.
Descriptor make_memory_file(std::string_view bytes = {});

// The last `max_bytes` of a file, or all of a shorter one.
std::string read_tail(const Descriptor& file, size_t max_bytes);

}  // namespace spikehelm
