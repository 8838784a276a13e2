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
    if (2 * task_.padded + kPadding > task_.room) return false;
    task_.round_begins[0] = 0;
    size_t begin = task_.round_begins[1] = task_.padded;
    for (size_t end = list_synapses(); begin < end;) {
      const size_t next = (end + kWidth - 1) / kWidth * kWidth;
      if (next + (next - begin) + kPadding > task_.room) return false;
      kernel::store(task_.spikes + end, Int{});
      kernel::store(task_.ages + end, Int{});
      end = look_back(begin, next);
      begin = task_.round_begins[++rounds_] = next;
    }
    return true;
  }

  // Returns whether all weights are within the task's largest.
  template <class Model>
  SPIKEHELM_KERNEL bool apply() const {
    const uint32_t* const begins = task_.round_begins;
    for (uint32_t round = rounds_ - 1; round > 0; --round) {
      for (size_t i = begins[round], end = begins[round + 1]; i < end; i += kWidth)
        kernel::store(task_.weights + i,
                      Model::potentiate(task_.coefficients, real(task_.weights + i), real(task_.traces + i)));
      const float* from = task_.weights + begins[round];
      for (size_t i = begins[round - 1], end = begins[round]; i < end; i += kWidth) {
        const uint32_t mask = task_.masks[i / kWidth];
        Moves::expand(from, mask, task_.weights + i);
        from += __builtin_popcount(mask);
      }
    }
    Real largest{};
    for (size_t i = 0; i < task_.padded; i += kWidth) {
      const Real weight = Model::depress(task_.coefficients, real(task_.weights + i), real(task_.traces + i));
      kernel::store(task_.weights + i, weight);
      largest = kernel::larger(Lanes::magnitude(weight), largest);
    }
    return Lanes::bits(largest > task_.largest) == 0;
  }

 private:
  using Real = typename Lanes::Float;
  using Int = typename Lanes::Int;
  using Moves = kernel::LaneMoves<Lanes>;
  static constexpr size_t kWidth = Lanes::width, kPadding = kernel::kBatchLanes;

  static SPIKEHELM_KERNEL Real real(const float* at) { return kernel::load<Real>(at); }

  // Of the lanes at `place`, appends those of the mask to the next round, and returns its new end. An age is
  // the steps from the source's last spike to that spike of the target.
  SPIKEHELM_KERNEL size_t pass_on(size_t place, uint32_t mask, Int spike, Int age, Real weight,
                                  size_t end) const {
    task_.masks[place / kWidth] = mask;
    Moves::compress(spike, mask, task_.spikes + end);
    Moves::compress(age, mask, task_.ages + end);
    Moves::compress(weight, mask, task_.weights + end);
    return end + __builtin_popcount(mask);
  }

  // Makes rounds 0 and 1, and returns the end of round 1.
  SPIKEHELM_KERNEL size_t list_synapses() const {
    size_t place = 0, end = task_.padded;
    for (uint32_t r = 0; r < task_.row_count; ++r) {
      const PairingRow row = task_.rows[r];
      for (size_t i = 0; i < (row.length + kPadding - 1) / kPadding * kPadding;
           i += kWidth, place += kWidth) {
        __builtin_prefetch(row.later.weights + i);
        __builtin_prefetch(row.later.targets + i);
        const auto [trace, time_constants, newest, behind] = Moves::gather(row.records, row.places + i).words;
        const auto as_given = std::bit_cast<Real>(trace);
        kernel::store(task_.traces + place,
                      row.has_decayed ? as_given : decayed(as_given, std::bit_cast<Real>(time_constants)));
        const Real weight = real(row.weights + i);
        kernel::store(task_.weights + place, weight);
        kernel::store(task_.source_traces + end, kernel::splat<Real>(row.source_trace));
        const Int age = row.steps - behind;
        uint32_t mask = Lanes::bits(age > 0);
        if (i + kWidth > row.length) mask &= i < row.length ? (1U << (row.length - i)) - 1 : 0;
        end = pass_on(place, mask, newest, age, weight, end);
      }
    }
    return end;
  }

  // Works out the traces of a round's pairings, makes the next round of the spikes before them, and returns
  // its end.
  SPIKEHELM_KERNEL size_t look_back(size_t begin, size_t next) const {
    const float rate = task_.coefficients.single(0);
    size_t end = next;
    for (size_t i = begin; i < next; i += kWidth) {
      const auto age = kernel::load<Int>(task_.ages + i);
      const Real source_trace = real(task_.source_traces + i);
      kernel::store(task_.traces + i, decayed(source_trace, Lanes::to_float(age) * rate));
      const auto [previous, gap] = Moves::gather(task_.links, task_.spikes + i).words;
      const uint32_t mask = Lanes::bits(age > gap);
      Moves::compress(source_trace, mask, task_.source_traces + end);
      end = pass_on(i, mask, previous, age - gap, real(task_.weights + i), end);
    }
    return end;
  }

  const PairingTask task_;  // a copy, which no store can alias
  uint32_t rounds_ = 1;
};

template <class Lanes>
void pair_spikes(const PairingTask& task) {
  PairingRounds<Lanes> rounds(task);
  *task.outcome = PairingOutcome::no_room;
  if (!rounds.lay_out()) return;
  with_plastic_model(task.model, [rounds, &task]<class Model>(Model /*model*/) {
    if constexpr (kLearns<Model>)
      *task.outcome = PairingRounds(rounds).template apply<Model>() ? PairingOutcome::done
                                                                    : PairingOutcome::beyond_largest;
  });
}

}  // namespace spikehelm::dynamics
