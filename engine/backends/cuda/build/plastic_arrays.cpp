#include "engine/backends/cuda/build/plastic_arrays.h"

namespace spikehelm::cuda {
namespace {

template <class Vector>
auto move_to_device(const Queue& queue, Vector& values) {
  return queue.upload(std::exchange(values, {}));
}

template <class T, class Vector>
void fetch(const Queue& queue, const Array<T>& from, Vector& to) {
  to.resize(from.size());
  queue->copy(to.data(), from.address(), from.bytes());
}

}  // namespace

PlasticArrays::PlasticArrays(const Queue& queue, PlasticBlock block)
    : neurons_(block.history.neurons().size()), emptied_(std::move(block)) {
  for (size_t row = 0; row < emptied_.last_steps.size(); ++row)
    shortest_delay_ = std::min(shortest_delay_, emptied_.rows[row].delay);
  rows_ = move_to_device(queue, emptied_.rows);
  first_rows_ = move_to_device(queue, emptied_.first_rows);
  targets_ = move_to_device(queue, emptied_.targets);
  weights_ = move_to_device(queue, emptied_.weights);
  last_steps_ = move_to_device(queue, emptied_.last_steps);
  variables_ = move_to_device(queue, emptied_.variables);
  emptied_.history = SpikeHistory();
}

PlasticView PlasticArrays::view() const {
  return {.shortest_delay = shortest_delay_,
          .longest_delay = emptied_.longest_delay,
          .source_shift = emptied_.source_shift,
          .rows = rows_.span(),
          .first_rows = first_rows_.span(),
          .targets = targets_.span(),
          .weights = weights_.span(),
          .last_steps = last_steps_.span(),
          .variables = variables_.span()};
}

PlasticBlock PlasticArrays::download_rows(const Queue& queue, std::span<const TargetSpike> spikes) const {
  PlasticBlock block = emptied_;
  fetch(queue, rows_, block.rows);
  fetch(queue, last_steps_, block.last_steps);
  fetch(queue, variables_, block.variables);
  block.history = SpikeHistory(neurons_);
  if (learns()) block.history.assign(spikes);
  return block;
}

PlasticState PlasticArrays::state(const Queue& queue, std::span<const TargetSpike> spikes, Step now) const {
  PlasticState state = download_rows(queue, spikes).state(now);
  if (learns()) fetch(queue, weights_, state.weights);
  return state;
}

std::vector<TargetSpike> PlasticArrays::needed_spikes(const Queue& queue, std::span<const TargetSpike> spikes,
                                                      Step now) const {
  return download_rows(queue, spikes).state(now).spikes;
}

void PlasticArrays::restore(const Queue& queue, PlasticState state) {
  PlasticBlock block = download_rows(queue, {});
  if (learns()) block.weights.resize(weights_.size());
  block.restore(std::move(state));
  if (learns()) queue->copy(weights_.address(), block.weights.data(), weights_.bytes());
  queue->copy(last_steps_.address(), block.last_steps.data(), last_steps_.bytes());
  queue->copy(variables_.address(), block.variables.data(), variables_.bytes());
}

void PlasticArrays::add_bytes(Footprint& held) const {
  held.device.synapses += targets_.bytes() + weights_.bytes() + last_steps_.bytes() + variables_.bytes();
  held.device.index += rows_.bytes() + first_rows_.bytes();
}

}  // namespace spikehelm::cuda
