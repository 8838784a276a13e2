// A relay's listening socket, and the two files that name it for as long as the run listens.
#pragma once

#include "catalyst/locker.h"
#include "catalyst/registry.h"
#include "catalyst/relay.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

class Door {
 public:
  explicit Door(const RelayOptions& options);  // takes over the port and tokens of an earlier relay
  Door(const Door&) = delete;
  Door& operator=(const Door&) = delete;
  ~Door();

  const Entrance& entrance() const { return entrance_; }
  void advertise(const RunInfo& run);

  // While the run goes on, rank 0 replaces a relay that ends, so the port and the files must stay.
  bool is_handed_over() const { return locker_ && !run_is_over_; }
  void note_end_of_run() { run_is_over_ = true; }

 private:
  std::filesystem::path connection_file_, watch_file_;
  Locker locker_;
  Entrance entrance_;
  bool run_is_over_ = false;
  std::optional<Registration> registration_;
};

}  // namespace spikehelm
