#include <QComboBox>
#include <QPushButton>
#include <QWheelEvent>
#include <array>
#include <cmath>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/load/paged_bars.h"
#include "ui/workspaces/load/panels.h"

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

// A row for each rank, over wall time from the trace's first instruction. Its upper lane has what the rank
// does in turn, and its lower lanes what is in flight meanwhile.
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

// Zooms its own axis of wall time with the wheel.
class TimelineView : public PagedBars {
 public:
  explicit TimelineView(Session& session)
      : PagedBars("Instructions", 22, [&session](uint32_t rank, const Bar*) { session.toggleRank(rank); }) {}

  bool isZoomed() const { return zoom_.has_value(); }
  void dropZoom() { zoom_.reset(); }

  void setPlot(Plot plot) override {
    whole_ = plot.x.high;
    if (zoom_) std::tie(plot.x.low, plot.x.high) = *zoom_;
    PagedBars::setPlot(std::move(plot));
  }

 protected:
  void wheelEvent(QWheelEvent* event) override {
    constexpr double kDeepest = 1e-5;
    const Mapping map = mapping();
    if (plot().bars.empty() || !map.area.contains(event->position())) return PagedBars::wheelEvent(event);
    const double shown = plot().x.high - plot().x.low;
    const double length =
        std::clamp(shown * std::pow(0.998, event->angleDelta().y()), kDeepest * whole_, whole_);
    const double pivot = map.xValue(event->position().x());
    const double low = std::clamp(pivot - (pivot - plot().x.low) * length / shown, 0.0, whole_ - length);
    zoom_ = length < whole_ ? std::optional(std::pair(low, low + length)) : std::nullopt;
    Plot zoomed = plot();
    zoomed.x.low = low;
    zoomed.x.high = low + length;
    PagedBars::setPlot(std::move(zoomed));
  }

 private:
  double whole_ = 1;
  std::optional<std::pair<double, double>> zoom_;
};

class TimelinePanel : public LoadPanel {
 public:
  explicit TimelinePanel(Session& session)
      : session_(session),
        view_(new TimelineView(session)),
        kind_(makeChoice("Traced",
                         "A few steps of the simulation, or a rebalance or switch of memory level.")) {
    kind_->addItem("Steps", "steps");
    kind_->addItem("Change of plan", "change");
    auto* again =
        makeButton("Trace now", "Trace now", "Traces the next few steps. A paused run must step first.");
    addBesideTitle(kind_);
    addBesideTitle(again);
    addView(view_);
    connect(kind_, &QComboBox::activated, this, [this] {
      reset();
      refresh();
    });
    connect(again, &QPushButton::clicked, this, [this] {
      reset();
      kind_->setCurrentIndex(0);
      session_.request("trace");
    });
    connect(&session_, &Session::stateChanged, this,
            [this, again] { again->setEnabled(session_.canSteer()); });
  }

  void showRun() override { reset(); }

  void refresh() override {
    const Focus& focus = session_.focus();
    const bool changes_plan = kind_->currentIndex() == 1;
    if (std::exchange(cursor_ms_, focus.cursor_ms) != focus.cursor_ms) reset();
    const auto trace =
        view_->isZoomed() ? trace_ : session_.history()->traces().nearest(session_.cursorMs(), changes_plan);
    const bool same_rank = std::exchange(rank_, focus.rank) == focus.rank;
    if (trace && trace == trace_ && same_rank) return;
    trace_ = trace;

    const QString explanation = "Lines are dependencies, and gaps are waiting. Scroll to zoom and hold.";
    if (!trace) {
      describe("Instructions", explanation);
      return view_->setNote(changes_plan ? "No change of plan has been traced." : "No step has been traced.");
    }
    describe("Instructions at " + formatModelTime(trace->time_ms), explanation);
    view_->setRows(session_.history()->run().ranks, focus.rank.value_or(0), focus.rank,
                   [trace](Page ranks) { return timelinePlot(*trace, ranks); });
  }

 private:
  // The zoom holds a trace on show, so both are dropped.
  void reset() {
    view_->dropZoom();
    trace_.reset();
  }

  Session& session_;
  TimelineView* view_;
  QComboBox* kind_;
  std::shared_ptr<const Trace> trace_;
  std::optional<double> cursor_ms_;
  std::optional<uint32_t> rank_;
};

}  // namespace

LoadPanel* makeTimelinePanel(Session& session) { return new TimelinePanel(session); }

}  // namespace spikehelm::ui
