// spikehelm-steer: sends one command over Catalyst Live and prints its outcome.
#include <future>
#include <span>
#include <thread>
#include <variant>

#include "catalyst/tunnel.h"
#include "catalyst/viewer_link.h"
#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/base/run_files.h"
#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

constexpr std::string_view kUsage = "usage: spikehelm steer [--wait SECONDS] [--ssh HOST] DIR WORDS...";
constexpr std::string_view kHelp =
    "Sends one steering command to a running engine, waits for its outcome and prints it as JSON.\n"
    "DIR is a run folder, or a copy of its connection.json. Example: spikehelm steer run1 step 100\n"
    "The token in watch.json allows no command, not even status.\n"
    "Exit status: 0 applied, 2 refused or bad input, 1 no engine.";
constexpr std::string_view kWaitHelp =
    "  --wait SECONDS     wait up to this long for an engine that is only starting";
constexpr double kLongestWaitSeconds = 1e6;

struct Options {
  double wait_s = 0;
  SshOptions ssh;
};

// Whatever is there after that, the link says what is wrong with it.
void wait_for_engine(const std::filesystem::path& place, double wait_s) {
  const auto is_file = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  };
  for (const Stopwatch watch; watch.elapsed() < wait_s;
       std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (is_file(place) || is_file(place / kConnectionFile) || is_file(place / kReportFile)) return;
  }
}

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

Outcome steer(const Options& options, const std::filesystem::path& place, const std::string& command) {
  try {
    parse_command(command);
  } catch (const InputError& error) {
    return {.origin = "steer", .command = command, .reason = error.what()};
  }
  wait_for_engine(place, options.wait_s);
  return ask_engine(options.ssh, place, command);
}

void print_line(std::string_view text) {
  fmt::print("{}\n", text);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

// Takes the options off the front. After DIR, every word belongs to the command.
Options take_options(std::span<char*>& arguments) {
  Options options;
  const auto next = [&] { return std::string(std::exchange(arguments, arguments.subspan(1)).front()); };
  while (!arguments.empty() && std::string_view(arguments[0]).starts_with("--")) {
    const std::string word = next(), name = word.substr(0, word.find('='));
    if (word == "--") break;
    const auto value = [&] {
      if (name == word && arguments.empty()) refuse("{} needs a value", name);
      return name == word ? next() : word.substr(name.size() + 1);
    };
    if (name == "--wait") {
      const std::string text = value();
      options.wait_s = parse_number(text).value_or(-1);
      if (options.wait_s < 0 || options.wait_s > kLongestWaitSeconds)
        refuse("--wait: expected seconds from 0 to {:g}, not {}", kLongestWaitSeconds, in_quotes(text));
    } else if (!options.ssh.take(name, value)) {
      std::vector<std::string> names = SshOptions::names();
      names.emplace_back("--wait");
      refuse("unknown option {}; {}", in_quotes(name), suggest(name, names));
    }
  }
  options.ssh.check();
  if (options.wait_s > 0 && !options.ssh.host.empty())
    refuse("--wait is for a folder here, and not for --ssh");
  return options;
}

void run(std::span<char*> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  if (first == "--help" || first == "-h")
    return print_line(fmt::format("{}\n{}\n\n{}\n  {}", kUsage, kHelp, kWaitHelp, trim(SshOptions::help())));
  const Options options = take_options(arguments);
  if (arguments.size() < 2) refuse("{}", kUsage);
  const Outcome outcome = steer(options, arguments[0], join_command(arguments.subspan(1)));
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
