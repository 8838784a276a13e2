#include "engine/protocol/span_load.h"

#include <numeric>

#include "engine/protocol/busiest.h"
#include "engine/protocol/diagnosis.h"

namespace spikehelm {

void SpanLoad::add(const RunInfo& run, const Frame& frame, double share) {
  if (frame.ranks.empty()) return;
  of_program = run.is_program;
  ranks.resize(frame.ranks.size());
  const double of_work = share / run.lanes();
  for (uint32_t r = 0; r < ranks.size(); ++r) {
    const RankSample& sample = frame.ranks[r];
    Rank& sum = ranks[r];
    sum.update_s += of_work * sample.update_s;
    sum.deliver_s += of_work * sample.deliver_s;
    sum.useful_s += of_work * sample.useful_s();
    sum.transfer_s += share * std::max(sample.exchange_s - sample.wait_s, 0.0);
    sum.wait_s += share * sample.wait_s;
    sum.telemetry_s += share * sample.telemetry_s;
    sum.sampled_s += share * sample.sampled_s;
    sum.slowest_windows += share * static_cast<double>(sample.slowest_windows);
    sum.queued_s += share * sample.queued_s;
    sum.stopped_s += share * sample.stopped_s;
    sum.asleep_s += share * sample.asleep_s;
    sum.caused_s += share * sample.caused_s;
    if (sample.late_s > 0) late_s[{sample.late_rank, r}] += share * sample.late_s;
  }
  frame_peaks_s += of_work * busiest_seconds(frame);
  end_ms = frame.end_ms;
  span_ms += share * (frame.end_ms - frame.begin_ms);
  // The pauses of a speed limit must not count as waiting. Only rank 0's busy time leaves them out.
  const RankSample& first = frame.ranks[0];
  const double busy_s = first.useful_s() / run.lanes() + first.exchange_s + first.telemetry_s;
  wall_s += share * (frame.speed_limit > 0 ? std::min(busy_s, frame.wall_s) : frame.wall_s);
  sampled_windows += share * static_cast<double>(frame.sampled_windows);
  sampled_peak_s += share * frame.sampled_peak_s;

  const bool is_deadlocked = frame.cause == name_of(Cause::deadlock) && !frame.cycle.empty();
  deadlock = is_deadlocked ? frame.diagnosis : "";
  deadlocked_rank = is_deadlocked ? frame.cycle.back() : 0;
}

void SpanLoad::fade(double kept) {
  const auto scale = [kept](auto&... sums) { ((sums *= kept), ...); };
  for (Rank& r : ranks) {
    scale(r.update_s, r.deliver_s, r.useful_s, r.transfer_s, r.wait_s, r.telemetry_s, r.sampled_s,
          r.slowest_windows, r.queued_s, r.stopped_s, r.asleep_s, r.caused_s);
  }
  scale(span_ms, wall_s, frame_peaks_s, sampled_windows, sampled_peak_s);
  for (auto& [pair, seconds] : late_s) seconds *= kept;
  std::erase_if(late_s, [&](const auto& entry) { return entry.second < 1e-4 * wall_s; });
}

std::vector<double> SpanLoad::useful_s() const {
  std::vector<double> seconds(ranks.size());
  std::ranges::transform(ranks, seconds.begin(), &Rank::useful_s);
  return seconds;
}

double SpanLoad::busiest_s() const {
  return of_program ? std::ranges::max(ranks, {}, &Rank::useful_s).useful_s : frame_peaks_s;
}

double SpanLoad::load_balance() const {
  const std::vector<double> useful = useful_s();
  const double mean_s = std::reduce(useful.begin(), useful.end()) / static_cast<double>(useful.size());
  return busiest_s() > 0 ? std::min(mean_s / busiest_s(), 1.0) : 1;
}

double SpanLoad::steadiness() const {
  constexpr double kFewestWindows = 10;
  if (sampled_windows < kFewestWindows || sampled_peak_s <= 0) return 1;
  return std::ranges::max(ranks, {}, &Rank::sampled_s).sampled_s / sampled_peak_s;
}

// An ideal network would leave the engine each window's longest work. In a program, every rank either takes
// part in the transfers on the critical path or waits for them, so the least transfer time is that path's.
Efficiency SpanLoad::efficiency() const {
  if (ranks.empty() || !(wall_s > 0 && busiest_s() > 0)) return {};
  const double longest_s = std::min(busiest_s(), wall_s);
  const double ideal_s = of_program ? wall_s - std::ranges::min(ranks, {}, &Rank::transfer_s).transfer_s
                                    : std::ranges::max(useful_s()) / steadiness();
  return {load_balance(), longest_s / wall_s, longest_s / std::clamp(ideal_s, longest_s, wall_s)};
}

}  // namespace spikehelm
