// Adds the synapses of spikes to the sums of the steps in which they are due.
#pragma once

#include "engine/backends/cuda/kernels/run_state.h"
#include "engine/backends/cuda/kernels/stored_synapses.h"
#include "engine/backends/cuda/kernels/weight_factors.h"

namespace spikehelm::cuda {

// The sums of every neuron for each coming step, up to the longest delay.
struct Ring {
  Span<int32_t> sums;  // by position, then slot
  uint32_t length = 1, width = 0;

  // `age` is the steps since the spike. What was due by now has been taken in already.
  SPIKEHELM_PORTABLE void add(const PlacedSynapse& synapse, uint32_t position, uint32_t age) const {
    const uint64_t taken = uint64_t{age} * width;
    if (synapse.offset < taken) return;
    uint64_t slot = uint64_t{position + 1} * width + (synapse.offset - taken);
    if (slot >= sums.size) slot -= sums.size;
    if (synapse.wide) {
      add_wide(slot, kernel::wide_units(synapse.weight));
    } else {
      atomic_add(sums[slot], synapse.weight);
    }
  }

  SPIKEHELM_PORTABLE void add(const Synapse& synapse, uint32_t position, uint32_t age) const {
    add(PlacedSynapse::from(synapse, width), position, age);
  }

  SPIKEHELM_PORTABLE void add_wide(uint64_t slot, int64_t units) const {
    atomic_add(*reinterpret_cast<uint64_t*>(sums.range(slot, kernel::kSlotsPerWideSum)),
               static_cast<uint64_t>(units));
  }
};

// A row that the host has looked up, at levels 0 and 1.
struct RowJob {
  RowSpan row;
  Spike spike;
};

// What the three kinds of delivery share. A team of threads takes each spike.
struct Delivery {
  RunState run;
  Ring ring;
  WeightFactorViews factors;
  Span<SourceTile> sources;
  Span<Spike> inbox;
  Span<uint64_t> events;          // by source population
  uint32_t window_index = kNone;  // of the rank's own spikes; kNone for those of other ranks
  uint32_t team = kWarpThreads;

  // Calls use(spike, source tile, this thread's place in the team, position in the ring, age).
  template <class Use>
  SPIKEHELM_PORTABLE void for_each_spike(Thread thread, Use use) const {
    run.enter(kDelivering, thread);
    const GraphInput& graph_input = run.graph_input[0];
    const bool arrived = window_index == kNone;
    const LogMark mark = arrived ? LogMark{0, graph_input.arrivals} : run.marks[window_index + 1];
    const uint32_t passed = arrived ? 0 : run.steps_until(graph_input, window_index + 1);
    for (uint64_t i = mark.begin + thread.number() / team; i < mark.end(); i += thread.count() / team) {
      const Spike spike = arrived ? inbox[i] : run.log[i];
      const SourceTile tile = sources[spike.tile()];
      if (arrived && !graph_input.replaying && tile.member != kNone)
        continue;  // an allgather returns the rank's own spikes
      const Step now = graph_input.now + passed;
      use(spike, tile, thread.number() % team, (graph_input.ring_position + passed) % ring.length,
          now - spike.step(now));
    }
  }

  SPIKEHELM_PORTABLE void add_row(const StoredSynapses& synapses, RowSpan row, uint32_t population,
                                  uint32_t team_place, uint32_t position, uint32_t age) const {
    if (factors.is_scaled(population)) {
      for (uint64_t i = team_place; i < row.length; i += team) {
        const Synapse synapse = synapses.get(row.start + i);
        ring.add(synapse.times(factors.factor(population, synapse.slot(), synapse.wide())), position, age);
      }
    } else {
      for (uint64_t i = team_place; i < row.length; i += team)
        ring.add(synapses.placed(row.start + i), position, age);
    }
    if (team_place == 0 && row.length > 0) atomic_add(events[population], row.length);
  }
};

struct DeliverStored {
  Delivery delivery;
  IndexView index;
  StoredSynapses synapses;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    delivery.for_each_spike(thread, [&](Spike spike, const SourceTile& tile, uint32_t team_place,
                                        uint32_t position, uint32_t age) {
      delivery.add_row(synapses, index.find(spike.tile(), spike.index()), tile.population, team_place,
                       position, age);
    });
  }
};

struct DeliverJobs {
  Delivery delivery;
  uint32_t set = 0;
  Span<RowJob> jobs;
  StoredSynapses synapses;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    const GraphInput& graph_input = delivery.run.graph_input[0];
    const uint32_t team = delivery.team;
    for (uint64_t i = thread.number() / team; i < graph_input.row_jobs[set]; i += thread.count() / team) {
      const RowJob job = jobs[i];
      delivery.add_row(synapses, job.row, delivery.sources[job.spike.tile()].population,
                       thread.number() % team, graph_input.ring_position,
                       graph_input.now - job.spike.step(graph_input.now));
    }
  }
};

// Draws rows again. Eight threads take a row, since that many share one batch of random words.
struct DeliverDrawn {
  Delivery delivery;
  Blocks blocks;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    constexpr uint32_t kRowThreads = kernel::kBatchLanes;
    delivery.for_each_spike(thread, [&](Spike spike, const SourceTile& tile, uint32_t team_place,
                                        uint32_t position, uint32_t age) {
      const uint32_t source = tile.first + spike.index(), end = blocks.first_view[tile.population + 1];
      uint64_t events = 0;
      for (uint32_t b = blocks.first_view[tile.population] + team_place / kRowThreads; b < end;
           b += delivery.team / kRowThreads) {
        const BlockView& block = blocks.views[b];
        const uint32_t length = blocks.lengths[block.first_length + source];
        if (length == 0) continue;
        const double factor = delivery.factors.is_scaled(tile.population)
                                  ? delivery.factors.factor(tile.population, block.sums.first, block.wide)
                                  : 1;
        // One thread counts a whole row, which saves atomic additions.
        const bool is_split = block.rule.is_split();
        blocks.draw(block, source, length, team_place % kRowThreads, kRowThreads,
                    [&](uint64_t, const Synapse& synapse) {
                      delivery.ring.add(synapse.times(factor), position, age);
                      events += is_split ? 1 : 0;
                    });
        if (!is_split && team_place % kRowThreads == 0) events += length;
      }
      if (events > 0) atomic_add(delivery.events[tile.population], events);
    });
  }
};

}  // namespace spikehelm::cuda
