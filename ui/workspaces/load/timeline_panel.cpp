#include <QComboBox>
#include <QPushButton>
#include <QWheelEvent>
#include <cmath>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/load/panels.h"
#include "ui/workspaces/load/timeline_plots.h"

namespace spikehelm::ui {
namespace {

// Zooms its own axis of wall time with the wheel.
class TimelineView : public PagedBars {
 public:
  TimelineView(const QString& name, Session& session)
      : PagedBars(name, 12, [&session](uint32_t rank, const Bar*) { session.toggleRank(rank); }) {}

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
  TimelinePanel(Session& session, bool is_program)
      : session_(session),
        noun_(is_program ? "Calls" : "Instructions"),
        view_(new TimelineView(noun_, session)) {
    kind_->addItem("Steps", "steps");
    kind_->addItem("Change of plan", "change");
    addBesideTitle(kind_);
    addBesideTitle(again_);
    addView(view_);
    kind_->setHidden(is_program);
    connect(kind_, &QComboBox::activated, this, [this] {
      reset();
      session_.refreshViews();
      session_.publish();
    });
    connect(again_, &QPushButton::clicked, this, [this] {
      reset();
      kind_->setCurrentIndex(0);
      session_.requestNow(session_.focus().cursor_ms ? fmt::format("trace at={:.3f}", session_.cursorMs())
                                                     : "trace");
    });
    connect(&session_, &Session::stateChanged, this, [this] {
      again_->setEnabled(session_.canSteer());
      again_->setText(session_.focus().cursor_ms ? "Trace at cursor" : "Trace now");
    });
  }

  void showRun() override { reset(); }

  void refresh(const LoadView& view) override {
    const History& history = *session_.history();
    const Focus& focus = session_.focus();
    const bool changes_plan = kind_->currentIndex() == 1, is_program = history.run().is_program;
    if (std::exchange(cursor_ms_, focus.cursor_ms) != focus.cursor_ms) reset();
    const double time_ms = focus.zoom && !focus.cursor_ms ? focus.zoom->middle() : session_.cursorMs();
    const auto nearest = history.traces().nearest(time_ms, changes_plan);
    // A program has a trace in every frame, and nobody could read twenty a second.
    const bool holds =
        view_->isZoomed() || (is_program && session_.isLive() && !focus.cursor_ms && nearest_ && nearest &&
                              std::abs(nearest->time_ms - nearest_->time_ms) < kHeldMs);
    const bool is_new = !holds && std::exchange(nearest_, nearest) != nearest;
    if (is_new)
      trace_ = is_program ? history.traces().leadingTo(time_ms, kCallsOfRank * history.run().ranks) : nearest;
    const bool has_same_rows =
        std::exchange(rows_, {focus.rank, view.order}) == std::pair(focus.rank, view.order);
    if (trace_ && !is_new && has_same_rows) return;

    QString explanation = is_program
                              ? "Gaps are work outside MPI, and lines are messages. Scroll to zoom and hold."
                              : "Lines are dependencies, and gaps are waiting. Scroll to zoom and hold.";
    if (!trace_) {
      describe(noun_, explanation);
      return view_->setNote(changes_plan ? "No change of plan has been traced."
                                         : "Nothing has been traced yet.");
    }
    if (trace_->dropped_calls > 0)
      explanation = formatCount(static_cast<int64_t>(trace_->dropped_calls), "more call") +
                    " in these 50 ms were counted, but not traced. Scroll to zoom.";
    describe(noun_ + " at " + formatModelTime(trace_->time_ms), explanation);
    view_->setNeedsLabels(view.order == RankOrder::around_selected);
    view_->setRows(view.ranks, view.of_interest, focus.rank, [trace = trace_, is_program](const Page& ranks) {
      return is_program ? callsPlot(*trace, ranks) : instructionsPlot(*trace, ranks);
    });
  }

 private:
  static constexpr double kHeldMs = 1000;
  static constexpr size_t kCallsOfRank = 12;

  // The zoom holds a trace on show, so both are dropped.
  void reset() {
    view_->dropZoom();
    nearest_ = trace_ = nullptr;
  }

  Session& session_;
  QString noun_;
  TimelineView* view_;
  QComboBox* kind_ =
      makeChoice("Traced", "A few steps of the simulation, or a rebalance or switch of memory level.");
  QPushButton* again_ =
      makeButton("Trace at cursor", "Trace now",
                 "Traces the next few steps, or fetches those at the cursor while they are still kept.");
  std::shared_ptr<const Trace> nearest_, trace_;
  std::optional<double> cursor_ms_;
  std::pair<std::optional<uint32_t>, RankOrder> rows_;
};

}  // namespace

LoadPanel* makeTimelinePanel(Session& session, bool is_program) {
  return new TimelinePanel(session, is_program);
}

}  // namespace spikehelm::ui
