#include "ui/workspaces/experiment/protocol_panel.h"

#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/stimulus_form.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kTrials = 20, kPeriodMs = 500, kPulsePeriodMs = 200;

// The pulse of `microcircuit --thalamus`. Each of these input spikes fires a neuron of TH.
const command::Stimulate kThalamicPulse{.target = "TH", .duration_ms = 10, .rate_hz = 120, .weight = 20};

bool hasThalamus(const RunInfo& run) {
  return run.model == "microcircuit" &&
         std::ranges::count(run.populations, kThalamicPulse.target, &PopulationInfo::name) > 0;
}

}  // namespace

ProtocolPanel::ProtocolPanel(Session& session, std::function<void()> on_started)
    : session_(session),
      form_(new StimulusForm(StimulusForm::Use::trial)),
      count_(form_->addNumber("Trials", "trials", "count", "times", kTrials, 0)),
      period_(form_->addNumber("Period", "trials", "every", "ms", kPeriodMs)),
      pulse_(makeButton("Thalamic pulse", "Thalamic pulse",
                        "Fills in the published pulse: TH fires at about 120 spikes/s for 10 ms.")),
      start_(makeButton("Start trials", "Start trials", {})),
      cancel_(
          makeButton("Cancel", "Cancel trials", "Ends all running stimuli, and the trials still to come.")),
      length_(new TextLine("Protocol length")),
      state_(new TextLine("Trial progress")),
      progress_(new QProgressBar) {
  for (QLabel* label : form_->findChildren<QLabel*>()) label->setFont(ui::font(Type::body));
  nameControl(progress_, "Trials given");
  progress_->setTextVisible(false);
  progress_->setFixedHeight(6);
  pulse_->hide();
  QWidget* view = widgetWith(makeColumn({makeRow({pulse_, spacer(1)}), form_, length_,
                                         makeRow({start_, cancel_, spacer(1)}), progress_, state_, spacer(1)},
                                        6, {0, 6, 0, 0}));
  view->setObjectName("Trial protocol");
  offerTable(view, [this] { return table(); });
  describe("Protocol", "The next set of trials.");
  addView(view);

  connect(pulse_, &QPushButton::clicked, this, [this] {
    form_->setStimulus(kThalamicPulse);
    period_->setValue(kPulsePeriodMs);
  });
  connect(start_, &QPushButton::clicked, this, [this, on_started = std::move(on_started)] {
    session_.request(commandText());
    on_started();
  });
  connect(cancel_, &QPushButton::clicked, this, [this] { session_.requestNow("cancel"); });
  connect(form_, &StimulusForm::changed, this, &ProtocolPanel::showProtocol);
  connect(&session_, &Session::stateChanged, this, &ProtocolPanel::showProgress);
  showProtocol();
  showProgress();
}

void ProtocolPanel::showRun() {
  const RunInfo& run = session_.history()->run();
  form_->setTargets(run);
  pulse_->setVisible(hasThalamus(run));
}

std::string ProtocolPanel::commandText() const {
  return fmt::format("trials {} every={} {}", count_->value(), period_->value(), form_->commandText());
}

void ProtocolPanel::showProtocol() {
  start_->setToolTip(asTooltip("Gives the first trial at once:\n" + text(commandText())));
  if (form_->stimulus().duration_ms >= period_->value())
    return length_->setText("The inputs leave no pause.", theme().warning);
  length_->setText(formatDuration(count_->value() * period_->value()) + " of model time in all.",
                   theme().muted);
}

void ProtocolPanel::showProgress() {
  const Frame* frame = session_.latest();
  for (QWidget* control : std::initializer_list<QWidget*>{form_, pulse_, start_})
    control->setEnabled(session_.canSteer());
  cancel_->setEnabled(session_.canSteer() && frame->trials_to_come > 0);
  if (frame == nullptr || session_.history()->trialHistory().sets().empty()) {
    progress_->reset();
    return state_->setText("No trials so far.", theme().muted);
  }
  const auto& [number, set] = *session_.history()->trialHistory().sets().rbegin();
  const auto given = static_cast<int>(set.onsets_ms.size());
  const int asked = std::max(given, static_cast<int>(set.count));
  progress_->setRange(0, std::max(asked, 1));
  progress_->setValue(given);
  const bool is_overdue = frame->end_ms > set.begin_ms + (given + 0.5) * set.every_ms;
  const bool is_over = frame->trials_to_come == 0 || is_overdue;
  const QString state = given == asked                       ? ""
                        : is_over                            ? ", cancelled"
                        : session_.isLive() && frame->paused ? ", paused"
                                                             : "";
  state_->setText(QString("Set %1: %2 of %3 trials%4.").arg(number).arg(given).arg(asked).arg(state));
}

Table ProtocolPanel::table() const {
  Table table{
      {"Trial set", "Command", "First onset (ms)", "Period (ms)", "Trials asked for", "Trials given"}};
  if (session_.history() == nullptr) return table;
  for (const auto& [number, set] : session_.history()->trialHistory().sets()) {
    table.rows.push_back({qulonglong{number}, text(set.command), set.begin_ms, set.every_ms,
                          set.count > 0 ? QVariant(qulonglong{set.count}) : QVariant(),
                          qulonglong{set.onsets_ms.size()}});
  }
  return table;
}

}  // namespace spikehelm::ui::experiment
