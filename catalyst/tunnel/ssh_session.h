// One login through the user's own ssh. Every later use shares it, so a password is asked for once.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/base/child_process.h"

namespace spikehelm {

// The machine did not answer, so no login was attempted.
class HostUnreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Make it on a thread that outlives it: ssh is told to end when that thread dies, however that happens.
class SshSession {
 public:
  // Waits for as long as ssh asks its questions, on the terminal. `socket` is a new path in a private folder,
  // with no character that a shell or ssh would expand.
  // A login in the background has a `stop`, which cuts every wait short. It prints none of ssh's messages,
  // but throws the last one, as HostUnreachable if it is that.
  SshSession(std::string destination, const std::vector<std::string>& options, std::string socket,
             std::stop_token stop);

  bool is_open() const { return !master_->ended(); }

  // The standard output of a POSIX shell script on the other machine.
  std::string run_script(const std::string& script) const;

  // Each `target` is HOST:PORT, as seen from the other machine.
  bool is_refused(const std::string& target) const;
  uint16_t forward(const std::string& target) const;  // gives the port on this machine's loopback

  // The value of ProxyCommand that leads another ssh through this one.
  std::string proxy_command() const;

 private:
  std::vector<std::string> command_in_session(const std::vector<std::string>& options) const;

  std::string destination_, socket_;
  std::stop_token stop_;
  std::optional<ChildProcess> master_;
};

}  // namespace spikehelm
