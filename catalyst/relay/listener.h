// The relay's listening socket, and the two connection files, which exist for as long as the run listens.
#pragma once

#include <optional>

#include "catalyst/relay/relay.h"
#include "catalyst/wire/registry.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

struct Endpoint {
  Descriptor socket;
  std::string steering_token, watching_token;
};

class Listener {
 public:
  explicit Listener(const RelayOptions& options);  // takes over the port and tokens of an earlier relay
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  const Endpoint& endpoint() const { return endpoint_; }
  void add_to_registry(const RunInfo& run);

  // While the run goes on, rank 0 replaces a relay that ends, so the port and the files must stay.
  bool is_handed_over() const { return handover_sender_ && !run_is_over_; }
  void note_end_of_run() { run_is_over_ = true; }

 private:
  std::filesystem::path connection_file_, watch_file_;
  // A relay leaves its endpoint in this pair of datagram sockets, which rank 0 holds open and never reads. A
  // descriptor in an unread message stays open, so the port is never free for somebody else to take, and
  // viewers wait for the next relay.
  Descriptor handover_sender_, handover_receiver_;
  Endpoint endpoint_;
  bool run_is_over_ = false;
  std::optional<Registration> registration_;
};

}  // namespace spikehelm
