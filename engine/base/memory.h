#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace spikehelm {

uint64_t resident_bytes();
uint64_t peak_resident_bytes();

// What the tightest of the control groups listed in the file `membership` can still give, under either
// version. Cached files count as free.
uint64_t control_group_headroom(const std::string& membership, const std::string& root);

// What this machine, or the control group if that is less, can still give.
uint64_t available_bytes();

// What can still be taken before the system ends a process: the same, but with the machine's free swap.
uint64_t bytes_before_kill();

// Hands freed heap memory back to the system.
void release_free_memory();

// Zeroed bytes that take memory only once written. Large buffers lie on huge pages where the system has
// them, since delivery would otherwise miss the TLB on nearly every row.
class Buffer {
 public:
  static constexpr size_t kPage = 4096, kHugePage = size_t{2} << 20;

  Buffer() = default;
  explicit Buffer(size_t bytes);  // aligned to a page
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { shrink(0); }

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  // Gives back the pages past `bytes`. The rest stays where it is.
  void shrink(size_t bytes);

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace spikehelm
