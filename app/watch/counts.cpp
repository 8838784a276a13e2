#include "app/watch/counts.h"

namespace spikehelm::watch {
namespace {

constexpr size_t kSitesInFrame = 24;

std::vector<Traffic> list_traffic(const Counts::Pairs& pairs) {
  std::vector<Traffic> list;
  list.reserve(pairs.size());
  for (const auto& [ends, pair] : pairs) list.push_back({ends.first, ends.second, pair.messages, pair.bytes});
  return list;
}

}  // namespace

void Counts::add(uint32_t rank, const tap::Report& report, uint32_t per_block) {
  for (const tap::SiteTotals& site : report.sites)
    calls[site.site] += {.count = site.count, .bytes = site.bytes, .seconds = seconds(site.time)};
  for (const tap::PeerTotals& peer : report.peers) {
    const auto add_to = [&](Pairs& pairs, uint64_t messages, uint64_t bytes) {
      if (messages == 0 && bytes == 0) return;
      Pair& pair = pairs[{rank - rank % per_block, peer.peer - peer.peer % per_block}];
      pair = {pair.messages + messages, pair.bytes + bytes};
    };
    add_to(traffic, peer.messages, peer.bytes);
    add_to(library_traffic, peer.library_messages, peer.library_bytes);
  }
  for (const tap::PhaseTotals& phase : report.phases) {
    PhaseSample& sum = phases[std::string(phase.name.view())][rank];
    sum = {0, rank, sum.wall_s + seconds(phase.wall), sum.useful_s + seconds(phase.useful)};
  }
  for (size_t size = 0; size < sizes.size(); ++size) sizes[size] += report.head.sizes[size];
  dropped_calls += report.head.dropped_calls;
}

std::vector<CallSample> Counts::list_calls(const std::vector<Site>& sites, size_t most) const {
  std::vector<CallSample> all, listed;
  for (const auto& [site, sums] : calls)
    all.emplace_back(CallSample{sites[site].function, sites[site].place}) += sums;
  std::ranges::stable_sort(all, std::greater(),
                           [](const CallSample& each) { return std::max(each.seconds, each.wait_s); });
  std::map<std::string, CallSample> elsewhere;
  for (const CallSample& each : all) {
    if (listed.size() < most && !each.place.empty()) {
      listed.push_back(each);
    } else {
      elsewhere.try_emplace(each.function, CallSample{each.function}).first->second += each;
    }
  }
  for (const auto& [function, sums] : elsewhere) listed.push_back(sums);
  return listed;
}

void Counts::describe(const std::vector<Site>& sites, Frame& frame) const {
  frame.calls = list_calls(sites, kSitesInFrame);
  frame.traffic = list_traffic(traffic);
  frame.library_traffic = list_traffic(library_traffic);
  for (const auto& [name, by_rank] : phases) {
    for (const auto& [rank, sample] : by_rank)
      frame.phases.emplace_back(sample).phase = frame.phase_names.size();
    frame.phase_names.push_back(name);
  }
  frame.message_sizes.assign(sizes.begin(), sizes.end());
  while (!frame.message_sizes.empty() && frame.message_sizes.back() == 0) frame.message_sizes.pop_back();
  frame.dropped_calls = dropped_calls;
}

}  // namespace spikehelm::watch
