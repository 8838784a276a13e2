#include "ui/shell/start/start_menu.h"

#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QTimer>

#include "engine/base/error.h"
#include "ui/shell/start/form_parts.h"
#include "ui/shell/start/new_run_dialog.h"
#include "ui/shell/start/openable.h"
#include "ui/shell/start/recent_items.h"
#include "ui/shell/start/resume_dialog.h"

namespace spikehelm::ui {
namespace {

constexpr int kMostDropped = 8;
constexpr int kWidestItem = 520;

QStringList localPaths(const QMimeData& dropped) {
  QStringList paths;
  for (const QUrl& url : dropped.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

}  // namespace

StartMenu::StartMenu(QWidget& window, QMenu& file_menu, QString program, Handlers handlers)
    : QObject(&window), window_(window), program_(std::move(program)), handlers_(std::move(handlers)) {
  const auto add = [&](const QString& title, const char* keys, const auto& act) {
    auto* action = new QAction(title + "…", this);
    action->setObjectName(QString(title).remove('&'));
    action->setShortcut(QKeySequence(keys));
    connect(action, &QAction::triggered, this, act);
    actions_ << action;
  };
  add("&New run", "Ctrl+N", [this] { newRun({}); });
  add("&Attach", "Ctrl+Shift+O", [this] { attach(); });
  add("&Open recording", "Ctrl+O", [this] { openRecording(); });
  add("Res&ume a checkpoint", "Ctrl+Shift+R", [this] { resume({}); });
  auto* recent = new QMenu("Open &recent", &file_menu);
  nameWidget(recent, "Open recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentItems(*recent); });

  QAction* const first = file_menu.actions().value(0);
  file_menu.insertActions(first, actions_);
  file_menu.insertMenu(first, recent);
  file_menu.insertSeparator(first);
  window.addActions(actions_);  // so that the keys work while the menu bar is hidden
  window.setAcceptDrops(true);
  window.installEventFilter(this);
}

bool StartMenu::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
  auto& drop = static_cast<QDropEvent&>(*event);
  const QStringList paths = localPaths(*drop.mimeData());
  if (paths.isEmpty()) return false;
  drop.setDropAction(Qt::CopyAction);  // after a move, the source would delete the file
  drop.accept();
  if (event->type() == QEvent::DragEnter) return true;
  // Later, so that the program that the files came from does not wait.
  QTimer::singleShot(0, this, [this, paths] {
    attempt([&] {
      if (paths.size() > kMostDropped) refuse("Drop {} items at most, as each gets a window.", kMostDropped);
      for (const QString& path : paths) open(path);
    });
  });
  return true;
}

void StartMenu::newRun(const QString& model_file) {
  askForRun(window_, program_, model_file, [this](const RunRequest& request) {
    if (!attempt([&] { handlers_.start(request.runArguments(), request.folder); })) return;
    if (QDir::isAbsolutePath(request.model)) rememberItem(request.model);
    if (!request.folder.isEmpty()) rememberItem(request.folder);
  });
}

void StartMenu::resume(const QString& path) {
  askToResume(window_, path, [this](const ResumeRequest& request) {
    if (attempt([&] { handlers_.start(request.runArguments(), request.folder); }) &&
        !request.folder.isEmpty())
      rememberItem(request.folder);
  });
}

void StartMenu::attach() {
  askForEngine(window_, handlers_.find, [this](const AttachRequest& request) {
    if (attempt([&] { handlers_.attach(request); }) && !request.path.isEmpty()) rememberItem(request.path);
  });
}

void StartMenu::openRecording() {
  const QString last = recentItems().value(0);
  choosePath(&window_, "Open recording", "Recordings (*.rec);;All files (*)",
             last.isEmpty() ? QString() : QFileInfo(last).path(),
             [this](const QString& path) { open(path); });
}

void StartMenu::open(const QString& path) {
  attempt([&] {
    const Openable item = identify(path);
    if (item.kind == Openable::Kind::model) return newRun(item.path);
    if (item.kind == Openable::Kind::checkpoint) return resume(item.path);
    handlers_.open(item.path);
    rememberItem(item.path);
  });
}

void StartMenu::listRecentItems(QMenu& menu) {
  menu.clear();
  const QStringList paths = recentItems();
  for (int i = 0; i < paths.size(); ++i) {
    QString shown = menu.fontMetrics().elidedText(paths[i], Qt::ElideMiddle, kWidestItem);
    shown.replace('&', "&&").replace('\t', ' ');
    menu.addAction(QString("&%1  ").arg(i + 1) + shown, this, [this, path = paths[i]] {
      if (!QFileInfo::exists(path)) forgetItem(path);
      open(path);
    });
  }
  menu.addSeparator();
  menu.addAction(paths.isEmpty() ? "Nothing yet" : "&Clear this list", this, forgetAllItems)
      ->setEnabled(!paths.isEmpty());
}

bool StartMenu::attempt(const std::function<void()>& work) try {
  work();
  return true;
} catch (const std::exception& error) {
  showProblem(window_, "Spikehelm", QString::fromUtf8(error.what()));
  return false;
}

}  // namespace spikehelm::ui
