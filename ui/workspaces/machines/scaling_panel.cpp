#include "ui/workspaces/machines/scaling_panel.h"

#include <QComboBox>
#include <cmath>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/machines/topology_comparison.h"

namespace spikehelm::ui {
namespace {

const QString kTitle = "Scaling of this model (modelled)";

// `shown` turns a speed-up on a number of nodes into what the y axis says.
Plot scalingPlot(const std::vector<ScalingPoint>& points, const QString& x_name,
                 double (*shown)(double speedup, uint32_t nodes)) {
  Plot plot{.x = {{x_name, "nodes"}, 1, static_cast<double>(points.back().nodes)},
            .left_margin = 50,
            .right_margin = 74};
  plot.x.logarithmic = true;
  for (uint32_t nodes = 1; nodes <= points.back().nodes; nodes *= 8) plot.x.ticks.push_back(nodes);
  const auto add = [&](const char* name, const QColor& color, double ScalingPoint::*speedup,
                       Qt::PenStyle stroke) {
    Line& line = plot.lines.emplace_back(Line{.name = name, .color = color.rgb(), .stroke = stroke});
    for (const ScalingPoint& point : points)
      line.points.emplace_back(point.nodes, shown(point.*speedup, point.nodes));
  };
  add("No serial", theme().good, &ScalingPoint::speedup_without_serial, Qt::DotLine);
  add("Amdahl", theme().warning, &ScalingPoint::amdahl, Qt::DashLine);
  add("Predicted", theme().accent, &ScalingPoint::speedup, Qt::SolidLine);
  return plot;
}

QString summaryOf(const Scaling& scaling) {
  const ScalingPoint best = std::ranges::max(scaling.strong, {}, &ScalingPoint::speedup);
  return QString("Fastest on %1, at %2× one core. Rank 0's serial writing of frames is %3% of the work.")
      .arg(formatCount(best.used_nodes, "node"), formatValue(best.speedup),
           formatValue(100 * scaling.serial_fraction));
}

Plot strongScalingPlot(const Scaling& scaling) {
  Plot plot = scalingPlot(scaling.strong, "Strong scaling", [](double speedup, uint32_t) { return speedup; });
  plot.y = {{"Speed-up"}, 1, 10};
  plot.y.logarithmic = true;
  for (const Line& line : plot.lines) {
    for (const QPointF& point : line.points) {
      plot.y.low = std::min(plot.y.low, std::pow(10, std::floor(std::log10(point.y()) + 1e-9)));
      plot.y.high = std::max(plot.y.high, niceAbove(point.y()));
    }
  }
  return plot;
}

Plot weakScalingPlot(const Scaling& scaling) {
  Plot plot = scalingPlot(scaling.weak, "Weak scaling",
                          [](double speedup, uint32_t nodes) { return 100 * speedup / nodes; });
  plot.y = {{"Efficiency", "%"}, 0, 100};
  for (const QPointF& point : plot.lines[0].points) plot.y.high = std::max(plot.y.high, point.y());
  plot.y.ticks = {0, 25, 50, 75, 100};
  return plot;
}

}  // namespace

ScalingPanel::ScalingPanel()
    : switching_(makeChoice("Switching", "How messages pass through the nodes and switches on their way.")),
      strong_(new PlotView("Strong scaling")),
      weak_(new PlotView("Weak scaling")),
      summary_(new TextLine("Scaling summary")) {
  for (const char* name : Names<Switching>::all) switching_->addItem(name, name);
  switching_->setCurrentIndex(static_cast<int>(options_.switching));
  connect(switching_, &QComboBox::activated, this, [this](int index) {
    options_.switching = kSwitchings.at(index);
    start();
  });
  summary_->setToolTip(
      asTooltip("Amdahl is the bound that this serial part alone sets. No serial is the prediction if that "
                "part took no time."));
  addBesideTitle(switching_);
  addView(widgetWith(makeRow({strong_, weak_})));
  addView(summary_, 0);
  start();
}

void ScalingPanel::predict(std::shared_ptr<const RunProfile> profile, Topology topology,
                           const LinkCosts& costs) {
  const ScalingOptions options{topology, options_.switching, costs};
  if (profile == profile_ && options == options_) return;
  profile_ = std::move(profile);
  options_ = options;
  start();
}

void ScalingPanel::showNote(const QString& note) {
  working_ = false;
  strong_->setPlot({.note = note});
  weak_->setPlot({.note = " "});
  summary_->setText({});
}

void ScalingPanel::start() {
  describe(kTitle, topologyLabel(options_.topology) +
                       "; a node is one core. Weak scaling grows the model with the nodes.");
  worker_.cancel();
  if (!profile_) return showNote("The run has measured nothing yet.");
  if (strong_->plot().lines.empty()) showNote(" ");
  working_ = true;
  summary_->setText("Working it out…", theme().muted);
  worker_.start([this, profile = profile_, options = options_](const BackgroundWorker::Job& job) {
    try {
      job.deliver([this, scaling = predict_scaling(*profile, options, job.stop)] {
        working_ = false;
        strong_->setPlot(strongScalingPlot(scaling));
        weak_->setPlot(weakScalingPlot(scaling));
        summary_->setText(summaryOf(scaling));
      });
    } catch (const std::exception& error) {
      job.deliver([this, why = text(error_text(error))] { showNote("No prediction: " + why + '.'); });
    }
  });
}

}  // namespace spikehelm::ui
