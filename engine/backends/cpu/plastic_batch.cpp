#include "engine/backends/cpu/plastic_batch.h"

#include <numeric>

#include "engine/base/arithmetic.h"
#include "engine/dynamics/registry/synapse_dispatch.h"

namespace spikehelm::cpu {
namespace {

using dynamics::TargetRecord;

// Later spikes lie beyond the horizon of any trace that a model may have.
constexpr int64_t kLongestPairing = 1 << 30;

// A longer row is taken in parts.
constexpr uint32_t kLongestPart = 1024;

constexpr auto kInOrder = [] {
  std::array<uint16_t, kLongestPart + kernel::kBatchLanes> places{};
  std::iota(places.begin(), places.end(), 0);
  return places;
}();

// The trace is that at `until`, and the spike is the last one up to `paired_until`, which is no later.
inline TargetRecord look_up(const SpikeHistory::Entry* entries, SpikeHistory::Neuron neuron, int64_t until,
                            int64_t paired_until) {
  uint32_t paired = neuron.newest, before = paired;
  if (entries[paired].step >= paired_until) {
    while (entries[paired].step > paired_until) paired = entries[paired].previous;
    while (entries[before].step >= until) before = entries[before].previous;
  }
  return {entries[before].trace, static_cast<float>(until - entries[before].step) * neuron.trace_rate, paired,
          static_cast<int32_t>(std::min<int64_t>(paired_until - entries[paired].step, INT32_MAX))};
}

}  // namespace

void PlasticBatch::begin(PlasticBlock& block, Step step, uint64_t synapses, kernel::SumSlots slots,
                         int32_t* sums) {
  block_ = &block;
  step_ = static_cast<int64_t>(step);
  slots_ = slots;
  sums_ = sums;
  shares_records_ = synapses > block.history.neurons().size();
  decays_shared_ = synapses > kernel::kBatchLanes * block.history.neurons().size();
  shared_until_.reset();
}

void PlasticBatch::add(uint32_t row, dynamics::RowStart later) {
  PlasticBlock& block = *block_;
  const PlasticRule& rule = block.rule;
  const int64_t emitted = step_ - block.rows[row].delay;
  const dynamics::Interval interval =
      dynamics::interval_between(std::exchange(block.last_steps[row], emitted), emitted);
  float* const variables = &block.variables[size_t{row} * rule.variables];
  const float trace = variables[0];
  float share = 0;
  dynamics::with_plastic_model(rule.model, [&]<class Model>(Model /*model*/) {
    share = Model::arrive(rule.coefficients, variables, interval);
  });

  const uint32_t first = block.rows[row].first, end = block.rows[row + 1].first;
  if (!rule.learns) return transmit(&block.weights[first], &block.targets[first], end - first, share);
  if (interval.steps == 0) finish();  // a repeated spike must find the weights that the first has left
  for (uint32_t part = first; part < end; part += std::min(end - part, kLongestPart)) {
    dynamics::PairingRow& added =
        rows_.emplace_back(dynamics::PairingRow{&block.weights[part], nullptr, &block.targets[part],
                                                std::min(end - part, kLongestPart), trace, 0, false, later});
    find_records(added, emitted - (block.rows[row].delay - rule.input_lag), trace > 0 ? interval.steps : 0);
    waiting_.push_back({part, share});
    synapses_ += round_up(added.length, kernel::kBatchLanes);
    if (synapses_ >= kSynapses) finish();
  }
}

void PlasticBatch::find_records(dynamics::PairingRow& row, int64_t until, int64_t interval) {
  const SpikeHistory::Entry* const entries = block_->history.entries().data();
  const std::span<const SpikeHistory::Neuron> neurons = block_->history.neurons();
  row.steps = static_cast<int32_t>(std::min(interval, kLongestPairing));
  // Rows of other delays look at other steps. Only the first delay is shared, and only if its row is not
  // short.
  if (shares_records_ && !shared_until_ && size_t{32} * row.length >= neurons.size()) {
    shared_until_ = until;
    shared_records_.resize(std::max(shared_records_.size(), neurons.size()));
    for (size_t i = 0; i < neurons.size(); ++i) {
      TargetRecord& record = shared_records_[i] = look_up(entries, neurons[i], until, until);
      if (decays_shared_) record.trace = dynamics::decayed(record.trace, record.time_constants);
    }
  }
  if (shared_until_ == until && row.steps == interval) {
    row.records = shared_records_.data();
    row.has_decayed = decays_shared_;
    return;
  }
  own_records_.resize(kSynapses + kInOrder.size());
  TargetRecord* const records = &own_records_[synapses_];
  const uint16_t* const targets = std::exchange(row.places, kInOrder.data());
  const int64_t paired_until = until - interval + row.steps;
  for (uint32_t i = 0, length = row.length; i < length; ++i)
    records[i] = look_up(entries, neurons[targets[i]], until, paired_until);
  row.records = records;
}

void PlasticBatch::make_room(size_t room) {
  for (AlignedVector<float>* array : {&weights_, &traces_, &source_traces_}) array->resize(room);
  for (AlignedVector<uint32_t>* array : {&spikes_, &round_begins_}) array->resize(room);
  ages_.resize(room);
  masks_.resize(room);
}

void PlasticBatch::learn() {
  const PlasticRule& rule = block_->rule;
  using dynamics::PairingOutcome;
  for (PairingOutcome outcome{};; make_room(2 * weights_.size() + kSynapses)) {
    kernels_.pair_spikes({rule.model, rule.coefficients, rows_.data(), static_cast<uint32_t>(rows_.size()),
                          block_->history.links().data(), synapses_, weights_.size(), weights_.data(),
                          traces_.data(), source_traces_.data(), ages_.data(), spikes_.data(),
                          round_begins_.data(), masks_.data(), rule.largest, &outcome});
    if (outcome == PairingOutcome::done) return;
    if (outcome == PairingOutcome::beyond_largest) break;
  }
  for (float& weight : std::span(weights_).first(synapses_))
    weight = std::clamp(weight, -rule.largest, rule.largest);
  runaway_ = block_->projection;
}

void PlasticBatch::transmit(const float* weights, const uint16_t* targets, uint32_t length,
                            float share) const {
  const PlasticRule rule = block_->rule;  // copies, which no store can alias
  const kernel::SumSlots slots = slots_;
  const auto add = [&](int32_t* sums, uint32_t i) {
    int32_t* const sum = sums + size_t{kernel::kSlotsPerWideSum} * targets[i];
    kernel::store(sum, kernel::load<int64_t>(sum) + rule.transmitted(weights[i], share));
  };
  int32_t *const positive = sums_ + slots.first, *const negative = positive + slots.negative_offset;
  if (rule.counts_spikes || rule.has_negative_weights) {
    for (uint32_t i = 0; i < length; ++i) add(weights[i] < 0 ? negative : positive, i);
    return;
  }
#pragma GCC unroll 4
  for (uint32_t i = 0; i < length; ++i) add(positive, i);
}

void PlasticBatch::finish() {
  if (rows_.empty()) return;
  learn();
  const float* learnt = weights_.data();
  for (size_t r = 0; r < rows_.size(); learnt += round_up(rows_[r++].length, kernel::kBatchLanes)) {
    const auto [first, share] = waiting_[r];
    std::copy_n(learnt, rows_[r].length, &block_->weights[first]);
    transmit(learnt, &block_->targets[first], rows_[r].length, share);
  }
  rows_.clear();
  waiting_.clear();
  synapses_ = 0;
}

uint64_t PlasticBatch::bytes() const {
  return bytes_of(shared_records_) + bytes_of(own_records_) + bytes_of(rows_) + bytes_of(waiting_) +
         6 * bytes_of(weights_) + bytes_of(masks_);
}

}  // namespace spikehelm::cpu
