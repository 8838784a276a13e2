#include "ui/store/traces.h"

#include <algorithm>
#include <cmath>

namespace spikehelm::ui {
namespace {

constexpr uint32_t kLeftOut = ~0U;
constexpr size_t kLongestKind = 15;  // a longer string would take memory that is not counted

Trace extract(const Frame& frame, const RunInfo& run, bool changes_plan) {
  Trace trace{.time_ms = frame.end_ms, .frame_begin_ms = frame.begin_ms};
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
  for (const auto [before, after] : frame.dependencies) {
    if (kept(before) && kept(after)) trace.dependencies.push_back({places[before], places[after]});
  }
  return trace;
}

}  // namespace

void Traces::add(const Frame& frame, const RunInfo& run) {
  for (const bool changes_plan : {false, true}) {
    Trace trace = extract(frame, run, changes_plan);
    if (trace.instructions.empty()) continue;
    trace.instructions.shrink_to_fit();
    trace.dependencies.shrink_to_fit();
    const size_t bytes = sizeof trace + heapBytes(trace.instructions, trace.dependencies);
    traces_.push(std::make_shared<const Trace>(std::move(trace)), bytes);
  }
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

}  // namespace spikehelm::ui
