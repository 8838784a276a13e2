// The collector's taking in of reports. collector_frames.cpp has what it gives out.
#include "app/watch/collector.h"

#include "engine/base/arithmetic.h"
#include "engine/base/text.h"

namespace spikehelm::watch {
namespace {

constexpr Nanoseconds kLongestJoining = 5 * kSecond, kClockStretch = 5 * kSecond;
constexpr size_t kMostEvents = 1 << 20;  // of all ranks; 64 MiB
constexpr size_t kMostPlaces = 60'000;
constexpr uint32_t kMostBlocks = 128;

}  // namespace

uint32_t Collector::ranks_per_block() const { return divide_up(links_.size(), kMostBlocks); }

size_t Collector::missing_ranks() const {
  return std::ranges::count(program_.ranks, false, &RankLog::has_joined);
}

// Another machine's clock is set by the report that came quickest, so it is late by that one's way.
Nanoseconds Collector::offset_of(const tap::Hello& hello, Nanoseconds sent, Nanoseconds now) {
  if (hello.clock.view() == own_clock_) return 0;
  Clock& clock = clocks_[std::string(hello.clock.view())];
  if (now - clock.since > kClockStretch) clock = {now, INT64_MAX, clock.least};
  clock.least = std::min(clock.least, now - sent);
  return std::min(clock.least, clock.earlier);
}

bool Collector::join(const tap::Hello& hello, Nanoseconds now) {
  if (links_.empty() && hello.ranks <= tap::kMostRanks) {
    links_.resize(hello.ranks);
    program_.ranks.resize(hello.ranks);
    job_ = hello.job.view();
  }
  if (hello.ranks != links_.size() || hello.rank >= hello.ranks || hello.job.view() != job_ ||
      program_.ranks[hello.rank].has_joined) {
    ++refused_ranks_;
    return false;
  }
  RankLog& log = program_.ranks[hello.rank];
  log.has_joined = log.is_connected = true;
  log.begin = log.reported_until = hello.begin + offset_of(hello, hello.now, now);
  links_[hello.rank] = {.hello = hello, .heard_at = now};
  links_[hello.rank].times.add(log.begin, 0, {});
  last_joined_ = now;
  return true;
}

uint16_t Collector::site_of(const tap::SiteName& name) {
  Site site{std::string(name.function.view())};
  if (program_.sites.size() < kMostPlaces)
    site.place = places_.name(std::string(name.module.view()), name.offset);
  const auto [entry, is_new] = site_numbers_.try_emplace({site.function, site.place}, program_.sites.size());
  if (is_new) program_.sites.push_back(site);
  program_.sites[entry->second].is_broken_down |= name.is_broken_down;
  return entry->second;
}

bool Collector::translate(Link& link, tap::Report& report) {
  for (const tap::SiteName& name : report.names) {
    if (name.site >= tap::kMostSites || program_.sites.size() == UINT16_MAX) return false;
    link.sites.resize(std::max<size_t>(link.sites.size(), name.site + 1));
    link.sites[name.site] = site_of(name);
  }
  const auto renumber = [&](auto& each) {
    if (each.site >= link.sites.size() || !link.sites[each.site]) return false;
    each.site = *link.sites[each.site];
    return true;
  };
  const auto is_sound = [&](tap::Event& event) { return renumber(event) && event.begin <= event.end; };
  size_t members = 0;
  for (const tap::GroupState& group : report.groups) members += group.members;
  using std::ranges::all_of;
  return members == report.members.size() && all_of(report.sites, renumber) &&
         all_of(report.events, is_sound) && all_of(report.open, is_sound) &&
         all_of(report.peers, [&](const tap::PeerTotals& each) { return each.peer < links_.size(); });
}

void Collector::take_events(RankLog& log, const tap::Report& report, Nanoseconds offset) const {
  const auto on_our_clock = [&](tap::Event event) {
    event.begin += offset;
    event.end += offset;
    return Event{event};
  };
  for (const tap::Event& event : report.events) {
    const Nanoseconds earliest = log.events.empty() ? INT64_MIN : log.events.back().end;
    Nanoseconds& end = log.events.emplace_back(on_our_clock(event)).end;
    end = std::max(end, earliest);  // the offset may have shrunk
  }
  log.open.clear();
  std::ranges::transform(report.open, std::back_inserter(log.open), on_our_clock);
  while (!log.events.empty() &&
         (log.events[0].continues || (log.events.size() > kMostEvents / links_.size() &&
                                      log.events[0].end < framed_until_ - tap::kReportInterval))) {
    log.events.pop_front();
    log.has_forgotten = true;
  }
}

bool Collector::add(uint32_t rank, tap::Report report, Nanoseconds now) {
  Link& link = links_[rank];
  if (!translate(link, report)) return false;
  const tap::Report::Head& head = report.head;
  const Nanoseconds offset = offset_of(link.hello, head.now, now);
  RankLog& log = program_.ranks[rank];
  link.heard_at = now;
  log.reported_until = std::max(log.reported_until + 1, head.now + offset);
  link.times.add(log.reported_until, head.now - link.hello.begin, head);
  log.useful_s = link.times.useful_s();
  log.threads = head.threads;
  log.has_finalized = head.has_finalized;
  if (head.dropped_calls > 0) log.last_drop = log.reported_until;
  take_events(log, report, offset);
  auto member = report.members.begin();
  for (const tap::GroupState& group : report.groups) {
    log.collectives[group.group] = group.collectives;
    if (group.members > 0) program_.groups.try_emplace(group.group, member, member + group.members);
    member += group.members;
  }
  pending_.add(rank, report, ranks_per_block());
  totals_.add(rank, report, 1);
  return true;
}

void Collector::describe_nodes() {
  std::map<std::string_view, uint32_t> numbers;
  std::vector<cpu_set_t> cores;
  for (const Link& link : links_) {
    const auto [entry, is_new] = numbers.try_emplace(link.hello.host.view(), cores.size());
    const uint32_t node = entry->second;
    if (is_new) {
      cores.emplace_back();
      run_->nodes.push_back({entry->first.empty() ? "unknown" : std::string(entry->first)});
    }
    CPU_OR(&cores[node], &cores[node], &link.hello.cores);
    ++run_->nodes[node].ranks;
    run_->nodes[node].cores = CPU_COUNT(&cores[node]);
    run_->node_of_rank.push_back(node);
  }
}

const RunInfo* Collector::begin(Nanoseconds now, bool is_over) {
  if (run_) return &*run_;
  if (links_.empty() || (missing_ranks() > 0 && !is_over && now - last_joined_ < kLongestJoining))
    return nullptr;
  const auto first = std::ranges::find(program_.ranks, true, &RankLog::has_joined);
  if (first == program_.ranks.end()) return nullptr;
  origin_ = first->begin;
  for (const RankLog& log : program_.ranks) origin_ = log.has_joined ? std::min(origin_, log.begin) : origin_;
  framed_until_ = origin_;
  run_ = {.model = std::string(links_[first - program_.ranks.begin()].hello.program.view()),
          .description = description_,
          .backend = "mpi",
          .ranks = static_cast<uint32_t>(links_.size()),
          .threads = 1,
          .dt_ms = 1,
          .bin_ms = 1000 * seconds(tap::kReportInterval),
          .notes = notes(),
          .ranks_per_block = ranks_per_block(),
          .is_program = true};
  describe_nodes();
  return &*run_;
}

std::vector<std::string> Collector::notes() const {
  std::vector<std::string> notes;
  if (const size_t missing = missing_ranks(); missing > 0) {
    notes.push_back(
        fmt::format("{} of {} ranks have not reported. If they run on other machines, add --collect-on "
                    "0.0.0.0, and install "
                    "Spikehelm there under the same path",
                    missing, links_.size()));
  }
  if (refused_ranks_ > 0) {
    notes.push_back(
        fmt::format("only the command's first MPI job of up to {} ranks is watched, so {} ran unseen",
                    format_count(tap::kMostRanks), counted(refused_ranks_, "rank")));
  }
  return notes;
}

}  // namespace spikehelm::watch
