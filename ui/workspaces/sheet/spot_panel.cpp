#include "ui/workspaces/sheet/spot_panel.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <cmath>

#include "ui/store/rounding.h"
#include "ui/store/stimuli.h"
#include "ui/store/targets.h"
#include "ui/store/variables.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/number_box.h"
#include "ui/widgets/round_step_box.h"

namespace spikehelm::ui::sheet {
namespace {

constexpr double kCurrentPa = 1000, kDurationMs = 10;
constexpr double kRadiusShare = 0.05;  // of the sheet's longer side

QDoubleSpinBox* makeSetting(const QString& name, const QString& help, const char* argument, const char* unit,
                            double value) {
  auto* box = new RoundStepBox;
  nameControl(box, name, help);
  followSchema(box, "stimulate", argument, 1);
  box->setSuffix(unit);
  box->setValue(value);
  return box;
}

bool hasSameShape(const SheetInfo& a, const SheetInfo& b) {
  return std::tie(a.left, a.bottom, a.width, a.height) == std::tie(b.left, b.bottom, b.width, b.height);
}

}  // namespace

SpotPanel::SpotPanel(Session& session)
    : session_(session),
      current_(makeSetting("Spot current", "The current into each neuron of the disc.", "current", " pA",
                           kCurrentPa)),
      duration_(makeSetting("Spot duration", "In model time.", "duration", " ms", kDurationMs)),
      radius_(new NumberBox("Spot radius", "In the unit of the model's positions.", {})),
      x_(new NumberBox("Spot x", "The centre of the disc.", {})),
      y_(new NumberBox("Spot y", "The centre of the disc.", {})),
      send_(new QPushButton("Stimulate the spot")) {
  nameControl(send_, "Stimulate the spot");
  auto* grid = new QGridLayout;
  grid->setContentsMargins(0, 4, 0, 2);
  int place = 0;
  for (const auto& [words, box] :
       {std::pair("Current", current_), {"Duration", duration_}, {"Radius", radius_}, {"x", x_}, {"y", y_}}) {
    const int row = place / 3, column = 2 * (place % 3);
    ++place;
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);  // its range would make it very wide
    box->setMinimumWidth(84);
    QLabel* label = makeLabel(words);
    label->setBuddy(box);
    grid->addWidget(label, row, column, Qt::AlignRight);
    grid->addWidget(box, row, column + 1);
    grid->setColumnStretch(column + 1, 1);
    connect(box, &QDoubleSpinBox::valueChanged, this, [this] {
      if (is_setting_) return;
      is_users_ = true;
      session_.refreshViews();
    });
  }
  grid->addWidget(send_, 1, 4, 1, 2);
  QWidget* view = widgetWith(grid);
  view->setObjectName("Stimuli");
  offerTable(view, [this] { return table(); });
  addView(view);
  connect(send_, &QPushButton::clicked, this, &SpotPanel::stimulate);
  connect(&session, &Session::stateChanged, this, &SpotPanel::showState);
  showState();
}

void SpotPanel::setSheet(const SheetInfo& info) {
  const std::optional<SheetInfo> before = std::exchange(sheet_, info);
  const QScopedValueRollback setting(is_setting_, true);
  if (!before || before->population != info.population) showState();
  if (!before || !hasSameShape(*before, info)) suitBoxesTo(info);
  if (!is_users_) followLastStimulus(info.population);
}

void SpotPanel::forgetSheet() {
  sheet_.reset();
  is_users_ = has_followed_ = false;
}

void SpotPanel::suitBoxesTo(const SheetInfo& info) {
  const double size = std::max(info.width, info.height);
  const int decimals = std::clamp(6 - static_cast<int>(std::log10(size)), 0, 15);
  for (QDoubleSpinBox* box : {radius_, x_, y_}) {
    box->setDecimals(decimals);
    box->setSingleStep(niceAbove(size / 100));
  }
  radius_->setRange(niceAbove(size / 10'000), 2 * size);
  radius_->setValue(niceAbove(kRadiusShare * size));
  x_->setRange(info.left, info.left + info.width);
  y_->setRange(info.bottom, info.bottom + info.height);
  setSpot({info.left + info.width / 2, info.bottom + info.height / 2});
}

void SpotPanel::followLastStimulus(uint32_t population) {
  const History& history = *session_.history();
  const auto is_here = [&](const SpikeCommand& given) {
    return given.outcome.time_ms <= session_.cursorMs() && given.command.is("stimulate") &&
           given.command.has("radius") &&
           std::ranges::binary_search(populationsOf(history.run(), given.command.text("target")), population);
  };
  const auto last = std::find_if(history.commands().rbegin(), history.commands().rend(), is_here);
  if (last == history.commands().rend()) return;
  has_followed_ = true;
  const command::Stimulate setting = stimulus_of(last->command);
  const auto follow = [](QDoubleSpinBox* box, double value) {
    if (!box->hasFocus()) box->setValue(value);  // or it would undo what is being typed
  };
  follow(current_, setting.current_pa);
  follow(duration_, setting.duration_ms);
  follow(radius_, setting.radius);
  follow(x_, setting.x);
  follow(y_, setting.y);
}

QPointF SpotPanel::spot() const { return {x_->value(), y_->value()}; }

void SpotPanel::setSpot(QPointF spot) {
  x_->setValue(spot.x());
  y_->setValue(spot.y());
}

double SpotPanel::radius() const { return radius_->value(); }

bool SpotPanel::canStimulate(const SheetInfo& info) const {
  return session_.canSteer() && hasState(session_.history()->run().populations[info.population]);
}

void SpotPanel::stimulate() {
  if (!sheet_ || !canStimulate(*sheet_)) return;
  session_.request(
      to_text(command::Stimulate{.target = session_.history()->run().populations[sheet_->population].name,
                                 .duration_ms = duration_->value(),
                                 .current_pa = current_->value(),
                                 .x = x_->value(),
                                 .y = y_->value(),
                                 .radius = radius_->value()}));
}

void SpotPanel::showState() {
  const bool can = sheet_ && canStimulate(*sheet_);
  for (QWidget* control : std::initializer_list<QWidget*>{current_, duration_, radius_, send_})
    control->setEnabled(can);
  if (!sheet_) return describe("Stimulus at a spot", {});
  const QString name = text(session_.history()->run().populations[sheet_->population].name);
  const QString why_not = session_.canSteer()                       ? name + " takes no current"
                          : session_.isLive()                       ? "This window only watches"
                          : session_.link() == LinkState::recording ? "A recording cannot be steered"
                                                                    : "No engine is listening";
  describe("Stimulus at a spot of " + name,
           !can ? why_not + ", so a click only moves the spot."
           : session_.latest()->paused
               ? "Click the sheet, or use its arrow keys and Enter. Then resume the run."
               : "Click the sheet, or use its arrow keys and Enter.");
}

Table SpotPanel::table() const {
  Table table{{"Target", "From (ms)", "To (ms)", "Current (pA)", "x", "y", "Radius"}};
  if (session_.history() == nullptr) return table;
  for (const auto& [outcome, setting, time] : stimuliOf(*session_.history())) {
    if (setting.radius == 0) continue;
    table.rows.push_back({text(setting.target), time.from_ms, time.to_ms, setting.current_pa, setting.x,
                          setting.y, setting.radius});
  }
  return table;
}

}  // namespace spikehelm::ui::sheet
