#include "engine/model/synapse_list.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "engine/base/hash.h"

namespace spikehelm {
namespace {

uint64_t extend_checksum(uint64_t checksum, const ListedSynapse& synapse) {
  return mix(checksum + hash_words(uint64_t{synapse.source} << 32 | synapse.target,
                                   std::bit_cast<uint64_t>(synapse.weight),
                                   std::bit_cast<uint64_t>(synapse.delay_ms)));
}

}  // namespace

SynapseList::SynapseList(std::vector<ListedSynapse> synapses) : synapses_(std::move(synapses)) {
  if (synapses_.empty()) return;
  Builder builder;
  for (const ListedSynapse& synapse : synapses_) builder.add(synapse);
  summary_ = builder.summary();
}

void SynapseList::read_again(const Visitor& use) const {
  static std::mutex mutex;  // the sources of a model share caches
  const std::scoped_lock lock(mutex);
  uint64_t count = 0, checksum = 0;
  try {
    source_([&](const ListedSynapse& synapse) {
      checksum = extend_checksum(checksum, synapse);
      // Callers index arrays by these.
      if (++count <= size() && synapse.source <= summary_.highest_source &&
          synapse.target <= summary_.highest_target)
        use(synapse);
    });
  } catch (const InputError& error) {
    refuse("the model's synapses cannot be read again: {}", error.what());
  }
  if (count != size() || checksum != checksum_)
    refuse("{}: the synapses have changed since the model was loaded", file_);
}

SynapseList::Builder::Builder(std::optional<uint64_t> capacity) : keeps_(capacity.has_value()) {
  list_.synapses_.reserve(capacity.value_or(0));
}

void SynapseList::Builder::add(const ListedSynapse& synapse) {
  const auto widen = [](Range& range, double value) {
    range = {std::min(range.low, value), std::max(range.high, value)};
  };
  ListSummary& summary = list_.summary_;
  ++summary.count;
  summary.highest_source = std::max(summary.highest_source, synapse.source);
  summary.highest_target = std::max(summary.highest_target, synapse.target);
  summary.has_equal_ends |= synapse.source == synapse.target;
  summary.has_nan |= std::isnan(synapse.weight) || std::isnan(synapse.delay_ms);
  widen(summary.delays_ms, synapse.delay_ms);
  widen(summary.weights, synapse.weight);
  if (synapse.weight != 0) widen(summary.magnitudes, std::abs(synapse.weight));
  summary.total_magnitude += std::abs(synapse.weight);

  constexpr uint32_t kPage = 1024;
  const size_t page = synapse.target / kPage;
  if (page >= inputs_.size()) inputs_.resize(page + 1);
  if (inputs_[page].empty()) inputs_[page].resize(kPage);
  Input& input = inputs_[page][synapse.target % kPage];
  summary.most_excitation =
      std::max(summary.most_excitation, input.excitation += std::max(synapse.weight, 0.0));
  summary.most_inhibition =
      std::max(summary.most_inhibition, input.inhibition -= std::min(synapse.weight, 0.0));

  if (keeps_) {
    list_.synapses_.push_back(synapse);
  } else {
    list_.checksum_ = extend_checksum(list_.checksum_, synapse);
  }
}

std::shared_ptr<const SynapseList> SynapseList::Builder::finish(std::string file, Source source) && {
  list_.file_ = std::move(file);
  if (!keeps_) list_.source_ = std::move(source);
  return std::make_shared<const SynapseList>(std::move(list_));
}

}  // namespace spikehelm
