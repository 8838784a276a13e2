#include "ui/workspaces/experiment/psth_view.h"

#include <QPainter>

#include "ui/plot/activity/layers.h"
#include "ui/plot/mapping.h"
#include "ui/plot/theme.h"
#include "ui/store/rounding.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kTitleWidth = 16, kKeyHeight = 18, kLabelsHeight = 26;
constexpr size_t kMostInOneColumn = 4;
constexpr double kShownBefore = 0.25;  // of the time after the onset, when that is cut

QColor tinted(const QColor& color, int alpha) { return {color.red(), color.green(), color.blue(), alpha}; }

double middleMs(const TrialAverage& average, size_t bin) {
  return (average.edgeMs(bin) + average.edgeMs(bin + 1)) / 2;
}

// The bins that show, and one more on either side, so that the lines reach the edges.
std::vector<size_t> binsOn(const Axis& time, const TrialAverage& average) {
  std::vector<size_t> bins;
  for (size_t bin = 0; bin < average.psth.filled(); ++bin) {
    const double width_ms = average.psth.bins().width_ms(bin), middle_ms = middleMs(average, bin);
    if (middle_ms > time.low - width_ms && middle_ms < time.high + width_ms) bins.push_back(bin);
  }
  return bins;
}

void paintErrors(QPainter& painter, const Mapping& map, const TrialAverage& average, size_t row, QRgb color) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(tinted(color, 80));
  QPolygonF band;
  for (const size_t bin : binsOn(map.plot.x, average)) {
    const Psth::Rate rate = average.psth.rate(bin, row);
    if (std::isnan(rate.sem_hz)) {
      painter.drawPolygon(std::exchange(band, {}));
      continue;
    }
    const double x = map.x(middleMs(average, bin));
    band.append({x, map.y(rate.mean_hz + rate.sem_hz)});
    band.prepend({x, map.y(rate.mean_hz - rate.sem_hz)});
  }
  painter.drawPolygon(band);
}

}  // namespace

PsthView::PsthView() : Canvas("PSTH") {
  setCursor(Qt::CrossCursor);
  offerTable(this, [this] { return table(); });
}

void PsthView::setResults(std::shared_ptr<const TrialResults> results, std::vector<size_t> rows,
                          double after_ms) {
  results_ = std::move(results);
  rows_ = std::move(rows);
  time_ = {{"Time from the onset", "ms"}, 0, 0};
  for (const TrialResults::Set& set : results_->sets) {
    time_.low = std::min(time_.low, set.average.edgeMs(0));
    time_.high = std::max(time_.high, set.average.edgeMs(set.average.psth.bins().size()));
  }
  if (after_ms < time_.high) {
    time_.low = std::max(time_.low, -kShownBefore * after_ms);
    time_.high = after_ms;
  }
  update();
}

size_t PsthView::columns() const { return rows_.size() > kMostInOneColumn ? 2 : 1; }

// The lowest plot of each column has the labels of the time axis below it.
QRectF PsthView::boundsOf(size_t place) const {
  const QRectF room = bounds().adjusted(kTitleWidth, kKeyHeight, 0, -kLabelsHeight);
  const size_t lines = (rows_.size() + columns() - 1) / columns(), line = place / columns();
  const QSizeF size(room.width() / columns(), room.height() / lines);
  const QRectF cell(room.topLeft() + QPointF(place % columns() * size.width(), line * size.height()), size);
  // A plot keeps room for the title of its y axis, which these share.
  return cell.adjusted(-kTitleWidth, 0, 0, place + columns() >= rows_.size() ? kLabelsHeight - 1 : 0);
}

Plot PsthView::plotOf(size_t row, bool labelled) const {
  Plot plot{.x = time_, .left_margin = 56, .right_margin = 12};
  plot.x.labelled = labelled;
  double top_hz = 1;
  for (const TrialResults::Set& set : results_->sets) {
    Line line{.color = activity::seriesColor(plot.lines.size())};
    for (const size_t bin : binsOn(time_, set.average)) {
      const Psth::Rate rate = set.average.psth.rate(bin, row);
      line.points.emplace_back(middleMs(set.average, bin), rate.mean_hz);
      top_hz = std::fmax(top_hz, std::fmax(rate.mean_hz, rate.mean_hz + rate.sem_hz));
    }
    plot.lines.push_back(std::move(line));
  }
  top_hz = roundUp(1.02 * top_hz, {1, 1.6, 2, 3, 4, 6, 8});
  plot.y = {.high = top_hz, .ticks = {0, top_hz / 2, top_hz}};
  return plot;
}

void PsthView::paintHistogram(QPainter& painter, size_t place) const {
  const size_t row = rows_[place];
  const Plot plot = plotOf(row, place + columns() >= rows_.size());
  paintPlot(painter, boundsOf(place), plot);
  const Mapping map{plot, dataArea(plot, boundsOf(place))};
  if (!map.area.isValid()) return;
  painter.save();
  painter.setClipRect(map.area);
  const double input_ms = std::min(results_->sets[0].average.input_ms, time_.high);
  painter.fillRect(QRectF(QPointF(map.x(0), map.area.top()), QPointF(map.x(input_ms), map.area.bottom())),
                   tinted(theme().text, 22));
  painter.setPen(theme().muted);
  painter.drawLine(QLineF(map.x(0), map.area.top(), map.x(0), map.area.bottom()));
  painter.setRenderHint(QPainter::Antialiasing);
  for (size_t i = 0; i < results_->sets.size(); ++i)
    paintErrors(painter, map, results_->sets[i].average, row, plot.lines[i].color);
  painter.setFont(ui::font(Type::body, true));
  painter.setPen(theme().text);
  const QRectF inside = map.area.adjusted(4, 1, -4, 0);
  painter.drawText(inside, Qt::AlignTop | Qt::AlignLeft,
                   painter.fontMetrics().elidedText(results_->names[row], Qt::ElideRight, inside.width()));
  painter.restore();
}

void PsthView::paint(QPainter& painter) {
  if (results_->sets.empty() || rows_.empty()) {
    return paintPlot(painter, bounds(),
                     {.note = results_->sets.empty() ? results_->why_empty : "Click a row of the table."});
  }
  for (size_t place = 0; place < rows_.size(); ++place) paintHistogram(painter, place);
  painter.setFont(ui::font(Type::tick));
  double left = boundsOf(0).left() + 56;
  for (size_t i = 0; i < results_->sets.size(); ++i) {
    const TrialResults::Set& set = results_->sets[i];
    const QString words = set.name + ", " + formatCount(static_cast<int64_t>(set.average.counted), "trial");
    painter.fillRect(QRectF(left, kKeyHeight / 2 - 1, 14, 3), QColor(activity::seriesColor(i)));
    painter.setPen(theme().text);
    painter.drawText(QRectF(left + 18, 0, bounds().width(), kKeyHeight), Qt::AlignVCenter, words);
    left += painter.fontMetrics().horizontalAdvance(words) + 36;
  }
  painter.save();
  painter.setPen(theme().muted);
  painter.translate(0, bounds().bottom());
  painter.rotate(-90);
  painter.drawText(QRectF(0, 0, bounds().height(), kTitleWidth), Qt::AlignCenter, "Firing rate (spikes/s)");
  painter.restore();
}

QString PsthView::describeAt(QPointF point) const {
  for (size_t place = 0; place < rows_.size() && !results_->sets.empty(); ++place) {
    const Plot plot = plotOf(rows_[place], place + columns() >= rows_.size());
    const Mapping map{plot, dataArea(plot, boundsOf(place))};
    if (!map.area.contains(point)) continue;
    QStringList lines{results_->names[rows_[place]]};
    for (const auto& [name, tag, average, responses] : results_->sets) {
      const auto bin =
          average.psth.bins().bin_of(std::llround(std::ceil(map.xValue(point.x()) / average.dt_ms)));
      if (!bin || average.psth.trials(*bin) == 0) continue;
      const Psth::Rate rate = average.psth.rate(*bin, rows_[place]);
      lines << QString("%1, %2 to %3 ms: %4 ± %5 spikes/s in %6")
                   .arg(name, QString::number(average.edgeMs(*bin)),
                        QString::number(average.edgeMs(*bin + 1)), formatValue(rate.mean_hz),
                        formatValue(rate.sem_hz),
                        formatCount(static_cast<int64_t>(average.psth.trials(*bin)), "trial"));
    }
    return lines.join('\n');
  }
  return {};
}

Table PsthView::table() const {
  Table table{{"Trial set", results_->noun, "From (ms)", "To (ms)", "Firing rate (spikes/s)",
               "Standard error (spikes/s)", "Trials"}};
  for (const auto& [name, tag, average, responses] : results_->sets) {
    for (const size_t row : rows_) {
      for (size_t bin = 0; bin < average.psth.filled(); ++bin) {
        if (average.psth.trials(bin) == 0) continue;
        const Psth::Rate rate = average.psth.rate(bin, row);
        table.rows.push_back({name, results_->names[row], average.edgeMs(bin), average.edgeMs(bin + 1),
                              rate.mean_hz, rate.sem_hz, qulonglong{average.psth.trials(bin)}});
      }
    }
  }
  return table;
}

}  // namespace spikehelm::ui::experiment
