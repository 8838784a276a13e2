#include "ui/workspaces/experiment/branch_tree.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>

#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/experiment/compare_figures.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kLeastRowHeight = 21, kAxisHeight = 40, kLabelHeight = 14;
constexpr size_t kMostChangesRead = 8;

// What was done in a line, with `word` for each command.
QStringList changesInWords(const std::optional<std::vector<Outcome>>& changes, size_t most,
                           const std::function<QString(const Outcome&)>& word) {
  if (!changes) return {"commands not known"};
  if (changes->empty()) return {"no change"};
  QStringList words;
  for (const Outcome& change : *changes | std::views::take(most)) words << word(change);
  if (changes->size() > most) words << "…";
  return words;
}

QString timedCommand(const Outcome& change) {
  return formatModelTime(change.time_ms) + ": " + text(change.command);
}

}  // namespace

BranchTree::BranchTree(Session& session) : PlotView("Branches"), session_(session) {
  setCursor(Qt::PointingHandCursor);
  offerTable(this, [this] { return table(); });
}

// A line grows from the last one before it that began earlier.
std::vector<BranchTree::Row> BranchTree::rowsOf(size_t first, size_t count) const {
  const Lines& lines = session_.lines();
  const std::vector<LineId> all = lines.all();
  std::vector<Row> rows;
  for (size_t place = first; place < first + count; ++place) {
    Row row{all[place], lines.ownTime(all[place]), {}, lines.changes(all[place])};
    for (size_t before = place; before > 0 && row.line != kOtherRun && !row.parent; --before) {
      if (before == 1 || lines.ownTime(all[before - 1]).from_ms < row.time.from_ms) row.parent = before - 1;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

void BranchTree::refresh() {
  const Lines& lines = session_.lines();
  const std::vector<LineId> all = lines.all();
  line_count_ = all.size();
  const auto room = static_cast<size_t>(std::max(1.0, (height() - kAxisHeight) / kLeastRowHeight));
  const size_t count = std::min(room, line_count_);
  scrolled_back_ = std::min(scrolled_back_, line_count_ - count);
  first_ = line_count_ - count - scrolled_back_;
  rows_ = rowsOf(first_, count);

  double end_ms = 1;
  for (const LineId line : all) end_ms = std::max(end_ms, lines.ownTime(line).to_ms);
  QStringList names;
  for (const Row& row : rows_) names << lines.name(row.line);
  setPlot({.x = timeAxis({0, end_ms}),
           .y = Axis::of({}, names),
           .cursor = session_.focus().cursor_ms,
           .right_margin = 18});
}

Table BranchTree::table() const {
  Table table{{"Line", "Grows from", "From (ms)", "To (ms)", "Commands"}};
  if (session_.latest() == nullptr) return table;
  const Lines& lines = session_.lines();
  const std::vector<LineId> all = lines.all();
  for (const Row& row : rowsOf(0, all.size())) {
    table.rows.push_back({lines.name(row.line), row.parent ? lines.name(all[*row.parent]) : QVariant(),
                          row.time.from_ms, row.time.to_ms,
                          changesInWords(row.changes, SIZE_MAX / 2, timedCommand).join("; ")});
  }
  return table;
}

void BranchTree::paint(QPainter& painter) {
  PlotView::paint(painter);
  if (rows_.empty() || !mapping().area.isValid()) return;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(ui::font(Type::tick));
  // From the last row up, so that no fork's line crosses a label.
  for (size_t place = rows_.size(); place-- > 0;) paintRow(painter, place);
  painter.restore();
}

void BranchTree::paintRow(QPainter& painter, size_t place) const {
  const Mapping map = mapping();
  const Row& row = rows_[place];
  const auto heightOf = [&](size_t shown) { return map.y(shown + 0.5) + 6; };  // the label goes above
  const double y = heightOf(place), left = map.x(row.time.from_ms), right = map.x(row.time.to_ms);
  if (row.parent) {
    painter.setPen(QPen(theme().muted, 1.2));
    painter.drawLine(
        QLineF(left, *row.parent >= first_ ? heightOf(*row.parent - first_) : map.area.top(), left, y));
  }
  const LinePair chosen = session_.lines().chosen();
  const QColor color = row.line == chosen.shown       ? shownColor()
                       : row.line == chosen.reference ? referenceColor()
                                                      : theme().muted;
  painter.setPen(QPen(color, color == theme().muted ? 2 : 3.5, Qt::SolidLine, Qt::RoundCap));
  painter.drawLine(QLineF(left, y, std::max(right, left + 1), y));
  painter.setPen(QPen(theme().well, 1));
  painter.setBrush(theme().text);
  if (row.changes) {
    for (const Outcome& change : *row.changes) painter.drawEllipse(QPointF(map.x(change.time_ms), y), 3, 3);
  }

  // The label begins at the first command, or as near to it as it fits.
  const QString label =
      painter.fontMetrics().elidedText(changesInWords(row.changes, kMostChangesRead, markLabel).join(", "),
                                       Qt::ElideRight, qFloor(map.area.width()) - 8);
  const double width = painter.fontMetrics().horizontalAdvance(label) + 2;
  const double wanted =
      (row.changes && !row.changes->empty() ? map.x(row.changes->front().time_ms) : left) + 5;
  const QRectF box(std::min(wanted, map.area.right() - width), y - kLabelHeight - 2, width, kLabelHeight);
  painter.fillRect(box, theme().well);
  painter.setPen(row.changes && !row.changes->empty() ? theme().text : theme().muted);
  painter.drawText(box, Qt::TextSingleLine, label);
}

const BranchTree::Row* BranchTree::rowAt(QPointF point) const {
  const std::optional<uint32_t> place = mapping().rowAt(point.y());
  return place && *place < rows_.size() ? &rows_[*place] : nullptr;
}

QString BranchTree::describeAt(QPointF point) const {
  const Row* row = rowAt(point);
  if (row == nullptr) return {};
  return QString("%1, from %2 to %3\n%4")
      .arg(plot().y.categories[row - rows_.data()], formatModelTime(row->time.from_ms),
           formatModelTime(row->time.to_ms),
           changesInWords(row->changes, kMostChangesRead, timedCommand).join('\n'));
}

void BranchTree::clickAt(QPointF point) {
  if (const Row* row = rowAt(point)) session_.lines().chooseReference(row->line);
}

void BranchTree::contextMenuEvent(QContextMenuEvent* event) {
  const Row* row = rowAt(event->pos());
  if (row == nullptr) return;
  auto* menu = new QMenu(this);
  nameWidget(menu, "Line menu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("Compare this line with the reference", this,
                  [this, line = row->line] { session_.lines().chooseShown(line); });
  menu->addAction("Make this line the reference", this,
                  [this, line = row->line] { session_.lines().chooseReference(line); });
  menu->popup(event->globalPos());
}

void BranchTree::wheelEvent(QWheelEvent* event) {
  if (rows_.empty() || event->angleDelta().y() == 0) return;
  scrolled_back_ = event->angleDelta().y() > 0 ? scrolled_back_ + 1 : std::max<size_t>(scrolled_back_, 1) - 1;
  refresh();
}

void BranchTree::resizeEvent(QResizeEvent* /*event*/) {
  if (!rows_.empty()) session_.refreshViews();
}

}  // namespace spikehelm::ui::experiment
