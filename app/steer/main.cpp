// spikehelm-steer: sends one command over Catalyst Live and prints its outcome.
#include <future>
#include <span>
#include <variant>

#include "catalyst/viewer_link.h"
#include "engine/base/error.h"
#include "engine/steering/command.h"

namespace spikehelm {
namespace {

constexpr std::string_view kUsage = "usage: spikehelm steer DIR WORDS...";
constexpr std::string_view kHelp =
    "Sends one steering command to a running engine, waits for its outcome and prints it as JSON.\n"
    "DIR is a run folder, or a copy of its connection.json. Example: spikehelm steer run1 step 100\n"
    "Exit status: 0 applied, 2 refused or bad input, 1 no engine.";

// One argument is a whole command. Several are its words, as the shell has split them.
std::string join_command(std::span<char*> arguments) {
  if (arguments.size() == 1) return arguments[0];
  std::vector<std::string> words;
  for (const char* argument : arguments) words.push_back(quote_word(argument));
  return join(words, " ");
}

Outcome ask_engine(const std::filesystem::path& place, const std::string& command) {
  std::promise<std::variant<Outcome, std::string>> promise;
  auto future = promise.get_future();
  bool settled = false;  // only the link's thread uses it
  const auto settle = [&](const auto& result) {
    if (!std::exchange(settled, true)) promise.set_value(result);
  };
  ViewerLink link({.connection = place, .name = "steer", .wants_history = false},
                  {.on_outcome = settle, .on_close = [&](bool, const std::string& why) { settle(why); }});
  link.send(command);
  const auto result = future.get();
  if (const auto* why = std::get_if<std::string>(&result)) {
    fail("{}: {} got no outcome: {}", place.string(), in_quotes(command), *why);
  }
  return std::get<Outcome>(result);
}

Outcome steer(const std::filesystem::path& place, const std::string& command) {
  try {
    parse_command(command);
  } catch (const InputError& error) {
    return {.origin = "steer", .command = command, .reason = error.what()};
  }
  return ask_engine(place, command);
}

void print_line(std::string_view text) {
  fmt::print("{}\n", text);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

void run(std::span<char*> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  if (first == "--help" || first == "-h") return print_line(fmt::format("{}\n{}", kUsage, kHelp));
  if (arguments.size() < 2) refuse("{}", kUsage);
  const Outcome outcome = steer(first, join_command(arguments.subspan(1)));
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
