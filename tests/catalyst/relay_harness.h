// The two sides that surround a real relay in these tests: an engine to feed it, and viewers.
#pragma once

#include <QProcess>
#include <QTemporaryDir>
#include <mutex>

#include "catalyst/link/viewer_link.h"
#include "catalyst/wire/protocol.h"
#include "engine/protocol/message.h"
#include "tests/support/program.h"

namespace spikehelm::test {

// Throws if the condition stays false, which fails the test.
void wait_until(const std::function<bool()>& condition, const char* what);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Every member that fields() lists gets a seeded value, awkward ones included.
RunInfo sample_run();
Frame sample_frame(uint64_t sequence, size_t bins = 5);

// Plays rank 0 to the real relay program.
class Engine {
 public:
  explicit Engine(const QStringList& relay_options = {});
  ~Engine();

  std::filesystem::path folder() const { return folder_.path().toStdString(); }
  QProcess& relay() { return relay_; }
  void signal_relay(int signal);
  int wait_for_relay();  // its exit status

  void send_bytes(std::string_view bytes);
  void send(const Message& message) { send_bytes(encode_message(message)); }
  void send_frames(size_t count, size_t bins = 5);
  void answer(const Request& request, bool applied = true, bool finish = false);
  void finish();
  void die() { feed_.reset(); }

  std::optional<Request> poll_request();
  Request next_request();

 private:
  QTemporaryDir folder_;
  QProcess relay_;
  std::optional<Channel> feed_;
  MessageReader reader_;
  uint64_t sequence_ = 0;
};

// A real ViewerLink, and all that it has heard.
class Viewer {
 public:
  struct Heard {
    std::vector<RunInfo> runs;
    std::vector<std::shared_ptr<const Frame>> frames;
    std::vector<Outcome> outcomes;
    std::vector<Closing> closings;
  };

  explicit Viewer(const ViewerLink::Options& options);
  explicit Viewer(const Engine& engine) : Viewer({engine.folder(), "window"}) {}

  uint64_t send(std::string command) { return link_.send(std::move(command)); }
  Heard heard();
  Heard wait_for_frame(uint64_t sequence);
  Heard wait_for_outcomes(size_t count);
  Closing wait_for_close();

  // The link's thread stands still, as a frozen viewer's would, from its next news until the lock is freed.
  std::unique_lock<std::mutex> freeze() { return std::unique_lock(mutex_); }

 private:
  ViewerLink::Handlers handlers();

  std::mutex mutex_;
  Heard heard_;
  ViewerLink link_;
};

// A peer that sends whatever a test likes.
class RawPeer {
 public:
  explicit RawPeer(const Engine& engine);
  explicit RawPeer(Descriptor socket) : channel_(std::move(socket)) {}

  void send(std::string_view bytes);
  Tagged receive();
  std::string receive_until_closed();

  Welcome greet(const Hello& hello);
  // Greets with the token of a run folder or file, opens Live and reads up to the first update.
  void join(const std::filesystem::path& place);
  void join(const Engine& engine) { join(engine.folder()); }

 private:
  Channel channel_;
  TaggedReader reader_;
};

std::string word_message(int32_t tag, uint32_t word);
std::string asking_for_update();
std::string reply_with(const std::string& state);

}  // namespace spikehelm::test
