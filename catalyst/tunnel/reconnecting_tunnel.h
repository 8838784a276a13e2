#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "catalyst/tunnel/tunnel.h"

namespace spikehelm {

// A tunnel that is made again after it breaks. It tells the terminal, as that is where ssh may ask questions.
// Make and use it on the main thread.
class ReconnectingTunnel {
 public:
  ReconnectingTunnel(SshOptions options, std::string place);  // waits for the first login

  // Never waits. If the tunnel is broken, this begins a login and gives nothing; ask again later.
  // Throws once the tunnel cannot be made again.
  std::optional<Connection> connection();

 private:
  void log_in_when_asked(const std::stop_token& stop);

  const SshOptions options_;
  const std::string place_;
  bool is_broken_ = false;
  std::mutex mutex_;  // for the three after `asked_`
  std::condition_variable_any asked_;
  bool wants_login_ = false;
  std::unique_ptr<Tunnel> tunnel_;
  std::optional<std::string> failure_;
  std::jthread logins_;  // stays between logins, as ssh ends with the thread that started it
};

}  // namespace spikehelm
