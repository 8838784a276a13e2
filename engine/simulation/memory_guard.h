#pragma once

#include "engine/simulation/memory_watch.h"

namespace spikehelm {

// Holds every plan to the memory limit, and tells viewers what each level would take. All ranks call it
// together, and get the same answers.
class MemoryGuard {
 public:
  MemoryGuard(const Network& network, const Communicator& world, const Communicator& host,
              const RankRunner& runner, uint32_t threads, std::optional<uint64_t> limit);

  // Why the runner must not build `next`; empty if it may.
  std::string admit(const Plan& next);

  // The two halves of admit(): why this one rank must not, and the notice that all will.
  std::string own_shortage(const Plan& next) const;
  void expect(const Plan& next);

  // Local. The predictions read the network on another thread.
  void wait_for_predictions() const {
    if (upcoming_.valid()) upcoming_.wait();
  }

  // To be called once the plan that was last admitted is in place.
  void refresh();

  const std::vector<LevelNeed>& levels() const { return levels_; }
  MemoryWatch& watch() { return watch_; }

 private:
  using Totals = planning::ByLevel<Footprint>;

  std::string own_shortage(const Footprint& added, uint64_t held_on_device) const;

  const Network& network_;
  const Communicator& world_;
  const Communicator& host_;
  const RankRunner& runner_;
  planning::Hardware hardware_;
  std::optional<uint64_t> limit_;
  MemoryWatch watch_;

  Totals totals_;
  std::future<Totals> upcoming_;  // for a new placement, worked out while it is being built
  std::vector<LevelNeed> levels_;
};

// The message for a start that does not fit.
std::string explain_shortage(const std::string& shortage, MemoryLevel level);

}  // namespace spikehelm
