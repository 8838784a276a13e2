#pragma once

#include "engine/simulation/advisor.h"
#include "engine/schedule/memory_guard.h"

namespace spikehelm {

// Turns `rebalance` into a plan that all ranks hold and that fits their memory. All ranks call it together.
class Balancer {
 public:
  // Only rank 0 has an advisor.
  Balancer(const Network& network, const Communicator& world, MemoryGuard& guard, const Simulator& simulator,
           Advisor* advisor)
      : network_(network), world_(world), guard_(guard), simulator_(simulator), advisor_(advisor) {}

  // The plan to change to, already admitted, if anything is to move. Throws InputError on all ranks.
  std::optional<Plan> plan(const command::Rebalance& rebalance, Details& details);

  // To be called after any change of plan, whether or not it was a move.
  void finish_change(bool done, double stall_s);

 private:
  // Rank 0's placement on every rank, or nothing if it is empty.
  std::optional<Plan> share(const Placement& placement, const Workload& work) const;
  std::optional<Plan> fit(const command::Rebalance& rebalance, const Workload& work, Placement& wanted,
                          Details& details);
  std::optional<Plan> go_back(const Workload& work, Details& details);

  const Network& network_;
  const Communicator& world_;
  MemoryGuard& guard_;
  const Simulator& simulator_;
  Advisor* advisor_;
  Placement previous_, leaving_;  // before the last move, and before the one under way
};

}  // namespace spikehelm
