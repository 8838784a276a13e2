// One login through the user's own ssh. Every later use shares it, so a password is asked for once.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace spikehelm {

// Make it on the main thread: ssh is told to end when the thread that started it dies, however that happens.
class SshSession {
 public:
  // Waits for as long as ssh asks its questions, on the terminal. `socket` is a new path in a private folder,
  // with no character that a shell or ssh would expand.
  SshSession(std::string destination, const std::vector<std::string>& options, std::string socket);
  SshSession(const SshSession&) = delete;
  SshSession& operator=(const SshSession&) = delete;
  ~SshSession();

  // The standard output of a POSIX shell script on the other machine.
  std::string run_script(const std::string& script) const;

  // Each `target` is HOST:PORT, as seen from the other machine.
  bool is_refused(const std::string& target) const;
  uint16_t forward(const std::string& target) const;  // gives the port on this machine's loopback

  // The value of ProxyCommand that leads another ssh through this one.
  std::string proxy_command() const;

 private:
  std::vector<std::string> shared(const std::vector<std::string>& options) const;

  std::string destination_, socket_;
  pid_t master_ = -1;
};

}  // namespace spikehelm
