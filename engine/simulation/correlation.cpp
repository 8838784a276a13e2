#include "engine/simulation/correlation.h"

#include <algorithm>
#include <cmath>

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"

namespace spikehelm {

Step steps_per_bin(const Model& model) { return std::max<Step>(nearest_steps(2, model.dt_ms), 1); }

// Once there are enough members, the new one takes the place of the highest.
void Correlation::admit(uint32_t neuron) {
  uint32_t place = members_.size();
  if (place < kNeurons) {
    members_.emplace_back();
    in_bin_.resize(members_.size() + 1);
    small_products_.reserve(pair(std::min(neurons_, kNeurons), 0));
    small_products_.resize(pair(place + 1, 0));
  } else {
    place = std::exchange(places_[highest_], 0) - 1;
    firing_ -= std::ranges::remove(std::span(in_bin_).first(firing_), place, &InBin::place).size();
    for (uint32_t other = 0; other < kNeurons; ++other) {
      small_products_[pair(place, other)] = 0;
      if (!products_.empty()) products_[pair(place, other)] = 0;
    }
    while (highest_ > neuron && places_[highest_] == 0) --highest_;
  }
  members_[place] = {neuron};
  highest_ = std::max(highest_, neuron);
  places_.resize(highest_ + 1);
  places_[neuron] = place + 1;
}

void Correlation::add_large(uint32_t at, uint64_t amount) {
  products_.resize(pair(kNeurons, 0));
  products_[at] += amount + std::exchange(small_products_[at], 0);
}

std::optional<double> Correlation::mean(Step steps) const {
  const auto bins = static_cast<double>(divide_up(steps, bin_steps_));
  const auto covariance = [&](uint32_t a, uint32_t b) {  // times bins squared
    return static_cast<double>(product(pair(a, b))) * bins -
           static_cast<double>(members_[a].spikes) * static_cast<double>(members_[b].spikes);
  };
  std::vector<std::pair<uint32_t, double>> earlier;  // places and variances
  double sum = 0, pairs = 0;
  for (uint32_t place = 0; place < members_.size(); ++place) {
    const double variance = covariance(place, place);
    if (variance <= 0) continue;
    for (const auto& [other, other_variance] : earlier)
      sum += covariance(place, other) / std::sqrt(variance * other_variance);
    pairs += static_cast<double>(earlier.size());
    earlier.emplace_back(place, variance);
  }
  return pairs > 0 ? std::optional(sum / pairs) : std::nullopt;
}

// A snapshot's products leave out the present bin.
void Correlation::save(TileSnapshot& snapshot) const {
  snapshot.bin = bin_;
  snapshot.in_bin.resize(members_.size());
  snapshot.products.reserve(pair(members_.size(), 0));
  for (const auto [place, spikes] : std::span(in_bin_).first(firing_)) snapshot.in_bin[place] = spikes;
  for (uint32_t a = 0; a < members_.size(); ++a) {
    snapshot.correlated.push_back(members_[a].neuron);
    snapshot.correlated_spikes.push_back(members_[a].spikes);
    for (uint32_t b = 0; b <= a; ++b)
      snapshot.products.push_back(product(pair(a, b)) - snapshot.in_bin[a] * snapshot.in_bin[b]);
  }
}

bool Correlation::restore(const TileSnapshot& snapshot) {
  const size_t members = snapshot.correlated.size();
  if (members > kNeurons || snapshot.in_bin.size() != members ||
      snapshot.correlated_spikes.size() != members || snapshot.products.size() != pair(members, 0))
    return false;
  bin_ = snapshot.bin;
  for (uint32_t a = 0; a < members; ++a) {
    const uint64_t neuron = snapshot.correlated[a];
    if (neuron >= neurons_ || (neuron < places_.size() && places_[neuron] > 0)) return false;
    admit(neuron);
    members_[a].spikes = snapshot.correlated_spikes[a];
    if (snapshot.in_bin[a] > 0) in_bin_[firing_++] = {a, static_cast<uint32_t>(snapshot.in_bin[a])};
    for (uint32_t b = 0; b <= a; ++b)
      add_product(pair(a, b), snapshot.products[pair(a, b)] + snapshot.in_bin[a] * snapshot.in_bin[b]);
  }
  return true;
}

}  // namespace spikehelm
