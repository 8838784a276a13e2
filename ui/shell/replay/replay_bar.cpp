#include "ui/shell/replay/replay_bar.h"

#include <QComboBox>
#include <QMainWindow>
#include <QMenu>
#include <QToolButton>

#include "ui/shell/replay/command_log.h"
#include "ui/shell/replay/scrubber.h"
#include "ui/store/selection.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

constexpr int kControlHeight = 22;
constexpr int kSelectionWidth = 270;

QToolButton* buttonFor(QAction* action, const QString& words = {}) {
  auto* button = new QToolButton;
  button->setProperty("quiet", true);
  nameWidget(button, action->iconText());
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  button->setToolTip(QString("%1 (%2)").arg(action->iconText(), keys));
  button->setText(words);
  button->setFont(font(Type::body));
  button->setIconSize({12, 12});
  button->setFixedHeight(kControlHeight);
  button->setMinimumWidth(kControlHeight + 4);
  QObject::connect(button, &QToolButton::clicked, action, &QAction::trigger);
  return button;
}

}  // namespace

ReplayBar::ReplayBar(Session& session, QAction* command_log)
    : QToolBar("Replay"),
      session_(session),
      player_(session),
      scrubber_(new Scrubber(session)),
      speed_(makeSpeedChoice()),
      time_(new TextLine("Cursor time")),
      selection_(new TextLine("Selection", Type::body, false, Qt::AlignRight)) {
  nameWidget(this, "Replay");
  setMovable(false);
  setStyleSheet("QToolBar { padding: 1px 6px 0px 6px; }");
  toggleViewAction()->setVisible(false);

  play_ = buttonFor(addKey("Play or hold the picture", "K", [this] { togglePlaying(); }));
  play_->setIcon(icon(Glyph::resume));
  QToolButton* start =
      buttonFor(addKey("Go to the start", "Ctrl+Home", [this] { session_.seek(0); }), "Start");
  end_ = buttonFor(addKey("Go to now, or to the end", "Ctrl+End", [this] { session_.backToNow(); }), "End");
  end_->setMinimumWidth(end_->fontMetrics().horizontalAdvance("Now") + 16);
  clear_ = buttonFor(addKey("Clear the selection", "Ctrl+Shift+A", [this] { clearSelection(); }), "×");
  addKeysWithoutButtons();

  selection_->setFixedWidth(kSelectionWidth);

  QWidget* content = widgetWith(makeRow({play_,
                                         speed_,
                                         start,
                                         {scrubber_, 1},
                                         end_,
                                         time_,
                                         selection_,
                                         clear_,
                                         buttonFor(command_log, "Command log")},
                                        4));
  content->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  addWidget(content);

  connect(&session_, &Session::stateChanged, this, &ReplayBar::showState);
  showState();
}

// The actions are added to the scrubber, as the toolbar would show a button for each.
QAction* ReplayBar::addKey(const QString& name, const char* keys, const std::function<void()>& act) {
  auto* action = new QAction(name, this);
  action->setShortcut(QKeySequence(keys));
  scrubber_->addAction(action);
  connect(action, &QAction::triggered, this, [this, act] {
    if (session_.latest() == nullptr) return;
    act();
    showState();
  });
  return action;
}

void ReplayBar::addKeysWithoutButtons() {
  const auto skip = [this](double sign) {
    session_.seek(session_.cursorMs() + sign * session_.visible().length() / 10);
  };
  const auto step = [this](double sign) {
    const Frame& frame = *session_.frameAtCursor();
    const double length = std::max(frame.end_ms - frame.begin_ms, session_.history()->run().bin_ms);
    session_.seek(session_.cursorMs() + sign * length);
  };
  const auto shiftSpeed = [this](int by) {
    speed_->setCurrentIndex(std::clamp(speed_->currentIndex() + by, 0, speed_->count() - 1));
  };
  addKey("Back by a tenth of the time shown", "J", [skip] { skip(-1); });
  addKey("Forward by a tenth of the time shown", "L", [skip] { skip(1); });
  addKey("Back by one frame", ",", [step] { step(-1); });
  addKey("Forward by one frame", ".", [step] { step(1); });
  addKey("Play slower", "[", [shiftSpeed] { shiftSpeed(-1); });
  addKey("Play faster", "]", [shiftSpeed] { shiftSpeed(1); });
}

QComboBox* ReplayBar::makeSpeedChoice() {
  QComboBox* box = makeChoice(
      "Replay speed", "The speed of playing, as a multiple of the pace at which the run went ([ and ]).");
  box->setFixedHeight(kControlHeight);
  for (const double factor : {0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0, 60.0})
    box->addItem("Play " + formatValue(factor) + "×", QString::number(factor));
  box->setCurrentIndex(box->findData("1"));
  connect(box, &QComboBox::currentIndexChanged, this,
          [this, box] { player_.setSpeed(box->currentData().toDouble()); });
  return box;
}

void ReplayBar::togglePlaying() { player_.isPlaying() ? player_.pause() : player_.play(); }

void ReplayBar::clearSelection() {
  Focus focus = session_.focus();
  focus.area.reset();
  focus.rank.reset();
  session_.setFocus(focus);
}

void ReplayBar::showState() {
  setEnabled(session_.latest() != nullptr);
  if (std::exchange(shows_playing_, player_.isPlaying()) != player_.isPlaying())
    play_->setIcon(icon(shows_playing_ ? Glyph::pause : Glyph::resume));
  end_->setText(session_.link() == LinkState::live ? "Now" : "End");
  scrubber_->refresh();

  const QString selection = describeSelection(session_);
  clear_->setEnabled(!selection.isEmpty());
  if (session_.latest() == nullptr) return;
  selection_->setText(selection.isEmpty() ? "No area or rank is selected" : selection,
                      selection.isEmpty() ? theme().muted : theme().accent);
  const QString end = formatModelTime(session_.latestMs());
  time_->reserve(end.section(' ', 0, 0) + " of " + end);  // digits are equally wide, so it seldom changes
  time_->setText(formatModelTime(session_.cursorMs()).section(' ', 0, 0) + " of " + end,
                 session_.focus().cursor_ms ? theme().accent : theme().text);
}

void addReplay(QMainWindow& window, Session& session) {
  auto* log = new CommandLog(session);
  window.addDockWidget(Qt::BottomDockWidgetArea, log);
  log->hide();
  QAction* toggle = log->toggleViewAction();
  toggle->setShortcut(QKeySequence("Ctrl+L"));
  if (auto* menu = window.findChild<QMenu*>("View menu"))
    menu->insertAction(menu->actions().value(1), toggle);
  window.addToolBar(Qt::BottomToolBarArea, new ReplayBar(session, toggle));
}

}  // namespace spikehelm::ui
