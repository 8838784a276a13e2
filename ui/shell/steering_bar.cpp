#include "ui/shell/steering_bar.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QStyledItemDelegate>
#include <QToolBar>
#include <QToolButton>
#include <QWidgetAction>

#include "ui/store/exchange_wording.h"
#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/stimulus_form.h"

namespace spikehelm::ui {
namespace {

constexpr double kStepMs = 10;
constexpr int kLeastChoiceWidth = 84;

// Adds an item's description in the open list alone, so that the closed box stays narrow.
class DescribedItems : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const QString description = index.data(Qt::AccessibleDescriptionRole).toString();
    if (!description.isEmpty()) option->text += "  –  " + description;
  }
};

void showNeeds(QComboBox* box, const RunInfo& run, const Frame& frame) {
  bool changed = false;
  for (int item = 0; item < box->count(); ++item) {
    const LevelWords& words = kLevelWords[item];
    QString description, help = words.meaning;
    if (const LevelNeed* need = findNeed(frame, words.name)) {
      description = formatHostAndDevice(run, need->host_bytes, need->device_bytes) + " (modelled)";
      if (!need->refusal.empty() && need->level != frame.memory_level) {
        description += ", would not fit";
        help += "\nWould not fit: " + text(need->refusal);
      }
    }
    changed = changed || box->itemData(item, Qt::AccessibleDescriptionRole).toString() != description;
    box->setItemData(item, description, Qt::AccessibleDescriptionRole);
    box->setItemData(item, asTooltip(help), Qt::ToolTipRole);
  }
  if (changed) box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0) + 12);
}

void offerExchanges(QComboBox* box) {
  box->setItemDelegate(new DescribedItems(box));
  for (const ExchangeWords& words : kExchangeWords) {
    box->addItem(words.name, words.name);
    box->setItemData(box->count() - 1, words.meaning, Qt::AccessibleDescriptionRole);
  }
  box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0) + 12);
}

// Another client may have chosen a value that is not on offer. It then shows as the placeholder.
void showChoice(QComboBox* box, const QString& argument, const QString& label) {
  if (box->view()->isVisible()) return;  // the user is choosing
  const int index = box->findData(argument);
  if (index < 0 && box->placeholderText() != label) {
    box->setPlaceholderText(label);
    box->update();
  }
  if (index != box->currentIndex()) box->setCurrentIndex(index);
}

QWidget* makeWatchOnlyLabel() {
  auto* label = new TextLine("Watching only", Type::control);
  label->setText("Watch only", theme().accent);
  label->reserve(label->text() + " ");
  label->setToolTip(asTooltip(
      "This window joined with the token of watch.json, which allows no steering. The controls show what "
      "the person who steers has chosen. Steering needs the run’s connection.json."));
  return label;
}

class SteeringBar : public QToolBar {
 public:
  explicit SteeringBar(Session& session) : session_(session), stimulus_form_(new StimulusForm) {
    setWindowTitle("Steering");
    setMovable(false);
    setIconSize({16, 16});
    toggleViewAction()->setVisible(false);

    pause_ = addButton("Pause", Glyph::pause, "Pause or resume the simulation (Ctrl+P).",
                       [this] { return shows_paused_ ? "resume" : "pause"; });
    pause_->setShortcut(QKeySequence("Ctrl+P"));
    pause_->setAccessibleName("Pause or resume");
    addButton("Step", Glyph::step, "Advance by " + formatDuration(kStepMs) + " of model time, then pause.",
              [] { return fmt::format("step {}", kStepMs); });
    speed_ = addChoice("Speed limit", "The most model time per wall time. 1× is real time.", "speed");
    for (const double factor : {0.02, 0.05, 0.1, 0.2, 0.5, 1.0})
      speed_->addItem(formatValue(factor) + "×", QString::number(factor));
    speed_->addItem("none", "max");
    addSeparator();

    addStimulus();
    rebalance_ = addButton(
        "Rebalance", Glyph::rebalance,
        "Move neurons from busy ranks to idle ones, by their measured cost. The spikes do not change.",
        [] { return "rebalance knapsack"; });
    addSeparator();

    memory_level_ =
        addChoice("Memory level",
                  "Trades memory for speed. Levels 0 to 3 store the synapses, with ever larger indexes; "
                  "procedural draws them again at each spike. The spikes do not change.",
                  "memory-level");
    memory_level_->setItemDelegate(new DescribedItems(memory_level_));
    for (const LevelWords& words : kLevelWords) memory_level_->addItem(words.label, words.name);
    exchange_ = addChoice("Exchange",
                          "How spikes travel between ranks. The spikes do not change. The Communication "
                          "workspace compares the exchanges that have been tried.",
                          "exchange");
    offerExchanges(exchange_);
    // They give way to a long name on the Stimulate button, which would otherwise push Stop out of sight.
    for (QComboBox* box : {memory_level_, exchange_}) box->setMinimumWidth(kLeastChoiceWidth);

    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(gap);
    QAction* explanation = addWidget(makeWatchOnlyLabel());
    explanation->setVisible(false);
    addButton("Stop", Glyph::stop, "End the run for good. The window keeps what it has received.",
              [] { return "stop"; });
    // The bar has no room for both Stop and the label, so the label takes the button's place.
    connect(&session_, &Session::stateChanged, this, [this, explanation, stop = actions().back()] {
      stop->setVisible(!session_.watchOnly());
      explanation->setVisible(session_.watchOnly());
    });

    connect(&session_, &Session::began, this,
            [this] { stimulus_form_->setTargets(session_.history()->run()); });
    connect(&session_, &Session::stateChanged, this, &SteeringBar::showState);
    showState();
  }

 protected:
  // On a projector, the three buttons whose symbols everybody knows give up their words.
  void resizeEvent(QResizeEvent* event) override {
    const bool is_narrow = width() < kWidthForAllWords;
    for (const char* name : {"Pause", "Step", "Stop"})
      findChild<QToolButton*>(name)->setToolButtonStyle(is_narrow ? Qt::ToolButtonIconOnly
                                                                  : Qt::ToolButtonTextBesideIcon);
    pause_->setMinimumWidth(is_narrow ? 0 : fontMetrics().horizontalAdvance("Resume") + 48);
    QToolBar::resizeEvent(event);
  }

 private:
  QToolButton* addButton(const QString& name, Glyph glyph, const QString& help,
                         std::function<std::string()> command) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(name);
    button->setIcon(icon(glyph));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setToolTip(asTooltip(help));
    addWidget(button);
    connect(button, &QToolButton::clicked, this,
            [this, command = std::move(command)] { session_.request(command()); });
    return button;
  }

  // An item's data is the argument of the command that selects it.
  QComboBox* addChoice(const QString& name, const QString& help, const QString& verb) {
    auto* label = new QLabel(' ' + name.section(' ', 0, 0));  // the bar must fit a narrow window
    auto* box = new QComboBox;
    nameWidget(box, name, help);
    label->setToolTip(box->toolTip());
    addWidget(label);
    addWidget(box);
    connect(box, &QComboBox::activated, this, [this, box, verb](int index) {
      // The request also puts the box back to the engine's present state.
      session_.request((verb + ' ' + box->itemData(index).toString()).toStdString());
    });
    return box;
  }

  void addStimulus() {
    stimulate_ =
        addButton("Stimulate", Glyph::stimulate, {}, [this] { return stimulus_form_->commandText(); });
    duration_ = new QComboBox;
    nameWidget(duration_, "Stimulus duration", "How long the stimulus lasts, in model time.");
    for (const double ms : {10.0, 50.0, command::Stimulate().duration_ms, 1e3, 1e4, 6e4})
      duration_->addItem(formatDuration(ms), QString::number(ms));
    addWidget(duration_);
    connect(duration_, &QComboBox::activated, this,
            [this] { stimulus_form_->setDuration(duration_->currentData().toDouble()); });
    auto* options = new QToolButton;
    nameWidget(options, "Stimulus options");
    options->setText("▾");
    options->setToolTip("Choose the target and the input, or cancel what is running.");
    options->setPopupMode(QToolButton::InstantPopup);
    auto* menu = new QMenu(options);
    auto* holder = new QWidgetAction(menu);
    holder->setDefaultWidget(stimulus_form_);
    menu->addAction(holder);
    menu->addSeparator();
    menu->addAction("Cancel all stimuli and trials", this, [this] { session_.request("cancel"); });
    options->setMenu(menu);
    addWidget(options);
    connect(stimulus_form_, &StimulusForm::changed, this, &SteeringBar::showStimulus);
    connect(stimulus_form_, &StimulusForm::submitted, this, [this, menu] {
      menu->close();
      stimulate_->click();
    });
    showStimulus();
  }

  void showStimulus() {
    const command::Stimulate stimulus = stimulus_form_->stimulus();
    QString target = fontMetrics().elidedText(text(stimulus.target), Qt::ElideRight, 64);
    stimulate_->setText("Stimulate " + target.replace('&', "&&"));
    stimulate_->setShortcut(QKeySequence("Ctrl+T"));  // setText clears it
    stimulate_->setToolTip(
        asTooltip("Drive every neuron of the target (Ctrl+T):\n" + text(to_text(stimulus))));
    showChoice(duration_, QString::number(stimulus.duration_ms), formatDuration(stimulus.duration_ms));
  }

  void showState() {
    setEnabled(session_.canSteer());
    const Frame* frame = session_.frameInControl();
    if (frame == nullptr) {
      for (QComboBox* box : {speed_, memory_level_, exchange_}) showChoice(box, {}, "–");
      return;
    }
    if (std::exchange(shows_paused_, frame->paused) != frame->paused) {
      pause_->setText(frame->paused ? "Resume" : "Pause");
      pause_->setIcon(icon(frame->paused ? Glyph::resume : Glyph::pause));
      pause_->setShortcut(QKeySequence("Ctrl+P"));  // setText clears it
    }
    showChoice(speed_, frame->speed_limit > 0 ? QString::number(frame->speed_limit) : "max",
               formatValue(frame->speed_limit) + "×");
    rebalance_->setEnabled(session_.history()->run().ranks > 1);
    showNeeds(memory_level_, session_.history()->run(), *session_.latest());
    showChoice(memory_level_, text(frame->memory_level), text(frame->memory_level));
    showChoice(exchange_, text(frame->exchange), text(frame->exchange));
  }

  Session& session_;
  StimulusForm* stimulus_form_;
  QToolButton *pause_ = nullptr, *stimulate_ = nullptr, *rebalance_ = nullptr;
  QComboBox *speed_ = nullptr, *duration_ = nullptr, *memory_level_ = nullptr, *exchange_ = nullptr;
  bool shows_paused_ = false;
};

}  // namespace

QToolBar* makeSteeringBar(Session& session) { return new SteeringBar(session); }

}  // namespace spikehelm::ui
