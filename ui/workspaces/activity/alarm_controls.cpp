#include "ui/workspaces/activity/alarm_controls.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/activity/alarm_setting.h"

namespace spikehelm::ui::activity {
namespace {

// Shows 50 as "50" and 0.125 as "0.125", in a box of a steady width.
class NumberBox : public QDoubleSpinBox {
 public:
  NumberBox(const QString& name, const QString& help, const QString& unit, double value) {
    nameControl(this, name, help);
    setLocale(QLocale::c());
    setDecimals(3);
    setRange(0.001, 1e6);
    setStepType(AdaptiveDecimalStepType);
    setKeyboardTracking(false);
    setSuffix(' ' + unit);
    setValue(value);
    setFixedWidth(fontMetrics().horizontalAdvance("0000 " + unit) + 26);
  }

  QString textFromValue(double value) const override { return QString::number(value, 'g', 10); }
};

}  // namespace

AlarmControls::AlarmControls(Session& session)
    : session_(session),
      on_(new QCheckBox("Alarm above")),
      rate_(new NumberBox("Alarm rate", "The mean rate that no area may exceed.", "spikes/s", 50)),
      window_(new NumberBox("Alarm window", "The model time over which the rate is taken.", "ms",
                            command::Alarm{}.window_ms)),
      action_(makeChoice("Alarm action",
                         "What the engine does when the alarm goes off. It always leaves a mark.")) {
  nameControl(on_, "Rate alarm",
              "Watches for a runaway network. The engine checks it, also with no window open.");
  for (const char* action : Names<AlarmAction>::all) action_->addItem(QString("then ") + action, action);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(4);
  for (QWidget* control : std::initializer_list<QWidget*>{on_, rate_, window_, action_})
    row->addWidget(control);

  const auto changed = [this] {
    if (is_on_) send(true);
  };
  connect(on_, &QCheckBox::clicked, this, &AlarmControls::send);
  connect(action_, &QComboBox::activated, this, changed);
  for (QDoubleSpinBox* box : {rate_, window_}) connect(box, &QDoubleSpinBox::valueChanged, this, changed);
  connect(&session_, &Session::stateChanged, this, &AlarmControls::showState);
  showState();
}

void AlarmControls::send(bool on) {
  session_.request(to_text(command::Alarm{
      on ? rate_->value() : 0, static_cast<AlarmAction>(action_->currentIndex()), window_->value()}));
}

void AlarmControls::showState() {
  setEnabled(session_.canSteer());
  const Frame* frame = session_.frameInControl();
  is_on_ = frame != nullptr && !frame->alarm.empty();
  on_->setChecked(is_on_);
  // The fields are the user's to edit until the engine's setting changes, or it refuses theirs.
  const auto refuses = [](const Outcome& o) { return !o.applied && o.command.starts_with("alarm"); };
  if (frame == nullptr || (frame->alarm == shown_ && std::ranges::none_of(frame->outcomes, refuses))) return;
  shown_ = frame->alarm;
  const std::optional<command::Alarm> alarm = alarmOf(*frame);
  if (!alarm) return;
  const QSignalBlocker rate_quiet(rate_), window_quiet(window_);
  rate_->setValue(alarm->rate_hz);
  window_->setValue(alarm->window_ms);
  action_->setCurrentIndex(static_cast<int>(alarm->action));
}

}  // namespace spikehelm::ui::activity
