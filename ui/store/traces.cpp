#include "ui/store/traces.h"

#include <algorithm>
#include <cmath>

namespace spikehelm::ui {
namespace {

constexpr uint32_t kLeftOut = ~0U;
constexpr size_t kLongestKind = 48;
constexpr double kLongestJoinedMs = 5000;

Trace extract(const Frame& frame, const RunInfo& run, bool changes_plan) {
  Trace trace{
      .time_ms = frame.end_ms, .frame_begin_ms = frame.begin_ms, .dropped_calls = frame.dropped_calls};
  std::vector<uint32_t> places;
  for (const InstructionSpan& span : frame.instructions) {
    const bool wanted = span.changes_plan == changes_plan && span.rank < run.ranks &&
                        span.kind.size() <= kLongestKind && span.end_s >= span.begin_s &&
                        std::isfinite(span.end_s - span.begin_s);
    places.push_back(wanted ? trace.instructions.size() : kLeftOut);
    if (!wanted) continue;
    trace.instructions.push_back(span);
    trace.time_ms = std::min(trace.time_ms, span.step * run.dt_ms);
  }
  const auto kept = [&](uint32_t place) { return place < places.size() && places[place] != kLeftOut; };
  for (const auto [before, after, bytes] : frame.dependencies) {
    if (kept(before) && kept(after)) trace.dependencies.push_back({places[before], places[after], bytes});
  }
  return trace;
}

}  // namespace

void Traces::add(const Frame& frame, const RunInfo& run) {
  for (const bool changes_plan : {false, true}) {
    Trace trace = extract(frame, run, changes_plan);
    if (trace.instructions.empty()) continue;
    trace.continues = std::exchange(is_unbroken_, !frame.recalled) && !frame.recalled;
    trace.instructions.shrink_to_fit();
    trace.dependencies.shrink_to_fit();
    size_t bytes = sizeof trace + heapBytes(trace.instructions, trace.dependencies);
    if (run.is_program) bytes += trace.instructions.size() * kLongestKind;
    traces_.push(std::make_shared<const Trace>(std::move(trace)), bytes);
  }
  is_unbroken_ = is_unbroken_ && frame.dropped_calls == 0;
}

void Traces::cutAt(double time_ms, const RunInfo& run) {
  traces_.dropNewestWhile([&](const auto& trace) { return trace->frame_begin_ms > time_ms - run.dt_ms / 2; });
}

std::shared_ptr<const Trace> Traces::nearest(double time_ms, bool changes_plan) const {
  const std::shared_ptr<const Trace>* best = nullptr;
  for (const auto& trace : traces_.items()) {
    if (trace->instructions.front().changes_plan != changes_plan) continue;
    if (best == nullptr || std::abs(trace->time_ms - time_ms) <= std::abs((*best)->time_ms - time_ms))
      best = &trace;
  }
  return best != nullptr ? *best : nullptr;
}

std::shared_ptr<const Trace> Traces::leadingTo(double time_ms, size_t calls) const {
  const auto last = std::ranges::find(traces_.items(), nearest(time_ms, false));
  if (last == traces_.items().end()) return nullptr;
  auto first = last;
  for (size_t count = (*last)->instructions.size(); count < calls && first != traces_.items().begin() &&
                                                    (*first)->continues &&
                                                    (*first)->time_ms > (*last)->time_ms - kLongestJoinedMs;)
    count += (*--first)->instructions.size();
  Trace joined{.time_ms = (*last)->time_ms, .dropped_calls = (*last)->dropped_calls};
  for (; first <= last; ++first) {
    const auto before = static_cast<uint32_t>(joined.instructions.size());
    for (const Dependency& each : (*first)->dependencies)
      joined.dependencies.push_back({before + each.before, before + each.after, each.bytes});
    std::ranges::copy((*first)->instructions, std::back_inserter(joined.instructions));
  }
  return std::make_shared<const Trace>(std::move(joined));
}

}  // namespace spikehelm::ui
