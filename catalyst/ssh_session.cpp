#include "catalyst/ssh_session.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <thread>

#include "catalyst/binding.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

constexpr int kCannotStart = 127, kSshFailed = 255;
constexpr auto kTimeForScript = 60s, kTimeForRequest = 15s;
constexpr size_t kMaxOutputBytes = size_t{64} << 10;
constexpr int kPortsToTry = 5;

// It keeps the terminal, where it asks for passwords. A negative descriptor stands for /dev/null.
pid_t start(const Words& command, int input, int output, int errors) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) fail("ssh cannot be started: {}", std::strerror(errno));
  if (child > 0) return child;

  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(kExitFailure);
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(input >= 0 ? input : null, STDIN_FILENO);
  dup2(output >= 0 ? output : null, STDOUT_FILENO);
  dup2(errors >= 0 ? errors : null, STDERR_FILENO);
  execvp(arguments[0], arguments.data());
  _exit(kCannotStart);
}

// Empty if it still runs after `patience`, or on `stop`.
std::optional<int> exit_status_of(pid_t child, std::chrono::milliseconds patience,
                                  const std::stop_token& stop = {}) {
  const auto deadline = LinkClock::now() + patience;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (LinkClock::now() >= deadline || stop.stop_requested()) return std::nullopt;
    std::this_thread::sleep_for(5ms);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSshFailed;
}

void end(pid_t child) {
  kill(child, SIGTERM);
  if (exit_status_of(child, 2s)) return;
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

// Empty if it took too long, and was ended.
std::optional<int> finish(pid_t child, std::chrono::milliseconds patience, const std::stop_token& stop) {
  const std::optional<int> status = exit_status_of(child, patience, stop);
  if (!status) end(child);
  return status;
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("spikehelm-ssh", MFD_CLOEXEC));
  if (!file || pwrite(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size()))
    fail("cannot make a temporary file for ssh: {}", std::strerror(errno));
  return file;
}

std::string tail_of(const Descriptor& file) {
  const off_t size = lseek(file.get(), 0, SEEK_END);
  std::string text(std::min(static_cast<size_t>(size), kMaxOutputBytes), '\0');
  if (pread(file.get(), text.data(), text.size(), size - static_cast<off_t>(text.size())) < 0)
    fail("cannot read what ssh wrote: {}", std::strerror(errno));
  return text;
}

// ssh has one exit status for all failures, so only its words tell them apart. They are never translated.
[[noreturn]] void throw_failed_login(const std::string& destination, std::string_view messages) {
  const std::string_view all = trim(messages), last = trim(all.substr(all.rfind('\n') + 1));
  const std::string text =
      fmt::format("ssh could not log in to {}{}{}", destination, last.empty() ? "" : ": ", last);
  for (const std::string_view sign : {"ssh: connect to host ", "ssh: Could not resolve hostname "}) {
    if (all.find(sign) != std::string_view::npos) throw HostUnreachable(text);
  }
  fail("{}", text);
}

}  // namespace

// ssh takes the first value that it meets, so the user's options and files cannot undo those that come first.
SshSession::SshSession(std::string destination, const Words& options, std::string socket,
                       std::stop_token stop)
    : destination_(std::move(destination)), socket_(std::move(socket)), stop_(std::move(stop)) {
  const Descriptor messages = stop_.stop_possible() ? memory_file("") : Descriptor();
  Words command = {
      "ssh", "-N", "-M", "-S", socket_, "-o", "ControlPersist=no", "-o", "ClearAllForwardings=yes"};
  if (messages) command.insert(command.end(), {"-o", "LogLevel=ERROR"});
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-o", "ServerAliveInterval=15", "--", destination_});
  master_ = start(command, -1, -1, messages ? messages.get() : STDERR_FILENO);
  while (access(socket_.c_str(), F_OK) != 0) {  // it appears once the user is let in
    const std::optional<int> status = exit_status_of(master_, 10ms);
    if (status == kCannotStart) fail("--ssh needs the program ssh, which Debian has in openssh-client");
    if (status == 0)
      fail("ssh to {} went into the background; turn ForkAfterAuthentication off", destination_);
    if (status && messages) throw_failed_login(destination_, tail_of(messages));
    if (status) fail("ssh could not log in to {}; its reason is above", destination_);
    if (stop_.stop_requested()) {
      end(master_);
      fail("the login to {} was cancelled", destination_);
    }
  }
}

SshSession::~SshSession() { end(master_); }

// An ssh that has ended is left for the destructor to collect, so that its id stays ours until then.
bool SshSession::is_open() const {
  siginfo_t ended{};
  return waitid(P_PID, static_cast<id_t>(master_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

// If the session is gone, ssh would log in afresh, to the last word. The proxy that fails rules that out.
Words SshSession::shared(const Words& options) const {
  Words command = {"ssh", "-F", "/dev/null", "-o", "ProxyCommand=false", "-S", socket_};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("spikehelm-session");
  return command;
}

// The script travels as input, so the login shell, which may be of any kind, sees only the word sh.
std::string SshSession::run_script(const std::string& script) const {
  const Descriptor input = memory_file(script), output = memory_file("");
  Words command = shared({"-T"});
  command.emplace_back("sh");
  if (!finish(start(command, input.get(), output.get(), STDERR_FILENO), kTimeForScript, stop_))
    fail("{} did not answer within {} s", destination_, kTimeForScript.count());
  return tail_of(output);  // what the login files print comes first, and may be long
}

bool SshSession::is_refused(const std::string& target) const {
  return finish(start(shared({"-W", target}), -1, -1, -1), kTimeForRequest, stop_) == kSshFailed;
}

// Another program may take a port between our look and ssh's own bind.
uint16_t SshSession::forward(const std::string& target) const {
  for (int attempt = 0; attempt < kPortsToTry; ++attempt) {
    const uint16_t port = port_of(listen_on("127.0.0.1"));
    const Words command = shared({"-O", "forward", "-L", fmt::format("127.0.0.1:{}:{}", port, target)});
    if (finish(start(command, -1, -1, -1), kTimeForRequest, stop_) == 0) return port;
  }
  fail("ssh to {} could not open a port on this machine", destination_);
}

std::string SshSession::proxy_command() const { return join(shared({"-W", "'[%h]:%p'"}), " "); }

}  // namespace spikehelm
