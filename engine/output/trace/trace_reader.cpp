#include "engine/output/trace/trace_reader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/error.h"

namespace spikehelm::trace {
namespace {

constexpr std::string_view kExecutor = "executor", kCalls = "MPI calls";
constexpr double kLongestRunS = 1e9;

enum CounterPlace : uint32_t {
  kUpdate,
  kDeliver,
  kExchange,
  kWait,
  kTelemetry,
  kSent,
  kMemory,
  kModelTime,
  kRealTimeFactor,
  kLoadBalance,
  kRate,
  kRateOfFirstArea
};

enum ProgramCounterPlace : uint32_t {
  kOutsideMpi,
  kAwaiting,
  kKeptOffCpu,
  kProgramSent,
  kProgramMemory,
  kDropped
};

std::vector<Counter> counters_of(const RunInfo& run) {
  if (run.is_program) {
    return {{"outside MPI", "share of wall time"},
            {"waiting for others' work", "share of wall time"},
            {"kept off the CPU", "share of wall time"},
            {"sent", "bytes per wall s"},
            {"resident memory", "bytes"},
            {"calls that this trace lacks", "per wall s"}};
  }
  std::vector<Counter> counters = {{"update", "CPU s per wall s"},
                                   {"deliver", "CPU s per wall s"},
                                   {"exchange", "share of wall time"},
                                   {"waiting in exchange", "share of wall time"},
                                   {"telemetry", "CPU s per wall s"},
                                   {"sent", "bytes per wall s"},
                                   {"resident memory", "bytes"},
                                   {"model time", "ms"},
                                   {"real-time factor", "wall s per model s"},
                                   {"load balance", "mean over maximum"},
                                   {"firing rate", "Hz of model time"}};
  for (const AreaInfo& area : run.areas)
    counters.push_back({"firing rate of " + area.name, "Hz of model time"});
  return counters;
}

std::filesystem::path recording_of(const results::StoredRun& run) {
  if (!run.has(kRecordingFile))
    refuse("{}: this run has no {}, from which a trace is made", run.folder.string(), kRecordingFile);
  return run.folder / kRecordingFile;
}

// An instruction that goes on while the executor does other work needs a separate group of tracks.
std::string_view group_of(const InstructionSpan& span) {
  if (span.kind == "build") return "build";
  const bool is_collective = span.kind == "send" && span.peer == kNoPeer;
  return span.kind == "receive" || span.kind == "await-send" || is_collective ? "in flight" : kExecutor;
}

// A figure with nothing to divide by is undefined, and has no sample.
void add_sample(TraceFrame& traced, uint32_t rank, uint32_t counter, double amount, double per = 1) {
  if (per > 0 && std::isfinite(amount / per)) traced.samples.push_back({rank, counter, amount / per});
}

}  // namespace

TraceReader::TraceReader(const results::StoredRun& stored)
    : path_(recording_of(stored)),
      recording_(path_),
      has_report_(stored.has(kReportFile)),
      counters_(counters_of(run())) {
  for (uint32_t rank = 0; rank < run().ranks; ++rank) tracks_.push_back({rank, "frames"});
  for (uint32_t rank = 0; rank < run().ranks; ++rank) {
    const std::string_view name = run().is_program ? kCalls : kExecutor;
    tracks_.push_back({rank, std::string(name)});
    lanes_[{rank, name}].push_back({executor_track(rank)});
  }
}

std::optional<TraceFrame> TraceReader::next() {
  std::optional<Frame> frame = recording_.next();
  // The frames that a resumed run has taken over were measured by another job.
  for (; frame && frame->ranks.empty(); frame = recording_.next()) frames_ = frame->sequence + 1;
  if (!frame) {
    require(finished_ || !has_report_, "it does not end where the report does");
    return std::nullopt;
  }
  if (std::exchange(branches_, frame->branches.size()) < frame->branches.size()) {
    // The frames of the branch are gone, and their wall time stays empty.
    frames_ = std::max(frames_, frame->sequence);
    if (free_from_) free_from_ = std::max(*free_from_, nanoseconds(frame->clock_s - frame->wall_s));
  }
  require(frame->sequence == frames_++, "a frame is missing");
  if (frame->recalled) {  // the tracks are past that time
    frame->instructions.clear();
    frame->dependencies.clear();
  }
  TraceFrame traced{std::move(*frame)};
  place_frame(traced);
  place_instructions(traced);
  sample_ranks(traced);
  sample_run(traced);
  spikes_ = traced.frame.spikes;
  finished_ = traced.frame.finished;
  return traced;
}

void TraceReader::require(bool holds, std::string_view cause) const {
  if (!holds) refuse("{}: the file is damaged: {}", path_.string(), cause);
}

// Another machine's clock can put an instruction a little before the start.
Nanoseconds TraceReader::nanoseconds(double seconds) const {
  require(std::abs(seconds) < kLongestRunS, "a wall time is absurd");
  return std::llround(std::max(seconds, 0.0) * 1e9);
}

// The earliest recordings of format 1 have no clock, so their frames are placed end to end.
void TraceReader::place_frame(TraceFrame& traced) {
  const Frame& frame = traced.frame;
  const bool has_clock = frame.clock_s > 0;
  traced.begin = free_from_.value_or(has_clock ? nanoseconds(frame.clock_s - frame.wall_s) : 0);
  const Nanoseconds end = has_clock ? nanoseconds(frame.clock_s) : traced.begin + nanoseconds(frame.wall_s);
  traced.end = std::max(end, traced.begin + 1);
  free_from_ = traced.end + 1;
}

void TraceReader::place_instructions(TraceFrame& traced) {
  const std::vector<InstructionSpan>& spans = traced.frame.instructions;
  for (const InstructionSpan& span : spans) {
    // Viewers round, which would make an instruction overlap the one that starts as it ends.
    const Nanoseconds begin = nanoseconds(span.begin_s);
    traced.slices.push_back({0, begin, std::max(nanoseconds(span.end_s), begin + 3) - 1});
  }

  traced.order.resize(spans.size());
  std::iota(traced.order.begin(), traced.order.end(), 0);
  std::ranges::stable_sort(traced.order, {}, [&](uint32_t place) { return traced.slices[place].begin; });
  for (const uint32_t place : traced.order)
    traced.slices[place].track = take_track(
        spans[place].rank, run().is_program ? kCalls : group_of(spans[place]), traced.slices[place]);
}

uint32_t TraceReader::take_track(uint32_t rank, std::string_view group, const Slice& slice) {
  std::vector<Lane>& lanes = lanes_[{rank, group}];
  auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return each.free_from <= slice.begin; });
  if (lane == lanes.end()) {
    lane = lanes.insert(lane, {static_cast<uint32_t>(tracks_.size())});
    tracks_.push_back(
        {rank, lanes.size() == 1 ? std::string(group) : fmt::format("{} {}", group, lanes.size())});
  }
  lane->free_from = slice.end + 1;
  return lane->track;
}

void TraceReader::sample_ranks(TraceFrame& traced) const {
  const Frame& frame = traced.frame;
  // Without a clock, a frame in which nothing ran has no length to divide by.
  const bool has_clock = frame.clock_s > 0;
  const double length_s = has_clock ? static_cast<double>(traced.end - traced.begin) / 1e9 : frame.wall_s;
  std::vector<double> sent(run().ranks);
  for (const Traffic& traffic : frame.traffic) sent[traffic.sender] += static_cast<double>(traffic.bytes);
  for (uint32_t rank = 0; rank < run().ranks; ++rank) {
    const RankSample& sample = frame.ranks[rank];
    if (run().is_program) {
      add_sample(traced, rank, kOutsideMpi, sample.program_s, frame.wall_s);
      add_sample(traced, rank, kAwaiting, sample.wait_s, frame.wall_s);
      add_sample(traced, rank, kKeptOffCpu, sample.queued_s + sample.stopped_s, frame.wall_s);
      add_sample(traced, rank, kProgramSent, sent[rank], frame.wall_s);
      add_sample(traced, rank, kProgramMemory, static_cast<double>(sample.rss_bytes));
      continue;
    }
    add_sample(traced, rank, kUpdate, sample.update_s, length_s);
    add_sample(traced, rank, kDeliver, sample.deliver_s, length_s);
    add_sample(traced, rank, kExchange, sample.exchange_s, length_s);
    if (has_clock) add_sample(traced, rank, kWait, sample.wait_s, length_s);  // it came with the clock
    add_sample(traced, rank, kTelemetry, sample.telemetry_s, length_s);
    add_sample(traced, rank, kSent, sent[rank], length_s);
    add_sample(traced, rank, kMemory, static_cast<double>(sample.rss_bytes));
  }
}

void TraceReader::sample_run(TraceFrame& traced) const {
  const Frame& frame = traced.frame;
  const uint32_t all = run().ranks;
  if (run().is_program)
    return add_sample(traced, all, kDropped, static_cast<double>(frame.dropped_calls), frame.wall_s);
  add_sample(traced, all, kModelTime, frame.begin_ms);
  const double model_s = (frame.end_ms - frame.begin_ms) / 1000;
  if (model_s <= 0) return;
  add_sample(traced, all, kRealTimeFactor, frame.wall_s, model_s);

  double useful_s = 0, most_s = 0;
  for (const RankSample& sample : frame.ranks) {
    useful_s += sample.useful_s();
    most_s = std::max(most_s, sample.useful_s());
  }
  add_sample(traced, all, kLoadBalance, useful_s / all, most_s);

  const auto add_rate = [&](uint32_t counter, uint64_t spikes, uint64_t neurons) {
    add_sample(traced, all, counter, static_cast<double>(spikes), static_cast<double>(neurons) * model_s);
  };
  add_rate(kRate, frame.spikes - spikes_, run().neurons);
  const std::vector<PopulationInfo>& populations = run().populations;
  if (populations.empty()) return;
  std::vector<uint64_t> spikes(run().areas.size());
  for (size_t i = 0; i < frame.spike_counts.size(); ++i)
    spikes[populations[i % populations.size()].area] += frame.spike_counts[i];
  for (uint32_t area = 0; area < spikes.size(); ++area)
    add_rate(kRateOfFirstArea + area, spikes[area], run().areas[area].neurons);
}

}  // namespace spikehelm::trace
