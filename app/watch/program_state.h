// What the ranks of a watched program have reported. All times are on this machine's clock.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <unordered_map>

#include "engine/protocol/tap_wire.h"

namespace spikehelm::watch {

using tap::Nanoseconds;

constexpr Nanoseconds kSecond = 1'000'000'000;

inline double seconds(Nanoseconds time) { return 1e-9 * static_cast<double>(time); }

// Its site is one of ProgramState::sites.
struct Event : tap::Event {
  Nanoseconds waited = 0;  // for another rank's work; only a call's first event has it
};

struct Site {
  std::string function, place;
  bool is_broken_down = false;
};

struct RankLog {
  bool has_joined = false, is_connected = false, has_finalized = false;
  Nanoseconds begin = 0, reported_until = 0, last_drop = INT64_MIN;
  double useful_s = 0;  // so far
  uint32_t threads = 0;

  std::deque<Event> events;    // the recent ones, in order of their ends
  bool has_forgotten = false;  // earlier ones
  std::deque<Event> open;
  std::unordered_map<uint32_t, uint32_t> collectives;  // that it has started, by group

  bool has_started(const tap::Part& collective) const {
    const auto found = collectives.find(collective.group);
    return found != collectives.end() && static_cast<int32_t>(found->second - collective.number) > 0;
  }

  auto first_ending_after(Nanoseconds time) {
    return std::ranges::upper_bound(events, time, {}, &Event::end);
  }
};

struct ProgramState {
  std::vector<RankLog> ranks;
  std::vector<Site> sites;
  std::unordered_map<uint32_t, std::vector<uint32_t>> groups;  // their members, by hash
};

// The same for the two ends of one message.
inline uint64_t message_key(uint32_t sender, uint32_t receiver, const tap::Part& part) {
  return ((uint64_t{sender} * tap::kMostRanks + receiver) * tap::kStreams + stream_of(part)) << 32 |
         part.number;
}

// Messages of one stream can overtake each other if their tags differ, and their numbers then mislead.
inline bool is_same_message(const tap::Part& sent, const tap::Part& received) {
  return sent.tag == received.tag && sent.group == received.group && sent.bytes == received.bytes;
}

inline uint64_t collective_key(const tap::Part& part) { return uint64_t{part.group} << 32 | part.number; }

// Calls `visit` with the range of each call's events.
void for_each_call(auto first, const auto& last, const auto& visit) {
  while (first != last) {
    const auto next = std::find_if(first + 1, last, [](const Event& event) { return !event.continues; });
    visit(std::ranges::subrange(first, next));
    first = next;
  }
}

}  // namespace spikehelm::watch
