#include "ui/shell/replay/replay_bar.h"

#include <QComboBox>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QToolBar>
#include <QToolButton>
#include <QToolTip>

#include "ui/shell/replay/command_log.h"
#include "ui/shell/replay/player.h"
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
constexpr int kSteps = 10'000;  // of the scrubber
constexpr double kHandleRadius = 6, kTrackHeight = 4, kTickHeight = 6;

// The whole run as a track, with the cursor, the part that the time axes show, and a tick for each command.
// It is a slider for the sake of the keyboard and screen readers; the mouse goes straight to a time.
class Scrubber : public QSlider {
 public:
  explicit Scrubber(Session& session) : QSlider(Qt::Horizontal), session_(session) {
    nameWidget(this, "Time cursor");
    setRange(0, kSteps);
    setSingleStep(kSteps / 200);
    setPageStep(kSteps / 10);
    setMinimumSize(200, 22);
    connect(this, &QSlider::valueChanged, this, [this](int value) {
      if (session_.latest() != nullptr) session_.seek(timeOf(static_cast<double>(value) / kSteps));
    });
  }

  void refresh() {
    const QSignalBlocker quiet(this);
    if (session_.latest() != nullptr) setValue(qRound(kSteps * shareOf(session_.cursorMs())));
    update();
  }

 private:
  QRectF track() const {
    constexpr double kInset = kHandleRadius + 2;
    return {kInset, (height() - kTrackHeight) / 2, width() - 2 * kInset, kTrackHeight};
  }

  double timeOf(double share) const {
    const TimeRange all = session_.history()->kept();
    return share >= 1 ? all.to_ms : all.from_ms + std::max(share, 0.0) * all.length();
  }

  double shareOf(double time_ms) const {
    const TimeRange all = session_.history()->kept();
    return all.length() > 0 ? std::clamp((time_ms - all.from_ms) / all.length(), 0.0, 1.0) : 1;
  }

  double timeAt(double x) const { return timeOf((x - track().left()) / track().width()); }

  double xOf(double time_ms) const { return track().left() + shareOf(time_ms) * track().width(); }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip || session_.latest() == nullptr) return QSlider::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), formatModelTime(timeAt(help->x())), this,
                       QRect(help->x() - 1, 0, 3, height()));
    return true;
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    const QRectF groove = track();
    painter.fillRect(groove, theme().line);
    if (session_.latest() == nullptr) return;

    const TimeRange shown = session_.visible();
    painter.fillRect(
        QRectF(QPointF(xOf(shown.from_ms), groove.top()), QPointF(xOf(shown.to_ms), groove.bottom())),
        theme().accent);
    for (const Outcome& outcome : session_.history()->outcomes()) {
      if (isQuery(outcome)) continue;
      painter.fillRect(QRectF(xOf(outcome.time_ms) - 0.5, groove.top() - kTickHeight - 1, 1, kTickHeight),
                       outcome.applied ? theme().muted : theme().problem);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(hasFocus() ? theme().accent : theme().panel, 2));
    painter.setBrush(theme().text);
    painter.drawEllipse(QPointF(xOf(session_.cursorMs()), groove.center().y()), kHandleRadius, kHandleRadius);
  }

  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

  void mouseMoveEvent(QMouseEvent* event) override {
    if (!event->buttons().testFlag(Qt::LeftButton) || session_.latest() == nullptr) return;
    session_.seek(timeAt(event->position().x()));
    refresh();  // the handle keeps up with the hand, whatever the views take
  }

  Session& session_;
};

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

// Play, scrub and speed, and the selection in words. It moves the cursor, and never steers the engine.
class ReplayBar : public QToolBar {
 public:
  ReplayBar(Session& session, QAction* command_log)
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

    play_ = buttonFor(addKey("Play or hold the picture", "K",
                             [this] { player_.isPlaying() ? player_.pause() : player_.play(); }));
    play_->setIcon(icon(Glyph::resume));
    QToolButton* start =
        buttonFor(addKey("Go to the start", "Ctrl+Home", [this] { session_.seek(0); }), "Start");
    end_ = buttonFor(addKey("Go to now, or to the end", "Ctrl+End", [this] { session_.backToNow(); }), "End");
    end_->setMinimumWidth(end_->fontMetrics().horizontalAdvance("Now") + 16);
    const auto clearSelection = [this] {
      session_.setFocus({.cursor_ms = session_.focus().cursor_ms, .zoom = session_.focus().zoom});
    };
    clear_ = buttonFor(addKey("Clear the selection", "Ctrl+Shift+A", clearSelection), "×");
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

 private:
  // The actions are added to the scrubber, as the toolbar would show a button for each.
  QAction* addKey(const QString& name, const char* keys, const std::function<void()>& act) {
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

  void addKeysWithoutButtons() {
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

  QComboBox* makeSpeedChoice() {
    QComboBox* box = makeChoice(
        "Replay speed", "The speed of playing, as a multiple of the pace at which the run went ([ and ]).");
    box->setFixedHeight(kControlHeight);
    for (const double factor : {0.005, 0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0, 60.0})
      box->addItem("Play " + formatValue(factor) + "×", QString::number(factor));
    box->setCurrentIndex(box->findData("1"));
    connect(box, &QComboBox::currentIndexChanged, this,
            [this, box] { player_.setSpeed(box->currentData().toDouble()); });
    return box;
  }

  void showState() {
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

  Session& session_;
  Player player_;
  QToolButton *play_ = nullptr, *end_ = nullptr, *clear_ = nullptr;
  Scrubber* scrubber_;
  QComboBox* speed_;
  TextLine *time_, *selection_;
  bool shows_playing_ = false;
};

}  // namespace

void addReplay(QMainWindow& window, Session& session) {
  QDockWidget* log = makeCommandLog(session);
  window.addDockWidget(Qt::BottomDockWidgetArea, log);
  log->hide();
  QAction* toggle = log->toggleViewAction();
  toggle->setShortcut(QKeySequence("Ctrl+L"));
  if (auto* menu = window.findChild<QMenu*>("View menu"))
    menu->insertAction(menu->actions().value(1), toggle);
  window.addToolBar(Qt::BottomToolBarArea, new ReplayBar(session, toggle));
}

}  // namespace spikehelm::ui
