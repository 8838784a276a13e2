// The spikes that plastic synapses may still have to act on, with each neuron's linked together. One thread
// can so take all of a neuron's spikes in order, however many there are in a window or in a step.
#pragma once

#include "engine/backends/cuda/kernels/rows.h"
#include "engine/backends/cuda/kernels/run_state.h"

namespace spikehelm::cuda {

// Spikes are numbered from 1 as they are admitted, so a link to one that has expired is known by its number.
struct RecentSpike {
  Spike spike;
  uint64_t previous = 0;  // the same neuron's spike that was admitted before, which may be a later one
};

// The steps after `after`, up to and including `until`.
struct Steps {
  int64_t after = 0, until = 0;

  constexpr bool contains(int64_t step) const { return step > after && step <= until; }
  constexpr Steps earlier_by(uint32_t steps) const { return {after - steps, until - steps}; }
};

SPIKEHELM_PORTABLE Steps steps_of_window(const RunState& run, uint32_t window_index) {
  const GraphInput& given = run.graph_input[0];
  const auto now = static_cast<int64_t>(given.now);
  return {now + run.steps_until(given, window_index), now + run.steps_until(given, window_index + 1)};
}

struct RecentSpikeViews {
  Span<RecentSpike> ring;       // by number; the host sees to it that a graph cannot fill it
  Span<uint64_t> admitted;      // one count
  Span<uint64_t> admitted_by;   // a ring of steps, with the count at the end of each
  Span<uint32_t> first_neuron;  // by tile, in `newest`; kNone if no plastic synapse here needs its spikes
  Span<uint64_t> newest;
  uint32_t longest_delay = 0;

  // Where `admitted_by` has the number of the last spike that has expired by this step.
  constexpr uint64_t place_of_expired(Step now) const {
    return (now + admitted_by.size - longest_delay) % admitted_by.size;
  }

  // A window's spikes are admitted in any order, so they all count from its last step.
  SPIKEHELM_PORTABLE void count_admitted(Steps window) const {
    const uint64_t before = admitted_by[window.after % admitted_by.size];
    for (int64_t step = window.after + 1; step < window.until; ++step)
      admitted_by[step % admitted_by.size] = before;
    admitted_by[window.until % admitted_by.size] = admitted[0];
  }

  SPIKEHELM_PORTABLE RecentSpike& operator[](uint64_t number) const { return ring[number % ring.size]; }
  SPIKEHELM_PORTABLE uint64_t& newest_of(Spike spike) const {
    return newest[uint64_t{first_neuron[spike.tile()]} + spike.index()];
  }
};

// One of the recent spikes, as a kernel of one window sees it.
class SpikeInWindow {
 public:
  SPIKEHELM_PORTABLE SpikeInWindow(const RecentSpikeViews& all, uint64_t number, uint64_t expired,
                                   Steps window)
      : all_(all), number_(number), expired_(expired), now_(window.until), spike_(all[number].spike) {}

  SPIKEHELM_PORTABLE Spike spike() const { return spike_; }
  SPIKEHELM_PORTABLE int64_t step() const { return static_cast<int64_t>(spike_.step(now_)); }

  // Whether this is the first of its neuron's spikes in those steps, and so the one to take them all.
  SPIKEHELM_PORTABLE bool is_first_in(Steps steps) const {
    return next({steps.after, kLast}, steps.until).number == number_;
  }

  // Calls use(step) for this spike, and then for each of its neuron's that follows up to that step.
  template <class Use>
  SPIKEHELM_PORTABLE void for_each_until(int64_t until, Use use) const {
    for (Place place{step(), number_}; place.number != kLast; place = next(place, until)) use(place.step);
  }

 private:
  static constexpr uint64_t kLast = ~uint64_t{0};

  struct Place {
    int64_t step = 0;
    uint64_t number = 0;

    constexpr bool precedes(Place other) const {
      return step < other.step || (step == other.step && number < other.number);
    }
  };

  // The list is not in order, but it is short: it holds one neuron's spikes within the longest delay.
  SPIKEHELM_PORTABLE Place next(Place after, int64_t until) const {
    Place found{until, kLast};
    for (uint64_t number = all_.newest_of(spike_); number > expired_;) {
      const RecentSpike other = all_[number];
      const Place place{static_cast<int64_t>(other.spike.step(now_)), number};
      if (after.precedes(place) && place.precedes(found)) found = place;
      number = other.previous;
    }
    return found;
  }

  const RecentSpikeViews& all_;
  uint64_t number_, expired_;
  Step now_;
  Spike spike_;
};

// Adds the spikes that have arrived, or the rank's own of one window.
struct AdmitPlastic {
  RunState run;
  RecentSpikeViews recent;
  Span<SourceTile> sources;
  Span<Spike> inbox;
  uint32_t window_index = kNone;  // kNone for the spikes that have arrived

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    run.enter(kDeliveringPlastic, thread);
    const GraphInput& given = run.graph_input[0];
    const bool arrived = window_index == kNone;
    const LogMark mark = arrived ? LogMark{0, given.arrivals} : run.marks[window_index + 1];
    for (uint64_t i = mark.begin + thread.number(); i < mark.end(); i += thread.count()) {
      const Spike spike = arrived ? inbox[i] : run.log[i];
      if (recent.first_neuron[spike.tile()] == kNone) continue;
      if (arrived && !given.replaying && sources[spike.tile()].member != kNone)
        continue;  // an allgather returns the rank's own spikes
      if (arrived && spike.step(given.now) + recent.longest_delay <= given.now) continue;
      const uint64_t number = atomic_add(recent.admitted[0], 1) + 1;
      recent[number] = {spike, atomic_exchange(recent.newest_of(spike), number)};
    }
  }
};

}  // namespace spikehelm::cuda
