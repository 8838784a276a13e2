#include "app/watch/hang.h"

#include <fmt/format.h>

#include "engine/base/text.h"

namespace spikehelm::watch {
namespace {

using tap::Part;

constexpr Nanoseconds kLongCall = kSecond / 2, kStuckCall = 2 * kSecond;
constexpr size_t kMostListed = 64, kMostNamed = 4, kMostFollowed = 16;

bool has_ended(const RankLog& log) { return log.has_joined && !log.is_connected; }

Nanoseconds length_of(const Event& call) { return call.end - call.begin; }

// A thread that is outside MPI, or that only tests, may yet do anything.
bool is_stuck(const RankLog& log) {
  return log.is_connected && !log.open.empty() &&
         std::ranges::count(log.open, false, &Event::continues) >= log.threads &&
         std::ranges::all_of(log.open,
                             [](const Event& call) { return length_of(call) > kStuckCall && !call.polls; });
}

bool fit(const Part& send, uint32_t sender, const Part& receive, uint32_t receiver) {
  return awaits_send(send.role) && awaits_message(receive.role) && send.group == receive.group &&
         send.peer == receiver && (receive.peer == sender || receive.peer == tap::kAnyPeer) &&
         (receive.tag == send.tag || receive.tag == tap::kAnyTag);
}

std::string name_ranks(const std::vector<uint32_t>& ranks) {
  if (ranks.size() == 1) return fmt::format("rank {}", ranks[0]);
  const size_t named = std::min(ranks.size() - 1, kMostNamed);
  return fmt::format("ranks {} and {}", fmt::join(std::span(ranks).first(named), ", "),
                     named + 1 == ranks.size() ? std::to_string(ranks.back()) : "others");
}

class HangFinder {
 public:
  explicit HangFinder(const ProgramState& program) : program_(program), ranks_(program.ranks) {
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      may_go_on_.push_back(!has_ended(ranks_[rank]) && !is_stuck(ranks_[rank]));
    }
    needs_.resize(ranks_.size());
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      if (is_stuck(ranks_[rank])) find_needs(rank);
    }
    spread_progress();
  }

  Hang conclude() {
    Hang hang{.cycle = find_cycle()};
    if (!hang.cycle.empty()) hang.sentence = tell(hang.cycle);
    std::vector<uint32_t> order = hang.cycle;
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      const RankLog& log = ranks_[rank];
      if (!log.open.empty() && length_of(log.open[0]) > kLongCall &&
          std::ranges::count(hang.cycle, rank) == 0)
        order.push_back(rank);
    }
    for (const uint32_t rank : std::span(order).first(std::min(order.size(), kMostListed)))
      hang.blocked.push_back(describe(rank));
    return hang;
  }

 private:
  const std::string& function_of(const Event& call) const { return program_.sites[call.site].function; }

  // The members that have not reached a collective, or have called another in its place. Those that may go
  // on come first.
  const std::vector<uint32_t>& absent_from(const Event& call) {
    const Part& part = call.part;
    const auto [entry, is_new] = absent_.try_emplace({collective_key(part), function_of(call)});
    const auto members = program_.groups.find(part.group);
    if (!is_new || members == program_.groups.end()) return entry->second;
    const auto is_another = [&](const Event& other) {
      return part.role == tap::Role::collective && other.part.role == part.role &&
             collective_key(other.part) == collective_key(part) && function_of(other) != function_of(call);
    };
    for (const uint32_t rank : members->second) {
      if (rank >= ranks_.size()) continue;
      if (!ranks_[rank].has_started(part) || std::ranges::any_of(ranks_[rank].open, is_another))
        entry->second.push_back(rank);
    }
    std::ranges::stable_partition(entry->second, [&](uint32_t rank) { return may_go_on_[rank]; });
    return entry->second;
  }

  // Some of a call's requests may be complete already, so any one rank that can go on gives it hope.
  void find_needs(uint32_t rank) {
    std::vector<uint32_t>& needs = needs_[rank];
    for (const Event& call : ranks_[rank].open) {
      const Part& part = call.part;
      if (awaits_collective(part.role)) {
        const std::vector<uint32_t>& absent = absent_from(call);
        needs.insert(needs.end(), absent.begin(),
                     absent.begin() + std::min<ptrdiff_t>(std::ssize(absent), kMostFollowed));
      } else if (part.peer != kNoPeer) {
        needs.insert(awaits_message(part.role) ? needs.begin() : needs.end(), part.peer);
      }
      if (awaits_send(part.role) && part.peer < ranks_.size() &&
          std::ranges::any_of(ranks_[part.peer].open,
                              [&](const Event& other) { return fit(part, rank, other.part, part.peer); }))
        may_go_on_[rank] = may_go_on_[part.peer] = true;  // the message is on its way
    }
    if (needs.empty()) may_go_on_[rank] = true;
  }

  void spread_progress() {
    for (bool has_spread = true; std::exchange(has_spread, false);) {
      const bool anyone_may = std::ranges::count(may_go_on_, true) > 0;
      const auto may = [&](uint32_t other) { return other < ranks_.size() ? may_go_on_[other] : anyone_may; };
      for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
        if (!may_go_on_[rank] && std::ranges::any_of(needs_[rank], may)) may_go_on_[rank] = has_spread = true;
      }
    }
  }

  std::vector<uint32_t> find_cycle() const {
    uint32_t rank = 0;
    while (rank < ranks_.size() && (may_go_on_[rank] || has_ended(ranks_[rank]))) ++rank;
    if (rank == ranks_.size()) return {};
    std::vector<uint32_t> path;
    while (std::ranges::count(path, rank) == 0) {
      path.push_back(rank);
      if (has_ended(ranks_[rank])) return {path.end() - 2, path.end()};
      rank = needs_[rank][0] < ranks_.size() ? needs_[rank][0] : (rank + 1) % ranks_.size();
    }
    return {std::ranges::find(path, rank), path.end()};
  }

  static const char* how_it_ended(const RankLog& log) {
    return log.has_finalized ? "has called MPI_Finalize" : "has ended without MPI_Finalize";
  }

  std::string tell(const std::vector<uint32_t>& cycle) const {
    std::string words = fmt::format("The program is deadlocked: rank {}", cycle[0]);
    for (size_t i = 0; i < std::min(cycle.size(), kMostNamed); ++i) {
      const RankLog& log = ranks_[cycle[i]];
      if (has_ended(log)) return words + fmt::format(", which {}.", how_it_ended(log));
      words += fmt::format("{} waits in {} for rank {}", i > 0 ? ", which" : "", function_of(log.open[0]),
                           cycle[(i + 1) % cycle.size()]);
    }
    const size_t shown = std::min(cycle.size(), kMostFollowed);
    return words + fmt::format("{}. The cycle is {}{} → {}.", cycle.size() > kMostNamed ? ", and so on" : "",
                               fmt::join(std::span(cycle).first(shown), " → "),
                               shown < cycle.size() ? " → …" : "", cycle[0]);
  }

  std::string describe(const Event& call) {
    const Part& part = call.part;
    const std::string tag = part.tag == tap::kAnyTag ? "any tag" : fmt::format("tag {}", part.tag);
    if (awaits_collective(part.role)) {
      const std::vector<uint32_t>& absent = absent_from(call);
      return absent.empty() ? "the collective's own messages" : name_ranks(absent) + " to join";
    }
    if (awaits_send(part.role)) return fmt::format("rank {} to receive {}", part.peer, tag);
    if (!awaits_message(part.role)) return "the library";
    return part.peer == tap::kAnyPeer ? "any rank to send " + tag
                                      : fmt::format("rank {} to send {}", part.peer, tag);
  }

  BlockedCall describe(uint32_t rank) {
    const RankLog& log = ranks_[rank];
    if (has_ended(log)) return {rank, "", "", fmt::format("nothing: it {}", how_it_ended(log))};
    std::vector<std::string> awaited;
    for (const Event& call : log.open) {
      awaited.push_back(awaited.size() < kMostNamed ? describe(call) : "more");
      if (awaited.size() > kMostNamed) break;
    }
    const Site& site = program_.sites[log.open[0].site];
    return {rank, site.function, site.place, join(awaited, log.open[0].needs_one ? ", or " : ", and "),
            seconds(length_of(log.open[0]))};
  }

  const ProgramState& program_;
  const std::vector<RankLog>& ranks_;
  std::vector<bool> may_go_on_;
  std::vector<std::vector<uint32_t>> needs_;  // by rank; the senders that it awaits come first
  std::map<std::pair<uint64_t, std::string>, std::vector<uint32_t>> absent_;
};

}  // namespace

Hang find_hang(const ProgramState& program) { return HangFinder(program).conclude(); }

}  // namespace spikehelm::watch
