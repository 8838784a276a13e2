// The collector's frames and its answers to commands.
#include "app/watch/call_trace.h"
#include "app/watch/collector.h"
#include "app/watch/hang.h"
#include "app/watch/own_algorithm.h"
#include "app/watch/waits.h"
#include "engine/base/error.h"
#include "engine/protocol/command.h"

namespace spikehelm::watch {
namespace {

constexpr Nanoseconds kFrame = tap::kReportInterval;
constexpr Nanoseconds kLongestWaitForReport = 150'000'000;
constexpr Nanoseconds kLongestSilence =
    kSecond / 2;  // a rank whose reporter says nothing for longer is stopped
constexpr double kDiagnosisMemoryS = 3, kShortestDiagnosedS = 0.25;

// A recording has the first so many calls, and then a stretch of them now and again.
constexpr double kCallsRecordedAtFirst = 200'000, kCallsRecordedEachFrame = 200;
constexpr uint64_t kMostCallsInFrame = 32'768, kShortestStretch = 2000;

double milliseconds(Nanoseconds time) { return 1e-6 * static_cast<double>(time); }

}  // namespace

std::optional<Nanoseconds> Collector::end_of_next_frame(Nanoseconds now) const {
  const Nanoseconds end = framed_until_ + kFrame;
  Nanoseconds last = INT64_MIN;
  bool is_running = false;
  for (const RankLog& log : program_.ranks) {
    if (log.is_connected && log.reported_until < end && now < end + kLongestWaitForReport)
      return std::nullopt;
    is_running = is_running || log.is_connected;
    if (log.has_joined) last = std::max(last, log.reported_until);
  }
  if (is_running) return end;
  return last > framed_until_ ? std::optional(std::min(end, last)) : std::nullopt;
}

void Collector::add_ranks(Nanoseconds end, Nanoseconds now, Frame& frame) {
  const bool is_last = end < framed_until_ + kFrame;
  for (uint32_t rank = 0; rank < links_.size(); ++rank) {
    const RankLog& log = program_.ranks[rank];
    const RankTimes::Guess guess{log.is_connected, !log.open.empty(),
                                 now - links_[rank].heard_at > kLongestSilence};
    frame.ranks.push_back(links_[rank].times.take(end, is_last ? INFINITY : frame.wall_s, guess));
  }
  const Waits waits = find_waits(program_, framed_until_, end);
  for (uint32_t rank = 0; rank < links_.size(); ++rank) {
    RankSample& sample = frame.ranks[rank];
    for (const auto& [late, time] : waits.by_rank[rank]) {
      sample.wait_s += seconds(time);
      frame.ranks[late].caused_s += seconds(time);
      if (seconds(time) > sample.late_s)
        std::tie(sample.late_rank, sample.late_s) = std::pair(late, seconds(time));
    }
    // The waits are exact in time, and the time in MPI is spread between two reports. The excess is kept.
    const double wait_s = sample.wait_s + links_[rank].unplaced_wait_s;
    sample.wait_s = std::min(wait_s, sample.exchange_s);
    links_[rank].unplaced_wait_s = std::min(wait_s - sample.wait_s, seconds(kFrame));
  }
  for (const auto& [site, time] : waits.by_site) {
    for (Counts* counts : {&pending_, &totals_}) counts->calls[site].wait_s += seconds(time);
  }
}

void Collector::add_trace(Nanoseconds end, Frame& frame) {
  if (frame.sequence == 0) trace_credit_ = kCallsRecordedAtFirst;
  trace_credit_ = std::min(trace_credit_ + kCallsRecordedEachFrame, kCallsRecordedAtFirst);
  const uint64_t calls = count_calls(program_, framed_until_, end);
  const uint64_t most = std::min(static_cast<uint64_t>(trace_credit_), kMostCallsInFrame);
  if (most >= std::min(calls, std::max<uint64_t>(kShortestStretch, 4 * links_.size())))
    trace_calls(program_, origin_, framed_until_, end, most, frame);
  trace_credit_ -= static_cast<double>(frame.instructions.size());
  for (Counts* counts : {&pending_, &totals_}) counts->dropped_calls += calls - frame.instructions.size();
}

void Collector::add_diagnosis(Frame& frame) {
  Hang hang = find_hang(program_);
  // A deadlock that the user has ended stays the run's diagnosis.
  const bool was_killed = std::ranges::any_of(program_.ranks, [](const RankLog& log) {
    return log.has_joined && !log.is_connected && !log.has_finalized;
  });
  if (was_killed && !last_.cycle.empty()) hang = {last_.blocked, last_.cycle, last_.diagnosis};
  frame.blocked = std::move(hang.blocked);
  frame.cycle = std::move(hang.cycle);
  if (!frame.cycle.empty()) describe({Cause::deadlock, hang.sentence}, frame);
  if (!frame.cycle.empty() && last_.cycle.empty()) frame.messages = trace_own_algorithm(program_);
  recent_.fade(std::exp(-frame.wall_s / kDiagnosisMemoryS));
  recent_.add(*run_, frame);
  whole_.add(*run_, frame);
  if (whole_.wall_s >= kShortestDiagnosedS || frame.wall_s < seconds(kFrame))
    describe(diagnose(*run_, recent_), frame);
}

std::optional<Frame> Collector::next_frame(Nanoseconds now) {
  const std::optional<Nanoseconds> end = end_of_next_frame(now);
  if (!end) return std::nullopt;
  Frame frame{.sequence = last_.sequence++,
              .begin_ms = milliseconds(framed_until_ - origin_),
              .end_ms = milliseconds(*end - origin_),
              .wall_s = seconds(*end - framed_until_),
              .clock_s = seconds(*end - origin_)};
  add_ranks(*end, now, frame);
  add_trace(*end, frame);
  std::exchange(pending_, {}).describe(program_.sites, frame);
  add_diagnosis(frame);
  framed_until_ = *end;

  last_ = {.sequence = last_.sequence,
           .begin_ms = frame.end_ms,
           .end_ms = frame.end_ms,
           .clock_s = frame.clock_s,
           .diagnosis = frame.diagnosis,
           .load_balance = frame.load_balance,
           .communication_efficiency = frame.communication_efficiency,
           .cause = frame.cause,
           .serialisation_efficiency = frame.serialisation_efficiency,
           .blocked = frame.blocked,
           .cycle = frame.cycle};
  for (const RankSample& rank : frame.ranks) last_.ranks.push_back({.rss_bytes = rank.rss_bytes});
  return frame;
}

Frame Collector::standing_frame() {
  last_.ranks.resize(links_.size());
  Frame frame = last_;
  ++last_.sequence;
  return frame;
}

void Collector::recall(double time_ms, Frame& frame) {
  const Nanoseconds from = origin_ + static_cast<Nanoseconds>(1e6 * time_ms);
  if (from > framed_until_) refuse("the program has run for only {:.0f} ms", frame.end_ms);
  for (const RankLog& log : program_.ranks) {
    if (log.has_forgotten && !log.events.empty() && log.events[0].end > from)
      refuse("the calls before {:.0f} ms are no longer kept",
             std::ceil(milliseconds(log.events[0].end - origin_)));
  }
  frame.recalled = true;
  trace_calls(program_, origin_, from, std::min(from + 2 * kFrame, framed_until_),
              std::max<uint64_t>(kShortestStretch, 16 * links_.size()), frame);
}

Frame Collector::answer(const Request& request) {
  Frame frame = standing_frame();
  Outcome outcome{request.origin, request.ticket, request.command, frame.end_ms};
  Details details;
  try {
    const Command command = parse_command(request.command);
    if (command.is("diagnose")) {
      refuse_span(command);
      describe(diagnose(*run_, recent_), recent_, details);
    } else if (command.is("status")) {
      details.set("paused", false);
      details.set("ranks", uint64_t{run_->ranks});
      details.set("load_balance", frame.load_balance > 0 ? frame.load_balance : NAN);
    } else if (command.is("trace")) {
      recall(command.has("at") ? command.number("at") : std::max(frame.end_ms - run_->bin_ms, 0.0), frame);
    } else {
      refuse("a watched program is never changed, so it takes only status, diagnose and trace");
    }
    outcome.applied = true;
    outcome.details = details.to_json();
  } catch (const InputError& error) {
    outcome.reason = error.what();
  }
  frame.outcomes.push_back(std::move(outcome));
  return frame;
}

}  // namespace spikehelm::watch
