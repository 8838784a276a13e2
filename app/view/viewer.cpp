#include "app/view/viewer.h"

#include <QBuffer>
#include <QElapsedTimer>
#include <QEventLoop>

#include "app/view/local_engine.h"
#include "catalyst/viewer_link.h"
#include "engine/base/files.h"
#include "engine/telemetry/recording.h"
#include "ui/store/wording.h"

namespace spikehelm::view {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ui::LinkState;

constexpr int kSilenceLimitSeconds = 180;
constexpr int kReadingSliceMs = 30;  // the window stays responsive while a long recording loads

}  // namespace

Viewer::Viewer() {
  engine_watch_.setInterval(50ms);
  connect(&engine_watch_, &QTimer::timeout, this, &Viewer::watchEngine);
  connect(&recording_pump_, &QTimer::timeout, this, &Viewer::readRecording);
  connect(&session_, &ui::Session::commandRequested, this, [this](const Command& command) {
    if (link_) link_->send(to_text(command));
  });
  // Queued, so that the window is gone before the wait for the engine.
  connect(&window_, &ui::MainWindow::closed, this, &Viewer::shutDown, Qt::QueuedConnection);
}

Viewer::~Viewer() { shutDown(); }

void Viewer::start(const std::vector<std::string>& command) {
  engine_ = std::make_unique<LocalEngine>(command);
  session_.setLink(LinkState::starting, "Starting the ranks and building the network…");
  engine_watch_.start();
}

void Viewer::open(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse("{}: {}", path.string(), to_lower(error.message()));
  if (!fs::is_directory(status)) return path.extension() == ".rec" ? openRecording(path) : attach(path);

  const bool recorded = fs::is_regular_file(path / kRecordingFile, error);
  if (fs::exists(path / "connection.json", error)) {
    try {
      return attach(path);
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

void Viewer::attach(const fs::path& connection) {
  // The handlers run on the link's thread.
  const auto post = [this](auto work) {
    QMetaObject::invokeMethod(this, std::move(work), Qt::QueuedConnection);
  };
  ViewerLink::Handlers handlers;
  handlers.on_run = [this, post](const RunInfo& run) { post([this, run] { session_.begin(run); }); };
  handlers.on_frame = [this, post](const std::shared_ptr<const Frame>& frame) {
    post([this, frame] { session_.add(frame); });
  };
  handlers.on_outcome = [this, post](const Outcome& outcome) {
    post([this, outcome] { session_.announce(outcome); });
  };
  handlers.on_close = [this, post](bool finished, const std::string& why) {
    post([this, finished, why] { linkClosed(finished, why); });
  };
  link_ = std::make_unique<ViewerLink>(ViewerLink::Options{connection, "window"}, std::move(handlers));
  session_.setLink(LinkState::live);
}

void Viewer::linkClosed(bool finished, const std::string& why) {
  if (finished) {
    session_.setLink(LinkState::finished, "The run has ended. What it sent stays on show.");
  } else if (!failure_) {
    reportFailure(std::make_exception_ptr(std::runtime_error("the link to the engine was lost: " + why)));
  }
}

void Viewer::watchEngine() try {
  if (engine_->process().exitStatus()) {
    engine_watch_.stop();
    if (const std::string failure = engine_->failure(); !failure.empty()) fail("{}", failure);
    if (!link_ && !failure_) fail("the engine ended before the window could join it");
  } else if (!link_ && !failure_ && engine_->isListening()) {
    attach(engine_->runFolder());
  }
} catch (const std::exception&) {
  reportFailure(std::current_exception());
}

void Viewer::openRecording(const fs::path& path) {
  recording_ = std::make_unique<RecordingReader>(path);
  session_.begin(recording_->run());
  session_.setLink(LinkState::recording, "Reading the recording…");
  recording_pump_.start();
}

void Viewer::readRecording() try {
  QElapsedTimer slice;
  slice.start();
  while (std::optional<Frame> frame = recording_->next()) {
    session_.add(std::make_shared<const Frame>(std::move(*frame)));
    if (slice.elapsed() > kReadingSliceMs) return;
  }
  if (session_.latest() == nullptr) refuse("the recording ends before its first frame");
  recording_pump_.stop();
  recording_.reset();
  session_.setLink(LinkState::recording,
                   session_.latest()->finished
                       ? "This is the recording of a finished run, so it cannot be steered."
                       : "This recording has no end: its run was cut short, or goes on without --listen.");
} catch (const std::exception&) {
  recording_pump_.stop();
  recording_.reset();
  reportFailure(std::current_exception());
}

void Viewer::reportFailure(const std::exception_ptr& failure) try {
  failure_ = failure;
  std::rethrow_exception(failure);
} catch (const std::exception& error) {
  QString words = QString::fromUtf8(error.what());
  if (words.startsWith("the ")) words[0] = 'T';
  session_.setLink(LinkState::lost, words);
}

void Viewer::throwIfFailed() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Viewer::shutDown() {
  engine_watch_.stop();
  if (engine_ && link_ && session_.canSteer()) {
    link_->send(to_text(command::Stop{}));
    engine_->process().waitFor(3s);
  }
  link_.reset();
  engine_.reset();
}

void Viewer::waitUntil(const std::function<bool()>& done) {
  QEventLoop loop;
  QTimer wake;
  wake.start(50ms);
  QElapsedTimer silence;
  silence.start();
  for (double heard_ms = session_.latestMs(); !done(); loop.processEvents(QEventLoop::WaitForMoreEvents)) {
    // A dying engine breaks the link first, but its own last words say more.
    if (failure_ && engine_ && engine_->process().waitFor(5s)) watchEngine();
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
  QBuffer png;
  if (!window_.grab().save(&png, "PNG")) fail("{}: the picture cannot be encoded", path.string());
  write_file(path, png.data().toStdString());
}

}  // namespace spikehelm::view
