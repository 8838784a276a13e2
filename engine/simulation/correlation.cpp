#include "engine/simulation/correlation.h"

#include <algorithm>
#include <cmath>

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"

namespace spikehelm {

Step steps_per_bin(const Model& model) { return std::max<Step>(nearest_steps(2, model.dt_ms), 1); }

// With the spikes in one order, the members' places and so the rounding of the mean never depend on the
// ranks.
void Correlation::settle() {
  std::ranges::sort(waiting_);
  for (const auto& [step, neuron] : waiting_) {
    if (neuron > highest_wanted()) continue;
    if (step > (bin_ + 1) * bin_steps_) {
      close_bin();
      bin_ = (step - 1) / bin_steps_;
    }
    if (neuron >= places_.size() || places_[neuron] == 0) admit(neuron);
    Member& member = members_[places_[neuron] - 1];
    ++member.spikes;
    if (member.in_bin++ == 0) active_.push_back(places_[neuron] - 1);
  }
  waiting_.clear();
}

// Once there are enough members, the new one takes the place of the highest.
void Correlation::admit(uint32_t neuron) {
  size_t place = members_.size();
  if (place < kNeurons) {
    members_.emplace_back();
    products_.resize(pair(place + 1, 0));
  } else {
    place = std::exchange(places_[highest_], 0) - 1;
    std::erase(active_, place);
    for (size_t other = 0; other < kNeurons; ++other) products_.reset(pair(place, other));
  }
  members_[place] = {neuron};
  highest_ = std::ranges::max_element(members_, {}, &Member::neuron)->neuron;
  places_.resize(highest_ + 1);
  places_[neuron] = place + 1;
}

void Correlation::close_bin() {
  for (size_t a = 0; a < active_.size(); ++a) {
    const uint64_t count = members_[active_[a]].in_bin;
    for (size_t b = 0; b <= a; ++b)
      products_.add(pair(active_[a], active_[b]), count * members_[active_[b]].in_bin);
  }
  for (const uint32_t place : active_) members_[place].in_bin = 0;
  active_.clear();
}

std::optional<double> Correlation::mean(Step steps) {
  settle();
  const uint64_t bins = divide_up(steps, bin_steps_);
  const auto covariance = [&](size_t a, size_t b) {  // times bins squared, with the open bin added
    const Member &x = members_[a], &y = members_[b];
    const auto products = static_cast<double>(products_[pair(a, b)] + uint64_t{x.in_bin} * y.in_bin);
    return products * static_cast<double>(bins) -
           static_cast<double>(x.spikes) * static_cast<double>(y.spikes);
  };
  std::vector<std::pair<size_t, double>> earlier;  // places and variances
  double sum = 0, pairs = 0;
  for (size_t place = 0; place < members_.size(); ++place) {
    const double variance = covariance(place, place);
    if (variance <= 0) continue;
    for (const auto& [other, other_variance] : earlier)
      sum += covariance(place, other) / std::sqrt(variance * other_variance);
    pairs += static_cast<double>(earlier.size());
    earlier.emplace_back(place, variance);
  }
  return pairs > 0 ? std::optional(sum / pairs) : std::nullopt;
}

void Correlation::save(TileSnapshot& snapshot) {
  settle();
  snapshot.bin = bin_;
  for (const Member& member : members_) {
    snapshot.correlated.push_back(member.neuron);
    snapshot.correlated_spikes.push_back(member.spikes);
    snapshot.in_bin.push_back(member.in_bin);
  }
  for (size_t i = 0; i < pair(members_.size(), 0); ++i) snapshot.products.push_back(products_[i]);
}

bool Correlation::restore(const TileSnapshot& snapshot, uint32_t neurons) {
  const size_t count = snapshot.correlated.size();
  if (count > kNeurons || snapshot.in_bin.size() != count || snapshot.correlated_spikes.size() != count ||
      snapshot.products.size() != pair(count, 0))
    return false;
  bin_ = snapshot.bin;
  for (uint32_t place = 0; place < count; ++place) {
    const uint64_t neuron = snapshot.correlated[place];
    if (neuron >= neurons || (neuron < places_.size() && places_[neuron] > 0)) return false;
    admit(neuron);
    members_[place].spikes = snapshot.correlated_spikes[place];
    if ((members_[place].in_bin = snapshot.in_bin[place]) > 0) active_.push_back(place);
  }
  for (size_t i = 0; i < snapshot.products.size(); ++i) products_.add(i, snapshot.products[i]);
  return true;
}

}  // namespace spikehelm
