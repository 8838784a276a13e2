#include "catalyst/relay/pipelines.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "catalyst/relay/pipeline_process.h"
#include "catalyst/wire/channel.h"
#include "engine/base/child_process.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/relay_heartbeat.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToCatchUp = 5s;  // after the run's end; then only the last frame is left
constexpr auto kFirstRestart = 1s, kLongestRestart = 60s;

using Message = std::shared_ptr<const std::string>;

struct Policy {
  size_t waiting_frames;                  // beyond these, the oldest are skipped
  std::chrono::milliseconds time_to_end;  // then it is killed
  bool restarts;  // for a pipeline that keeps no results, so that nothing is lost when it dies
};

// A script that hangs is killed before the relay's own time is up, so that the message can name it.
constexpr Policy kScriptPolicy{
    .waiting_frames = 200, .time_to_end = 1s * (kSecondsToFinalize - 10), .restarts = false};
constexpr Policy kLivePolicy{.waiting_frames = 1, .time_to_end = 250ms, .restarts = true};

// A script that imports mpi4py must not join the engine's job under the name of rank 0.
std::vector<std::string> child_environment() {
  constexpr std::array kJobPrefixes = {"OMPI_", "ORTE_", "PMI_", "PMIX_", "SLURM_STEP"};
  std::vector<std::string> variables = {"OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1",
                                        "OMPI_MCA_btl=self", "PYTHONDONTWRITEBYTECODE=1"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (std::ranges::none_of(kJobPrefixes, [&](const char* prefix) { return text.starts_with(prefix); }))
      variables.emplace_back(text);
  }
  return variables;
}

bool send_all(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

}  // namespace

// The thread that starts one pipeline's process and sends it the frames.
class Pipelines::Feeder {
 public:
  // `name` begins the messages about it. The `arguments` are those of pipeline_process.h.
  Feeder(std::string name, std::vector<std::string> arguments, const Policy& policy)
      : name_(std::move(name)),
        arguments_(std::move(arguments)),
        policy_(policy),
        thread_([this] { supervise(); }) {}

  // It waits until the process has ended or its time is up.
  ~Feeder() {
    begin_ending();
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, ending_since_.value_or(LinkClock::now()) + policy_.time_to_end,
                             [this] { return done_; })) {
      killed_ = true;
      if (process_) process_->kill();
    }
    lock.unlock();
    thread_.join();
  }

  void set_run(std::string message) {
    const std::lock_guard lock(mutex_);
    run_ = std::make_shared<const std::string>(std::move(message));
    changed_.notify_all();
  }

  void add_frame(Message message) {
    const std::lock_guard lock(mutex_);
    if (done_) return;
    ++offered_;
    last_frame_ = message;
    frames_.push_back(std::move(message));
    if (frames_.size() > policy_.waiting_frames) frames_.pop_front();
    changed_.notify_all();
  }

  void begin_ending() {
    const std::lock_guard lock(mutex_);
    if (!ending_since_) ending_since_ = LinkClock::now();
    changed_.notify_all();
  }

 private:
  void supervise() {
    std::unique_lock lock(mutex_);
    try {
      for (auto delay = kFirstRestart; !killed_; delay = std::min(2 * delay, kLongestRestart)) {
        const Descriptor socket = spawn();
        const ChildProcess& process = *process_;
        lock.unlock();
        const bool fed_to_the_end = feed(socket);
        shutdown(socket.get(), SHUT_WR);
        const ProcessExit exit = process.wait();
        lock.lock();
        process_.reset();
        report(exit, fed_to_the_end);
        if (!policy_.restarts || changed_.wait_for(lock, delay, [this] { return ending_since_.has_value(); }))
          break;
        if (frames_.empty() && last_frame_) frames_.push_back(last_frame_);
      }
    } catch (const std::exception& error) {
      print_error(fmt::format("{} does not run: {}", name_, error.what()));
    }
    done_ = true;
    frames_.clear();
    changed_.notify_all();
  }

  // It gets a process group of its own, so that what a script has started can be killed with it.
  Descriptor spawn() {
    SocketPair sockets(SOCK_STREAM);
    std::vector<std::string> command = arguments_;
    command.insert(command.begin(), sibling_program("spikehelm-relay"));
    process_.emplace(command, ChildOptions{.passed = {sockets.theirs.get()},
                                           .group = ProcessGroup::own,
                                           .parent_death_signal = SIGKILL,
                                           .inherits_signal_mask = true,
                                           .environment = child_environment()});
    return std::move(sockets.ours);
  }

  // The child asks for each message with a byte, so the frames that wait are all here. False if it left
  // first.
  bool feed(const Descriptor& socket) {
    for (bool first = true;; first = false) {
      char request = 0;
      if (TEMP_FAILURE_RETRY(recv(socket.get(), &request, 1, 0)) != 1) return false;
      const Message message = next_message(first);
      if (!message) return true;
      if (!send_all(socket, *message)) return false;
    }
  }

  Message next_message(bool first) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ending_since_ || (first ? run_ != nullptr : !frames_.empty()); });
    if (first) return run_;
    if (frames_.empty()) return nullptr;
    if (ending_since_ && !catching_up_since_) catching_up_since_ = LinkClock::now();
    if (catching_up_since_ && LinkClock::now() > *catching_up_since_ + kTimeToCatchUp)
      frames_.erase(frames_.begin(), frames_.end() - 1);
    Message frame = std::move(frames_.front());
    frames_.pop_front();
    ++taken_;
    return frame;
  }

  void report(const ProcessExit& exit, bool fed_to_the_end) const {
    if (policy_.restarts) {
      if (!ending_since_) fmt::print(stderr, "note: {} broke down, and is started again\n", name_);
    } else if (killed_) {
      print_error(fmt::format("{} was ended, as it had not finished {} s after the run", name_,
                              policy_.time_to_end / 1s));
    } else if (exit.signal != 0) {
      const bool may_lack_display = exit.signal == SIGABRT && std::getenv("DISPLAY") == nullptr;
      print_error(fmt::format("{} crashed with signal {} ({}); the run is not affected{}", name_, exit.signal,
                              strsignal(exit.signal),
                              may_lack_display ? ". If it draws, it needs a display, as from xvfb-run" : ""));
    } else if (exit.status == kExitExplained) {
      return;
    } else if (exit.status != kExitDone || !fed_to_the_end) {
      print_error(
          fmt::format("{} exited early, with status {}; the run is not affected", name_, exit.status));
    } else if (taken_ < offered_) {
      fmt::print(stderr, "note: {} was slower than the run, and saw {} of its {} frames\n", name_, taken_,
                 offered_);
    }
  }

  const std::string name_;
  const std::vector<std::string> arguments_;
  const Policy policy_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Message run_, last_frame_;
  std::deque<Message> frames_;
  uint64_t offered_ = 0, taken_ = 0;
  std::optional<LinkClock::time_point> ending_since_, catching_up_since_;
  std::optional<ChildProcess> process_;
  bool killed_ = false, done_ = false;
  std::thread thread_;
};

Pipelines::Pipelines(const RelayOptions& options) {
  if (options.restarts == 0) next_step_ = 0;
  const std::string file = absolute(options.connection_file);
  const auto start = [&](std::string name, const char* option, const std::string& value, const auto& policy) {
    feeders_.emplace_back(std::move(name), std::vector<std::string>{option, value, "--connection-file", file},
                          policy);
  };
  // It comes first, so that its short time to end is enforced before the wait for the scripts.
  if (!options.paraview_live.empty())
    start("the link to ParaView at " + options.paraview_live, kLiveOption, options.paraview_live,
          kLivePolicy);
  for (const std::string& script : options.scripts)
    start(script + ": the Catalyst script", kScriptOption, std::filesystem::absolute(script), kScriptPolicy);
}

Pipelines::~Pipelines() {
  for (Feeder& feeder : feeders_) feeder.begin_ending();
  while (!feeders_.empty()) feeders_.pop_front();
}

void Pipelines::publish_run(const Columns& run) {
  for (Feeder& feeder : feeders_) feeder.set_run(encode_tagged(kRunTag, encode_columns(run)));
}

void Pipelines::publish_frame(const Columns& frame, uint64_t sequence) {
  if (feeders_.empty()) return;
  // Steps have no gaps, or a script's trigger could miss. After a restart they begin beyond all earlier ones.
  const uint64_t step = next_step_.value_or(sequence);
  next_step_ = step + 1;
  const auto message = std::make_shared<const std::string>(
      encode_tagged(static_cast<int32_t>(step % INT32_MAX), encode_columns(frame)));
  for (Feeder& feeder : feeders_) feeder.add_frame(message);
}

}  // namespace spikehelm
