// A thread that sends its rank's reports to `spikehelm watch`. It makes no MPI call and takes no lock, so a
// slow or dead collector costs the program nothing.
#pragma once

#include <future>

#include "app/tap/rank.h"
#include "engine/base/off_cpu.h"

namespace spikehelm::tap {

class Reporter {
 public:
  // The thread that makes it is the one whose time off the CPU is measured. `contact` is kVariable's value.
  Reporter(Rank& rank, std::string contact);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() = delete;  // its thread may outlast every wait for it

  void begin_last_report();
  void await_last_report();  // for a short time at most

 private:
  void run();
  int connect();
  Hello introduce() const;
  Report make_report();
  bool send_some(int socket);
  void sleep_until_next_report();

  Rank& rank_;
  std::string contact_;
  Hello hello_;
  OffCpuClock off_cpu_;
  pid_t process_;
  int waker_, sleeper_, memory_;
  bool was_stopped_ = false;
  std::atomic<bool> is_ending_ = false;
  std::string unsent_;
  std::promise<void> done_;
  std::future<void> is_done_ = done_.get_future();
};

}  // namespace spikehelm::tap
