#include "app/watch/waits.h"

#include <ranges>

namespace spikehelm::watch {
namespace {

using tap::Part;

constexpr Nanoseconds kLongestEagerSend = 20'000;  // a send that returns sooner has not waited
constexpr size_t kLongestChain = 256;
constexpr uint64_t kMostSteps = 1'000'000;  // in one frame

struct Awaited {
  uint32_t rank = kNoPeer;
  Nanoseconds until = INT64_MIN;  // when that rank did its part
};

struct Call {
  Event* event;
  size_t parts;
  std::deque<Event>::iterator first;
  Nanoseconds end;
  bool is_open;
  Awaited awaited;
};

class WaitFinder {
 public:
  WaitFinder(ProgramState& program, Nanoseconds from, Nanoseconds to)
      : program_(program), from_(from), to_(to), calls_(program.ranks.size()) {
    waits_.by_rank.resize(calls_.size());
    for (uint32_t rank = 0; rank < calls_.size(); ++rank) collect(rank);
    for (auto& [key, collective] : collectives_) std::ranges::sort(collective.arrivals);
    for (uint32_t rank = 0; rank < calls_.size(); ++rank) {
      for (Call& call : calls_[rank]) call.awaited = find_awaited(rank, call);
    }
  }

  Waits blame_all() && {
    for (uint32_t rank = 0; rank < calls_.size(); ++rank) {
      for (const Call& call : calls_[rank]) {
        chain_ = {rank};
        const Nanoseconds waited = blame(call, from_, to_);
        if (waited == 0) continue;
        waits_.by_site[call.event->site] += waited;
        call.event->waited = waited + std::max<Nanoseconds>(from_ - call.event->begin, 0);
      }
    }
    return std::move(waits_);
  }

 private:
  struct Collective {
    std::vector<std::pair<Nanoseconds, uint32_t>> arrivals;
    std::optional<std::array<uint32_t, 2>> missing;  // the likeliest of those not yet there, and not traced
  };

  // What began a little earlier is needed to pair the calls of this frame.
  void collect(uint32_t rank) {
    RankLog& log = program_.ranks[rank];
    const auto take = [&](const auto& events, bool is_open) {
      for (const Event& event : events) {
        if (starts_send(event.part.role) && !is_open)
          sends_[message_key(rank, event.part.peer, event.part)] = &event;
        if (starts_collective(event.part.role))
          collectives_[collective_key(event.part)].arrivals.emplace_back(event.begin, rank);
      }
      const Nanoseconds end = is_open && log.is_connected ? std::max(to_, events[0].end) : events[0].end;
      if (end > from_ && events[0].begin < to_)
        calls_[rank].push_back({&events[0], events.size(), events.begin(), end, is_open});
    };
    for_each_call(log.first_ending_after(from_ - tap::kReportInterval), log.events.end(),
                  [&](const auto& events) { take(events, false); });
    for_each_call(log.open.begin(), log.open.end(), [&](const auto& events) { take(events, true); });
    std::ranges::stable_sort(calls_[rank], {}, &Call::end);
  }

  Awaited find_awaited(uint32_t rank, const Call& call) {
    Awaited last;
    for (const Event& event : std::views::counted(call.first, static_cast<ptrdiff_t>(call.parts))) {
      const Awaited each = awaited_by(rank, call, event.part);
      if (each.rank >= calls_.size() || each.rank == rank || each.until < last.until) continue;
      if (each.until > last.until || time_outside(each.rank, call) > time_outside(last.rank, call))
        last = each;
    }
    return last;
  }

  Awaited awaited_by(uint32_t rank, const Call& call, const Part& part) {
    if (awaits_collective(part.role)) return last_to_arrive(call, part);
    if (awaits_send(part.role))
      return call.end - call.event->begin > kLongestEagerSend ? Awaited{part.peer, call.end} : Awaited{};
    if (!awaits_message(part.role) || part.peer >= calls_.size()) return {};
    if (call.is_open || part.role == tap::Role::probe) return {part.peer, call.end};
    const auto sent = sends_.find(message_key(part.peer, rank, part));
    if (sent != sends_.end() && is_same_message(sent->second->part, part))
      return {part.peer, sent->second->begin};
    // A send that is not at hand is long past, unless it was dropped or its number misleads.
    const bool is_unknown = sent != sends_.end() || program_.ranks[part.peer].last_drop > from_;
    return is_unknown ? Awaited{part.peer, call.end} : Awaited{};
  }

  Awaited last_to_arrive(const Call& call, const Part& part) {
    const auto members = program_.groups.find(part.group);
    if (members == program_.groups.end()) return {};
    Collective& collective = collectives_[collective_key(part)];
    const auto& arrivals = collective.arrivals;
    if (part.peer < calls_.size()) {
      const auto root = std::ranges::find(arrivals, part.peer, [](const auto& each) { return each.second; });
      if (root != arrivals.end()) return {part.peer, root->first};
      const RankLog& log = program_.ranks[part.peer];
      return !log.has_started(part) || log.last_drop > from_ ? Awaited{part.peer, call.end} : Awaited{};
    }
    if (!collective.missing) collective.missing = find_missing(members->second, collective, part);
    const auto [absent, untraced] = *collective.missing;
    if (call.is_open && absent != kNoPeer) return {absent, call.end};
    // Only short calls are dropped, and a rank's call is short if it comes last.
    if (untraced != kNoPeer) return {untraced, call.end};
    const auto after = std::ranges::upper_bound(arrivals, std::pair(call.end, kNoPeer));
    return after == arrivals.begin() ? Awaited{} : Awaited{std::prev(after)->second, std::prev(after)->first};
  }

  std::array<uint32_t, 2> find_missing(const std::vector<uint32_t>& members, const Collective& collective,
                                       const Part& part) const {
    std::array missing = {kNoPeer, kNoPeer};
    if (collective.arrivals.size() >= members.size()) return missing;
    std::vector<bool> has_arrived(calls_.size());
    for (const auto& [time, rank] : collective.arrivals) has_arrived[rank] = true;
    for (const uint32_t rank : members) {
      if (rank >= calls_.size() || has_arrived[rank]) continue;
      const RankLog& log = program_.ranks[rank];
      if (log.has_started(part) && log.last_drop <= from_) continue;
      uint32_t& likeliest = missing[log.has_started(part) ? 1 : 0];
      if (likeliest == kNoPeer || log.useful_s > program_.ranks[likeliest].useful_s) likeliest = rank;
    }
    return missing;
  }

  // Returns the part of a span in which a rank is outside MPI, and visits its calls in the rest.
  Nanoseconds sweep(uint32_t rank, Nanoseconds from, Nanoseconds to, const auto& visit) {
    const std::vector<Call>& calls = calls_[rank];
    Nanoseconds outside = 0;
    auto call = std::ranges::upper_bound(calls, from, {}, &Call::end);
    for (; call != calls.end() && from < to && call->event->begin < to; ++call, ++steps_) {
      const Nanoseconds begin = std::max(call->event->begin, from);
      outside += begin - from;
      from = std::max(from, std::min(call->end, to));
      visit(*call, begin, from);
    }
    return outside + std::max<Nanoseconds>(to - from, 0);
  }

  Nanoseconds time_outside(uint32_t rank, const Call& during) {
    return sweep(rank, std::max(during.event->begin, from_), std::min(during.end, to_), [](auto&&...) {});
  }

  // chain_ starts with the rank that waits, and ends with the one that makes this call.
  Nanoseconds blame(const Call& call, Nanoseconds from, Nanoseconds to) {
    const uint32_t awaited = call.awaited.rank;
    from = std::max(from, call.event->begin);
    to = std::min({to, call.end, call.awaited.until});
    if (awaited == kNoPeer || to <= from || std::ranges::count(chain_, awaited) > 0) return 0;
    chain_.push_back(awaited);
    Nanoseconds passed_on = 0;
    const Nanoseconds own =
        sweep(awaited, from, to, [&](const Call& next, Nanoseconds begin, Nanoseconds end) {
          if (chain_.size() < kLongestChain && steps_ < kMostSteps) passed_on += blame(next, begin, end);
        });
    chain_.pop_back();
    if (own > 0) waits_.by_rank[chain_[0]][awaited] += own;
    return own + passed_on;
  }

  ProgramState& program_;
  Nanoseconds from_, to_;
  std::vector<std::vector<Call>> calls_;  // by rank, in order of their ends
  std::unordered_map<uint64_t, const Event*> sends_;
  std::unordered_map<uint64_t, Collective> collectives_;
  std::vector<uint32_t> chain_;
  uint64_t steps_ = 0;
  Waits waits_;
};

}  // namespace

Waits find_waits(ProgramState& program, Nanoseconds from, Nanoseconds to) {
  return WaitFinder(program, from, to).blame_all();
}

}  // namespace spikehelm::watch
