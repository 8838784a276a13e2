#pragma once

#include "engine/simulation/advisor.h"
#include "engine/simulation/memory_guard.h"

namespace spikehelm {

// Turns `rebalance` into a plan that all ranks hold and that fits their memory. All ranks call it together.
class Balancer {
 public:
  enum class Mode { if_worthwhile, force, preview, undo };

  // Only rank 0 has an advisor.
  Balancer(const Network& network, const Communicator& world, MemoryGuard& guard, const RankRunner& runner,
           Advisor* advisor)
      : network_(network), world_(world), guard_(guard), runner_(runner), advisor_(advisor) {}

  // The plan to change to, already admitted, if anything is to move. Throws InputError on all ranks.
  std::optional<Plan> plan(Strategy strategy, Mode mode, Details& details);

  // To be called after any change of plan, whether or not it was a move.
  void finish_change(bool done, double stall_s);

 private:
  // Rank 0's placement on every rank, or nothing if it is empty.
  std::optional<Plan> share(const Placement& placement, const Workload& work) const;
  std::optional<Plan> fit(Mode mode, const Workload& work, Placement& wanted, Details& details);
  std::optional<Plan> go_back(const Workload& work, Details& details);

  const Network& network_;
  const Communicator& world_;
  MemoryGuard& guard_;
  const RankRunner& runner_;
  Advisor* advisor_;
  Placement previous_, leaving_;  // before the last move, and before the one under way
};

}  // namespace spikehelm
