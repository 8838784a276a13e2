#pragma once

#include <functional>

#include "ui/plot/table.h"
#include "ui/widgets/panel.h"

class QDoubleSpinBox;
class QProgressBar;
class QPushButton;

namespace spikehelm::ui {
class Session;
class StimulusForm;
}  // namespace spikehelm::ui

namespace spikehelm::ui::experiment {

// Builds a `trials` command, starts and cancels it, and shows how far the newest set has come.
class ProtocolPanel : public Panel {
 public:
  ProtocolPanel(Session& session, std::function<void()> on_started);

  void showRun();

 private:
  std::string commandText() const;
  void showProtocol();
  void showProgress();
  Table table() const;

  Session& session_;
  StimulusForm* form_;
  QDoubleSpinBox *count_, *period_;
  QPushButton *pulse_, *start_, *cancel_;
  TextLine *length_, *state_;
  QProgressBar* progress_;
};

}  // namespace spikehelm::ui::experiment
