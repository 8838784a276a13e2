#include "ui/workspaces/collectives/round_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/plot/plot.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {

RoundView::RoundView(const QString& name, std::function<void(uint32_t)> on_click)
    : on_click_(std::move(on_click)) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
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

void RoundView::setMagnification(double factor) {
  magnification_ = factor;
  update();
}

void RoundView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  painter.scale(magnification_, magnification_);
  paintRounds(painter, bounds(), figure_);
  if (mouse_) paintReadOut(painter, bounds(), *mouse_, readOut(figure_, bounds(), *mouse_));
}

void RoundView::mousePressEvent(QMouseEvent* event) {
  if (const auto rank = rankAt(figure_, bounds(), event->position() / magnification_)) on_click_(*rank);
}

void RoundView::mouseMoveEvent(QMouseEvent* event) {
  mouse_ = event->position() / magnification_;
  update();
}

void RoundView::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui
