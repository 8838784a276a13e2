#pragma once

#include <QTimer>
#include <future>

#include "catalyst/link/viewer_link.h"
#include "ui/store/gui_thread_queue.h"

namespace spikehelm::view {

// Asked before each try to reach an engine, so it must not wait. It gives nothing while there is no way
// there, and throws once there will be none.
using Route = std::function<std::optional<Connection>()>;

// A link to one run that reconnects by itself after it breaks. Connecting never holds up the window.
class ReconnectingLink : public QObject {
 public:
  // All are called from the event loop, and must not destroy the link.
  struct Handlers {
    std::function<void(bool again)> on_up;
    std::function<void(const RunInfo&)> on_run;                         // once
    std::function<void(const std::shared_ptr<const Frame>&)> on_frame;  // in order, and none twice
    std::function<void(const Outcome&)> on_outcome;
    std::function<void()> on_finish;
    // Only a link that has been up is tried again.
    std::function<void(const std::exception_ptr& cause, bool trying_again)> on_down;
  };

  // Without a `route`, the address is read from `place`; this throws if that is no readable connection file
  // or folder with one.
  ReconnectingLink(std::filesystem::path place, Route route, Handlers handlers);
  ~ReconnectingLink() override;  // waits for a try that is under way

  void startConnecting();
  void connectAndWait();  // throws instead of calling on_down

  void send(std::string command);
  void stop();  // no more tries or calls; commands can still be sent
  bool isWatchOnly() const { return link_ && link_->is_watch_only(); }
  bool hasCaughtUp() const;  // whether it has passed on every frame that the run had when it joined
  bool isConnecting() const { return connecting_.valid(); }

 private:
  std::unique_ptr<ViewerLink> makeLink(const Connection& address);
  void post(std::function<void()> work);
  void finishConnecting();
  void handleClose(bool finished, const std::string& why);
  void retry();
  void retryLater();
  void giveUp(const std::string& reason);

  const std::filesystem::path place_;
  const Route route_;
  Connection address_;
  Handlers handlers_;
  QTimer retry_;
  std::string loss_;  // why the link last broke
  bool stopped_ = false, has_run_ = false;
  std::optional<uint64_t> last_sequence_;
  ui::GuiThreadQueue queue_;  // before the two below, whose threads post to it
  std::unique_ptr<ViewerLink> link_;
  std::future<std::unique_ptr<ViewerLink>> connecting_;
};

}  // namespace spikehelm::view
