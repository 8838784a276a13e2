#include "ui/workspaces/load/timeline_panel.h"

#include <QComboBox>
#include <QPushButton>
#include <QWheelEvent>
#include <cmath>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/load/timeline_plot.h"

namespace spikehelm::ui {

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

TimelinePanel::TimelinePanel(Session& session)
    : session_(session),
      view_(new TimelineView(session)),
      kind_(
          makeChoice("Traced", "A few steps of the simulation, or a rebalance or switch of memory level.")) {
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
  connect(&session_, &Session::stateChanged, this, [this, again] { again->setEnabled(session_.canSteer()); });
}

void TimelinePanel::reset() {
  view_->dropZoom();
  trace_.reset();
}

void TimelinePanel::refresh() {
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

}  // namespace spikehelm::ui
