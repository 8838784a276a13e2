// Carries out the events of plastic synapses. No delay is shorter than a window, so the events that fall due
// in one need only spikes from before it. A window runs DeliverPlastic, the update of its neurons,
// AdmitPlastic and SettlePlastic, and the state is then that of its last step.
#pragma once

#include "engine/backends/cuda/kernels/deliver.h"
#include "engine/backends/cuda/kernels/recent_spikes.h"
#include "engine/backends/cuda/kernels/target_history.h"
#include "engine/dynamics/registry/synapse_dispatch.h"
#include "engine/network/plastic_rule.h"

namespace spikehelm::cuda {

// A PlasticBlock on the device.
struct PlasticView {
  PlasticRule rule;
  kernel::SumSlots sums;
  uint32_t first_target = 0;  // in HistoryViews::neurons, if it learns
  uint32_t shortest_delay = 0, longest_delay = 0, source_shift = 0;
  Span<PlasticRow> rows;
  Span<uint32_t> first_rows;
  Span<uint16_t> targets;
  Span<float> weights;
  Span<int64_t> last_steps;
  Span<float> variables;

  // The first row that is not before those of this source with a longer delay than that.
  SPIKEHELM_PORTABLE uint32_t first_row_beyond(uint32_t source, int64_t delay) const {
    const uint32_t part = source >> source_shift;
    const uint64_t end = part + 1 < first_rows.size ? first_rows[part + 1] : rows.size - 1;
    return partition_point(first_rows[part], end, [&](uint64_t i) {
      const PlasticRow row = rows[i];
      return row.source < source || (row.source == source && row.delay <= delay);
    });
  }
};

// What a source's spikes have left in one row.
template <class Model>
struct RowState {
  static constexpr uint32_t kVariables = std::size(Model::kVariables);

  int64_t last_step;
  float variables[kVariables] = {};

  SPIKEHELM_PORTABLE RowState(const PlasticView& block, uint32_t row) : last_step(block.last_steps[row]) {
    for (uint32_t v = 0; v < kVariables; ++v) variables[v] = block.variables[uint64_t{row} * kVariables + v];
  }

  // Returns the share of the weight that is transmitted.
  SPIKEHELM_PORTABLE float take_spike(const PlasticRule& rule, int64_t step) {
    const dynamics::Interval interval = dynamics::interval_between(last_step, step);
    last_step = step;
    return Model::arrive(rule.coefficients, variables, interval);
  }

  SPIKEHELM_PORTABLE void store(const PlasticView& block, uint32_t row) const {
    block.last_steps[row] = last_step;
    for (uint32_t v = 0; v < kVariables; ++v) block.variables[uint64_t{row} * kVariables + v] = variables[v];
  }
};

struct PlasticCounts {
  uint64_t events = 0, runaways = 0;
};

// What the two kernels share.
struct PlasticWindow {
  RunState run;
  RecentSpikeViews recent;
  HistoryViews history;
  Span<SourceTile> sources;
  Span<PlasticView> blocks;    // in order of source population
  Span<uint32_t> first_block;  // by population, and one more
  Span<PlasticCounts> counts;  // by block
  uint32_t most_blocks = 1;    // of one source population
  uint32_t window_index = 0;

  // Deals each pair of a recent spike and a block to a team. Calls use(spike, the block's place among those
  // of its population).
  template <class Use>
  SPIKEHELM_PORTABLE void for_each_pair(Thread thread, uint32_t team, Steps window, Use use) const {
    const uint64_t expired = recent.admitted_by[recent.place_of_expired(window.after)];
    const uint64_t pairs = (recent.admitted[0] - expired) * most_blocks;
    for (uint64_t i = thread.number() / team; i < pairs; i += thread.count() / team)
      use(SpikeInWindow(recent, expired + 1 + i / most_blocks, expired, window), i % most_blocks);
  }

  // Calls use(Model{}, block, row) for each row in which the spike is the first to fall due in the window.
  template <class Use>
  SPIKEHELM_PORTABLE void for_each_due_row(const SpikeInWindow& spike, uint32_t place, Steps window,
                                           Use use) const {
    const SourceTile tile = sources[spike.spike().tile()];
    const uint32_t b = first_block[tile.population] + place, source = tile.first + spike.spike().index();
    if (b >= first_block[tile.population + 1]) return;
    const PlasticView& block = blocks[b];
    const Steps delays{window.after - spike.step(), window.until - spike.step()};
    if (delays.after >= block.longest_delay || delays.until < block.shortest_delay) return;
    for (uint32_t r = block.first_row_beyond(source, delays.after);
         block.rows[r].source == source && block.rows[r].delay <= delays.until; ++r) {
      if (!spike.is_first_in(window.earlier_by(block.rows[r].delay))) continue;
      dynamics::with_plastic_model(block.rule.model, [&](auto model) { use(model, b, r); });
    }
  }
};

// Changes the weights of the events that are due in a window, and adds them to the sums. Each thread of a
// team keeps to its own synapses of a row, and works out the row's variables in a copy of its own.
struct DeliverPlastic {
  PlasticWindow plastic;
  Ring ring;
  uint32_t team = kWarpThreads;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    plastic.run.enter(kDeliveringPlastic, thread);
    const Steps window = steps_of_window(plastic.run, plastic.window_index);
    if (window.after == window.until || !plastic.run.has_room(plastic.window_index)) return;
    plastic.for_each_pair(thread, team, window, [&](const SpikeInWindow& spike, uint32_t place) {
      plastic.for_each_due_row(spike, place, window, [&](auto model, uint32_t b, uint32_t row) {
        deliver<decltype(model)>(spike, b, row, window, thread.number() % team);
      });
    });
  }

  template <class Model>
  SPIKEHELM_PORTABLE void deliver(const SpikeInWindow& spike, uint32_t b, uint32_t r, Steps window,
                                  uint32_t team_place) const {
    const PlasticView& block = plastic.blocks[b];
    const PlasticRule& rule = block.rule;
    const uint32_t delay = block.rows[r].delay, end = block.rows[r + 1].first;
    const uint64_t first = uint64_t{block.rows[r].first} + team_place;
    if (first >= end) return;
    RowState<Model> state(block, r);
    spike.for_each_until(window.until - delay, [&](int64_t step) {
      const float trace = state.variables[0];
      const int64_t until = step - (delay - rule.input_lag);
      const int64_t since =
          trace > 0 ? until - dynamics::interval_between(state.last_step, step).steps : until;
      const float share = state.take_spike(rule, step);
      const uint64_t first_slot = static_cast<uint64_t>(step + delay) % ring.length * ring.width;
      for (uint64_t i = first; i < end; i += team) {
        const uint32_t target = block.targets[i];
        float weight = block.weights[i];
        if constexpr (dynamics::kLearns<Model>) {
          weight = plastic.history.pair<Model>(rule.coefficients, weight, block.first_target + target, trace,
                                               since, until);
          if (kernel::ScalarLanes::magnitude(weight) > rule.largest) {
            weight = weight < 0 ? -rule.largest : rule.largest;
            atomic_add(plastic.counts[b].runaways, 1);
          }
          block.weights[i] = weight;
        }
        ring.add_wide(first_slot + block.sums.of(target, std::bit_cast<int32_t>(weight), true),
                      rule.transmitted(weight, share));
      }
    });
  }
};

// Ends a window. It stores the variables of the rows that had events, which no team may do while its threads
// read them, and adds the rank's own spikes to the history of targets.
struct SettlePlastic {
  PlasticWindow plastic;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    plastic.run.enter(kDeliveringPlastic, thread);
    const Steps window = steps_of_window(plastic.run, plastic.window_index);
    if (window.after == window.until || !plastic.run.has_room(plastic.window_index)) return;
    if (thread.number() == 0) plastic.recent.count_admitted(window);
    plastic.for_each_pair(thread, 1, window, [&](const SpikeInWindow& spike, uint32_t place) {
      if (place == 0 && window.contains(spike.step())) remember(spike, window);
      plastic.for_each_due_row(spike, place, window, [&](auto model, uint32_t b, uint32_t row) {
        settle<decltype(model)>(spike, b, row, window);
      });
    });
  }

  // Only the rank's own spikes can be of this window.
  SPIKEHELM_PORTABLE void remember(const SpikeInWindow& spike, Steps window) const {
    const uint32_t first = plastic.history.first_neuron[plastic.sources[spike.spike().tile()].member];
    if (first == kNone || !spike.is_first_in(window)) return;
    spike.for_each_until(window.until,
                         [&](int64_t step) { plastic.history.add(first + spike.spike().index(), step); });
  }

  template <class Model>
  SPIKEHELM_PORTABLE void settle(const SpikeInWindow& spike, uint32_t b, uint32_t r, Steps window) const {
    const PlasticView& block = plastic.blocks[b];
    RowState<Model> state(block, r);
    spike.for_each_until(window.until - block.rows[r].delay, [&](int64_t step) {
      state.take_spike(block.rule, step);
      atomic_add(plastic.counts[b].events, block.rows[r + 1].first - block.rows[r].first);
    });
    state.store(block, r);
  }
};

// Copies every `stride`-th weight, so that the host need not fetch them all for a sample.
struct SampleWeights {
  Span<float> weights, sample;
  uint64_t stride = 1;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    for (uint64_t i = thread.number(); i < sample.size; i += thread.count()) sample[i] = weights[i * stride];
  }
};

}  // namespace spikehelm::cuda
