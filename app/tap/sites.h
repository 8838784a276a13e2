// The places from which the program calls MPI.
#pragma once

#include "app/tap/counters.h"
#include "app/tap/library.h"

namespace spikehelm::tap {

// The return address of a call, and the caller's stack pointer just before it.
struct Caller {
  const char *address, *stack;
};

struct Site {
  const char* address = nullptr;  // null for the site that takes a function's calls once the list is full
  Function function{};
  uint16_t index = 0;
  bool is_broken_down = false;

  // Open MPI's Fortran routines call its C functions. The program's own site is then a frame further up.
  uint32_t frame_bytes = 0;
  bool is_internal = false;  // a routine has made this call for its own needs

  Counter count, bytes, time;
};

class Sites {
 public:
  Sites();

  // Null for a call that the program has not made itself.
  Site* find(Function function, Caller caller) {
    Site* site = &at(function, caller);
    if (site->is_internal) return nullptr;
    while (site->frame_bytes > 0) {
      caller.stack += site->frame_bytes;
      std::memcpy(&caller.address, caller.stack - sizeof caller.address, sizeof caller.address);
      site = &at(function, caller);
    }
    return site;
  }

  Site& elsewhere(Function function) { return sites_[static_cast<size_t>(function)]; }

  void report(Report& report);

 private:
  Site& at(Function function, Caller caller) {
    size_t slot = (reinterpret_cast<uintptr_t>(caller.address) * 0x9e3779b97f4a7c15) >> 32;
    for (; slots_[slot %= slots_.size()] != nullptr; ++slot) {
      if (slots_[slot]->address == caller.address && slots_[slot]->function == function) return *slots_[slot];
    }
    return sites_.is_full() ? elsewhere(function) : *(slots_[slot] = &add(function, caller));
  }

  Site& add(Function function, Caller caller);

  GrowingList<Site, kMostSites> sites_;
  std::array<Site*, size_t{2} * kMostSites> slots_{};
  std::array<bool, kMostSites> is_named_{};  // in a report
};

// Whether the code at that address is a binding of MPI for another language.
bool is_binding(const char* address);

}  // namespace spikehelm::tap
