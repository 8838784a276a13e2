// spikehelm-view: the window. `spikehelm` and `spikehelm view` hand over to it.
#include <sys/signalfd.h>
#include <unistd.h>

#include <QApplication>
#include <QSocketNotifier>
#include <clocale>
#include <csignal>

#include "app/view/desktop.h"
#include "app/view/display.h"
#include "app/view/lesson.h"
#include "app/view/local_engine.h"
#include "app/view/unattended.h"
#include "app/view/viewer.h"
#include "catalyst/tunnel/reconnecting_tunnel.h"
#include "engine/base/files.h"
#include "ui/plot/theme.h"
#include "ui/shell/start/recent_items.h"
#include "ui/shell/start/run_request.h"
#include "ui/store/preferences.h"
#include "ui/workspaces/collectives/collectives_workspace.h"

namespace spikehelm::view {
namespace {

constexpr QSize kPictureSize(1600, 900);

// Call before any thread starts. The signals then arrive as data, whatever handlers a library installs.
int takeOverSignals() {
  sigset_t ending;
  sigemptyset(&ending);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&ending, number);
  // If ssh asks for a password while this is a background job, the terminal stops ssh, but not the window.
  sigset_t blocked = ending;
  for (const int number : {SIGTTIN, SIGTTOU}) sigaddset(&blocked, number);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK);
}

// Qt aborts, after several lines about plugins, if it cannot reach the display.
void reportStartUp(QtMsgType type, const QMessageLogContext& /*context*/, const QString& /*message*/) {
  if (type != QtFatalMsg) return;
  const std::string display = qgetenv("DISPLAY").toStdString();
  _exit(report_error(std::runtime_error(fmt::format(
      "cannot open a window on the display {}; check DISPLAY and QT_QPA_PLATFORM, or unset them to work "
      "without a display",
      in_quotes(display)))));
}

// Only a window that a person works in reads and writes the user's preferences.
void setUpLook(const Options& options) {
  if (!options.screenshot && !options.figure && !options.rehearse)
    ui::keepPreferencesIn(ui::usersPreferencesFile());
  const std::string theme = options.theme.value_or(ui::readPreference("theme").toString().toStdString());
  ui::applyTheme(theme == "light" ? ui::Look::light : ui::Look::dark);
}

void run(Options options, char* program) {
  const bool unseen = !hasDisplay();
  if (unseen && !options.run && !options.teach) options.tour = true;
  if (options.tour && !options.screenshot) options.screenshot = "spikehelm-tour.png";
  if (options.screenshot) checkPicturePath(*options.screenshot);
  const bool remote = !options.ssh.host.empty();
  if (options.run && !remote && access(options.run->c_str(), F_OK) != 0) {
    refuse("{}: {}", options.run->string(), to_lower(std::strerror(errno)));
  }
  if (unseen && !options.screenshot && !options.figure && !options.rehearse) {
    refuse("there is no display for the window; set DISPLAY, or save a picture with --screenshot FILE");
  }

  // Before the signals are taken over, so that Ctrl-C ends a login that waits for a password.
  std::optional<ReconnectingTunnel> tunnel;
  if (remote && options.run) tunnel.emplace(options.ssh, *options.run);

  const Descriptor ending_signals(takeOverSignals());
  std::optional<PrivateDisplay> display;
  if (unseen) display.emplace();
  int argument_count = 1;
  qInstallMessageHandler(reportStartUp);
  QApplication application(argument_count, &program);
  qInstallMessageHandler(nullptr);
  std::setlocale(LC_NUMERIC, "C");  // QApplication applies the user's, which would reach VTK's text
  setUpLook(options);

  Desktop desktop(sibling_program("spikehelm").c_str());
  std::shared_ptr<Viewer> first = desktop.addViewer();
  Viewer& viewer = *first;
  QSocketNotifier notifier(ending_signals.get(), QSocketNotifier::Read);
  QObject::connect(&notifier, &QSocketNotifier::activated, &desktop, [&] {
    notifier.setEnabled(false);
    desktop.closeAll();
  });
  if (tunnel) {
    viewer.attach(options.ssh.host + ":" + options.run->string(), [&] { return tunnel->connection(); });
  } else if (options.run) {
    viewer.open(*options.run);
  } else {
    viewer.start(options.teach ? lessonEngineCommand(options.ranks, options.bind) : cortexCommand(4, 0.5),
                 options.kept.value_or(""));
  }
  viewer.window().selectWorkspace(options.workspace);
  if (options.teach)
    ui::CollectivesWorkspace::in(viewer.window()).openLesson(options.lesson.value_or(1), options.course);
  viewer.window().setPresenting(options.present);
  if (options.size || unseen) viewer.window().resize(options.size.value_or(kPictureSize));
  viewer.window().show();
  if (options.compare) openComparison(viewer, options);
  if (options.kept) {
    std::fputs(handout(viewer, *options.kept, options.bind.has_value()).c_str(), stdout);
    std::fflush(stdout);
  }
  if (options.ready_descriptor) {
    const Descriptor ready(*options.ready_descriptor);
    viewer.waitUntil([&] { return viewer.session().latest() != nullptr; });
    std::ignore = write(ready.get(), "\n", 1);
  }

  if (options.rehearse) {
    std::fputs(rehearse(viewer, options.lesson).c_str(), stdout);
    if (options.screenshot) viewer.saveScreenshot(*options.screenshot);
  } else if (!options.screenshot && !options.figure) {
    if (options.run && !remote) ui::rememberItem(ui::absolutePath(options.run->c_str()));
    first.reset();  // it may be closed long before the other windows
    QApplication::exec();
    desktop.throwIfFailed();
  } else if (options.tour) {
    std::fputs(runTour(viewer, *options.screenshot).c_str(), stdout);
  } else {
    savePictures(viewer, options);
  }
}

}  // namespace
}  // namespace spikehelm::view

int main(int argc, char** argv) try {
  using namespace spikehelm;
  if (argc == 2 && std::string_view(argv[1]) == "--self-check") return view::checkGraphics(argv[0]);
  if (argc > 1 && std::string_view(argv[1]) == "--slides")
    return view::slidesCommand(argv[0], {argv + 2, argv + argc});
  const view::Options options = view::parseOptions({argv + 1, argv + argc});
  if (options.help) return kExitDone;
  if (options.list_figures) {
    std::fputs(view::listFigures(argv[0]).c_str(), stdout);
  } else if (options.print) {
    std::fputs(ui::builtInLessonSources().at(*options.lesson - 1).text, stdout);
  } else {
    view::run(options, argv[0]);
  }
  return kExitDone;
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
