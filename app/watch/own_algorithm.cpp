#include "app/watch/own_algorithm.h"

namespace spikehelm::watch {
namespace {

// One end of a message.
struct End {
  uint32_t place = 0, stretch = 0;  // the stretch counts the collectives of all ranks before it
  Nanoseconds time = 0;
  uint64_t bytes = 0;
};

// MPI keeps the order of messages with the same sender, receiver, communicator and tag.
using Channel = std::tuple<uint32_t, uint32_t, uint32_t, int32_t>;
using Ends = std::map<Channel, std::vector<End>>;

void list_ends(const ProgramState& program, uint32_t rank, Ends& sends, Ends& receives) {
  const auto is_of_all = [&](const tap::Part& part) {
    const auto group = program.groups.find(part.group);
    return group != program.groups.end() && group->second.size() == program.ranks.size();
  };
  uint32_t place = 0, stretch = 0;
  const auto take_sends = [&](const auto& call) {
    for (const Event& event : call) {
      const tap::Part& part = event.part;
      if (starts_collective(part.role) && is_of_all(part)) ++stretch;
      if (starts_send(part.role))
        sends[{rank, part.peer, part.group, part.tag}].push_back({place++, stretch, event.begin, part.bytes});
    }
  };
  const RankLog& log = program.ranks[rank];
  for_each_call(log.events.begin(), log.events.end(), [&](const auto& call) {
    take_sends(call);
    for (const Event& event : call) {
      const tap::Part& part = event.part;
      if (part.role == tap::Role::receive)
        receives[{part.peer, rank, part.group, part.tag}].push_back(
            {place++, stretch, event.end, part.bytes});
    }
  });
  take_sends(log.open);  // an MPI_Sendrecv that hangs may have delivered its message
}

}  // namespace

std::vector<TracedMessage> trace_own_algorithm(const ProgramState& program) {
  const auto is_whole = [](const RankLog& log) {
    return log.has_joined && !log.has_forgotten && log.last_drop == INT64_MIN;
  };
  if (program.ranks.size() > kMostTracedRanks || !std::ranges::all_of(program.ranks, is_whole)) return {};
  Ends sends, receives;
  for (uint32_t rank = 0; rank < program.ranks.size(); ++rank) list_ends(program, rank, sends, receives);

  std::map<uint32_t, std::vector<TracedMessage>> by_stretch;
  const Nanoseconds origin = std::ranges::min(program.ranks | std::views::transform(&RankLog::begin));
  for (const auto& [channel, sent] : sends) {
    const std::vector<End>& received = receives[channel];
    const uint32_t sender = std::get<0>(channel), receiver = std::get<1>(channel);
    for (size_t i = 0; i < std::min(sent.size(), received.size()) && sender != receiver; ++i) {
      by_stretch[sent[i].stretch].push_back({sender, receiver, received[i].bytes, sent[i].place,
                                             received[i].place, seconds(sent[i].time - origin),
                                             seconds(received[i].time - origin)});
    }
  }
  if (by_stretch.empty() || by_stretch.begin()->second.size() > kMostTracedMessages) return {};
  return std::move(by_stretch.begin()->second);
}

}  // namespace spikehelm::watch
