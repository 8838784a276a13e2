#pragma once

#include <QWidget>

#include "ui/store/lines.h"

class QComboBox;

namespace spikehelm::ui {
class TextLine;
}  // namespace spikehelm::ui

namespace spikehelm::ui::experiment {

// The strip in which the two lines and the bin are chosen.
class CompareControls : public QWidget {
 public:
  explicit CompareControls(Session& session);

  void showRun();
  void refresh(const QString& caveats);
  double binMs() const;  // 0 for one that suits the time on show

 private:
  void askForRun();

  Session& session_;
  QComboBox *shown_, *reference_, *bin_;
  QWidget* swap_;
  TextLine* caveats_;
  QStringList names_;
};

}  // namespace spikehelm::ui::experiment
