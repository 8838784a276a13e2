#include "engine/teaching/machine/flow.h"

#include <queue>
#include <tuple>
#include <utility>

#include "engine/base/hash.h"

namespace spikehelm {

Flow::Flow(const Machine& machine, LinkCosts costs, Keep keep, std::stop_token stop)
    : machine_(machine),
      costs_(costs),
      s_per_byte_(1 / costs.bytes_per_s),
      stop_(std::move(stop)),
      total_bytes_(keep == Keep::loads ? machine.channels() : 0),
      round_bytes_(machine.channels()),
      sending_s_(machine.nodes()),
      receiving_s_(machine.nodes()) {}

void Flow::send(uint32_t from, uint32_t to, double bytes, double count) {
  throw_if_stopped(stop_);
  if (from == to) return;
  const Route route = machine_.route(from, to);
  if (bytes > 0) {
    for (const Leg leg : route.legs()) load(leg, count * bytes);
  }
  round_.messages += count;
  round_.bytes += count * bytes;
  round_.hops += count * route.hops();

  const double passing_s = bytes * s_per_byte_, head_s = costs_.latency_s + route.hops() * costs_.hop_s;
  auto& [stored_s, cut_through_s] = round_.path_s;
  stored_s = std::max(stored_s, head_s + route.hops() * passing_s);
  cut_through_s = std::max(cut_through_s, head_s + passing_s);
  const double handling_s = count * (costs_.latency_s + passing_s);
  round_.node_s = std::max({round_.node_s, sending_s_[from] += handling_s, receiving_s_[to] += handling_s});
}

void Flow::load(Leg leg, double bytes) {
  if (leg.count == 1) {
    if (!round_.is_dense && round_bytes_[leg.first] == 0) {
      used_.push_back(leg.first);
      round_.is_dense = used_.size() > round_bytes_.size() / 8;
    }
    round_bytes_[leg.first] += bytes;
    return;
  }
  if (changes_.empty()) changes_.resize(machine_.channels() + 1);
  round_.has_long_legs = round_.is_dense = true;
  changes_[leg.first].bytes += bytes;
  ++changes_[leg.first].legs;
  changes_[leg.first + leg.count].bytes -= bytes;
  --changes_[leg.first + leg.count].legs;
}

double Flow::settle_loads(uint32_t repeats) {
  Change running;
  for (size_t channel = 0; round_.has_long_legs && channel < changes_.size(); ++channel) {
    const Change change = std::exchange(changes_[channel], {});
    running.legs += change.legs;
    running.bytes = running.legs > 0 ? running.bytes + change.bytes : 0;
    if (running.legs > 0) round_bytes_[channel] += running.bytes;
  }
  double busiest = 0, busiest_ever = totals_.busiest_bytes;
  const auto settle = [&](uint32_t channel) {
    const double bytes = std::exchange(round_bytes_[channel], 0);
    busiest = std::max(busiest, bytes);
    if (!total_bytes_.empty())
      busiest_ever = std::max(busiest_ever, total_bytes_[channel] += repeats * bytes);
  };
  if (round_.is_dense) {
    for (uint32_t channel = 0; channel < round_bytes_.size(); ++channel) settle(channel);
  } else {
    std::ranges::for_each(used_, settle);
  }
  used_.clear();
  totals_.busiest_bytes = busiest_ever;
  return busiest;
}

double Flow::end_round(uint32_t repeats) {
  const double busiest = settle_loads(repeats);
  const RoundSums round = std::exchange(round_, {});
  if (round.messages == 0) return 0;
  std::ranges::fill(sending_s_, 0);
  std::ranges::fill(receiving_s_, 0);
  totals_.rounds += repeats;
  totals_.messages += repeats * round.messages;
  totals_.bytes += repeats * round.bytes;
  totals_.hops += repeats * round.hops;
  for (size_t switching = 0; switching < totals_.timings.size(); ++switching) {
    const std::array bounds = {round.path_s[switching], round.node_s + costs_.hop_s,
                               costs_.latency_s + costs_.hop_s + busiest * s_per_byte_};
    // Bounds that differ only by rounding count as the first of them.
    const double longest = std::ranges::max(bounds);
    const auto limit = std::ranges::find_if(bounds, [&](double s) { return s >= longest * (1 - 1e-9); });
    totals_.timings[switching].by_bottleneck.at(limit - bounds.begin()) += repeats * longest;
  }
  return busiest;
}

std::vector<LinkLoad> Flow::busiest_links(size_t most) const {
  const size_t links = total_bytes_.size() / 2;
  const auto load_of = [&](size_t link) {
    return LinkLoad{machine_.links()[link], total_bytes_[link], total_bytes_[links + link]};
  };
  using Entry = std::tuple<double, uint64_t, uint32_t>;  // bytes, what breaks a tie, and the link
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> kept;
  for (uint32_t link = 0; link < links && most > 0; ++link) {
    const Entry entry(load_of(link).bytes(), links > most ? hash_words(link, 0) : links - link, link);
    if (kept.size() == most && entry < kept.top()) continue;
    if (kept.size() == most) kept.pop();
    kept.push(entry);
  }
  std::vector<LinkLoad> loads(kept.size());
  for (; !kept.empty(); kept.pop()) loads[kept.size() - 1] = load_of(std::get<2>(kept.top()));
  return loads;
}

}  // namespace spikehelm
