// Starts the user's command so that the tap reaches its ranks, and passes signals on to it.
#pragma once

#include <csignal>
#include <filesystem>
#include <utility>

#include "engine/base/child_process.h"

namespace spikehelm::watch {

// Whether the command or its allocation may put ranks on other machines.
bool may_span_machines(const std::vector<std::string>& command);

// The folder of the tap. Throws if it is not there, or cannot be preloaded from there.
std::filesystem::path find_tap();

class Program {
 public:
  // Throws std::system_error if the command cannot be started.
  Program(const std::vector<std::string>& command, const std::filesystem::path& tap,
          const std::string& contact, bool monitors_library);

  // It also passes on the signals that have come.
  std::optional<ProcessExit> ended() const;

  // Only the first call counts, as mpirun would not clean up after a second signal.
  void terminate() {
    if (!std::exchange(is_terminating_, true)) process_.send_signal(SIGTERM);
  }

 private:
  ChildProcess process_;
  sigset_t passed_on_{};
  bool is_terminating_ = false;
};

}  // namespace spikehelm::watch
