#pragma once

#include <QTimer>
#include <filesystem>
#include <functional>

#include "ui/store/session.h"
#include "ui/window/main_window.h"

namespace spikehelm {
class RecordingReader;
class ViewerLink;
}  // namespace spikehelm

namespace spikehelm::view {

class LocalEngine;

// The window, joined to its source of frames: an engine of its own, somebody else's, or a recording.
// Closing the window ends the first kind only.
class Viewer : public QObject {
 public:
  Viewer();
  ~Viewer() override;

  // `command` is a `spikehelm run` with --listen and without --out.
  void start(const std::vector<std::string>& command);

  // Joins the engine of a run folder or connection file, or else opens the folder's recording. Throws if
  // neither is possible.
  void open(const std::filesystem::path& path);

  ui::Session& session() { return session_; }
  ui::MainWindow& window() { return window_; }
  LocalEngine* engine() { return engine_.get(); }
  bool isLoading() const { return recording_ != nullptr; }
  void throwIfFailed() const;

  // Runs the event loop until `done`. Throws if the source fails, the window closes or nothing arrives for
  // long.
  void waitUntil(const std::function<bool()>& done);
  void saveScreenshot(const std::filesystem::path& path);

 private:
  void attach(const std::filesystem::path& connection);
  void linkClosed(bool finished, const std::string& why);
  void watchEngine();
  void openRecording(const std::filesystem::path& path);
  void readRecording();
  void reportFailure(const std::exception_ptr& failure);
  void shutDown();

  ui::Session session_;
  ui::MainWindow window_{session_};
  std::unique_ptr<LocalEngine> engine_;
  std::unique_ptr<ViewerLink> link_;
  std::unique_ptr<RecordingReader> recording_;
  QTimer engine_watch_, recording_pump_;
  std::exception_ptr failure_;
};

}  // namespace spikehelm::view
