#pragma once

#include <functional>

#include "engine/base/child_process.h"
#include "engine/base/socket.h"

namespace spikehelm {

// One spikehelm-relay process, and rank 0's sockets to it. The destructor kills it, unless it has ended or
// was left to serve its viewers.
class RelayProcess {
 public:
  // `handover` outlives the process, which leaves its port and tokens there for the next relay.
  RelayProcess(const std::vector<std::string>& command, const SocketPair& handover);

  int feed() const { return feed_.ours.get(); }
  const ChildProcess& process() const { return process_; }

  // Waits for as long as the relay makes progress. `feed_more` sends what it can, and says whether that was
  // anything.
  void wait_for_exit(const std::function<bool()>& feed_more);

 private:
  SocketPair feed_, heartbeat_;
  ChildProcess process_;
};

}  // namespace spikehelm
