#include "ui/shell/replay/scrubber.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/plot/theme.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

constexpr int kSteps = 10'000;
constexpr double kHandleRadius = 6, kTrackHeight = 4, kTickHeight = 6;

}  // namespace

Scrubber::Scrubber(Session& session) : QSlider(Qt::Horizontal), session_(session) {
  nameWidget(this, "Time cursor");
  setRange(0, kSteps);
  setSingleStep(kSteps / 200);
  setPageStep(kSteps / 10);
  setMinimumSize(200, 22);
  connect(this, &QSlider::valueChanged, this, [this](int value) {
    if (session_.latest() != nullptr) session_.seek(timeOf(static_cast<double>(value) / kSteps));
  });
}

void Scrubber::refresh() {
  const QSignalBlocker quiet(this);
  if (session_.latest() != nullptr) setValue(qRound(kSteps * shareOf(session_.cursorMs())));
  update();
}

QRectF Scrubber::track() const {
  constexpr double kInset = kHandleRadius + 2;
  return {kInset, (height() - kTrackHeight) / 2, width() - 2 * kInset, kTrackHeight};
}

double Scrubber::timeOf(double share) const {
  const TimeRange all = session_.history()->kept();
  return share >= 1 ? all.to_ms : all.from_ms + std::max(share, 0.0) * all.length();
}

double Scrubber::shareOf(double time_ms) const {
  const TimeRange all = session_.history()->kept();
  return all.length() > 0 ? std::clamp((time_ms - all.from_ms) / all.length(), 0.0, 1.0) : 1;
}

double Scrubber::timeAt(double x) const { return timeOf((x - track().left()) / track().width()); }

double Scrubber::xOf(double time_ms) const { return track().left() + shareOf(time_ms) * track().width(); }

bool Scrubber::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || session_.latest() == nullptr) return QSlider::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), formatModelTime(timeAt(help->x())), this,
                     QRect(help->x() - 1, 0, 3, height()));
  return true;
}

void Scrubber::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QRectF groove = track();
  painter.fillRect(groove, theme().line);
  if (session_.latest() == nullptr) return;

  const TimeRange shown = session_.visible();
  painter.fillRect(
      QRectF(QPointF(xOf(shown.from_ms), groove.top()), QPointF(xOf(shown.to_ms), groove.bottom())),
      theme().accent);
  for (const Outcome& outcome : session_.history()->outcomes()) {
    if (isQuery(outcome)) continue;
    painter.fillRect(QRectF(xOf(outcome.time_ms) - 0.5, groove.top() - kTickHeight - 1, 1, kTickHeight),
                     outcome.applied ? theme().muted : theme().problem);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(hasFocus() ? theme().accent : theme().panel, 2));
  painter.setBrush(theme().text);
  painter.drawEllipse(QPointF(xOf(session_.cursorMs()), groove.center().y()), kHandleRadius, kHandleRadius);
}

void Scrubber::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void Scrubber::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton) || session_.latest() == nullptr) return;
  session_.seek(timeAt(event->position().x()));
  refresh();  // the handle keeps up with the hand, whatever the views take
}

}  // namespace spikehelm::ui
