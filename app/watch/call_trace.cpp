#include "app/watch/call_trace.h"

namespace spikehelm::watch {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;

void visit_calls(ProgramState& program, Nanoseconds from, Nanoseconds to, const auto& visit) {
  for (uint32_t rank = 0; rank < program.ranks.size(); ++rank) {
    RankLog& log = program.ranks[rank];
    for_each_call(log.first_ending_after(from), log.first_ending_after(std::max(from, to)),
                  [&](const auto& events) { visit(rank, events); });
  }
}

}  // namespace

uint64_t count_calls(ProgramState& program, Nanoseconds from, Nanoseconds to) {
  uint64_t count = 0;
  visit_calls(program, from, to, [&](uint32_t, const auto&) { ++count; });
  return count;
}

void trace_calls(ProgramState& program, Nanoseconds origin, Nanoseconds from, Nanoseconds to, uint64_t most,
                 Frame& frame) {
  std::vector<Nanoseconds> ends;
  visit_calls(program, from, to, [&](uint32_t, const auto& events) { ends.push_back(events[0].end); });
  if (ends.size() > most) {
    std::ranges::nth_element(ends, ends.begin() + static_cast<ptrdiff_t>(most));
    to = ends[most] - 1;
  }

  using End = std::pair<uint32_t, const tap::Part*>;  // of a message
  std::unordered_map<uint64_t, End> sends;
  std::vector<std::pair<uint64_t, End>> receives;
  visit_calls(program, from, to, [&](uint32_t rank, const auto& events) {
    const Event& call = events[0];
    const auto place = static_cast<uint32_t>(frame.instructions.size());
    InstructionSpan& span = frame.instructions.emplace_back(InstructionSpan{
        .rank = rank,
        .step = static_cast<uint64_t>(std::max<Nanoseconds>(call.end - origin, 0) / kMillisecond),
        .kind = program.sites[call.site].function,
        .peer = call.part.peer < program.ranks.size() ? call.part.peer : kNoPeer,
        .begin_s = seconds(call.begin - origin),
        .end_s = seconds(call.end - origin),
        .wait_s = seconds(std::min(call.waited, call.end - call.begin))});
    for (const Event& event : events) {
      const tap::Part& part = event.part;
      span.bytes += part.bytes;
      if (part.peer != span.peer) span.peer = kNoPeer;
      if (starts_send(part.role)) sends[message_key(rank, part.peer, part)] = {place, &part};
      if (part.role == tap::Role::receive)
        receives.push_back({message_key(part.peer, rank, part), {place, &part}});
    }
  });
  for (const auto& [key, receive] : receives) {
    const auto send = sends.find(key);
    if (send != sends.end() && is_same_message(*send->second.second, *receive.second))
      frame.dependencies.push_back({send->second.first, receive.first, receive.second->bytes});
  }
}

}  // namespace spikehelm::watch
