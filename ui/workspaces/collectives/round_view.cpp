#include "ui/workspaces/collectives/round_view.h"

#include <fmt/format.h>

#include <QPainter>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

constexpr double kLine = 16, kTitle = 19, kRankLabels = 24;
constexpr double kTallestRow = 56, kLeastRowForText = 11;
constexpr int kBracketLines = 3;
constexpr double kFaint = 0.55;  // the opacity of what takes no part in the round

struct Layout {
  Layout(const RoundFigure& figure, const QRectF& bounds)
      : slot_count(figure.states[0][0].size()),
        rows(bounds.adjusted(kRankLabels, (figure.title.isEmpty() ? 0 : kTitle) + 3 * kLine + 4, -1,
                             figure.brackets.isEmpty() ? -1 : -kBracketLines * kLine - 2)),
        row(std::min(rows.height() / figure.ranks, kTallestRow)) {
    const double widest = slot_count > 1                    ? slot_count * kTallestRow
                          : reduces(figure.spec.collective) ? 260
                                                            : 44;
    buffer = std::min(widest, rows.width() * (figure.columns == 2 ? 0.38 : 0.36 / figure.columns));
    stride = (rows.width() - buffer) / (figure.columns - 1);
    rows.setHeight(row * figure.ranks);
  }

  double middle(uint32_t rank) const { return rows.top() + (rank + 0.5) * row; }

  QRectF block(size_t column, uint32_t rank, uint32_t slot) const {
    const double width = buffer / slot_count, height = row >= 5 ? row - std::max(1.0, 0.14 * row) : row;
    return {rows.left() + column * stride + slot * width, middle(rank) - height / 2,
            width >= 5 ? width - 1 : width, height};
  }

  QLineF path(size_t column, const RecordedMessage& message) const {
    const double left = rows.left() + column * stride;
    return {left + buffer + 1, middle(message.sender), left + stride - 1, middle(message.receiver)};
  }

  size_t slot_count;
  QRectF rows;
  double row, buffer = 0, stride = 0;
};

bool concerns(const RoundFigure& figure, const RecordedMessage& message) {
  return !figure.selected_rank || figure.selected_rank == message.sender ||
         figure.selected_rank == message.receiver;
}

void paintLine(QPainter& painter, QRectF& box, const QString& words, const QColor& color,
               double height = kLine) {
  painter.setPen(color);
  painter.drawText(QRectF(box.topLeft(), QSizeF(box.width(), height)), Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(words, Qt::ElideRight, qFloor(box.width())));
  box.setTop(box.top() + height);
}

void paintHeading(QPainter& painter, QRectF box, const RoundFigure& figure) {
  for (const Type size : {Type::title, Type::body, Type::tick}) {
    painter.setFont(font(size, true));
    if (painter.fontMetrics().horizontalAdvance(figure.title) < box.width()) break;
  }
  if (!figure.title.isEmpty()) paintLine(painter, box, figure.title, theme().text, kTitle);
  painter.setFont(font(Type::body));
  paintLine(painter, box, figure.counts, theme().text);
  paintLine(painter, box, figure.check,
            std::array{theme().muted, theme().good, theme().problem}.at(static_cast<size_t>(figure.verdict)));
  paintLine(painter, box, figure.caption, figure.in_flight ? theme().accent : theme().muted);
}

void paintRankLabels(QPainter& painter, const Layout& layout, const RoundFigure& figure) {
  const uint32_t stride = qCeil(kLeastRowForText / layout.row);
  for (uint32_t rank = 0; rank < figure.ranks; ++rank) {
    const QRectF box(layout.rows.left() - kRankLabels, layout.middle(rank) - kLine / 2, kRankLabels - 4,
                     kLine);
    if (rank == figure.selected_rank) {
      painter.fillRect(QRectF(box.left(), layout.middle(rank) - layout.row / 2,
                              layout.rows.width() + kRankLabels, layout.row),
                       theme().line);
    }
    painter.setPen(theme().text);
    if (rank % stride == 0)
      painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, QString::number(rank));
  }
}

// Paints a stripe for each rank whose value the block includes. If stripes would be too thin, the block fills
// up with the number of those ranks.
void paintOrigins(QPainter& painter, QRectF box, const Content& content, uint32_t ranks) {
  const size_t count = content.origins.size();
  if (count > 1 && box.width() < ranks) {
    const double share = static_cast<double>(count) / ranks;
    box.width() > box.height() ? box.setWidth(share * box.width())
                               : box.setTop(box.bottom() - share * box.height());
    return painter.fillRect(box, count == ranks ? theme().good : theme().accent);
  }
  const double width = box.width() / count;
  for (size_t i = 0; i < count; ++i) {
    painter.fillRect(QRectF(box.left() + i * width, box.top(), width, box.height()),
                     rankColor(content.origins[i], ranks));
  }
}

// The painter's opacity is for the colours alone, and is reset.
void paintBlock(QPainter& painter, const QRectF& box, const RoundFigure& figure, const Content& content,
                uint32_t slot) {
  const auto parts = static_cast<uint32_t>(figure.states[0][0].size());
  figure.spec.collective == Collective::broadcast&& parts > 1
      ? painter.fillRect(box, rankColor(slot, parts))
      : paintOrigins(painter, box, content, figure.ranks);
  painter.setOpacity(1);
  const double least_width = reduces(figure.spec.collective) ? std::max(20U, figure.ranks) : 9;
  if (box.height() < kLeastRowForText - 1 || box.width() < least_width) return;
  const auto fits = [&](const QString& words) {
    return painter.fontMetrics().horizontalAdvance(words) < box.width();
  };
  QString label = !figure.brackets.isEmpty() ? withBrackets(content) : QString();
  if (label.isEmpty() || !fits(label)) label = blockLabel(figure, content, slot);
  // Ranks are numbered in all blocks or in none.
  if (!fits(reduces(figure.spec.collective) ? label : QString::number(std::max(figure.ranks, parts) - 1)))
    return;
  painter.setPen(Qt::black);
  painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, label);
}

// By rank and slot: what leaves the last state but one, and what arrives in the last.
std::vector<bool> brightBlocks(const Layout& layout, const RoundFigure& figure, size_t column) {
  const bool dims = figure.in_flight && figure.columns == 2;
  std::vector<bool> bright(figure.ranks * layout.slot_count, !dims);
  if (!dims) return bright;
  for (const Arrow& arrow : figure.arrows.back()) {
    if (!concerns(figure, arrow.message)) continue;
    const uint32_t rank = column == 0 ? arrow.message.sender : arrow.message.receiver;
    arrow.blocks.for_each(layout.slot_count,
                          [&](uint32_t slot) { bright[rank * layout.slot_count + slot] = true; });
  }
  return bright;
}

void paintColumn(QPainter& painter, const Layout& layout, const RoundFigure& figure, size_t column) {
  const std::vector<bool> bright = brightBlocks(layout, figure, column);
  const bool awaited = figure.in_flight && figure.progress < 1 && column + 1 == figure.states.size();
  const bool known = column < figure.states.size();
  const size_t state = awaited ? column - 1 : column;
  for (uint32_t rank = 0; rank < figure.ranks; ++rank) {
    for (uint32_t slot = 0; slot < layout.slot_count; ++slot) {
      const QRectF box = layout.block(column, rank, slot);
      painter.fillRect(box, known ? theme().control : theme().well);
      if (!known || figure.states[state][rank][slot].origins.empty()) continue;
      painter.setOpacity(bright[rank * layout.slot_count + slot] ? 1 : kFaint);
      paintBlock(painter, box, figure, figure.states[state][rank][slot], slot);
    }
  }
}

void paintArrow(QPainter& painter, const QLineF& line, const QColor& color, double width, double head) {
  if (line.length() < head) return;
  const QPointF along = (line.p2() - line.p1()) * (head / line.length()), neck = line.p2() - along;
  const QPointF across(-0.45 * along.y(), 0.45 * along.x());
  painter.setPen(QPen(color, width, Qt::SolidLine, Qt::FlatCap));
  painter.drawLine(line.p1(), neck);
  painter.setPen(Qt::NoPen);
  painter.setBrush(color);
  painter.drawPolygon(QPolygonF({line.p2(), neck + across, neck - across}));
}

void paintArrows(QPainter& painter, const Layout& layout, const RoundFigure& figure, size_t column) {
  const std::vector<Arrow>& arrows = figure.arrows[column];
  const bool present = figure.in_flight && column + 1 == figure.arrows.size();
  const bool crowded = arrows.size() > 300;  // smooth lines would take long, and merge into one patch
  const double head = std::clamp(0.5 * layout.row, 4.0, 8.0);
  painter.setRenderHint(QPainter::Antialiasing, !crowded);
  for (const Arrow& arrow : arrows) {
    const bool stands_out = concerns(figure, arrow.message) && (present || figure.columns > 2);
    if (crowded && figure.selected_rank && !stands_out) continue;
    QColor color = figure.columns == 2 ? legible(rankColor(arrow.message.sender, figure.ranks))
                   : present           ? theme().accent
                                       : theme().muted;
    color.setAlphaF(stands_out ? 1 : 0.25F);
    QLineF line = layout.path(column, arrow.message);
    if (present) line.setP2(line.pointAt(figure.progress));
    const double width = std::min(1.3 + 0.5 * std::log2(std::max(arrow.blocks.count, 1U)), 0.4 * head);
    paintArrow(painter, line, color, crowded ? 0 : width, head);
  }
}

void paintCycle(QPainter& painter, const QRectF& box, const std::vector<uint32_t>& cycle) {
  const auto count = static_cast<double>(cycle.size());
  const double radius = std::min(std::min(box.width(), box.height()) / 2 - 18, 170.0);
  if (radius <= 0) return;
  const double dot = std::min(15.0, 0.55 * radius * std::sin(M_PI / std::max(count, 2.0)));
  const auto place = [&](size_t i) {
    const double angle = 2 * M_PI * static_cast<double>(i) / count;
    return box.center() + radius * QPointF(std::sin(angle), -std::cos(angle));
  };
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(font(dot < 12 ? Type::tick : Type::body));
  for (size_t i = 0; i < cycle.size(); ++i) {
    const QLineF between(place(i), place(i + 1));
    if (const double gap = (dot + 1) / between.length(); cycle.size() > 1)
      paintArrow(painter, {between.pointAt(gap), between.pointAt(1 - gap)}, theme().problem, 1.8,
                 std::min(dot, 8.0));
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().control);
    painter.drawEllipse(place(i), dot, dot);
    painter.setPen(theme().text);
    if (dot >= 7)
      painter.drawText(QRectF(place(i), QSizeF()), Qt::AlignCenter | Qt::TextDontClip,
                       QString::number(cycle[i]));
  }
  painter.setFont(font(Type::title, true));
  painter.setPen(theme().problem);
  if (cycle.size() > 2) painter.drawText(box, Qt::AlignCenter, "Deadlock");
}

void paintBrackets(QPainter& painter, const QRectF& bounds, const Layout& layout, const QString& brackets) {
  const QRectF box(bounds.left(), layout.rows.bottom() + 3, bounds.width(), kBracketLines * kLine);
  painter.setFont(font(Type::body));
  painter.setPen(theme().text);
  const int room = qFloor(kBracketLines * (box.width() - 24));  // wrapping wastes some of each line
  painter.drawText(box, Qt::TextWordWrap, painter.fontMetrics().elidedText(brackets, Qt::ElideMiddle, room));
}

QString describeBlock(const RoundFigure& figure, const Content& content, uint32_t rank, uint32_t slot) {
  const Collective collective = figure.spec.collective;
  const QString holds = QString("Rank %1 holds ").arg(rank);
  if (content.origins.empty()) return holds + "nothing here";
  if (figure.source == Experiment::Source::program || collective == Collective::barrier) {
    return text(fmt::format("Rank {} has heard from rank{} {}", rank, content.origins.size() > 1 ? "s" : "",
                            fmt::join(content.origins, ", ")));
  }
  if (reduces(collective)) return holds + withBrackets(content);
  if (collective == Collective::scatter) return holds + QString("the block for rank %1").arg(slot);
  const QString from = holds + QString("the block from rank %1").arg(content.origins[0]);
  return collective == Collective::alltoall ? from + " for rank " + blockLabel(figure, content, slot) : from;
}

QString describeArrow(const Layout& layout, const RoundFigure& figure, size_t column, QPointF point) {
  const auto distance = [&](const Arrow& arrow) {
    const QLineF line = layout.path(column, arrow.message);
    const QPointF offset = point - line.p1();
    return std::abs(offset.x() * line.dy() - offset.y() * line.dx()) / line.length();
  };
  const auto nearest = std::ranges::min_element(figure.arrows[column], {}, distance);
  if (nearest == figure.arrows[column].end() || !(distance(*nearest) <= 5)) return {};
  const RecordedMessage& message = nearest->message;
  QString what = text(fmt::format("Round {}: rank {} sent {} to rank {}", message.round, message.sender,
                                  format_bytes(message.bytes), message.receiver));
  if (message.received_s == 0) return what;
  return what + QString("\nSent at %1, received at %2 (measured)")
                    .arg(formatSeconds(message.sent_s), formatSeconds(message.received_s));
}

}  // namespace

void paintRounds(QPainter& painter, const QRectF& bounds, const RoundFigure& figure) {
  painter.save();
  paintHeading(painter, bounds, figure);
  if (!figure.cycle.empty()) {
    paintCycle(painter, bounds.adjusted(0, kTitle + 3 * kLine, 0, 0), figure.cycle);
  } else if (figure.states.empty()) {
    painter.setFont(font(Type::body));
    painter.setPen(theme().muted);
    painter.drawText(bounds, Qt::AlignCenter | Qt::TextWordWrap, figure.note);
  } else if (const Layout layout(figure, bounds); layout.rows.isValid()) {
    painter.setFont(font(Type::tick));
    paintRankLabels(painter, layout, figure);
    for (size_t column = 0; column < figure.columns; ++column) paintColumn(painter, layout, figure, column);
    for (size_t column = 0; column < figure.arrows.size(); ++column)
      paintArrows(painter, layout, figure, column);
    paintBrackets(painter, bounds, layout, figure.brackets);
  }
  painter.restore();
}

std::optional<uint32_t> rankAt(const RoundFigure& figure, const QRectF& bounds, QPointF point) {
  if (figure.states.empty()) return std::nullopt;
  const Layout layout(figure, bounds);
  const double row = (point.y() - layout.rows.top()) / layout.row;
  return layout.rows.isValid() && row >= 0 && row < figure.ranks ? std::optional<uint32_t>(row)
                                                                 : std::nullopt;
}

QRectF blockBox(const RoundFigure& figure, const QRectF& bounds, size_t column, uint32_t rank,
                uint32_t slot) {
  return Layout(figure, bounds).block(column, rank, slot);
}

QString readOut(const RoundFigure& figure, const QRectF& bounds, QPointF point) {
  const std::optional<uint32_t> rank = rankAt(figure, bounds, point);
  if (!rank) return {};
  const Layout layout(figure, bounds);
  const double x = point.x() - layout.rows.left();
  if (x < 0) return {};
  const auto column = static_cast<size_t>(x / layout.stride);
  const auto slot = static_cast<uint32_t>(std::fmod(x, layout.stride) / layout.buffer * layout.slot_count);
  if (slot >= layout.slot_count)
    return column < figure.arrows.size() ? describeArrow(layout, figure, column, point) : QString();
  if (column >= figure.states.size()) return {};
  return describeBlock(figure, figure.states[column][*rank][slot], *rank, slot);
}

RoundView::RoundView(const QString& name, std::function<void(uint32_t)> on_click)
    : Canvas(name), on_click_(std::move(on_click)) {
  offerTable(this, [this] {
    Table table{{"Round", "Sender", "Receiver", "Bytes"}};
    for (const std::vector<Arrow>& round : figure_.arrows) {
      for (const Arrow& arrow : round) {
        const RecordedMessage& sent = arrow.message;
        table.rows.push_back({sent.round, sent.sender, sent.receiver, qulonglong{sent.bytes}});
      }
    }
    return table;
  });
}

void RoundView::setFigure(RoundFigure figure) {
  figure_ = std::move(figure);
  setAccessibleDescription(QStringList{figure_.counts, figure_.caption, figure_.brackets}.join(". "));
  update();
}

void RoundView::setProgress(double progress) {
  figure_.progress = progress;
  update();
}

void RoundView::clickAt(QPointF point) {
  if (const auto rank = rankAt(figure_, bounds(), point)) on_click_(*rank);
}

}  // namespace spikehelm::ui
