#include "ui/workspaces/activity/alarm_controls.h"

#include <QCheckBox>
#include <QComboBox>

#include "ui/plot/activity/figures.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/number_box.h"

namespace spikehelm::ui::activity {
namespace {

NumberBox* makeBox(const QString& name, const QString& help, const char* argument, const QString& unit) {
  auto* box = new NumberBox(name, help, unit);
  followSchema(box, "alarm", argument, 3);
  box->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
  box->setFixedWidth(box->fontMetrics().horizontalAdvance("0000 " + unit) + 26);
  return box;
}

class AlarmControls : public QWidget {
 public:
  explicit AlarmControls(Session& session)
      : session_(session),
        on_(new QCheckBox("Alarm above")),
        rate_(makeBox("Alarm rate", "The mean rate that no area may exceed.", "rate", "spikes/s")),
        span_(makeBox("Alarm window", "The model time over which the rate is taken.", "window", "ms")),
        action_(makeChoice("Alarm action",
                           "What the engine does when the alarm goes off. It always leaves a mark.")) {
    nameControl(on_, "Rate alarm",
                "Watches for a runaway network. The engine checks it, also with no window open.");
    rate_->setValue(50);
    followSchema(action_, "alarm", "action", "then ");
    setLayout(makeRow({on_, rate_, span_, action_}, 4));

    const auto changed = [this] {
      if (is_on_) send(true);
    };
    connect(on_, &QCheckBox::clicked, this, &AlarmControls::send);
    connect(action_, &QComboBox::activated, this, changed);
    for (QDoubleSpinBox* box : {rate_, span_}) connect(box, &QDoubleSpinBox::valueChanged, this, changed);
    connect(&session_, &Session::stateChanged, this, &AlarmControls::showState);
    showState();
  }

 private:
  void send(bool on) {
    session_.request(to_text(command::Alarm{
        on ? rate_->value() : 0, static_cast<AlarmAction>(action_->currentIndex()), span_->value()}));
  }

  void showState() {
    setEnabled(session_.canSteer());
    const Frame* frame = session_.frameInControl();
    is_on_ = frame != nullptr && !frame->alarm.empty();
    on_->setChecked(is_on_);
    // The fields are the user's to edit until the engine's setting changes, or it refuses theirs.
    const auto refuses = [](const Outcome& o) { return !o.applied && o.command.starts_with("alarm"); };
    if (frame == nullptr || (frame->alarm == shown_ && std::ranges::none_of(frame->outcomes, refuses)))
      return;
    shown_ = frame->alarm;
    const std::optional<command::Alarm> alarm = alarmOf(*frame);
    if (!alarm) return;
    const QSignalBlocker rate_quiet(rate_), span_quiet(span_);
    rate_->setValue(alarm->rate_hz);
    span_->setValue(alarm->window_ms);
    action_->setCurrentIndex(static_cast<int>(alarm->action));
  }

  Session& session_;
  QCheckBox* on_;
  QDoubleSpinBox *rate_, *span_;
  QComboBox* action_;
  std::string shown_;  // the last frame's Frame::alarm
  bool is_on_ = false;
};

}  // namespace

QWidget* makeAlarmControls(Session& session) { return new AlarmControls(session); }

}  // namespace spikehelm::ui::activity
