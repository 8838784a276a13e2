#include "catalyst/catalyst_child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "catalyst/catalyst_process.h"
#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToCatchUp = 5s;  // after the run's end; then only the last frame is left
constexpr auto kFirstRestart = 1s, kLongestRestart = 60s;

// A script that imports mpi4py must not join the engine's job under the name of rank 0.
std::vector<const char*> child_environment() {
  constexpr std::array kOfTheJob = {"OMPI_", "ORTE_", "PMI_", "PMIX_", "SLURM_STEP"};
  std::vector<const char*> variables = {"OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1",
                                        "OMPI_MCA_btl=self", "PYTHONDONTWRITEBYTECODE=1"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (std::ranges::none_of(kOfTheJob, [&](const char* prefix) { return text.starts_with(prefix); }))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);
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

CatalystChild::CatalystChild(std::string name, std::vector<std::string> arguments, const Terms& terms)
    : name_(std::move(name)),
      arguments_(std::move(arguments)),
      terms_(terms),
      thread_([this] { supervise(); }) {}

CatalystChild::~CatalystChild() {
  begin_ending();
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, ending_since_.value_or(LinkClock::now()) + terms_.time_to_end,
                           [this] { return done_; })) {
    killed_ = true;
    if (process_ > 0) kill(-process_, SIGKILL);
  }
  lock.unlock();
  thread_.join();
}

void CatalystChild::set_run(std::string message) {
  const std::lock_guard lock(mutex_);
  run_ = std::make_shared<const std::string>(std::move(message));
  changed_.notify_all();
}

void CatalystChild::add_frame(Message message) {
  const std::lock_guard lock(mutex_);
  if (done_) return;
  ++offered_;
  last_frame_ = message;
  frames_.push_back(std::move(message));
  if (frames_.size() > terms_.waiting_frames) frames_.pop_front();
  changed_.notify_all();
}

void CatalystChild::begin_ending() {
  const std::lock_guard lock(mutex_);
  if (!ending_since_) ending_since_ = LinkClock::now();
  changed_.notify_all();
}

void CatalystChild::supervise() {
  std::unique_lock lock(mutex_);
  try {
    for (auto delay = kFirstRestart; !killed_; delay = std::min(2 * delay, kLongestRestart)) {
      const Descriptor socket = spawn();
      const pid_t process = process_;
      lock.unlock();
      const bool fed_to_the_end = feed(socket);
      shutdown(socket.get(), SHUT_WR);
      siginfo_t end{};
      // It is reaped only under the lock, so that the destructor cannot kill a later owner of its id.
      TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(process), &end, WEXITED | WNOWAIT));
      lock.lock();
      waitpid(std::exchange(process_, -1), nullptr, 0);
      report(end, fed_to_the_end);
      if (!terms_.restarts || changed_.wait_for(lock, delay, [this] { return ending_since_.has_value(); }))
        break;
      if (frames_.empty() && last_frame_) frames_.push_back(last_frame_);
    }
  } catch (const std::exception& error) {
    print_error(fmt::format("{} cannot be started: {}", name_, error.what()));
  }
  done_ = true;
  frames_.clear();
  changed_.notify_all();
}

// It gets a process group of its own, so that what a script has started can be killed with it.
Descriptor CatalystChild::spawn() {
  const std::string program = sibling_program("spikehelm-relay");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("{}", std::strerror(errno));
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  std::vector<const char*> words = {program.c_str()};
  for (const std::string& argument : arguments_) words.push_back(argument.c_str());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), kCatalystSocket);
  posix_spawn_file_actions_addclosefrom_np(&actions, kCatalystSocket + 1);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = -1;
  const int error =
      posix_spawn(&process, program.c_str(), &actions, &attributes, const_cast<char**>(words.data()),
                  const_cast<char**>(child_environment().data()));
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) fail("{}: {}", program, std::strerror(error));
  process_ = process;
  return ours;
}

// The child asks for each message with a byte, so the frames that wait are all here. False if it left first.
bool CatalystChild::feed(const Descriptor& socket) {
  for (bool first = true;; first = false) {
    char request = 0;
    if (TEMP_FAILURE_RETRY(recv(socket.get(), &request, 1, 0)) != 1) return false;
    const Message message = next_message(first);
    if (!message) return true;
    if (!send_all(socket, *message)) return false;
  }
}

CatalystChild::Message CatalystChild::next_message(bool first) {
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

void CatalystChild::report(const siginfo_t& end, bool fed_to_the_end) const {
  const bool exited = end.si_code == CLD_EXITED;
  if (terms_.restarts) {
    if (!ending_since_) fmt::print(stderr, "note: {} broke down, and is started again\n", name_);
  } else if (killed_) {
    print_error(fmt::format("{} was ended, as it had not finished {} s after the run", name_,
                            terms_.time_to_end / 1s));
  } else if (!exited) {
    const bool may_lack_display = end.si_status == SIGABRT && std::getenv("DISPLAY") == nullptr;
    print_error(fmt::format("{} crashed with signal {} ({}); the run is not affected{}", name_, end.si_status,
                            strsignal(end.si_status),
                            may_lack_display ? ". If it draws, it needs a display, as from xvfb-run" : ""));
  } else if (end.si_status == kExitExplained) {
    return;
  } else if (end.si_status != kExitDone || !fed_to_the_end) {
    print_error(
        fmt::format("{} exited early, with status {}; the run is not affected", name_, end.si_status));
  } else if (taken_ < offered_) {
    fmt::print(stderr, "note: {} was slower than the run, and saw {} of its {} frames\n", name_, taken_,
               offered_);
  }
}

}  // namespace spikehelm
