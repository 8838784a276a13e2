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

  // Each has a file of its own.
  void run_crossover(CollectiveSpec spec, Details& details);  // of all algorithms
  void run_send_first(uint64_t bytes, Details& details);
  void run_speedup(double serial_fraction, Details& details);

 private:
  // A rank holds up to six rows of slots at once.
  static constexpr uint64_t kMostRowBytes = 16 << 20;

  void fit_link_once();
  void describe_link(Details& details) const;

  const Communicator& world_;
  double origin_s_;                    // about the same moment on every machine
  std::string oversubscription_note_;  // empty unless ranks outnumber cores on some machine
  std::optional<LinkModel> link_;
};

}  // namespace spikehelm
