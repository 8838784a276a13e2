// Runs one window of steps, with a thread for each neuron.
#pragma once

#include "engine/backends/cuda/kernels/deliver.h"
#include "engine/backends/cuda/kernels/families.h"
#include "engine/backends/cuda/kernels/faults.h"
#include "engine/dynamics/reading.h"
#include "engine/kernel/normal_draw.h"
#include "engine/kernel/poisson_step.h"
#include "engine/kernel/sine.h"

namespace spikehelm::cuda {

struct Slice {
  uint64_t begin = 0, end = 0;
};

struct TileView {
  uint32_t tile = 0, population = 0, first = 0, size = 0, stride = 0;
  bool simulated = true, per_neuron = false;
  uint32_t model = 0;  // its place in the registry
  uint32_t channels = 1, first_slot = 0;
  float unit = 0;
  Slice state, coefficients, probes, input_spikes;
  bool doubles = false;
  double wide_unit = 0;  // 0 if it has no wide sums
  uint32_t most_repeats = 1;
  uint32_t member = 0;             // its place among the rank's tiles
  uint32_t whole = 0, offset = 0;  // the whole tile, on which draws are keyed, and its own place in that
};

// The neurons that one block takes.
struct Chunk {
  uint32_t member = 0;  // the tile's place among the rank's tiles
  uint32_t first = 0;
};

struct TimedNeuron {
  Step step = 0;
  uint32_t neuron = 0;
};

// The counts of a Poisson train in some steps.
struct RateView {
  Step first = 0, last = 0;
  int32_t least = 0;
  Slice thresholds;
};

struct TrainView {
  uint64_t key = 0;
  float weight = 0;
  Slice rates;  // in order of time; at least one
  uint32_t port_channel = 0;
};

struct CurrentView {
  double amplitude_pa = 0, turns_per_step = 0;
  Step first = 0, last = 0;
  Slice neurons;                         // empty for all
  uint64_t first_amplitude = kUnlisted;  // that of step `first`, if the host has listed one for each step
  float std_pa = 0;
  uint64_t noise_steps = 0, noise_key = 0;

  static constexpr uint64_t kUnlisted = ~uint64_t{0};
};

struct PopulationInputs {
  Slice trains, currents;
  Step silent_until = 0;
};

// Drives and stimuli, in the order in which every back end adds them up.
struct InputViews {
  Span<PopulationInputs> populations;
  Span<TrainView> trains;
  Span<RateView> rates;
  Span<CurrentView> currents;
  Span<uint32_t> numbers;  // thresholds and lists of neurons
  Span<double> amplitudes;

  SPIKEHELM_PORTABLE uint64_t first_not_below(Slice slice, uint32_t value) const {
    return partition_point(slice.begin, slice.end, [&](uint64_t i) { return numbers[i] < value; });
  }

  template <bool kToPorts>
  SPIKEHELM_PORTABLE void add_noise(const TileView& tile, uint32_t index, Step step, float& first_channel,
                                    float& second_channel, float* ports) const {
    const Slice own = populations[tile.population].trains;
    for (uint64_t t = own.begin; t < own.end; ++t) {
      const TrainView train = trains[t];
      const RateView rate = rates[partition_point(train.rates.begin, train.rates.end - 1,
                                                  [&](uint64_t i) { return rates[i].last < step; })];
      if (step < rate.first || step > rate.last) continue;
      const auto passed = static_cast<int32_t>(
          first_not_below(rate.thresholds,
                          kernel::poisson_number(train.key, tile.whole, step, tile.offset + index)) -
          rate.thresholds.begin);
      const float input = static_cast<float>(passed + rate.least) * train.weight;
      if constexpr (kToPorts) {
        ports[train.port_channel] += input;
      } else if (train.weight < 0 && tile.channels > 1) {
        second_channel += input;
      } else {
        first_channel += input;
      }
    }
  }

  template <class Number>
  SPIKEHELM_PORTABLE Number current(const TileView& tile, uint32_t index, Step step) const {
    const Slice own = populations[tile.population].currents;
    Number sum = 0;
    for (uint64_t c = own.begin; c < own.end; ++c) {
      const CurrentView& input = currents[c];
      if (step < input.first || step > input.last) continue;
      const uint64_t found = first_not_below(input.neurons, tile.first + index);
      if (input.neurons.begin != input.neurons.end &&
          (found == input.neurons.end || numbers[found] != tile.first + index))
        continue;
      const Step passed = step - input.first;
      auto value =
          static_cast<Number>(input.first_amplitude != CurrentView::kUnlisted
                                  ? amplitudes[input.first_amplitude + passed]
                                  : kernel::current_after(input.amplitude_pa, input.turns_per_step, passed));
      if (input.noise_steps > 0) {
        const kernel::Sequence draws =
            kernel::noise_sequence(input.noise_key, tile.whole, passed / input.noise_steps);
        value += static_cast<Number>(input.std_pa * kernel::single_normal(draws, tile.offset + index));
      }
      sum += value;
    }
    return sum;
  }
};

struct NeuronViews {
  Span<TileView> tiles;
  Span<Chunk> chunks;
  Span<float> state, coefficients;
  Span<TimedNeuron> input_spikes;
  Span<dynamics::Reading> probes;
  Span<float> potentials;  // by step of the chain of graphs, then probe
  double dt_ms = 0;
  Span<uint64_t> faults;  // by member
};

// The chunks are those of one family.
struct UpdateArguments {
  RunState run;
  Ring ring;
  NeuronViews neurons;
  InputViews inputs;
  uint32_t window_index = 0;  // among the exchange windows of its graph
};

template <uint32_t kFamily>
struct Update : UpdateArguments {
  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    run.enter(kUpdating, thread);
    if (thread.number() == 0) run.marks[window_index + 1].begin = run.marks[window_index].end();
    if (thread.block >= neurons.chunks.size || !run.has_room(window_index)) return;
    const Chunk chunk = neurons.chunks[thread.block];
    const TileView tile = neurons.tiles[chunk.member];
    const uint32_t index = chunk.first + thread.lane;
    if (index >= tile.size) return;

    const GraphInput& graph_input = run.graph_input[0];
    const uint64_t probe = partition_point(tile.probes.begin, tile.probes.end,
                                           [&](uint64_t i) { return neurons.probes[i].index < index; });
    const auto is_own = [&](uint64_t each) {
      return each < tile.probes.end && neurons.probes[each].index == index;
    };
    const bool probed = is_own(probe);
    for (uint32_t i = run.steps_until(graph_input, window_index);
         i < run.steps_until(graph_input, window_index + 1); ++i) {
      const Step step = graph_input.now + i + 1;
      const auto potential = [&](uint64_t each) -> float& {
        return neurons.potentials[(graph_input.steps_before + i) * neurons.probes.size + each];
      };
      const auto read_before = [&](const dynamics::NeuronTask& task) {
        for (uint64_t each = probe; probed && is_own(each); ++each) {
          if (neurons.probes[each].is_before_step()) potential(each) = neurons.probes[each].take(task, 0);
        }
      };
      uint32_t fired =
          tile.simulated
              ? integrate(tile, index, step, (graph_input.ring_position + i + 1) % ring.length, read_before)
              : count_input_spikes(tile, index, step);
      // The first row of a parrot's state is its count.
      if (kRepeatsSpikes<kFamily> && fired > 0)
        fired = static_cast<uint32_t>(neurons.state[tile.state.begin + index]);
      if (fired > 0 && step <= inputs.populations[tile.population].silent_until) fired = 0;
      for (; fired > 0; --fired) {
        run.log[run.marks[window_index].end() + atomic_add(run.marks[window_index + 1].count, 1)] = {
            tile.tile, index, step};
      }
      for (uint64_t each = probe; probed && is_own(each); ++each) {
        if (neurons.probes[each].is_before_step()) continue;
        potential(each) =
            neurons.state[tile.state.begin + uint64_t{neurons.probes[each].row} * tile.stride + index];
      }
    }
  }

  template <class BeforeStep>
  SPIKEHELM_PORTABLE uint32_t integrate(const TileView& tile, uint32_t index, Step step, uint32_t position,
                                        BeforeStep before_step) const {
    const auto own_part = [](const Span<float>& all, Slice slice) {
      return all.range(slice.begin, slice.end - slice.begin);
    };
    float first_noise = 0, second_noise = 0;
    float port_noise[kHasPorts<kFamily> ? dynamics::kMaxPorts : 1] = {};
    inputs.add_noise<kHasPorts<kFamily>>(tile, index, step, first_noise, second_noise, port_noise);
    const uint64_t first_slot = uint64_t{position} * ring.width + tile.first_slot;
    const uint32_t sums = tile.channels * tile.stride;
    uint16_t fired = 0;
    dynamics::NeuronTask task{
        tile.model,
        tile.channels,
        tile.per_neuron,
        own_part(neurons.coefficients, tile.coefficients) + (tile.per_neuron ? index : 0),
        1,
        tile.stride,
        neurons.dt_ms,
        own_part(neurons.state, tile.state) + index,
        ring.sums.range(first_slot, sums) + index,
        tile.unit,
        {&first_noise, &second_noise}};
    task.fired = &fired;
    if constexpr (kHasPorts<kFamily>) task.port_noise = port_noise;
    task.port_noise_stride = 1;
    task.most_repeats = static_cast<float>(tile.most_repeats);
    const auto spikes_of = [&](uint32_t entries) {
      const uint32_t cause = fired >> dynamics::kFaultShift;
      if (cause == 0) return entries;
      TileFault{step, index, cause}.note_in(neurons.faults[tile.member]);
      return 0U;
    };
    if (!tile.doubles) {
      const auto current = inputs.current<float>(tile, index, step);
      task.current = &current;
      before_step(task);
      return spikes_of(step_family<kFamily, kernel::SinglePrecision<kernel::ScalarLanes>>(task));
    }
    const auto current = inputs.current<double>(tile, index, step);
    task.double_current = &current;
    task.wide_unit = tile.wide_unit;
    if (tile.wide_unit > 0) {
      task.wide_sums =
          reinterpret_cast<int64_t*>(ring.sums.range(first_slot + sums, kernel::kSlotsPerWideSum * sums)) +
          index;
    }
    before_step(task);
    return spikes_of(step_family<kFamily, kernel::DoublePrecision<kernel::ScalarLanes>>(task));
  }

  SPIKEHELM_PORTABLE uint32_t count_input_spikes(const TileView& tile, uint32_t index, Step step) const {
    const auto first_from = [&](uint32_t neuron) {
      return partition_point(tile.input_spikes.begin, tile.input_spikes.end, [&](uint64_t i) {
        const TimedNeuron spike = neurons.input_spikes[i];
        return spike.step < step || (spike.step == step && spike.neuron < neuron);
      });
    };
    return first_from(index + 1) - first_from(index);
  }
};

// Update with a clock for each tile, which one thread of each block reads. The first family also has a kernel
// without it, which needs no register for the clock.
template <uint32_t kFamily>
struct TimedUpdate {
  Update<kFamily> update;
  Span<uint64_t> tile_cycles;  // by member; empty if no tile is timed

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    count_cycles(thread, true);
    update(thread);
    count_cycles(thread, false);
  }

  // The start is subtracted at once, as keeping it through the update would spill registers.
  SPIKEHELM_PORTABLE void count_cycles(Thread thread, bool starting) const {
    if (tile_cycles.size == 0 || thread.lane != 0 || thread.block >= update.neurons.chunks.size) return;
    atomic_add(tile_cycles[update.neurons.chunks[thread.block].member], starting ? 0 - cycles() : cycles());
  }
};

}  // namespace spikehelm::cuda
