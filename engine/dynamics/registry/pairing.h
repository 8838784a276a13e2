// Changes the weights of many synapses in the CPU's lanes.
//
// Each synapse has its own number of pairings, so lanes would wait for the longest. The pairings are laid out
// in rounds instead. Round 0 has every synapse, round 1 those with a pairing and their newest one, round 2
// those with two and the one before, and so on. Each round is compressed out of the one before it. The
// weights then go the other way, from the last round to round 0, and so meet their pairings oldest first.
#pragma once

#include "engine/dynamics/pairing_task.h"
#include "engine/dynamics/registry/synapse_dispatch.h"
#include "engine/kernel/lane_moves.h"

namespace spikehelm::dynamics {

template <class Lanes>
class PairingRounds {
 public:
  SPIKEHELM_KERNEL explicit PairingRounds(const PairingTask& task) : task_(task) {}

  // Returns false if they do not fit.
  SPIKEHELM_KERNEL bool lay_out() {
    size_t end = list_synapses();
    for (size_t begin = 0; begin < end;) {
      task_.round_begins[rounds_++] = begin;
      const size_t next = (end + kWidth - 1) / kWidth * kWidth;
      if (next + (next - begin) + kWidth > task_.room) return false;
      kernel::store(task_.ages + end, Int{});
      end = compress(begin, next);
      begin = task_.round_begins[rounds_] = next;
      look_back(begin, end);
    }
    return true;
  }

  template <class Model>
  SPIKEHELM_KERNEL void apply() const {
    const uint32_t* const begins = task_.round_begins;
    if (rounds_ == 0) return;
    for (uint32_t round = rounds_ - 1; round > 0; --round) {
      for (size_t i = begins[round]; i < begins[round + 1]; i += kWidth)
        kernel::store(task_.weights + i,
                      Model::potentiate(task_.coefficients, real(task_.weights + i), real(task_.traces + i)));
      const float* from = task_.weights + begins[round];
      for (size_t i = begins[round - 1], end = begins[round]; i < end; i += kWidth) {
        const uint32_t mask = task_.masks[i / kWidth];
        Moves::expand(from, mask, task_.weights + i);
        from += __builtin_popcount(mask);
      }
    }
    for (size_t i = 0, end = begins[1]; i < end; i += kWidth)
      kernel::store(task_.weights + i,
                    Model::depress(task_.coefficients, real(task_.weights + i), real(task_.traces + i)));
  }

 private:
  using Real = typename Lanes::Float;
  using Int = typename Lanes::Int;
  using Moves = kernel::LaneMoves<Lanes>;
  static constexpr size_t kWidth = Lanes::width;

  static SPIKEHELM_KERNEL Real real(const float* at) { return kernel::load<Real>(at); }

  // An age is the steps from the source's last spike to the next spike of the target that is to be looked at.
  SPIKEHELM_KERNEL size_t list_synapses() const {
    size_t first = 0;
    for (uint32_t r = 0; r < task_.row_count; ++r) {
      const PairingRow row = task_.rows[r];
      for (size_t i = 0; i < row.length; i += kWidth) {
        __builtin_prefetch(row.later.weights + i);
        __builtin_prefetch(row.later.targets + i);
        const auto [trace, time_constants, newest, behind] = Moves::gather(row.records, row.places + i).words;
        kernel::store(task_.traces + first + i,
                      decayed(std::bit_cast<Real>(trace), std::bit_cast<Real>(time_constants)));
        kernel::store(task_.spikes + first + i, newest);
        kernel::store(task_.ages + first + i, row.steps - behind);
        kernel::store(task_.source_traces + first + i, kernel::splat<Real>(row.source_trace));
        kernel::store(task_.weights + first + i, real(row.weights + i));
      }
      first += row.length;
    }
    return first;
  }

  // Appends the synapses of a round that have another pairing, and returns their end.
  SPIKEHELM_KERNEL size_t compress(size_t begin, size_t end) const {
    size_t to = end;
    for (size_t i = begin; i < end; i += kWidth) {
      const uint32_t mask = Lanes::bits(kernel::load<Int>(task_.ages + i) > 0);
      Moves::compress(task_.ages + i, mask, task_.ages + to);
      Moves::compress(task_.spikes + i, mask, task_.spikes + to);
      Moves::compress(task_.source_traces + i, mask, task_.source_traces + to);
      Moves::compress(task_.weights + i, mask, task_.weights + to);
      task_.masks[i / kWidth] = mask;
      to += __builtin_popcount(mask);
    }
    kernel::store(task_.spikes + to, Int{});
    kernel::store(task_.ages + to, Int{});
    return to;
  }

  // Works out the traces of a round's pairings, and goes on to the spikes before them.
  SPIKEHELM_KERNEL void look_back(size_t begin, size_t end) const {
    const float rate = task_.coefficients.single(0);
    for (size_t i = begin; i < end; i += kWidth) {
      const auto age = kernel::load<Int>(task_.ages + i);
      const auto [previous, gap] = Moves::gather(task_.links, task_.spikes + i).words;
      kernel::store(task_.traces + i, decayed(real(task_.source_traces + i), Lanes::to_float(age) * rate));
      kernel::store(task_.spikes + i, previous);
      kernel::store(task_.ages + i, age - gap);
    }
  }

  const PairingTask task_;  // a copy, which no store can alias
  uint32_t rounds_ = 0;
};

template <class Lanes>
void pair_spikes(const PairingTask& task) {
  PairingRounds<Lanes> rounds(task);
  if (*task.had_room = rounds.lay_out(); !*task.had_room) return;
  with_plastic_model(task.model, [rounds]<class Model>(Model /*model*/) {
    if constexpr (kLearns<Model>) PairingRounds(rounds).template apply<Model>();
  });
}

}  // namespace spikehelm::dynamics
