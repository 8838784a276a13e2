#include "engine/teaching/laboratory/laboratory.h"

#include <bitset>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/comm/host.h"
#include "engine/protocol/collective/contents.h"
#include "engine/teaching/laboratory/reference.h"
#include "engine/teaching/laboratory/timing.h"

namespace spikehelm {
namespace {

using Json = nlohmann::ordered_json;

constexpr uint32_t kMostRanks = 1024;
constexpr size_t kMostListed = 8192;
constexpr size_t kRepeats = 5;

// A small message makes several round trips for each sample, as one trip is too short to time.
double one_way_seconds(const Communicator& world, std::vector<std::byte>& buffer, int bytes) {
  constexpr size_t kSamples = 9;
  const int trips = bytes <= 1 << 14 ? 8 : 1, peer = world.is_root() ? static_cast<int>(world.size()) - 1 : 0;
  std::vector<double> samples(kSamples);
  for (double& sample : samples) {
    const Stopwatch watch;
    for (int trip = 0; trip < trips; ++trip) {
      if (world.is_root()) world.call(MPI_Isend, buffer.data(), bytes, MPI_BYTE, peer, kLaboratoryTag);
      world.call(MPI_Irecv, buffer.data(), bytes, MPI_BYTE, peer, kLaboratoryTag);
      if (!world.is_root()) world.call(MPI_Isend, buffer.data(), bytes, MPI_BYTE, peer, kLaboratoryTag);
    }
    sample = watch.elapsed() / (2 * trips);
  }
  return median(samples);
}

// Times messages of 1 byte to 4 MiB between the first rank and the last, while the others sleep.
std::vector<PingPong> measure_ping_pong(const Communicator& world) {
  constexpr int kLargestBytes = 4 << 20;
  std::vector<PingPong> samples;
  if (world.is_root() || world.rank() + 1 == world.size()) {
    std::vector<std::byte> buffer(kLargestBytes);
    for (int warm_up = 0; warm_up < 4; ++warm_up) one_way_seconds(world, buffer, 1);
    for (int bytes = 1; bytes <= kLargestBytes; bytes *= 4)
      samples.push_back({static_cast<uint64_t>(bytes), one_way_seconds(world, buffer, bytes)});
  }
  world.barrier(Patience::idle());
  return samples;
}

// Matches the send of each message with its arrival, and reports the messages.
void describe_messages(const std::vector<TimedTransfer>& transfers, Details& details) {
  std::map<std::array<uint32_t, 3>, std::array<TimedTransfer, 2>> messages;
  double first_s = HUGE_VAL;
  for (const TimedTransfer& end : transfers) {
    messages[{end.round, end.sender, end.receiver}].at(end.arrival ? 1 : 0) = end;
    first_s = std::min(first_s, end.clock_s);
  }
  uint64_t bytes = 0;
  Json list = Json::array();
  for (const auto& entry : messages) {
    const auto& [sent, arrived] = entry.second;
    bytes += arrived.bytes;
    if (list.size() == kMostListed) continue;
    list.push_back({{"round", sent.round + 1},
                    {"sender", sent.sender},
                    {"receiver", sent.receiver},
                    {"bytes", arrived.bytes},
                    {"sent_s", std::round((sent.clock_s - first_s) * 1e9) / 1e9},
                    {"received_s", std::round((arrived.clock_s - first_s) * 1e9) / 1e9}});
  }
  details.set("rounds", uint64_t{messages.empty() ? 0 : messages.rbegin()->first[0] + 1});
  details.set("messages", uint64_t{messages.size()});
  details.set("total_bytes", bytes);
  details.set("message_list", Details::Json{list.dump()});
}

// A barrier has no result to compare. It holds if a chain of messages leads from every rank to every other.
bool all_hear_from_all(std::vector<TimedTransfer> transfers, uint32_t ranks) {
  using Ranks = std::bitset<kMostRanks>;
  std::vector<Ranks> heard(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank) heard[rank].set(rank);
  std::vector<Ranks> before = heard;
  std::ranges::stable_sort(transfers, {}, &TimedTransfer::round);
  for (uint32_t round = 0; const TimedTransfer& end : transfers) {
    if (std::exchange(round, end.round) != end.round) before = heard;
    if (end.arrival) heard[end.receiver] |= before[end.sender];
  }
  return std::ranges::all_of(heard, [&](const Ranks& each) { return each.count() == ranks; });
}

int32_t first_number(const SlotRow& row) {
  int32_t number = 0;
  std::memcpy(&number, row.data(), sizeof number);
  return number;
}

}  // namespace

Laboratory::Laboratory(const Communicator& world, const Communicator& host) : world_(world) {
  const uint32_t cores = count_cores(host);
  oversubscription_note_ =
      world.first_text(host.size() <= cores ? ""
                                            : fmt::format("{} ranks share {} core{} and take turns, so times "
                                                          "are distorted; counts and results are exact",
                                                          host.size(), cores, cores == 1 ? "" : "s"));
  origin_s_ = host.all_gather_one(wall_seconds())[0];
}

Schedule Laboratory::prepare(const CollectiveSpec& spec, uint32_t ranks) {
  if (ranks > kMostRanks) refuse("the laboratory takes up to {} ranks, not {}", kMostRanks, ranks);
  const Schedule schedule(spec, ranks);
  if (const uint64_t bytes = schedule.slot_offset(schedule.slot_count()); bytes > kMostRowBytes)
    refuse("{} blocks of {} bytes pass the limit of {} for a rank's buffer", ranks, spec.bytes,
           format_bytes(kMostRowBytes));
  return schedule;
}

void Laboratory::fit_link_once() {
  if (!link_ && world_.size() > 1) link_ = fit_link(measure_ping_pong(world_));
}

void Laboratory::run_collective(const CollectiveSpec& spec, Details& details) {
  const Schedule schedule = prepare(spec, world_.size());
  fit_link_once();
  Reference reference(schedule, world_);
  ScheduleRunner runner(schedule, world_);
  SlotRow row;
  const double mpi_s = time_on_all(world_, origin_s_, kRepeats, [&] { reference.run(); });
  const double measured_s = time_on_all(
      world_, origin_s_, kRepeats, [&] { runner.run(row); }, [&] { row = reference.input(); });
  std::vector<TimedTransfer> transfers(runner.transfers().begin(), runner.transfers().end());
  for (TimedTransfer& transfer : transfers) transfer.clock_s -= origin_s_;
  transfers = world_.gather<TimedTransfer>(transfers);
  const bool rows_match = world_.sum(reference.matches(row) ? 0 : 1) == 0;

  details.set("collective", name_of(spec.collective));
  details.set("algorithm", name_of(spec.algorithm));
  details.set("ranks", uint64_t{world_.size()});
  if (has_root(spec.collective)) details.set("root", uint64_t{spec.root});
  details.set("bytes", schedule.spec().bytes);
  if (spec.algorithm == Algorithm::pipelined) details.set("segments", uint64_t{spec.segments});
  details.set("matches_mpi", spec.collective == Collective::barrier
                                 ? all_hear_from_all(transfers, world_.size())
                                 : rows_match);
  if (reduces(spec.collective)) {
    const std::array own = {first_number(row), first_number(reference.result())};
    const uint32_t holder = spec.collective == Collective::scan ? world_.size() - 1 : schedule.spec().root;
    const std::array at_root = world_.all_gather_one(own)[holder];
    const Json results = {
        {"schedule", at_root[0]}, {"mpi", at_root[1]}, {"in_order", in_rank_order(spec.op, world_.size())}};
    details.set("operator", name_of(spec.op));
    details.set("first_element", Details::Json{results.dump()});
  }
  details.set("measured_s", measured_s);
  details.set("mpi_s", mpi_s);
  if (!world_.is_root()) return;
  details.set("predicted_s", predicted_seconds(schedule, link_.value_or(LinkModel{})));
  describe_link(details);
  describe_messages(transfers, details);
}

void Laboratory::run_ping_pong(Details& details) {
  if (world_.size() < 2) refuse("a ping-pong needs two ranks");
  const std::vector<PingPong> samples = measure_ping_pong(world_);
  link_ = fit_link(samples);
  describe_link(details);
  Json list = Json::array();
  for (const PingPong& sample : samples)
    list.push_back({{"bytes", sample.bytes}, {"one_way_s", sample.one_way_s}});
  details.set("samples", Details::Json{list.dump()});
}

void Laboratory::describe_link(Details& details) const {
  if (link_) {
    details.set("latency_s", link_->latency_s);
    details.set("bandwidth_bytes_per_s", link_->bytes_per_s());
    details.set("crossover_bytes", link_->crossover_bytes());
  }
  details.set("oversubscribed", !oversubscription_note_.empty());
  if (!oversubscription_note_.empty()) details.set("note", oversubscription_note_);
}

}  // namespace spikehelm
