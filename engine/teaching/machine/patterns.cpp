#include "engine/teaching/machine/patterns.h"

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {
namespace {

// The one round of a linear alltoall would take 400 MB to list. Its messages are those of all pairwise
// rounds.
void send_all_at_once(Flow& flow, CollectiveSpec spec) {
  spec.algorithm = Algorithm::pairwise;
  const Schedule schedule(spec, flow.machine().nodes());
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    for (const Transfer& each : schedule.round(index))
      flow.send(each.sender, each.receiver, schedule.bytes(each));
  }
  flow.end_round();
}

// Equal rounds in a row, as a ring's are, are routed once.
void send_collective(Flow& flow, const CollectiveSpec& spec) {
  if (spec.collective == Collective::alltoall && spec.algorithm == Algorithm::linear)
    return send_all_at_once(flow, spec);
  using Message = std::tuple<uint32_t, uint32_t, uint64_t>;
  const Schedule schedule(spec, flow.machine().nodes());
  std::vector<Message> open, next;
  uint32_t repeats = 0;
  for (uint32_t index = 0; index < schedule.rounds(); ++index, ++repeats) {
    next.clear();
    for (const Transfer& each : schedule.round(index))
      next.emplace_back(each.sender, each.receiver, schedule.bytes(each));
    if (next == open) continue;
    flow.end_round(std::exchange(repeats, 0));
    for (const auto& [sender, receiver, bytes] : next) flow.send(sender, receiver, bytes);
    open.swap(next);
  }
  flow.end_round(repeats);
}

void check_recorded(const RunProfile& profile, uint32_t nodes) {
  if (profile.traffic.empty()) {
    refuse("{}, so there is no recorded traffic; map its tiles instead",
           profile.run.ranks == 1 ? "this run has one rank" : "this run's ranks sent no message");
  }
  // A block's sum does not tell which of its ranks sent or received, so the block must lie on one node.
  const uint32_t ranks = profile.run.ranks, per_block = std::max(profile.run.ranks_per_block, 1U);
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    if (node_of_rank(rank, ranks, nodes) == node_of_rank(rank - rank % per_block, ranks, nodes)) continue;
    refuse(
        "this run's traffic is summed over blocks of {} ranks, which {} nodes would split; choose nodes that "
        "hold whole blocks, or map its tiles instead",
        per_block, nodes);
  }
}

void send_recorded(Flow& flow, const RunProfile& profile) {
  const uint32_t ranks = profile.run.ranks, nodes = flow.machine().nodes();
  check_recorded(profile, nodes);
  const double exchanges = profile.traffic_ms / profile.run.exchange_interval_ms();
  for (const auto& [pair, sent] : profile.traffic) {
    flow.send(node_of_rank(pair.first, ranks, nodes), node_of_rank(pair.second, ranks, nodes),
              sent.bytes / sent.messages, sent.messages / exchanges);
  }
  flow.end_round();
}

}  // namespace

void send_spread(Flow& flow, const RunProfile& profile, const Spread& spread) {
  for_each_message(profile, spread, [&](uint32_t from, uint32_t to, double spikes) {
    flow.send(from, to, spikes * Traffic::kSpikeBytes);
  });
  flow.end_round();
}

void send_pattern(Flow& flow, const Pattern& pattern) {
  if (const auto* spec = std::get_if<CollectiveSpec>(&pattern)) return send_collective(flow, *spec);
  const auto* traffic = std::get_if<SpikeTraffic>(&pattern);
  if (traffic == nullptr) return;
  const RunProfile& profile = *traffic->profile;
  if (traffic->mapped == Mapped::ranks) return send_recorded(flow, profile);
  check_spreadable(profile);
  send_spread(flow, profile, spread_tiles(profile, flow.machine().nodes()));
}

std::string describe_mapping(const Pattern& pattern, uint32_t nodes) {
  if (const auto* spec = std::get_if<CollectiveSpec>(&pattern)) {
    const Schedule schedule(*spec, nodes);
    return fmt::format("{} by {}, with blocks of {} bytes. Rank r is on node r.", name_of(spec->collective),
                       name_of(spec->algorithm), format_count(schedule.spec().bytes));
  }
  const auto* traffic = std::get_if<SpikeTraffic>(&pattern);
  if (traffic == nullptr) return "";
  const RunProfile& profile = *traffic->profile;
  if (traffic->mapped == Mapped::tiles) {
    check_spreadable(profile);
    const size_t used = spread_tiles(profile, nodes).shares_by_node.size();
    return fmt::format(
        "A mean exchange by p2p. The {} tiles lie in order on {}.", format_count(profile.tile_s.size()),
        used == nodes ? "all nodes" : format_count(used) + " of the nodes, as more gain nothing");
  }
  check_recorded(profile, nodes);
  const uint32_t ranks = profile.run.ranks;
  return fmt::format("A mean recorded exchange. The {} ranks {}.", format_count(ranks),
                     ranks == nodes  ? "have a node each"
                     : ranks < nodes ? "lie evenly spaced; other nodes only forward"
                                     : "share nodes in order; messages within a node are free");
}

}  // namespace spikehelm
