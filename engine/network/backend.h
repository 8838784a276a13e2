// What a rank's simulation asks of the hardware that holds its tiles.
#pragma once

#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <stop_token>

#include "engine/network/neurons.h"
#include "engine/network/plastic_state.h"
#include "engine/network/spike_buffers.h"
#include "engine/network/stimuli.h"
#include "engine/protocol/footprint.h"
#include "engine/protocol/frame.h"
#include "engine/protocol/settings.h"

namespace spikehelm {

// The tiles that one rank is to hold, and in what form.
struct Share {
  std::vector<uint32_t> tiles;  // ascending
  std::vector<double> costs;    // of those tiles, in any unit
  MemoryLevel level = MemoryLevel::starts;
  Placement placement;  // of all tiles; may be left empty if there is one rank
  uint32_t rank = 0, ranks = 1;
};

// The most steps in one call of Backend::advance().
constexpr uint32_t kLongestAdvance = 512;

// Wall time of the busiest builder thread, by phase.
struct BuildTimes {
  double neurons_s = 0, local_synapses_s = 0, remote_synapses_s = 0;  // the last includes the routing tables
};

// The membrane potential or another variable of a recorded neuron, in one step.
struct Potential {
  Step step = 0;
  uint32_t column = 0;  // its place among all that are recorded
  float mv = 0;         // or in the unit of that variable
};

// A neuron that could not be integrated through a step. The earlier of two compares as less.
struct NeuronFault {
  Step step = 0;
  uint32_t tile = 0, index = 0;
  uint32_t cause = 0;  // a dynamics::FaultCause

  auto operator<=>(const NeuronFault&) const = default;
};

// What a back end did since it was last asked, and the memory that it holds now.
struct Work {
  RankSample sample;
  std::vector<double> tile_costs, tile_events;  // in the order of Share::tiles
  std::vector<Potential> potentials;
  // After either of these the run cannot go on.
  std::vector<NeuronFault> neuron_faults;  // at least the earliest
  std::string fault;                       // any other, such as a weight that has run away, in words
};

// Adds `total` to `costs` in proportion to `shares`; evenly if they are all zero.
inline void share_out(double total, const std::vector<double>& shares, std::vector<double>& costs) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (size_t i = 0; i < costs.size(); ++i)
    costs[i] += total * (sum > 0 ? shares[i] / sum : 1.0 / static_cast<double>(costs.size()));
}

class Backend {
 public:
  // A share that has been built but does not run yet.
  struct Prepared {
    virtual ~Prepared() = default;
    BuildTimes times;
    std::vector<uint32_t> rebuilt_tiles;  // those whose pending input install() has to rebuild
  };

  virtual ~Backend() = default;

  // For the report: "cpu", "cuda" or "cuda-emulated", and the GPU's name if there is one.
  virtual std::string name() const = 0;
  virtual std::string device_name() const { return ""; }

  // What prepare() would add to what the rank holds.
  virtual Footprint predict(const Share& share) const = 0;

  // This rank's part of what its GPU has free. Empty on the CPU.
  virtual std::optional<uint64_t> free_device_bytes() const { return std::nullopt; }

  // The slow part of a change. It may run on another thread while advance() goes on.
  virtual std::unique_ptr<Prepared> prepare(const Share& share, const std::stop_token& stop) const = 0;

  // The progress of the latest prepare(): the synapses that it has drawn, or counted for redrawing. Any
  // thread may ask.
  virtual uint64_t drawn_synapses() const = 0;

  // The quick part. Tiles that stay keep their state, those in `arrivals` take theirs from it, and any other
  // starts afresh. `history` holds the spikes that may still be due in the rebuilt tiles.
  virtual void install(std::unique_ptr<Prepared> prepared, std::map<uint32_t, TileState> arrivals,
                       std::span<const Spike> history, Step now) = 0;

  // Goes on from `states`, which has all the installed tiles, with the network's present edits. Their
  // channels must be those of the last install(). All pending input and all spikes in spike_buffers() are
  // dropped, and `history` takes their place. `now` may be an earlier step, and the next advance() may have
  // other Stimuli.
  virtual void reload(std::map<uint32_t, TileState> states, std::span<const Spike> history, Step now) = 0;

  // The same for a few tiles after an edit that has changed no weight and no channel, so that pending input
  // stays. None of them has plastic input, and those that `states` lacks keep theirs. Only a back end that
  // edits_in_place() is asked.
  virtual void reload_neurons(std::span<const uint32_t> /*tiles*/,
                              std::map<uint32_t, TileState>& /*states*/) {}
  // Whether it also reads a population's inputs from the network as it goes, so that reload() finds new ones.
  virtual bool edits_in_place() const { return false; }

  virtual uint64_t synapses() const = 0;
  virtual TileState state_of(uint32_t tile) const = 0;

  // The plastic synapses into an installed tile. They keep their state through reload(), and through
  // install() if the tile stays. Otherwise they start afresh, until they are restored. That throws InputError
  // if the states do not fit.
  virtual PlasticStates plastic_states_of(uint32_t tile, Step now) const = 0;
  virtual void restore_plastic_states(uint32_t tile, PlasticStates states) = 0;

  // Appends every `stride`-th present weight of a plastic projection into an installed tile, from the first,
  // in the order of for_each_plain_row().
  virtual void read_weights(uint32_t projection, uint32_t tile, uint64_t stride,
                            std::vector<float>& weights) const = 0;

  // Takes in what has arrived in spike_buffers(), runs `steps` steps after `now`, and appends the spikes that
  // they emit. Only a rank that exchanges no spikes may run more than a window.
  virtual void advance(Step now, uint32_t steps, const Stimuli& stimuli, std::vector<Spike>& emitted) = 0;

  // Lets a device start on the next advance(), which must have the same arguments, while the host does other
  // work. No state may be read or changed in between. It need not be called.
  virtual void begin_advance(Step /*now*/, uint32_t /*steps*/, const Stimuli& /*stimuli*/) {}

  // Does some of the next advance() that needs no spike of another rank. It need not be called.
  virtual void work_ahead(Step /*now*/) {}

  virtual SpikeBuffers& spike_buffers() = 0;

  // Chooses what gives Work::tile_costs. Returns why it cannot, or nothing. Counts are always taken.
  virtual std::string measure_by(CostSource source) = 0;

  // Adds these to Work::potentials, in place of the last call's, until the next install() or reload(). None
  // is a recorded one.
  virtual void watch(std::span<const Watched> neurons) = 0;

  virtual Work take_work() = 0;
  virtual bool may_have_fault() const { return true; }  // false if take_work() would certainly give none
};

}  // namespace spikehelm
