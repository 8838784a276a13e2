#pragma once

#include <QStatusBar>

namespace spikehelm::ui {

class Session;
class TextLine;

// The state of the link, model time, speed, memory and the spike digest.
class StatusLine : public QStatusBar {
 public:
  explicit StatusLine(const Session& session);

 private:
  TextLine* addField(const QString& name, const QString& help, int stretch,
                     Qt::Alignment alignment = Qt::AlignLeft);
  void showLink();
  void showState();

  const Session& session_;
  TextLine *link_, *time_, *speed_, *memory_, *digest_;
};

}  // namespace spikehelm::ui
