#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/network.h"
#include "engine/network/spike.h"
#include "engine/protocol/command.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

// Watches the areas' rates over fixed stretches of model time, so it goes off at the same step in every run.
class Alarm {
 public:
  struct Finding {
    uint32_t area = 0;
    double rate_hz = 0;
  };

  // Throws InputError if the period is shorter than a step.
  Alarm(const Network& network, const command::Alarm& setting, Step now);

  const command::Alarm& setting() const { return setting_; }
  Step next_check() const { return next_check_; }
  void count(std::span<const Spike> own);

  // All ranks call it at next_check(). Gives the area with the highest rate, unless that is within the limit
  // or has not been since the alarm last went off.
  std::optional<Finding> check(const Communicator& world);

  // All ranks call these together.
  void save(SavedRun& run, const Communicator& world) const;
  static std::optional<Alarm> restore(const Network& network, const SavedRun& run, const Communicator& world);

 private:
  const Network& network_;
  command::Alarm setting_;
  Step period_, next_check_;
  std::vector<uint64_t> neurons_, spikes_;  // by area
  bool raised_ = false;
};

}  // namespace spikehelm
