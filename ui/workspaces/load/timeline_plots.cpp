#include "ui/workspaces/load/timeline_plots.h"

#include <array>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/workspaces/load/waiting_plots.h"

namespace spikehelm::ui {
namespace {

struct Kind {
  const char* name;
  QRgb color;  // after Okabe and Ito; kinds that are alike in colour are in different lanes
  bool in_flight = false;
};

constexpr std::array kKinds = {
    Kind{"update", 0x56b4e9},      Kind{"deliver", 0x009e73},          Kind{"pack", 0xf0e442},
    Kind{"send", 0xe69f00, true},  Kind{"receive", 0xcc79a7, true},    Kind{"record", 0xdddddd},
    Kind{"build", 0x8f9fe8, true}, Kind{"allocate", 0xb5e3c9},         Kind{"copy", 0xd55e00},
    Kind{"free", 0xa89984},        Kind{"await-send", 0xd55e00, true}, Kind{"other", 0x999999}};

constexpr size_t kLowerLanes = 3, kNotShown = ~size_t{0};
constexpr double kLeastLeadS = 1e-3;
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
  for (const auto [before, after, bytes] : trace.dependencies) {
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

std::vector<std::optional<uint32_t>> rowsOf(const Trace& trace, const Page& ranks) {
  std::vector<std::optional<uint32_t>> rows(trace.instructions.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t rank = trace.instructions[i].rank;
    rows[i] = i > 0 && trace.instructions[i - 1].rank == rank ? rows[i - 1] : ranks.rowOf(rank);
  }
  return rows;
}

class WallAxis {
 public:
  WallAxis(double from_s, double to_s) : from_s_(from_s), length_s_(std::max(to_s - from_s, 1e-6)) {}

  double operator()(double time_s) const { return (time_s - from_s_) * (isBrief() ? 1e6 : 1e3); }
  Plot plot(const Page& ranks) const {
    return {.x = {{"Wall time", isBrief() ? "µs" : "ms"}, 0, (*this)(from_s_ + length_s_)},
            .y = Axis::of("Rank", ranks.numbers()),
            .left_margin = 54};
  }

 private:
  bool isBrief() const { return length_s_ < 0.005; }

  double from_s_, length_s_;
};

}  // namespace

Plot instructionsPlot(const Trace& trace, const Page& ranks) {
  const std::vector<InstructionSpan>& spans = trace.instructions;
  const WallAxis axis(std::ranges::min(spans, {}, &InstructionSpan::begin_s).begin_s,
                      std::ranges::max(spans, {}, &InstructionSpan::end_s).end_s);
  Plot plot = axis.plot(ranks);
  const std::vector<std::optional<uint32_t>> rows = rowsOf(trace, ranks);

  std::vector<size_t> order;
  for (size_t i = 0; i < spans.size(); ++i) {
    if (rows[i]) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return spans[i].begin_s; });

  std::vector<size_t> bar_of(spans.size(), kNotShown);
  std::vector<std::array<double, kLowerLanes>> lane_ends(ranks.count());
  std::array<bool, kKinds.size()> seen{};
  for (const size_t i : order) {
    const InstructionSpan& span = spans[i];
    const Kind& kind = kKinds[kindOf(span)];
    const uint32_t row = rows[i].value_or(0);
    Bar bar{axis(span.begin_s), axis(span.end_s), row + kUpperTop, row + kUpperBottom,
            kind.color,         text(span.kind),  detailOf(span)};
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

Plot callsPlot(const Trace& trace, const Page& ranks) {
  constexpr size_t kMostCalls = 4000;
  const std::vector<InstructionSpan>& calls = trace.instructions;
  const std::vector<std::optional<uint32_t>> rows = rowsOf(trace, ranks);
  // Too many to draw are cut off at one time for all ranks.
  std::vector<double> ends_s;
  for (size_t i = 0; i < calls.size(); ++i) {
    if (rows[i]) ends_s.push_back(calls[i].end_s);
  }
  if (ends_s.empty()) return {.note = "These ranks made no call in this time."};
  std::ranges::sort(ends_s);
  const double last_s = ends_s[std::min(ends_s.size(), kMostCalls) - 1];
  const double first_s = std::ranges::min(calls, {}, &InstructionSpan::begin_s).begin_s;
  const WallAxis axis(std::max(first_s, 2 * ends_s[0] - last_s - kLeastLeadS), last_s);
  Plot plot = axis.plot(ranks);
  plot.key = {{"waiting for another rank's work", kWaitingColor}, {"the rest of a call", kTransferColor}};

  std::vector<size_t> bar_of(calls.size(), kNotShown);
  for (size_t i = 0; i < calls.size(); ++i) {
    const InstructionSpan& call = calls[i];
    if (!rows[i] || call.end_s > last_s) continue;
    QString detail = QString("Rank %1: %2").arg(call.rank).arg(text(call.kind));
    if (call.peer != kNoPeer) detail += QString(", with rank %1").arg(call.peer);
    detail += '\n' + formatSeconds(call.end_s - call.begin_s);
    if (call.wait_s > 0) detail += ", of which " + formatSeconds(call.wait_s) + " waiting";
    if (call.bytes > 0) detail += ", " + formatBytes(call.bytes);
    const double row = *rows[i];
    const QString name = text(call.kind).mid(4);
    bar_of[i] = plot.bars.size();
    plot.bars.push_back(
        {axis(call.begin_s), axis(call.end_s), row + 0.15, row + 0.85, kTransferColor, name, detail});
    if (call.wait_s > 0)
      plot.bars.push_back({axis(call.begin_s), axis(call.begin_s + call.wait_s), row + 0.15, row + 0.85,
                           kWaitingColor, name, detail});
  }
  for (const Dependency& message : trace.dependencies) {
    if (bar_of[message.before] != kNotShown && bar_of[message.after] != kNotShown)
      plot.links.push_back({bar_of[message.before], bar_of[message.after]});
  }
  return plot;
}

}  // namespace spikehelm::ui
