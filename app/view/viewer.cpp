#include "app/view/viewer.h"

#include <QElapsedTimer>
#include <QEventLoop>

#include "app/view/earlier_frames.h"
#include "app/view/local_engine.h"
#include "app/view/recording_source.h"
#include "engine/protocol/construction.h"
#include "ui/shell/start/waiting_controls.h"
#include "ui/store/wording.h"
#include "ui/widgets/saving.h"

namespace spikehelm::view {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ui::LinkState;

constexpr int kSilenceLimitSeconds = 180;

bool isBadInput(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const std::exception& error) {
  return exit_status(error) == kExitBadInput;
}

}  // namespace

Viewer::Viewer() : controls_(new ui::WaitingControls([this] { cancel(); })) {
  window_.addToWaitingPage(controls_);
  watch_.setInterval(50ms);
  connect(&watch_, &QTimer::timeout, this, &Viewer::watch);
  connect(&session_, &ui::Session::commandRequested, this, [this](const std::string& command) {
    if (link_) link_->send(command);
  });
  connect(&session_, &ui::Session::began, this, [this] { warm_up_.start(); });
  connect(&window_, &ui::MainWindow::closed, this, &Viewer::shutDown);
}

Viewer::~Viewer() {
  shutDown();
  engine_.reset();  // before the link, which may still have to deliver the order to stop
}

void Viewer::offer(const QList<QAction*>& actions) { controls_->offer(actions); }

void Viewer::start(const std::vector<std::string>& command, const fs::path& kept) {
  engine_ = std::make_unique<LocalEngine>(command, kept);
  folder_ = engine_->runFolder();
  earlier_ =
      std::make_unique<EarlierFrames>(folder_ / kRecordingFile, std::bind_front(&Viewer::takeFrame, this));
  session_.setFolder(folder_);
  beginWaiting();
}

void Viewer::open(const fs::path& path, Connecting connecting) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse("{}: {}", path.string(), to_lower(error.message()));
  const bool is_folder = fs::is_directory(status);
  if (!is_folder && path.extension() == ".rec") return openRecording(path);

  const bool recorded = is_folder && fs::is_regular_file(path / kRecordingFile, error);
  if (!is_folder || fs::exists(path / kConnectionFile, error) || fs::exists(path / kWatchFile, error)) {
    try {
      const bool is_original = path.filename() == kConnectionFile || path.filename() == kWatchFile;
      folder_ = is_folder ? path : is_original ? fs::absolute(path).parent_path() : "";
      session_.setFolder(folder_);
      makeLink(path);
      connecting == Connecting::now ? link_->connectAndWait() : link_->startConnecting();
      return beginWaiting();
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error&) {
      if (!recorded) throw;  // otherwise the engine died and left its connection file behind
    }
  }
  if (!recorded) {
    refuse("{}: this is not a run folder: it has neither connection.json nor {}", path.string(),
           kRecordingFile);
  }
  openRecording(path / kRecordingFile);
}

void Viewer::attach(const Connection& address) {
  attach(fmt::format("{}:{}", address.host, address.port), [address] { return address; });
}

void Viewer::attach(const std::string& name, Route route) {
  makeLink(name, std::move(route));
  link_->startConnecting();
  beginWaiting();
}

void Viewer::makeLink(const fs::path& place, Route route) {
  ReconnectingLink::Handlers handlers;
  handlers.on_up = [this](bool again) {
    failure_ = nullptr;
    session_.setWatchOnly(link_->isWatchOnly());
    session_.setLink(LinkState::live, again ? "The link to the engine is back." : "");
    if (again && session_.latest() == nullptr) beginWaiting();
  };
  handlers.on_run = [this](const RunInfo& run) { session_.begin(run); };
  handlers.on_frame = [this](const std::shared_ptr<const Frame>& frame) {
    earlier_ ? earlier_->take(frame) : takeFrame(frame);
  };
  handlers.on_outcome = [this](const Outcome& outcome) { session_.announce(outcome); };
  handlers.on_finish = [this] {
    session_.setLink(LinkState::finished, "The run has ended. What it sent stays on show.");
  };
  handlers.on_down = [this](const std::exception_ptr& cause, bool again) { linkDown(cause, again); };
  link_ = std::make_unique<ReconnectingLink>(place, std::move(route), std::move(handlers));
}

void Viewer::takeFrame(const std::shared_ptr<const Frame>& frame) {
  if (const Frame* last = session_.latest();
      last != nullptr && frame->sequence > last->sequence + 1 && frame->begin_ms > last->end_ms) {
    session_.setLink(LinkState::live,
                     QString("The window missed %1 to %2, which the run’s recording has.")
                         .arg(ui::formatModelTime(last->end_ms), ui::formatModelTime(frame->begin_ms)));
  }
  session_.add(frame);
  waiting_ = false;
}

void Viewer::linkDown(const std::exception_ptr& cause, bool trying_again) try {
  // The engine died and left its connection file behind.
  if (session_.link() == LinkState::starting && !engine_ && !folder_.empty() && !isBadInput(cause) &&
      fs::is_regular_file(folder_ / kRecordingFile)) {
    return openRecording(folder_ / kRecordingFile);
  }
  reportFailure(cause, trying_again ? ". Reconnecting…" : "");
} catch (const std::exception&) {
  reportFailure(std::current_exception());
}

void Viewer::beginWaiting() {
  waiting_ = true;
  showProgress();
  watch_.start();
}

void Viewer::endWaiting() {
  waiting_ = false;
  controls_->showIdle();
}

void Viewer::showProgress() {
  const std::optional<ConstructionProgress> progress =
      folder_.empty() ? std::nullopt : read_construction(folder_);
  has_seen_progress_ = has_seen_progress_ || progress.has_value();
  if (progress) return controls_->showWaiting(ui::text(progress->describe()), progress->share());
  controls_->showWaiting(session_.link() == LinkState::live ? "Waiting for the engine’s first frame…"
                         : link_ || has_seen_progress_      ? "Joining the engine…"
                                                            : "Starting the ranks and reading the model…");
}

void Viewer::cancel() {
  if (!waiting_ || std::exchange(leaving_, true)) return;
  if (link_) link_->stop();
  if (engine_) engine_->cancel();
  controls_->showWaiting("Cancelling…", {}, false);
  watch_.start();
}

void Viewer::shutDown() {
  if (std::exchange(closed_, true)) return;
  if (waiting_) return cancel();
  leaving_ = true;
  const bool can_tell = engine_ && link_ && session_.canSteer();
  if (can_tell) link_->send("stop");
  if (engine_) engine_->finish(can_tell || session_.link() == LinkState::finished);
  if (link_) link_->stop();
  watch_.start();
}

void Viewer::watch() {
  if (!leaving_) {
    if (engine_) watchEngine();
    if (waiting_) showProgress();
    if (!waiting_ && (!engine_ || engine_->process().ended())) watch_.stop();
    return;
  }
  if (engine_ && !engine_->hasEnded()) return;
  engine_.reset();
  if (waiting_) {
    endWaiting();
    session_.setLink(LinkState::lost, "Cancelled.");
  }
  if (link_ && link_->isConnecting()) return;
  link_.reset();
  watch_.stop();
}

void Viewer::watchEngine() try {
  if (engine_->process().ended()) {
    if (const std::string failure = engine_->failure(); !failure.empty()) {
      if (link_) link_->stop();
      fail("{}", failure);
    }
    if (!link_ && !failure_) fail("the engine ended before the window could join it");
  } else if (!link_ && !failure_ && engine_->isListening()) {
    makeLink(folder_);
    link_->startConnecting();
  }
} catch (const std::exception&) {
  reportFailure(std::current_exception());
}

void Viewer::openRecording(const fs::path& path) {
  if (path.filename() == kRecordingFile) session_.setFolder(fs::absolute(path).parent_path());
  recording_ = std::make_unique<RecordingSource>(
      path, session_, [this](const std::exception_ptr& failure) { reportFailure(failure); });
  waiting_ = false;
  controls_->showWaiting({}, {}, false);
}

bool Viewer::isLoading() const {
  return recording_ ? recording_->isLoading() : earlier_ && earlier_->isReading();
}

bool Viewer::isCatchingUp() const { return session_.isLive() && link_ && !link_->hasCaughtUp(); }

void Viewer::reportFailure(const std::exception_ptr& failure, const QString& sequel) try {
  failure_ = failure;
  endWaiting();
  std::rethrow_exception(failure);
} catch (const std::exception& error) {
  QString words = QString::fromUtf8(error.what());
  if (words.startsWith("the ")) words[0] = 'T';
  session_.setLink(LinkState::lost, words + sequel);
}

void Viewer::throwIfFailed() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Viewer::waitUntil(const std::function<bool()>& done) {
  QEventLoop loop;
  QTimer wake;
  wake.start(50ms);
  QElapsedTimer silence;
  silence.start();
  for (double heard_ms = session_.latestMs(); !done(); loop.processEvents(QEventLoop::WaitForMoreEvents)) {
    // A dying engine breaks the link first, but its own error message says more than the link's.
    if (failure_ && engine_ && engine_->process().wait_for(5s)) watchEngine();
    throwIfFailed();
    if (!window_.isVisible()) fail("interrupted");
    if (session_.link() == LinkState::finished) fail("the run ended too early");
    if (std::exchange(heard_ms, session_.latestMs()) != session_.latestMs()) silence.restart();
    if (silence.hasExpired(1000 * kSilenceLimitSeconds)) {
      fail("the engine made no progress for {} s", kSilenceLimitSeconds);
    }
  }
}

void Viewer::saveScreenshot(const fs::path& path) {
  session_.publish();
  ui::savePicture(window_.grab(), path);
}

}  // namespace spikehelm::view
