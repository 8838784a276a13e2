// A made-up program of any size, whose reports go through the real collector. Its runs say that they are
// synthetic.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <numeric>
#include <random>

#include "app/watch/collector.h"

namespace spikehelm::test {

class SyntheticProgram {
 public:
  using Nanoseconds = tap::Nanoseconds;
  static constexpr Nanoseconds kMs = 1'000'000, kBegin = 1000 * kMs;
  enum Site : uint16_t { kSend, kRecv, kWaitall, kAllreduce, kBarrier };

  // The clock of every node but the first is ahead by `skew`.
  explicit SyntheticProgram(uint32_t ranks, uint32_t per_node = 64, Nanoseconds skew = 0)
      : collector("Synthetic data: no program was run."), per_node_(per_node), skew_(skew), logs_(ranks) {
    for (uint32_t rank = 0; rank < ranks; ++rank) {
      const std::string node = fmt::format("node{:02}", rank / per_node);
      tap::Hello hello{.rank = rank,
                       .ranks = ranks,
                       .begin = clock(rank, 0),
                       .now = clock(rank, 0),
                       .host = tap::Text<64>(node),
                       .program = tap::Text<64>("Synthetic data: no program was run"),
                       .clock = tap::Text<64>(node)};
      for (uint32_t core = 0; core < per_node; ++core) CPU_SET(core, &hello.cores);
      collector.join(hello, kBegin);
    }
    collector.begin(kBegin, false);
  }

  // A rank's calls must come in order of time. Times count from the start.
  void call(uint32_t rank, Site site, Nanoseconds begin, Nanoseconds end,
            const std::vector<tap::Part>& parts) {
    for (size_t i = 0; i < parts.size(); ++i)
      logs_[rank].events.push_back({begin, end, parts[i], site, i > 0});
  }

  // Gives the frames up to a time, at which the ranks finalize if `ends`.
  std::vector<Frame> runUntil(Nanoseconds end, bool ends = true) {
    std::vector<Frame> frames;
    while (now_ < end) {
      now_ = std::min(now_ + tap::kReportInterval, end);
      for (uint32_t rank = 0; rank < logs_.size(); ++rank) {
        if (!collector.add(rank, report(rank, ends && now_ == end), kBegin + now_))
          throw std::logic_error("refused");
        if (ends && now_ == end) collector.part(rank);
      }
      while (std::optional<Frame> frame = collector.next_frame(kBegin + now_))
        frames.push_back(std::move(*frame));
    }
    return frames;
  }

  // Steps of work, an exchange with both neighbours and an allreduce. It returns their end.
  Nanoseconds addSteps(uint32_t steps, const std::function<Nanoseconds(uint32_t rank, uint32_t step)>& work) {
    constexpr Nanoseconds kTransfer = kMs / 10;
    const auto ranks = static_cast<uint32_t>(logs_.size());
    Nanoseconds start = 0;
    for (uint32_t step = 0; step < steps; ++step) {
      std::vector<Nanoseconds> ready(ranks);
      for (uint32_t rank = 0; rank < ranks; ++rank) ready[rank] = start + work(rank, step);
      start = std::ranges::max(ready) + 2 * kTransfer;
      for (uint32_t rank = 0; rank < ranks; ++rank) {
        const uint32_t after = (rank + 1) % ranks, before = (rank + ranks - 1) % ranks;
        const Nanoseconds exchanged = std::max({ready[rank], ready[after], ready[before]}) + kTransfer;
        using enum tap::Role;
        call(rank, kWaitall, ready[rank], exchanged,
             {{start_send, after, 0, kWorld, step, 8192},
              {start_send, before, 1, kWorld, step, 512},
              {receive, before, 0, kWorld, step, 8192},
              {receive, after, 1, kWorld, step, 512}});
        call(rank, kAllreduce, exchanged, start, {{collective, kNoPeer, 0, kWorld, step, 8}});
      }
    }
    return start;
  }

  static constexpr uint32_t kWorld = 1;
  watch::Collector collector;

 private:
  struct Log {
    std::deque<tap::Event> events;
    Nanoseconds in_mpi = 0;
    uint32_t collectives = 0;
    bool has_reported = false;
  };

  Nanoseconds clock(uint32_t rank, Nanoseconds time) const {
    return kBegin + time + (rank < per_node_ ? 0 : skew_);
  }

  tap::Report report(uint32_t rank, bool ends) {
    Log& log = logs_[rank];
    tap::Report made{
        {.now = clock(rank, now_), .resident_bytes = 1 << 28, .threads = 1, .has_finalized = ends}};
    if (!std::exchange(log.has_reported, true)) {
      for (const char* function : {"MPI_Send", "MPI_Recv", "MPI_Waitall", "MPI_Allreduce", "MPI_Barrier"}) {
        const auto site = static_cast<uint32_t>(made.names.size());
        made.names.push_back(
            {site, true, tap::Text<48>(function), tap::Text<512>("synthetic"), uint64_t{16} * site});
      }
      made.members.resize(rank == 0 ? logs_.size() : 0);
      std::iota(made.members.begin(), made.members.end(), 0);
    }
    Nanoseconds in_open_call = 0;
    for (tap::Event event : log.events) {
      if (event.begin > now_) break;
      const bool is_open = event.end > now_;
      const Nanoseconds length = event.continues ? 0 : std::min(event.end, now_) - event.begin;
      (is_open ? in_open_call : log.in_mpi) += length;
      if (starts_collective(event.part.role)) log.collectives = event.part.number + 1;
      event.begin = clock(rank, event.begin);
      event.end = clock(rank, std::min(event.end, now_));
      (is_open ? made.open : made.events).push_back(event);
      if (is_open) continue;
      made.sites.push_back({event.site, event.continues ? 0U : 1U,
                            starts_send(event.part.role) ? event.part.bytes : 0, length});
      if (!starts_send(event.part.role)) continue;
      made.peers.push_back({event.part.peer, 1, event.part.bytes});
      ++made.head.sizes.at(std::bit_width(event.part.bytes));
    }
    log.events.erase(log.events.begin(), log.events.begin() + std::ssize(made.events));
    made.head.in_mpi = log.in_mpi + in_open_call;
    made.groups.push_back({kWorld, log.collectives, static_cast<uint32_t>(made.members.size())});
    return made;
  }

  uint32_t per_node_;
  Nanoseconds skew_, now_ = 0;
  std::vector<Log> logs_;
};

// 1,024 ranks on 16 nodes. Rank 777 has twice the work in the second half, and node 3 a fifth more
// throughout.
inline std::vector<Frame> runLargeProgram(SyntheticProgram& program, uint32_t steps) {
  std::mt19937 random(1);
  return program.runUntil(program.addSteps(steps, [&](uint32_t rank, uint32_t step) {
    const double share = (rank == 777 && 2 * step >= steps ? 2
                          : rank / 64 == 3                 ? 1.2
                                                           : 1) *
                         (0.95 + 1e-3 * (random() % 100));
    return static_cast<tap::Nanoseconds>(share * 20 * SyntheticProgram::kMs);
  }));
}

}  // namespace spikehelm::test
