#include "catalyst/tunnel/ssh_session.h"

#include <csignal>
#include <system_error>

#include "engine/base/error.h"
#include "engine/base/socket.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

constexpr int kSshFailed = 255, kNull = ChildOptions::kNull;
constexpr auto kTimeForScript = 60s, kTimeForRequest = 15s;
constexpr size_t kMaxOutputBytes = size_t{64} << 10;
constexpr int kPortsToTry = 5;

// ssh stays in our process group, so that it can ask for passwords on the terminal.
ChildOptions ssh_process(int input, int output, int errors) {
  return {.input = input,
          .output = output,
          .errors = errors,
          .parent_death_signal = SIGTERM,
          .time_to_terminate = 2s};
}

// Empty if ssh took too long.
std::optional<int> run_quietly(const Words& command, const std::stop_token& stop) {
  const auto exit = ChildProcess(command, ssh_process(kNull, kNull, kNull)).wait_for(kTimeForRequest, stop);
  return exit ? std::optional(exit->signal != 0 ? kSshFailed : exit->status) : std::nullopt;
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
  const Descriptor messages = stop_.stop_possible() ? make_memory_file() : Descriptor();
  Words command = {
      "ssh", "-N", "-M", "-S", socket_, "-o", "ControlPersist=no", "-o", "ClearAllForwardings=yes"};
  if (messages) command.insert(command.end(), {"-o", "LogLevel=ERROR"});
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-o", "ServerAliveInterval=15", "--", destination_});
  try {
    master_.emplace(command, ssh_process(kNull, kNull, messages ? messages.get() : STDERR_FILENO));
  } catch (const std::system_error& error) {
    if (error.code().value() != ENOENT) throw;
    fail("--ssh needs the program ssh, which Debian has in openssh-client");
  }
  while (access(socket_.c_str(), F_OK) != 0) {  // it appears once the user is logged in
    const std::optional<ProcessExit> exit = master_->wait_for(10ms);
    if (exit && exit->status == 0)
      fail("ssh to {} went into the background; turn ForkAfterAuthentication off", destination_);
    if (exit && messages) throw_failed_login(destination_, read_tail(messages, kMaxOutputBytes));
    if (exit) fail("ssh could not log in to {}; its reason is above", destination_);
    if (stop_.stop_requested()) fail("the login to {} was cancelled", destination_);
  }
}

// If the session is gone, ssh would take the last word for a host and log in there. The failing proxy
// prevents that.
Words SshSession::command_in_session(const Words& options) const {
  Words command = {"ssh", "-F", "/dev/null", "-o", "ProxyCommand=false", "-S", socket_};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("spikehelm-session");
  return command;
}

// The script travels as input, so the login shell, which may be of any kind, sees only the word sh.
std::string SshSession::run_script(const std::string& script) const {
  const Descriptor input = make_memory_file(script), output = make_memory_file();
  Words command = command_in_session({"-T"});
  command.emplace_back("sh");
  if (!ChildProcess(command, ssh_process(input.get(), output.get(), STDERR_FILENO))
           .wait_for(kTimeForScript, stop_))
    fail("{} did not answer within {} s", destination_, kTimeForScript.count());
  return read_tail(output, kMaxOutputBytes);  // what the login files print comes first, and may be long
}

bool SshSession::is_refused(const std::string& target) const {
  return run_quietly(command_in_session({"-W", target}), stop_) == kSshFailed;
}

// Another program may take a port between our finding it free and ssh's own bind.
uint16_t SshSession::forward(const std::string& target) const {
  for (int attempt = 0; attempt < kPortsToTry; ++attempt) {
    const uint16_t port = port_of(listen_on("127.0.0.1"));
    const Words command =
        command_in_session({"-O", "forward", "-L", fmt::format("127.0.0.1:{}:{}", port, target)});
    if (run_quietly(command, stop_) == 0) return port;
  }
  fail("ssh to {} could not open a port on this machine", destination_);
}

std::string SshSession::proxy_command() const { return join(command_in_session({"-W", "'[%h]:%p'"}), " "); }

}  // namespace spikehelm
