#include "engine/simulation/correlation.h"

#include <algorithm>
#include <cmath>

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"

namespace spikehelm {

Step steps_per_bin(const Model& model) { return std::max<Step>(nearest_steps(2, model.dt_ms), 1); }

// Once there are enough members, the new one takes the place of the highest.
void Correlation::admit(uint32_t neuron) {
  size_t place = members_.size();
  if (place < kNeurons) {
    members_.emplace_back();
    if (pair(place + 1, 0) > small_products_.capacity())
      small_products_.reserve(pair(std::min<size_t>(place + 25, kNeurons), 0));
    small_products_.resize(pair(place + 1, 0));
  } else {
    place = std::exchange(places_[highest_], 0) - 1;
    for (size_t other = 0; other < kNeurons; ++other) {
      const size_t at = pair(std::max(place, other), std::min(place, other));
      small_products_[at] = 0;
      if (!products_.empty()) products_[at] = 0;
    }
    while (highest_ > neuron && places_[highest_] == 0) --highest_;
  }
  members_[place] = {neuron};
  highest_ = std::max(highest_, neuron);
  places_.resize(highest_ + 1);
  places_[neuron] = place + 1;
}

void Correlation::open_bin(uint64_t bin) {
  bin_ = bin;
  std::array<uint32_t, kNeurons> places, counts;
  size_t fired = 0;
  bool overflows = false;  // no sum of products exceeds the larger of its two sums of squares
  for (size_t word = 0; word < active_.size(); ++word) {
    for (uint64_t& bits = active_[word]; bits != 0; bits &= bits - 1) {
      const uint32_t place = places[fired] = 64 * word + std::countr_zero(bits);
      const uint64_t spikes = counts[fired++] = std::exchange(members_[place].in_bin, 0);
      members_[place].spikes += spikes;
      overflows = overflows || small_products_[pair(place, place)] + spikes * spikes > UINT16_MAX;
    }
  }
  const auto add_to = [&]<class Sum>(std::vector<Sum>& sums) {
    for (size_t a = 0; a < fired; ++a) {
      Sum* const row = &sums[pair(places[a], 0)];
      for (size_t b = 0; b <= a; ++b) row[places[b]] += uint64_t{counts[a]} * counts[b];
    }
  };
  if (!overflows) return add_to(small_products_);
  products_.resize(pair(kNeurons, 0));
  for (size_t i = 0; i < small_products_.size(); ++i) products_[i] += std::exchange(small_products_[i], 0);
  add_to(products_);
}

std::optional<double> Correlation::mean(Step steps) const {
  const auto bins = static_cast<double>(divide_up(steps, bin_steps_));
  const auto covariance = [&](size_t a, size_t b) {  // times bins squared, with the open bin added
    const Member &x = members_[a], &y = members_[b];
    return static_cast<double>(product(pair(a, b)) + uint64_t{x.in_bin} * y.in_bin) * bins -
           static_cast<double>(x.spikes + x.in_bin) * static_cast<double>(y.spikes + y.in_bin);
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

void Correlation::save(TileSnapshot& snapshot) const {
  snapshot.bin = bin_;
  for (const Member& member : members_) {
    snapshot.correlated.push_back(member.neuron);
    snapshot.correlated_spikes.push_back(member.spikes + member.in_bin);
    snapshot.in_bin.push_back(member.in_bin);
  }
  for (size_t i = 0; i < small_products_.size(); ++i) snapshot.products.push_back(product(i));
}

bool Correlation::restore(const TileSnapshot& snapshot, uint32_t neurons) {
  const size_t members = snapshot.correlated.size();
  if (members > kNeurons || snapshot.in_bin.size() != members ||
      snapshot.correlated_spikes.size() != members || snapshot.products.size() != pair(members, 0))
    return false;
  bin_ = snapshot.bin;
  for (uint32_t place = 0; place < members; ++place) {
    const uint64_t neuron = snapshot.correlated[place];
    if (neuron >= neurons || (neuron < places_.size() && places_[neuron] > 0)) return false;
    admit(neuron);
    count(place, snapshot.in_bin[place]);
    members_[place].spikes = snapshot.correlated_spikes[place] - snapshot.in_bin[place];
  }
  if (std::ranges::all_of(snapshot.products, [](uint64_t sum) { return sum <= UINT16_MAX; })) {
    std::ranges::copy(snapshot.products, small_products_.begin());
  } else {
    products_ = snapshot.products;
    products_.resize(pair(kNeurons, 0));
  }
  return true;
}

}  // namespace spikehelm
