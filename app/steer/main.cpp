// spikehelm-steer: sends one command over Catalyst Live and prints its outcome.
#include <future>
#include <span>
#include <variant>

#include "catalyst/tunnel.h"
#include "catalyst/viewer_link.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/steering/command.h"

namespace spikehelm {
namespace {

constexpr std::string_view kUsage = "usage: spikehelm steer [--ssh HOST] DIR WORDS...";
constexpr std::string_view kHelp =
    "Sends one steering command to a running engine, waits for its outcome and prints it as JSON.\n"
    "DIR is a run folder, or a copy of its connection.json. Example: spikehelm steer run1 step 100\n"
    "The token in watch.json allows no command, not even status.\n"
    "Exit status: 0 applied, 2 refused or bad input, 1 no engine.";

// One argument is a whole command. Several are its words, as the shell has split them.
std::string join_command(std::span<char*> arguments) {
  if (arguments.size() == 1) return arguments[0];
  std::vector<std::string> words;
  for (const char* argument : arguments) words.push_back(quote_word(argument));
  return join(words, " ");
}

Outcome ask_engine(const SshOptions& ssh, const std::filesystem::path& place, const std::string& command) {
  std::optional<Tunnel> tunnel;
  std::optional<Connection> address;
  if (!ssh.host.empty()) address = tunnel.emplace(ssh, place).connection();
  std::promise<std::variant<Outcome, std::string>> promise;
  auto future = promise.get_future();
  bool settled = false;  // only the link's thread uses it
  const auto settle = [&](const auto& result) {
    if (!std::exchange(settled, true)) promise.set_value(result);
  };
  ViewerLink link({.connection = place, .name = "steer", .wants_history = false, .address = address},
                  {.on_outcome = settle, .on_close = [&](bool, const std::string& why) { settle(why); }});
  link.send(command);
  const auto result = future.get();
  if (const auto* why = std::get_if<std::string>(&result)) {
    fail("{}: {} got no outcome: {}", place.string(), in_quotes(command), *why);
  }
  return std::get<Outcome>(result);
}

Outcome steer(const SshOptions& ssh, const std::filesystem::path& place, const std::string& command) {
  try {
    parse_command(command);
  } catch (const InputError& error) {
    return {.origin = "steer", .command = command, .reason = error.what()};
  }
  return ask_engine(ssh, place, command);
}

void print_line(std::string_view text) {
  fmt::print("{}\n", text);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

// Takes the options off the front. After DIR, every word belongs to the command.
SshOptions take_options(std::span<char*>& arguments) {
  SshOptions ssh;
  const auto next = [&] { return std::string(std::exchange(arguments, arguments.subspan(1)).front()); };
  while (!arguments.empty() && std::string_view(arguments[0]).starts_with("--")) {
    const std::string word = next(), name = word.substr(0, word.find('='));
    if (word == "--") break;
    const auto value = [&] {
      if (name == word && arguments.empty()) refuse("{} needs a value", name);
      return name == word ? next() : word.substr(name.size() + 1);
    };
    if (!ssh.take(name, value))
      refuse("unknown option {}; {}", in_quotes(name), suggest(name, SshOptions::names()));
  }
  ssh.check();
  return ssh;
}

void run(std::span<char*> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  if (first == "--help" || first == "-h")
    return print_line(fmt::format("{}\n{}\n\n  {}", kUsage, kHelp, trim(SshOptions::help())));
  const SshOptions ssh = take_options(arguments);
  if (arguments.size() < 2) refuse("{}", kUsage);
  const Outcome outcome = steer(ssh, arguments[0], join_command(arguments.subspan(1)));
  print_line(to_json(outcome));
  if (!outcome.applied) refuse("{}", outcome.reason);
}

}  // namespace
}  // namespace spikehelm

int main(int argc, char** argv) {
  try {
    spikehelm::run({argv + 1, argv + argc});
    return spikehelm::kExitDone;
  } catch (const std::exception& error) {
    return spikehelm::report_error(error);
  }
}
