#include "catalyst/relay/pipeline_feeder.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "catalyst/relay/pipeline_process.h"
#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToCatchUp = 5s;  // after the run's end; then only the last frame is left
constexpr auto kFirstRestart = 1s, kLongestRestart = 60s;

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

PipelineFeeder::PipelineFeeder(std::string name, std::vector<std::string> arguments, const Policy& policy)
    : name_(std::move(name)),
      arguments_(std::move(arguments)),
      policy_(policy),
      thread_([this] { supervise(); }) {}

PipelineFeeder::~PipelineFeeder() {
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

void PipelineFeeder::set_run(std::string message) {
  const std::lock_guard lock(mutex_);
  run_ = std::make_shared<const std::string>(std::move(message));
  changed_.notify_all();
}

void PipelineFeeder::add_frame(Message message) {
  const std::lock_guard lock(mutex_);
  if (done_) return;
  ++offered_;
  last_frame_ = message;
  frames_.push_back(std::move(message));
  if (frames_.size() > policy_.waiting_frames) frames_.pop_front();
  changed_.notify_all();
}

void PipelineFeeder::begin_ending() {
  const std::lock_guard lock(mutex_);
  if (!ending_since_) ending_since_ = LinkClock::now();
  changed_.notify_all();
}

void PipelineFeeder::supervise() {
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
Descriptor PipelineFeeder::spawn() {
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

// The child asks for each message with a byte, so the frames that wait are all here. False if it left first.
bool PipelineFeeder::feed(const Descriptor& socket) {
  for (bool first = true;; first = false) {
    char request = 0;
    if (TEMP_FAILURE_RETRY(recv(socket.get(), &request, 1, 0)) != 1) return false;
    const Message message = next_message(first);
    if (!message) return true;
    if (!send_all(socket, *message)) return false;
  }
}

PipelineFeeder::Message PipelineFeeder::next_message(bool first) {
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

void PipelineFeeder::report(const ProcessExit& exit, bool fed_to_the_end) const {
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
    print_error(fmt::format("{} exited early, with status {}; the run is not affected", name_, exit.status));
  } else if (taken_ < offered_) {
    fmt::print(stderr, "note: {} was slower than the run, and saw {} of its {} frames\n", name_, taken_,
               offered_);
  }
}

}  // namespace spikehelm
