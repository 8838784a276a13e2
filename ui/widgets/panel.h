#pragma once

#include <QWidget>

#include "ui/plot/theme.h"

class QBoxLayout;

namespace spikehelm::ui {

// One line of plain text. Unlike a QLabel it never changes the layout: text that is too long is cut, and
// shown whole in a tooltip.
class TextLine : public QWidget {
 public:
  // A line with a name becomes a row of its figure's data. A caption has fixed words, muted unless they are
  // bold.
  explicit TextLine(const QString& name = {}, Type type = Type::body, bool bold = false,
                    Qt::Alignment alignment = Qt::AlignLeft);
  static TextLine* caption(const QString& words, Type type, bool bold = false,
                           Qt::Alignment alignment = Qt::AlignLeft);

  void setText(const QString& words, const QColor& color = theme().text);
  const QString& text() const { return text_; }
  void reserve(const QString& widest);  // fixes the width

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  QString text_;
  QColor color_;
  Qt::Alignment alignment_;
};

// The background of a part of a workspace.
class Card : public QWidget {
 protected:
  void paintEvent(QPaintEvent* event) override;
};

// A card with a title, a line of explanation and its views. It is a figure that can be saved, named after its
// first view unless nameFigure() says otherwise.
class Panel : public Card {
 public:
  Panel();

  void describe(const QString& title, const QString& explanation);
  void putHeaderOnOneLine();  // where height is scarce
  void addBesideTitle(QWidget* widget);
  void addView(QWidget* view, int stretch = 1);
  QWidget* header() const { return header_; }  // a dock takes it for its title bar

 private:
  TextLine *title_, *explanation_;
  QBoxLayout *captions_, *beside_title_, *body_;
  QWidget* header_;
};

}  // namespace spikehelm::ui
