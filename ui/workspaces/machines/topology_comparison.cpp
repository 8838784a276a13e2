#include "ui/workspaces/machines/topology_comparison.h"

#include <QPainter>

#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

struct Column {
  const char* title;
  double width;  // a share of the table's
};

constexpr std::array kColumns = {Column{"Topology", 0.125},    Column{"Links", 0.105},
                                 Column{"Diameter", 0.11},     Column{"Bisection", 0.14},
                                 Column{"Busiest link", 0.13}, Column{"Store-and-forward", 0.2},
                                 Column{"Cut-through", 0.19}};
constexpr int kFirstTime = 5;
constexpr int kLines = kTopologies.size() + 1;

QStringList cellsOf(Topology topology, const TopologyRow& row) {
  QStringList cells{topologyLabel(topology)};
  if (!row.exists) return cells;
  cells << (row.links > 0 ? formatValue(row.links) : "…");
  cells << (row.figures ? formatValue(row.figures->diameter) : "…");
  cells << (row.figures ? formatBisection(row.figures->bisection) : "…");
  if (!row.totals) return cells;
  cells << formatTraffic(row.totals->busiest_bytes);
  for (const Timing& timing : row.totals->timings)
    cells << formatSeconds(timing.seconds()) +
                 (timing.seconds() > 0 ? " · " + text(name_of(timing.bottleneck())) : "");
  return cells;
}

QRectF cellOf(const QRectF& bounds, int line, int column) {
  double left = 0;
  for (int i = 0; i < column; ++i) left += kColumns.at(i).width;
  return QRectF(bounds.left() + left * bounds.width(), bounds.top() + line * bounds.height() / kLines,
                kColumns.at(column).width * bounds.width(), bounds.height() / kLines)
      .adjusted(column >= kFirstTime ? 12 : 4, 0, 0, 0);
}

void paintLine(QPainter& painter, const QRectF& bounds, int line, const QStringList& cells) {
  for (int column = 0; column < cells.size(); ++column) {
    const bool from_left = column == 0 || column >= kFirstTime;
    painter.drawText(cellOf(bounds, line, column).translated(column >= kFirstTime ? 3 : 0, 0),
                     (from_left ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter | Qt::TextDontClip,
                     cells[column]);
  }
}

Table tableOf(const TopologyComparison& comparison) {
  Table table{{"Topology", "Links", "Diameter", "Bisection at least", "Bisection at most",
               "Busiest link (bytes)", "Store-and-forward (s)", "Cut-through (s)"}};
  for (size_t i = 0; i < kTopologies.size(); ++i) {
    const TopologyRow& row = comparison.rows.at(i);
    if (!row.figures) continue;
    const Bisection& cut = row.figures->bisection;
    QVariantList cells{topologyLabel(kTopologies.at(i)), 1.0 * row.links, 1.0 * row.figures->diameter,
                       1.0 * cut.at_least, 1.0 * cut.width};
    if (row.totals)
      cells << row.totals->busiest_bytes << row.totals->timings[0].seconds()
            << row.totals->timings[1].seconds();
    cells.resize(table.columns.size());
    table.rows.push_back(cells);
  }
  return table;
}

}  // namespace

QString topologyLabel(Topology topology) {
  const QString name = text(name_of(topology)).replace('-', ' ');
  return name.left(1).toUpper() + name.mid(1);
}

QString formatBisection(const Bisection& cut) {
  return (cut.proven() ? "" : formatValue(cut.at_least) + " to ") + formatValue(cut.width);
}

TopologyComparisonView::TopologyComparisonView(std::function<void(Topology)> clicked)
    : Canvas("Comparison"), clicked_(std::move(clicked)) {
  setAccessibleName("Comparison of topologies");
  setCursor(Qt::PointingHandCursor);
  setMinimumHeight(17 * kLines);
  offerTable(this, [this] { return tableOf(comparison_); });
}

void TopologyComparisonView::setComparison(TopologyComparison comparison) {
  comparison_ = std::move(comparison);
  QStringList lines;
  for (const Topology topology : kTopologies)
    lines << cellsOf(topology, comparison_.row(topology)).join("; ");
  setAccessibleDescription(lines.join('\n'));
  update();
}

void TopologyComparisonView::paint(QPainter& painter) {
  const QRectF bounds = this->bounds();
  double longest_s = 0;
  for (const TopologyRow& row : comparison_.rows) {
    if (row.totals)
      longest_s = std::max(longest_s, row.totals->timing(Switching::store_and_forward).seconds());
  }
  QStringList titles;
  for (const Column& column : kColumns) titles << column.title;
  painter.setFont(ui::font(bounds.width() < 640 ? Type::tick : Type::body));
  painter.setPen(theme().muted);
  paintLine(painter, bounds, 0, titles);
  for (int line = 1; line < kLines; ++line) {
    const TopologyRow& row = comparison_.rows.at(line - 1);
    const Topology topology = kTopologies.at(line - 1);
    const QRectF first = cellOf(bounds, line, 0);
    if (topology == comparison_.selected)
      painter.fillRect(QRectF(bounds.left(), first.top(), bounds.width(), first.height()), theme().control);
    for (int i = 0; row.totals && longest_s > 0 && i < std::ssize(kSwitchings); ++i) {
      QRectF bar = cellOf(bounds, line, kFirstTime + i).translated(3, 0);
      bar.setTop(bar.bottom() - 2);  // below the text, which it would otherwise cut in two
      bar.setWidth((cellOf(bounds, line, kFirstTime + 1).width() - 5) * row.totals->timings.at(i).seconds() /
                   longest_s);
      painter.fillRect(bar, theme().accent);
    }
    painter.setPen(!row.exists                        ? theme().muted
                   : topology == comparison_.selected ? theme().accent
                                                      : theme().text);
    paintLine(painter, bounds, line, cellsOf(topology, row));
    if (!row.exists) {
      painter.drawText(cellOf(bounds, line, 1).translated(12, 0), Qt::AlignVCenter | Qt::TextDontClip,
                       "Needs a power of two of nodes");
    }
  }
}

void TopologyComparisonView::clickAt(QPointF point) {
  const int line = qFloor(point.y() * kLines / bounds().height());
  if (line > 0 && line < kLines) clicked_(kTopologies.at(line - 1));
}

}  // namespace spikehelm::ui
