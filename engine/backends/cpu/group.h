#pragma once

#include "engine/backends/cpu/delivery.h"
#include "engine/backends/cpu/phase_timer.h"
#include "engine/backends/cpu/plastic_delivery.h"
#include "engine/backends/cpu/step_sums.h"
#include "engine/backends/cpu/tile_runner.h"

namespace spikehelm::cpu {

// Tiles whose rows are merged and whose sums fit in one core's cache. One thread runs a group, so nothing in
// it needs a lock or an atomic.
class alignas(kCacheLine) Group {
 public:
  Group(const Network& network, const Wiring::Request& request, const PlasticBlocks& earlier,
        const std::stop_token& stop, BuildTimes& times);

  const std::vector<uint32_t>& tiles() const { return tiles_; }
  const Wiring& wiring() const { return wiring_; }
  const PlasticDelivery& plastic() const { return plastic_; }
  std::vector<TileRunner>& runners() { return runners_; }

  // Takes its own tiles' states and the network's edits, and drops all pending input.
  void reload(std::map<uint32_t, TileState>& states);
  void replay(std::span<const Spike> history, Step now);
  void advance(std::span<const Spike> incoming, Step now, uint32_t steps, const Stimuli& stimuli,
               Scratch& scratch, std::vector<Spike>& emitted);

  // Takes in the rank's own spikes, and sums up the static input that is known to be due in the next step.
  void work_ahead(std::span<const Spike> own, Step now);

  // Adds to `work`, and gives the cost and events of each tile.
  std::vector<TileSample> take_sample(Work& work);

 private:
  const Network& network_;
  std::vector<uint32_t> tiles_;
  Wiring wiring_;
  Delivery delivery_;
  PlasticDelivery plastic_;
  // Events from work_ahead(). They are counted with their step, so that counts do not depend on timing.
  std::vector<uint64_t> events_ahead_;
  bool worked_ahead_ = false;
  StepSums sums_;
  std::vector<TileRunner> runners_;

  PhaseTimer<> timer_;
};

}  // namespace spikehelm::cpu
