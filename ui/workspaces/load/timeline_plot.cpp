#include "ui/workspaces/load/timeline_plot.h"

#include <array>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

struct Kind {
  const char* name;
  QRgb color;  // after Okabe and Ito; kinds that are alike in colour are in different lanes
  bool in_flight = false;
};

constexpr std::array kKinds = {
    Kind{"update", 0x56b4e9},      Kind{"deliver", 0x009e73},       Kind{"pack", 0xf0e442},
    Kind{"send", 0xe69f00, true},  Kind{"receive", 0xcc79a7, true}, Kind{"record", 0xdddddd},
    Kind{"build", 0x8f9fe8, true}, Kind{"allocate", 0xb5e3c9},      Kind{"copy", 0xd55e00},
    Kind{"free", 0xa89984},        Kind{"other", 0x999999}};

constexpr size_t kLowerLanes = 3, kNotShown = ~size_t{0};
constexpr double kUpperTop = 0.06, kUpperBottom = 0.54, kLowerTop = 0.58, kLowerLane = 0.125;

size_t kindOf(const InstructionSpan& span) {
  return std::find_if(kKinds.begin(), kKinds.end() - 1, [&](const Kind& k) { return span.kind == k.name; }) -
         kKinds.begin();
}

QString nameOf(const InstructionSpan& span) {
  if (span.peer == kNoPeer) return text(span.kind);
  return text(span.kind) + (span.kind == "receive" ? " from rank " : " to rank ") +
         QString::number(span.peer);
}

QString detailOf(const InstructionSpan& span) {
  QString words = QString("Rank %1, step %2: ").arg(span.rank).arg(span.step) + nameOf(span) + '\n' +
                  formatValue(1e6 * (span.end_s - span.begin_s)) + " µs";
  return span.bytes > 0 ? words + ", " + formatBytes(span.bytes) : words;
}

// Links each bar to the instructions that it waits for, and names them in its detail. Those on ranks that are
// off the page get no link, but are named too.
void nameDependencies(const Trace& trace, const std::vector<size_t>& bar_of, Plot& plot) {
  constexpr int kMostNamed = 4;
  std::vector<int> named(plot.bars.size());
  for (const auto [before, after] : trace.dependencies) {
    if (bar_of[after] == kNotShown) continue;
    if (bar_of[before] != kNotShown) plot.links.push_back({bar_of[before], bar_of[after]});
    const InstructionSpan& cause = trace.instructions[before];
    QString& detail = plot.bars[bar_of[after]].detail;
    const int count = ++named[bar_of[after]];
    if (count == kMostNamed + 1) detail += ", …";
    if (count > kMostNamed) continue;
    detail += count == 1 ? "\nAfter " : ", ";
    detail += cause.rank == trace.instructions[after].rank
                  ? nameOf(cause)
                  : QString("rank %1's ").arg(cause.rank) + text(cause.kind);
  }
}

}  // namespace

Plot timelinePlot(const Trace& trace, Page ranks) {
  const std::vector<InstructionSpan>& spans = trace.instructions;
  const double origin_s = std::ranges::min_element(spans, {}, &InstructionSpan::begin_s)->begin_s;
  const double length_s = std::ranges::max_element(spans, {}, &InstructionSpan::end_s)->end_s - origin_s;
  const bool brief = length_s < 0.005;
  const double per_second = brief ? 1e6 : 1e3;
  Plot plot{.x = {{"Wall time", brief ? "µs" : "ms"}, 0, std::max(length_s, 1e-6) * per_second},
            .y = Axis::of("Rank", ranks.numbers()),
            .left_margin = 54};

  std::vector<size_t> order;
  for (size_t i = 0; i < spans.size(); ++i) {
    if (ranks.has(spans[i].rank)) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return spans[i].begin_s; });

  std::vector<size_t> bar_of(spans.size(), kNotShown);
  std::vector<std::array<double, kLowerLanes>> lane_ends(ranks.count);
  std::array<bool, kKinds.size()> seen{};
  for (const size_t i : order) {
    const InstructionSpan& span = spans[i];
    const Kind& kind = kKinds[kindOf(span)];
    const uint32_t row = span.rank - ranks.first;
    Bar bar{(span.begin_s - origin_s) * per_second,
            (span.end_s - origin_s) * per_second,
            row + kUpperTop,
            row + kUpperBottom,
            kind.color,
            text(span.kind),
            detailOf(span)};
    if (kind.in_flight) {
      auto& ends = lane_ends[row];
      auto* lane = std::ranges::min_element(ends, {}, [&](double end) { return std::max(end, bar.from); });
      *lane = std::max(*lane, bar.to);
      bar.top = row + kLowerTop + (lane - ends.begin()) * kLowerLane;
      bar.bottom = bar.top + 0.8 * kLowerLane;
    }
    seen[kindOf(span)] = true;
    bar_of[i] = plot.bars.size();
    plot.bars.push_back(std::move(bar));
  }
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    if (seen[kind]) plot.key.push_back({kKinds[kind].name, kKinds[kind].color});
  }
  nameDependencies(trace, bar_of, plot);
  return plot;
}

}  // namespace spikehelm::ui
