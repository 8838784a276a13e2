// A library that starts a thread as it is loaded, as OpenBLAS does.
#include <unistd.h>

#include <thread>

namespace {

[[gnu::constructor]] void start_thread() {
  std::thread([] {
    for (;;) pause();
  }).detach();
}

}  // namespace
