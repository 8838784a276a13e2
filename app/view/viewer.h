#pragma once

#include <QTimer>
#include <filesystem>
#include <functional>

#include "app/view/reconnecting_link.h"
#include "ui/scene/warm_up.h"
#include "ui/shell/main_window.h"
#include "ui/store/session.h"

namespace spikehelm::ui {
class WaitingControls;
}  // namespace spikehelm::ui

namespace spikehelm::view {

class EarlierFrames;
class LocalEngine;
class RecordingSource;

// The window, joined to its source of frames: an engine of its own, somebody else's, or a recording.
// Closing the window ends the first kind only.
class Viewer : public QObject {
 public:
  Viewer();
  ~Viewer() override;

  enum class Connecting { now, in_background };

  // `command` is a `spikehelm run` with --listen and without --out. Without a `kept` folder, the run is
  // temporary.
  void start(const std::vector<std::string>& command, const std::filesystem::path& kept = {});

  // Joins the engine of a run folder or connection file, or else opens the folder's recording. Throws if
  // neither is possible; what goes wrong in the background is shown in the window.
  void open(const std::filesystem::path& path, Connecting connecting = Connecting::now);

  // Both connect in the background. `name` stands for the engine in messages.
  void attach(const Connection& address);
  void attach(const std::string& name, Route route);

  void offer(const QList<QAction*>& actions);  // as buttons, whenever the window is empty
  bool isEmpty() const { return session_.latest() == nullptr && !waiting_ && !isLoading(); }

  // Closing the window begins this. The event loop carries it on, or else the destructor.
  void shutDown();
  bool hasShutDown() const { return closed_ && !engine_ && !link_; }

  ui::Session& session() { return session_; }
  ui::MainWindow& window() { return window_; }
  LocalEngine* engine() { return engine_.get(); }
  bool isLoading() const;
  bool isCatchingUp() const;                                      // with the past of a live engine
  const std::exception_ptr& failure() const { return failure_; }  // a link that comes back clears it
  void throwIfFailed() const;

  // Runs the event loop until `done`. Throws if the source fails, the window closes or nothing arrives for
  // long.
  void waitUntil(const std::function<bool()>& done);
  void saveScreenshot(const std::filesystem::path& path);

 private:
  void makeLink(const std::filesystem::path& place, Route route = {});
  void takeFrame(const std::shared_ptr<const Frame>& frame);
  void linkDown(const std::exception_ptr& cause, bool trying_again);
  void beginWaiting();
  void endWaiting();
  void cancel();
  void watch();
  void watchEngine();
  void showProgress();
  void openRecording(const std::filesystem::path& path);
  void reportFailure(const std::exception_ptr& failure, const QString& sequel = {});

  ui::Session session_;
  ui::MainWindow window_{session_};
  ui::SceneWarmUp warm_up_{window_};
  std::unique_ptr<LocalEngine> engine_;
  std::unique_ptr<EarlierFrames> earlier_;  // of its own engine
  std::unique_ptr<ReconnectingLink> link_;
  std::unique_ptr<RecordingSource> recording_;
  ui::WaitingControls* controls_;
  std::filesystem::path folder_;  // of the run, if it is known
  QTimer watch_;
  bool waiting_ = false;  // for the first frame
  bool has_seen_progress_ = false, leaving_ = false, closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace spikehelm::view
