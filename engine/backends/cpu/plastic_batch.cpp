#include "engine/backends/cpu/plastic_batch.h"

#include <cstring>

#include "engine/dynamics/registry/synapse_dispatch.h"

namespace spikehelm::cpu {

void PlasticBatch::Operands::make_room(size_t count) {
  if (count + kernel::kWidestLanes <= weights.size()) return;
  for (AlignedVector<float>* array : {&weights, &traces, &time_constants})
    array->resize(2 * count + kernel::kWidestLanes);
}

void PlasticBatch::make_room_for_pairings(size_t count) {
  if (count >= pairings_.size()) pairings_.resize(2 * count + 1);
  potentiation_.make_room(count);
}

void PlasticBatch::add(PlasticBlock& block, uint32_t r, Step emitted) {
  const PlasticRule& rule = block.rule;
  const auto step = static_cast<int64_t>(emitted);
  const dynamics::Interval interval =
      dynamics::interval_between(std::exchange(block.last_steps[r], step), step);
  float* const variables = &block.variables[size_t{r} * rule.variables];
  Row& row = rows_.emplace_back(
      Row{block.rows[r].first, block.rows[r + 1].first - block.rows[r].first, 0, variables[0]});
  dynamics::with_plastic_model(rule.model, [&]<class Model>(Model /*model*/) {
    row.share = Model::arrive(rule.coefficients, variables, interval);
  });
  if (rule.learns) {
    const int64_t until = step - (block.rows[r].delay - rule.input_lag);
    row.since = row.trace > 0 ? until - interval.steps : until;
    look_up_targets(block, until);
  }
  synapses_ += row.length;
}

// For the newest row: finds each target's trace at `until`, and lists its last spike if that is paired.
void PlasticBatch::look_up_targets(const PlasticBlock& block, int64_t until) {
  const Row row = rows_.back();
  depression_.make_room(size_t{synapses_} + row.length);
  make_room_for_pairings(pairing_count_ + row.length);
  std::memcpy(&depression_.weights[synapses_], &block.weights[row.first], row.length * sizeof(float));

  const uint16_t* const targets = &block.targets[row.first];
  const SpikeHistory::Entry* const entries = block.history.entries().data();
  const SpikeHistory::Neuron* const neurons = block.history.neurons().data();
  float *const traces = &depression_.traces[synapses_], *const time_constants =
                                                            &depression_.time_constants[synapses_];
  Pairing* next = &pairings_[pairing_count_];
  const auto place = static_cast<uint32_t>(rows_.size() - 1), first = synapses_;
  for (uint32_t i = 0; i < row.length; ++i) {
    const SpikeHistory::Neuron neuron = neurons[targets[i]];
    uint32_t paired = neuron.newest;
    const SpikeHistory::Entry* before = &entries[paired];
    int64_t paired_step = before->step;
    if (__builtin_expect(paired_step >= until, 0)) {
      while (entries[paired].step > until) paired = entries[paired].previous;
      paired_step = entries[paired].step;
      for (before = &entries[paired]; before->step == until;) before = &entries[before->previous];
    }
    traces[i] = before->trace;
    time_constants[i] = static_cast<float>(until - before->step) * neuron.trace_rate;
    *next = {first + i, paired, place};
    next += paired_step > row.since ? 1 : 0;
  }
  pairing_count_ = next - pairings_.data();
}

void PlasticBatch::list_earlier_pairings(const PlasticBlock& block) {
  const SpikeHistory::Entry* const entries = block.history.entries().data();
  const Row* const rows = rows_.data();
  const float rate = block.rule.coefficients.single(0);
  round_ends_.assign(1, 0);
  for (size_t begin = 0; begin < pairing_count_; begin = round_ends_.back()) {
    const size_t end = round_ends_.emplace_back(pairing_count_);
    make_room_for_pairings(2 * end - begin);
    Pairing *const pairings = pairings_.data(), *next = pairings + end;
    float *const traces = potentiation_.traces.data(), *const time_constants =
                                                           potentiation_.time_constants.data();
    for (size_t k = begin; k < end; ++k) {
      const Pairing pairing = pairings[k];
      const SpikeHistory::Entry& entry = entries[pairing.entry];
      const int64_t since = rows[pairing.row].since;
      traces[k] = rows[pairing.row].trace;
      time_constants[k] = static_cast<float>(entry.step - since) * rate;
      *next = {pairing.synapse, entry.previous, pairing.row};
      next += entries[entry.previous].step > since ? 1 : 0;
    }
    pairing_count_ = next - pairings;
  }
}

void PlasticBatch::learn(const PlasticBlock& block, const kernel::Kernels& kernels) {
  const auto apply = [&](dynamics::Pairing pairing, Operands& operands, size_t begin, size_t end) {
    kernels.pair_spikes({block.rule.model, pairing, block.rule.coefficients,
                         static_cast<uint32_t>(end - begin), &operands.weights[begin],
                         &operands.traces[begin], &operands.time_constants[begin]});
  };
  list_earlier_pairings(block);
  float *const weights = depression_.weights.data(), *const gathered = potentiation_.weights.data();
  const Pairing* const pairings = pairings_.data();
  for (size_t round = round_ends_.size() - 1; round > 0; --round) {
    const size_t begin = round_ends_[round - 1], end = round_ends_[round];
    for (size_t k = begin; k < end; ++k) gathered[k] = weights[pairings[k].synapse];
    apply(dynamics::Pairing::potentiation, potentiation_, begin, end);
    for (size_t k = begin; k < end; ++k) weights[pairings[k].synapse] = gathered[k];
  }
  apply(dynamics::Pairing::depression, depression_, 0, synapses_);
}

bool PlasticBatch::finish(PlasticBlock& block, const kernel::Kernels& kernels, kernel::SumSlots slots,
                          int32_t* sums) {
  const PlasticRule rule = block.rule;  // a copy, which no store can alias
  if (rule.learns) learn(block, kernels);
  const float* learnt = depression_.weights.data();
  bool in_range = true;
  for (const Row row : rows_) {
    float* const weights = &block.weights[row.first];
    const uint16_t* const targets = &block.targets[row.first];
    if (rule.learns)
      std::memcpy(weights, std::exchange(learnt, learnt + row.length), row.length * sizeof(float));
    for (uint32_t i = 0; i < row.length; ++i) {
      if (__builtin_expect(std::abs(weights[i]) > rule.largest, 0)) {
        weights[i] = std::copysign(rule.largest, weights[i]);
        in_range = false;
      }
      int32_t* const sum = sums + slots.of(targets[i], std::bit_cast<int32_t>(weights[i]), true);
      kernel::store(sum, kernel::load<int64_t>(sum) + rule.transmitted(weights[i], row.share));
    }
  }
  rows_.clear();
  synapses_ = pairing_count_ = 0;
  return in_range;
}

uint64_t PlasticBatch::bytes() const {
  return bytes_of(rows_) + bytes_of(pairings_) +
         3 * (bytes_of(depression_.weights) + bytes_of(potentiation_.weights));
}

}  // namespace spikehelm::cpu
