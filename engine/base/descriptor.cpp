#include "engine/base/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "engine/base/error.h"

namespace spikehelm {

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

Descriptor adopt_descriptor(int number) {
  return Descriptor(fcntl(number, F_SETFD, FD_CLOEXEC) == 0 ? number : -1);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
  reading.reset(ends[0]);
  writing.reset(ends[1]);
}

Descriptor make_memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("spikehelm", MFD_CLOEXEC));
  if (!file || (!bytes.empty() && pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)))
    fail("cannot make a file in memory: {}", std::strerror(errno));
  return file;
}

std::string read_tail(const Descriptor& file, size_t max_bytes) {
  const off_t size = lseek(file.get(), 0, SEEK_END);
  std::string text(std::min(static_cast<size_t>(size), max_bytes), '\0');
  if (pread(file.get(), text.data(), text.size(), size - std::ssize(text)) < 0)
    fail("cannot read a program's output: {}", std::strerror(errno));
  return text;
}

}  // namespace spikehelm
