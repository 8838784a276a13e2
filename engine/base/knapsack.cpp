#include "engine/base/knapsack.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

namespace spikehelm {
namespace {

using Items = std::vector<uint32_t>;  // ascending by cost

struct Trade {
  double gain = 0;  // by how much the larger of the two loads falls
  uint32_t out = 0;
  std::optional<uint32_t> back;
};

Trade best_trade(std::span<const double> costs, const Items& full, const Items& light, double gap,
                 double full_slowness, double light_slowness) {
  // A swap moves two items, so it has to be clearly better than moving one.
  constexpr double kSwapDiscount = 0.5;
  Trade best;
  const auto consider = [&](uint32_t out, std::optional<uint32_t> back) {
    const double shifted = costs[out] - (back ? costs[*back] : 0);
    const double gain =
        std::min(shifted * full_slowness, gap - shifted * light_slowness) * (back ? kSwapDiscount : 1);
    if (gain > best.gain) best = {gain, out, back};
  };
  for (const uint32_t out : full) {
    consider(out, std::nullopt);
    const auto near = std::ranges::lower_bound(light, costs[out] - gap / (full_slowness + light_slowness), {},
                                               [&](uint32_t i) { return costs[i]; });
    if (near != light.end()) consider(out, *near);
    if (near != light.begin()) consider(out, *(near - 1));
  }
  return best;
}

}  // namespace

std::vector<double> loads(std::span<const double> costs, std::span<const uint32_t> owners, uint32_t bins) {
  std::vector<double> sums(bins);
  for (size_t i = 0; i < costs.size(); ++i) sums[owners[i]] += costs[i];
  return sums;
}

double efficiency(std::span<const double> loads) {
  const double largest = *std::max_element(loads.begin(), loads.end());
  if (largest <= 0) return 1;
  return std::accumulate(loads.begin(), loads.end(), 0.0) / static_cast<double>(loads.size()) / largest;
}

std::vector<uint32_t> split_in_order(std::span<const double> costs, uint32_t bins) {
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  std::vector<uint32_t> owners;
  double before = 0;
  for (const double cost : costs) {
    const double middle = total > 0 ? (before + cost / 2) / total : 0;
    owners.push_back(std::min(static_cast<uint32_t>(middle * bins), bins - 1));
    before += cost;
  }
  return owners;
}

std::vector<uint32_t> knapsack(std::span<const double> costs, std::vector<uint32_t> owners, uint32_t bins,
                               double good_enough, std::span<const double> slowness) {
  const auto slowness_of = [&](uint32_t bin) { return slowness.empty() ? 1 : slowness[bin]; };
  std::vector<double> load = loads(costs, owners, bins);
  double speed = 0;
  for (uint32_t bin = 0; bin < bins; ++bin) speed += 1 / slowness_of(bin);
  const double mean = std::accumulate(load.begin(), load.end(), 0.0) / speed;
  for (uint32_t bin = 0; bin < bins; ++bin) load[bin] *= slowness_of(bin);
  if (mean >= good_enough * std::ranges::max(load)) return owners;
  std::set<std::pair<double, uint32_t>> by_load;
  for (uint32_t bin = 0; bin < bins; ++bin) by_load.emplace(load[bin], bin);
  const auto add_load = [&](uint32_t bin, double cost) {
    by_load.erase({load[bin], bin});
    by_load.emplace(load[bin] += cost * slowness_of(bin), bin);
  };

  const auto cost_of = [&](uint32_t item) { return costs[item]; };
  std::vector<Items> items(bins);
  for (uint32_t item = 0; item < owners.size(); ++item) items[owners[item]].push_back(item);
  for (Items& held : items) std::ranges::stable_sort(held, {}, cost_of);
  const auto move = [&](uint32_t item, uint32_t to) {
    const uint32_t from = std::exchange(owners[item], to);
    std::erase(items[from], item);
    items[to].insert(std::ranges::upper_bound(items[to], costs[item], {}, cost_of), item);
    add_load(from, -costs[item]);
    add_load(to, costs[item]);
  };

  for (bool traded = true; traded && mean < good_enough * by_load.rbegin()->first;) {
    const uint32_t full = by_load.rbegin()->second;
    traded = false;
    for (auto next = by_load.begin(); !traded && next->second != full;) {
      const uint32_t light = (next++)->second;
      const Trade trade = best_trade(costs, items[full], items[light], load[full] - load[light],
                                     slowness_of(full), slowness_of(light));
      traded = trade.gain > 1e-4 * load[full];
      if (traded) move(trade.out, light);
      if (traded && trade.back) move(*trade.back, full);
    }
  }
  return owners;
}

}  // namespace spikehelm
