#include "ui/shell/main_window.h"

#include <QComboBox>
#include <QLabel>
#include <QMenuBar>
#include <QPushButton>
#include <QScreen>
#include <QShortcut>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <cmath>

#include "engine/base/text.h"
#include "ui/shell/branch_controls.h"
#include "ui/shell/menus.h"
#include "ui/shell/replay/replay_bar.h"
#include "ui/shell/status_line.h"
#include "ui/shell/steering_bar.h"
#include "ui/shell/workspace_tabs.h"
#include "ui/store/memory_wording.h"
#include "ui/store/preferences.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/notes.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

constexpr int kNumberedTabs = 9;

int nextVisibleTab(const QTabBar& tabs, int by) {
  for (int step = 1; step < tabs.count(); ++step) {
    const int tab = (tabs.currentIndex() + by * step + tabs.count()) % tabs.count();
    if (tabs.isTabVisible(tab)) return tab;
  }
  return tabs.currentIndex();
}

QColor colorOf(Notice::Kind kind) {
  if (kind == Notice::Kind::problem) return theme().problem;
  return kind == Notice::Kind::waiting ? theme().warning : theme().accent;
}

}  // namespace

MainWindow::MainWindow(Session& session)
    : session_(session),
      pages_(new QStackedWidget),
      workspaces_(new QStackedWidget),
      steering_(makeSteeringBar(session)),
      about_row_(new QWidget),
      news_row_(new QWidget),
      tabs_(new QTabBar),
      span_(makeSpanChoice()),
      release_(makeReleaseButton()),
      notes_(makeNotesButton()),
      waiting_words_(new QLabel),
      model_(new TextLine({}, Type::title, true)),
      description_(new TextLine),
      size_(new TextLine("Size and back end")),
      notice_(new TextLine("Notice", Type::control)) {
  setWindowTitle("Spikehelm");
  setWindowIcon(applicationIcon());
  addToolBar(steering_);
  setStatusBar(makeStatusLine(session));
  pages_->addWidget(makeWaitingPage());
  pages_->addWidget(makeRunPage());
  addWorkspaces();
  addMenus();
  addReplay(*this, session);
  setCentralWidget(pages_);
  setMinimumSize(kLeastSize);
  resize(QSize(1600, 900).boundedTo(screen()->availableSize()));
  restoreGeometry(readPreference("geometry").toByteArray());

  connect(&session_, &Session::began, this, &MainWindow::showRun);
  connect(&session_, &Session::stateChanged, this, &MainWindow::showState);
  connect(&session_, &Session::actingInPast, this, [this] { askWhereToAct(*this, session_); });
  showState();
}

std::vector<std::string> MainWindow::workspaceNames() {
  std::vector<std::string> names;
  names.reserve(workspaceTabs().size());
  for (const WorkspaceTab& workspace : workspaceTabs()) names.push_back(to_lower(workspace.title));
  return names;
}

void MainWindow::selectWorkspace(const std::string& name) {
  for (size_t i = 0; i < workspaceTabs().size(); ++i) {
    if (name == to_lower(workspaceTabs()[i].title)) selectTab(static_cast<int>(i));
  }
}

void MainWindow::selectTab(int index) {
  if (tabs_->isTabVisible(index)) tabs_->setCurrentIndex(index);
}

Workspace& MainWindow::workspace() const { return *static_cast<Workspace*>(workspaces_->currentWidget()); }

void MainWindow::setPresenting(bool presenting) {
  if (std::exchange(presenting_, presenting) == presenting) return;
  for (QWidget* part :
       std::initializer_list<QWidget*>{statusBar(), menuBar(), findChild<QToolBar*>("Replay")})
    part->setVisible(!presenting);
  steering_->setVisible(!presenting && !session_.hasColumn("is_program"));
  workspace().setPresenting(presenting);
  showState();
}

// The tabs share the menus' row, as height is scarce at 1280x720.
void MainWindow::addMenus() {
  QMenuBar* bar = menuBar();
  bar->setNativeMenuBar(false);
  bar->setAccessibleName("Menus");
  file_menu_ = addFileMenu(*this, session_);
  addViewMenu(*this, session_);
  addHelpMenu(*this);
  int menus_width = 0;
  for (const QAction* menu : bar->actions())
    menus_width += bar->fontMetrics().horizontalAdvance(menu->iconText()) + 16;
  bar->setLayout(makeRow({about_row_}, -1, {menus_width + 14, 0, 8, 0}));
}

void MainWindow::addWorkspaces() {
  nameWidget(tabs_, "Workspaces");
  tabs_->setDrawBase(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    setPresenting(false);
    workspaces_->setCurrentIndex(index);
    span_->setVisible(workspace().hasTimeAxis());
    showState();
  });
  for (const WorkspaceTab& workspace : workspaceTabs()) {
    Workspace* made = workspace.make(session_);
    nameFigureGroup(made, workspace.title);
    workspaces_->addWidget(made);
    connect(made, &Workspace::presentingRequested, this, &MainWindow::setPresenting);
    const int index = tabs_->addTab(workspace.title);
    if (index >= kNumberedTabs) continue;
    const QString keys = QString("Ctrl+%1").arg(index + 1);
    tabs_->setTabToolTip(index, keys);
    (new QShortcut(QKeySequence(keys), this, [this, index] {
      selectTab(index);
    }))->setWhatsThis(QString("%1 workspace").arg(workspace.title));
  }
  const auto addStep = [this](const char* keys, int by, const char* words) {
    (new QShortcut(QKeySequence(keys), this, [this, by] {
      selectTab(nextVisibleTab(*tabs_, by));
    }))->setWhatsThis(words);
  };
  addStep("Ctrl+PgDown", 1, "Next workspace");
  addStep("Ctrl+PgUp", -1, "Previous workspace");
  (new QShortcut(QKeySequence(Qt::Key_F5), this, [this] {
    if (session_.latest() != nullptr) setPresenting(!presenting_);
  }))->setWhatsThis("Presenter mode");
}

// On a projector the tabs move closer, and the model's name is left to the title bar.
void MainWindow::resizeEvent(QResizeEvent* event) {
  if (const bool is_narrow = width() < kWidthForAllWords; is_narrow != model_->isHidden()) {
    model_->setHidden(is_narrow);
    tabs_->setStyleSheet(is_narrow ? "QTabBar::tab { padding: 3px 5px; }" : "");
  }
  QMainWindow::resizeEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  writePreference("geometry", saveGeometry());
  QMainWindow::closeEvent(event);
  emit closed();
}

QWidget* MainWindow::makeWaitingPage() {
  waiting_words_->setObjectName("Progress");
  waiting_words_->setTextFormat(Qt::PlainText);
  waiting_words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  waiting_words_->setAlignment(Qt::AlignCenter);
  waiting_words_->setWordWrap(true);

  TextLine* heading = TextLine::caption("Spikehelm", Type::heading, true, Qt::AlignHCenter);
  return widgetWith(makeColumn({spacer(), heading, waiting_words_, spacer()}, 14, {120, 0, 120, 0}));
}

void MainWindow::addToWaitingPage(QWidget* controls) {
  auto* column = static_cast<QBoxLayout*>(waiting_words_->parentWidget()->layout());
  column->insertWidget(column->indexOf(waiting_words_) + 1, controls);
}

QWidget* MainWindow::makeRunPage() {
  about_row_->setLayout(makeRow({tabs_, model_, spacer(1), {size_, 1000}}, 12, {14, 0, 2, 0}));

  // The row must keep its height when the list of time spans is hidden.
  for (TextLine* line : {notice_, description_}) line->setFixedHeight(span_->sizeHint().height());
  news_row_->setLayout(makeRow({{notice_, 1}, {description_, 1}, release_, notes_, span_}, 12, {4, 0, 0, 3}));
  addBesideNotice(makeBranchButton(session_));
  return widgetWith(makeColumn({news_row_, {workspaces_, 1}}, 2, {8, 4, 8, 6}));
}

void MainWindow::addBesideNotice(QWidget* button) {
  button->setFixedHeight(span_->sizeHint().height());
  auto* row = static_cast<QBoxLayout*>(news_row_->layout());
  row->insertWidget(row->indexOf(release_), button);
}

QComboBox* MainWindow::makeSpanChoice() {
  QComboBox* box = makeChoice("Time shown", "How much model time the plots show.");
  box->addItem("Time shown: auto", 0.0);
  for (const double ms : {200, 500, 1000, 2000, 5000, 20000}) box->addItem("Last " + formatDuration(ms), ms);
  box->addItem("All that is kept", double{INFINITY});
  connect(box, &QComboBox::activated, this, [this, box](int index) {
    session_.setSpan(index == 0 ? std::nullopt : std::optional(box->itemData(index).toDouble()));
  });
  return box;
}

QPushButton* MainWindow::makeReleaseButton() {
  auto* button = new QPushButton;
  nameControl(button, "Back to now",
              "Drops the cursor and the zoom, and follows the newest data again (Esc).");
  button->setFixedHeight(span_->sizeHint().height());
  connect(button, &QPushButton::clicked, &session_, &Session::backToNow);
  (new QShortcut(QKeySequence(Qt::Key_Escape), this, [this] {
    presenting_ ? setPresenting(false) : session_.backToNow();
  }))->setWhatsThis("Back to now, or leave presenter mode");
  return button;
}

QPushButton* MainWindow::makeNotesButton() {
  auto* button = new QPushButton;
  nameControl(button, "Show notes",
              "What the engine left out or assumed as it read the model and chose a back end.");
  button->setFixedHeight(span_->sizeHint().height());
  connect(button, &QPushButton::clicked, this, [this] {
    QStringList notes;
    for (const std::string& note : session_.history()->run().notes) notes << text(note);
    auto* list = new NoteList;
    list->setNotes(notes);
    showListDialog(*this, "Notes on this run", list, {640, 320});
  });
  return button;
}

void MainWindow::showRun() {
  const RunInfo& run = session_.history()->run();
  notes_->setText(formatCount(std::ssize(run.notes), "note") + "…");
  notes_->setHidden(run.notes.empty());
  const QString model = model_->fontMetrics().elidedText(text(run.model), Qt::ElideRight, 160);
  setWindowTitle(model + (session_.watchOnly() ? " (watching only)" : "") + " – Spikehelm");
  model_->setText(model);
  model_->reserve(model);
  model_->setToolTip(asTooltip(text(run.description)));
  description_->setText(text(run.description), theme().muted);
  steering_->setVisible(!run.is_program && !presenting_);
  if (run.is_program) {
    size_->setText(formatCount(run.ranks, "rank") + " on " + formatCount(std::ssize(run.nodes), "node"),
                   theme().muted);
    return size_->setMaximumWidth(size_->fontMetrics().horizontalAdvance(size_->text()) + 2);
  }
  size_->setText(text(fmt::format("{} neurons · {} synapses · {} {} · ", format_count(run.neurons),
                                  format_count(run.synapses), run.ranks, run.ranks == 1 ? "rank" : "ranks")) +
                     describeBackend(run),
                 theme().muted);
  // This line shrinks before the tabs do, as a GPU's name can be long.
  size_->setMaximumWidth(size_->fontMetrics().horizontalAdvance(size_->text()) + 2);
}

void MainWindow::showState() {
  const Frame* frame = session_.latest();
  const Notice& notice = session_.notice();
  for (int tab = 0; tab < tabs_->count(); ++tab) {
    // A resumed run begins with frames that lack the machine's columns.
    const bool offered =
        frame == nullptr ||
        static_cast<Workspace*>(workspaces_->widget(tab))->hasItsColumns(frame->ranks.empty());
    if (tabs_->isTabVisible(tab) != offered) tabs_->setTabVisible(tab, offered);
  }
  pages_->setCurrentIndex(frame == nullptr ? 0 : 1);
  about_row_->setVisible(frame != nullptr);
  news_row_->setVisible(!presenting_ || notice.kind == Notice::Kind::problem);
  const Focus& focus = session_.focus();
  release_->setVisible(focus.cursor_ms || focus.zoom);
  release_->setText((focus.cursor_ms ? "  Cursor at " + formatModelTime(*focus.cursor_ms) : "  Zoomed") +
                    (session_.link() == LinkState::live ? " · Back to now  " : " · Back to the end  "));
  if (frame == nullptr) {
    waiting_words_->setText(notice.text);
  } else if (!frame->cycle.empty()) {
    notice_->setText("The program is deadlocked. The Calls tab says what each rank waits in.",
                     theme().problem);
  } else if (session_.isLive() && !frame->busy_with.empty()) {
    notice_->setText(QString("The engine is working on “%1”…").arg(text(frame->busy_with)), theme().warning);
  } else if (session_.isLive() && session_.watchOnly() && notice.text.isEmpty()) {
    notice_->setText("This window only watches: its token allows no steering. Every view still works.",
                     theme().accent);
  } else if (session_.canSteer() && notice.text.isEmpty() && frame->paused && frame->end_ms == 0) {
    notice_->setText("The run waits at its start. Choose a speed if you like, and press Resume.",
                     theme().accent);
  } else if (session_.canSteer() && notice.text.isEmpty() && tabs_->currentIndex() == 0) {
    notice_->setText(
        session_.history()->run().ranks > 1
            ? "Choose 10 s beside Stimulate, press it, and watch the load. If one rank lights up, press "
              "Rebalance."
            : "Press Stimulate and watch the activity change, or change the network in the Experiment tab.",
        theme().accent);
  } else {
    notice_->setText(notice.text, colorOf(notice.kind));
  }
  notice_->setHidden(notice_->text().isEmpty());
  description_->setHidden(!notice_->text().isEmpty());
}

}  // namespace spikehelm::ui
