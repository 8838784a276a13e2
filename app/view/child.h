#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace spikehelm::view {

// A process in a session of its own, so that Ctrl-C reaches only the viewer, which then ends it in order.
class Child {
 public:
  struct Options {
    int input = -1, output = -1;  // /dev/null if negative; `output` takes standard error too
    std::vector<int> inherited;
    bool outlives_us = false;  // otherwise it gets SIGTERM when this process dies, however that happens
  };

  // Call on the main thread: the signal is tied to the thread that starts the child.
  Child(const std::vector<std::string>& command, const Options& options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // SIGTERM and, if that is ignored for long, SIGKILL

  pid_t id() const { return id_; }
  std::optional<int> exitStatus();  // empty while it runs; 128 + N after signal N
  bool waitFor(std::chrono::milliseconds patience);

 private:
  pid_t id_ = -1;
  std::optional<int> status_;
};

// Closes a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  void reset(int number = -1);

 private:
  int number_;
};

struct Pipe {
  Pipe();
  Descriptor reading, writing;
};

}  // namespace spikehelm::view
