#include "app/view/desktop.h"

#include "app/view/viewer.h"
#include "catalyst/wire/registry.h"
#include "ui/shell/start/resume_dialog.h"
#include "ui/shell/start/start_menu.h"

namespace spikehelm::view {
namespace {

constexpr int kRemovalMs = 100;

std::vector<ui::FoundEngine> findEngines() {
  std::vector<ui::FoundEngine> found;
  for (const ListedEngine& engine : list_engines()) {
    found.push_back({QString::fromStdString(engine.model), engine.neurons, engine.ranks,
                     QDateTime::fromSecsSinceEpoch(engine.started),
                     QString::fromStdString(engine.connection_file.parent_path().string())});
  }
  return found;
}

}  // namespace

Desktop::Desktop(QString engine_program) : engine_program_(std::move(engine_program)) {
  removal_timer_.setInterval(kRemovalMs);
  connect(&removal_timer_, &QTimer::timeout, this, &Desktop::removeClosedViewers);
}

// All engines are told first, so that they end side by side.
Desktop::~Desktop() {
  for (const auto& viewer : viewers_) viewer->shutDown();
}

std::shared_ptr<Viewer> Desktop::addViewer() {
  Viewer* const viewer = viewers_.emplace_back(std::make_shared<Viewer>()).get();
  ui::StartMenu::Handlers handlers;
  handlers.find = findEngines;
  handlers.start = [this, viewer](const QStringList& arguments, const QString& folder) {
    std::vector<std::string> command = {engine_program_.toStdString()};
    for (const QString& word : arguments) command.push_back(word.toStdString());
    openFrom(*viewer, [&](Viewer& next) { next.start(command, folder.toStdString()); });
  };
  handlers.open = [this, viewer](const QString& path) {
    openFrom(*viewer,
             [&](Viewer& next) { next.open(path.toStdString(), Viewer::Connecting::in_background); });
  };
  handlers.attach = [this, viewer, open = handlers.open](const ui::AttachRequest& request) {
    if (!request.path.isEmpty()) return open(request.path);
    openFrom(*viewer, [&](Viewer& next) {
      next.attach({request.host.toStdString(), request.port, request.token.toStdString()});
    });
  };
  ui::MainWindow& window = viewer->window();
  auto* menu = new ui::StartMenu(window, *window.fileMenu(), engine_program_, handlers);
  viewer->offer(menu->actions());
  window.addBesideNotice(
      ui::makeResumeButton(viewer->session(), std::bind_front(&ui::StartMenu::resume, menu)));
  connect(&window, &ui::MainWindow::closed, this, [this, viewer] {
    last_failure_ = viewer->failure();
    removal_timer_.start();
  });
  return viewers_.back();
}

void Desktop::openFrom(Viewer& origin, const std::function<void(Viewer&)>& load) {
  const std::shared_ptr<Viewer> next = addViewer();
  try {
    load(*next);
  } catch (...) {
    std::erase(viewers_, next);
    throw;
  }
  // The new window replaces one that has nothing to show.
  const bool replaces = origin.isEmpty() && origin.window().isVisible();
  next->window().resize(origin.window().size());
  if (replaces) next->window().move(origin.window().pos());
  next->window().show();
  if (replaces) origin.window().close();
}

void Desktop::closeAll() {
  for (const auto& viewer : viewers_) viewer->window().close();
}

void Desktop::throwIfFailed() const {
  if (last_failure_) std::rethrow_exception(last_failure_);
}

void Desktop::removeClosedViewers() {
  const auto is_closed = [](const std::shared_ptr<Viewer>& viewer) { return !viewer->window().isVisible(); };
  std::erase_if(viewers_, [](const std::shared_ptr<Viewer>& viewer) { return viewer->hasShutDown(); });
  if (std::ranges::none_of(viewers_, is_closed)) removal_timer_.stop();
}

}  // namespace spikehelm::view
