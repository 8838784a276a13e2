#include "ui/workspaces/machines/network_view.h"

#include <QPainter>

#include "ui/plot/cropping.h"
#include "ui/plot/plot.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {

NetworkView::NetworkView() : Canvas("Network") {
  setCursor(Qt::CrossCursor);
  offerTable(this, [this] {
    Table table{{"From vertex", "To vertex", "Forward (bytes)", "Backward (bytes)"}};
    if (!figure_) return table;
    for (const NetworkFigure::Curve& curve : figure_->curves) {
      const LinkLoad& load = curve.load;
      table.rows.push_back({load.link.a, load.link.b, load.forward_bytes, load.backward_bytes});
    }
    return table;
  });
}

void NetworkView::setFigure(std::shared_ptr<const NetworkFigure> figure) {
  figure_ = std::move(figure);
  askForLinks();
}

void NetworkView::setNote(const QString& note) {
  worker_.cancel();
  figure_.reset();
  asked_ = drawn_ = std::nullopt;
  note_ = note;
  setAccessibleDescription(note);
  update();
}

void NetworkView::askForLinks() {
  const Drawing wanted{figure_, bounds().toRect(), devicePixelRatioF() * width() / bounds().width(),
                       theme().line};
  if (!figure_ || asked_ == wanted || rect().isEmpty()) return;
  asked_ = wanted;
  worker_.start([this, wanted](const BackgroundWorker::Job& job) {
    QImage image(wanted.bounds.size() * wanted.pixel_ratio, QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(wanted.pixel_ratio);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    paintLinks(painter, wanted.bounds, *wanted.figure, wanted.idle, job.stop);
    painter.end();
    job.deliver([this, wanted, image] {
      links_ = image;
      drawn_ = wanted;
      setAccessibleDescription({});
      update();
    });
  });
}

// The last drawing stays on show until the next is ready.
void NetworkView::paint(QPainter& painter) {
  askForLinks();
  if (!drawn_) return paintPlot(painter, bounds(), {.note = note_});
  if (paintsVectors(painter)) return paintNetwork(painter, drawn_->bounds, *drawn_->figure);
  painter.drawImage(0, 0, links_);
  paintVerticesAndKey(painter, drawn_->bounds, *drawn_->figure);
}

QString NetworkView::describeAt(QPointF point) const {
  return drawn_ ? readOut(*drawn_->figure, drawn_->bounds, point) : QString();
}

}  // namespace spikehelm::ui
