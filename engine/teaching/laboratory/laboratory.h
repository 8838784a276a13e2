#pragma once

#include <optional>

#include "engine/comm/communicator.h"
#include "engine/protocol/collective/link_model.h"
#include "engine/protocol/details.h"

namespace spikehelm {

// Experiments with messages between real ranks. All ranks call each together, and rank 0 gets the results,
// whose keys docs/collectives.md lists. An InputError is thrown on all ranks alike.
class Laboratory {
 public:
  // `host` is the ranks of this machine.
  Laboratory(const Communicator& world, const Communicator& host);

  // Checks a request without running it.
  static Schedule prepare(const CollectiveSpec& spec, uint32_t ranks);

  void run_collective(const CollectiveSpec& spec, Details& details);
  void run_ping_pong(Details& details);

 private:
  void describe_link(Details& details) const;

  const Communicator& world_;
  double origin_s_;                    // about the same moment on every machine
  std::string oversubscription_note_;  // empty unless ranks outnumber cores on some machine
  std::optional<LinkModel> link_;
};

}  // namespace spikehelm
