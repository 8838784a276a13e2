#pragma once

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;

namespace spikehelm::ui {
class Session;
}

namespace spikehelm::ui::activity {

// Sets the engine's rate alarm, and shows how it is set, whoever did that.
class AlarmControls : public QWidget {
 public:
  explicit AlarmControls(Session& session);

 private:
  void showState();
  void send(bool on);

  Session& session_;
  QCheckBox* on_;
  QDoubleSpinBox *rate_, *span_;
  QComboBox* action_;
  std::string shown_;  // the last frame's Frame::alarm
  bool is_on_ = false;
};

}  // namespace spikehelm::ui::activity
