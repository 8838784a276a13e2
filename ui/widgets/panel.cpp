#include "ui/widgets/panel.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/figure_menu.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {

TextLine::TextLine(const QString& name, Type type, bool bold, Qt::Alignment alignment)
    : alignment_(alignment) {
  nameWidget(this, name);
  setFont(ui::font(type, bold));
  setFixedHeight(fontMetrics().height() + 2);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

TextLine* TextLine::caption(const QString& words, Type type, bool bold, Qt::Alignment alignment) {
  auto* line = new TextLine({}, type, bold, alignment);
  line->setText(words, bold ? theme().text : theme().muted);
  return line;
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
    : title_(new TextLine({}, Type::title, true)),
      explanation_(new TextLine),
      captions_(makeColumn({title_, explanation_}, 0)),
      beside_title_(makeRow({{captions_, 1}, makeFigureButton(this)}, 2, {12, 6, 4, 2})),
      body_(makeColumn({}, 0, {12, 0, 10, 6})),
      header_(widgetWith(beside_title_)) {
  setLayout(makeColumn({header_, {body_, 1}}, 0));
}

void Panel::describe(const QString& title, const QString& explanation) {
  setAccessibleName(title);
  title_->setText(title);
  explanation_->setText(explanation, theme().muted);
  if (captions_->direction() == QBoxLayout::LeftToRight)
    title_->setMaximumWidth(title_->fontMetrics().horizontalAdvance(title) + 2);
}

void Panel::putHeaderOnOneLine() {
  captions_->setDirection(QBoxLayout::LeftToRight);
  captions_->setSpacing(10);
  captions_->setStretch(0, 1000);  // the explanation is cut before the title is
  captions_->setStretch(1, 1);
  beside_title_->setContentsMargins(12, 3, 4, 1);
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
