// What a rank's simulation asks of the hardware that holds its tiles.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <stop_token>

#include "engine/network/neurons.h"
#include "engine/network/spike.h"
#include "engine/network/stimuli.h"
#include "engine/steering/settings.h"
#include "engine/telemetry/frame.h"

namespace spikehelm {

// The tiles that one rank is to hold, and in what form.
struct Share {
  std::vector<uint32_t> tiles;  // ascending
  std::vector<double> costs;    // of those tiles, in any unit
  MemoryLevel level = MemoryLevel::starts;
};

// Wall time of the busiest builder thread, by phase.
struct BuildTimes {
  double neurons_s = 0, local_synapses_s = 0, remote_synapses_s = 0;
};

// The membrane potential of a recorded neuron after one step.
struct Potential {
  Step step = 0;
  uint32_t column = 0;  // the neuron's place among all the recorded ones
  float mv = 0;
};

// What a back end did since it was last asked, and the memory that it holds now.
struct Work {
  RankSample sample;
  std::vector<double> tile_costs;  // in the order of Share::tiles
  std::vector<Potential> potentials;
};

class Backend {
 public:
  // A share that has been built but does not run yet.
  struct Prepared {
    virtual ~Prepared() = default;
    BuildTimes times;
  };

  virtual ~Backend() = default;

  // About how many bytes prepare() would add to what the rank holds.
  virtual uint64_t predict_bytes(const Share& share) const = 0;

  // The slow part of a change. It may run on another thread while advance() goes on.
  virtual std::unique_ptr<Prepared> prepare(const Share& share, const std::stop_token& stop) const = 0;

  // The quick part. Tiles that stay keep their state, those in `arrivals` take theirs from it, and any other
  // starts afresh. `history` holds all ranks' spikes of the longest delay, and gives the pending input.
  virtual void install(std::unique_ptr<Prepared> prepared, std::map<uint32_t, TileState> arrivals,
                       std::span<const Spike> history, Step now) = 0;

  virtual uint64_t synapses() const = 0;
  virtual TileState state_of(uint32_t tile) const = 0;

  // Takes in the spikes emitted up to step `now` that it has not seen, runs `steps` more steps (at most a
  // window), and appends the spikes that they emit.
  virtual void advance(std::span<const Spike> incoming, Step now, uint32_t steps, const Stimuli& stimuli,
                       std::vector<Spike>& emitted) = 0;

  virtual Work take_work() = 0;
};

}  // namespace spikehelm
