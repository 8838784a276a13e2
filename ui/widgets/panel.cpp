#include "ui/widgets/panel.h"

#include <QBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/store/wording.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/figure_menu.h"

namespace spikehelm::ui {

TextLine::TextLine(Type type, bool bold) {
  setFont(ui::font(type, bold));
  setFixedHeight(fontMetrics().height() + 2);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void TextLine::setText(const QString& words, const QColor& color) {
  if (words == text_ && color == color_) return;
  text_ = words;
  color_ = color;
  setAccessibleDescription(words);
  update();
}

void TextLine::reserve(const QString& widest) { setFixedWidth(fontMetrics().horizontalAdvance(widest) + 2); }

bool TextLine::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || fontMetrics().horizontalAdvance(text_) <= width()) {
    return QWidget::event(event);
  }
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), asTooltip(text_), this);
  return true;
}

void TextLine::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(themed(color_));
  painter.drawText(rect(), static_cast<int>(alignment_ | Qt::AlignVCenter) | Qt::TextSingleLine,
                   fontMetrics().elidedText(text_, Qt::ElideRight, width()));
}

Panel::Panel()
    : title_(new TextLine(Type::title, true)),
      explanation_(new TextLine),
      header_(new QWidget),
      beside_title_(new QHBoxLayout(header_)),
      body_(new QVBoxLayout) {
  auto* words = new QVBoxLayout;
  words->setSpacing(0);
  words->addWidget(title_);
  words->addWidget(explanation_);
  beside_title_->setContentsMargins(12, 6, 4, 2);
  beside_title_->setSpacing(2);
  beside_title_->addLayout(words, 1);
  beside_title_->addWidget(makeFigureButton(this));
  body_->setContentsMargins(12, 0, 10, 6);
  body_->setSpacing(0);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(header_);
  column->addLayout(body_, 1);
}

void Panel::describe(const QString& title, const QString& explanation) {
  setAccessibleName(title);
  title_->setText(title);
  explanation_->setText(explanation, theme().muted);
}

void Panel::addBesideTitle(QWidget* widget) {
  beside_title_->insertWidget(beside_title_->count() - 1, widget);
}

void Panel::addView(QWidget* view, int stretch) {
  body_->addWidget(view, stretch);
  if (figureName(*this).isEmpty()) nameFigure(this, view->objectName());
}

void Card::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme().panel);
  painter.drawRoundedRect(rect(), 6, 6);
}

}  // namespace spikehelm::ui
