// spikehelm-steer: sends one command over Catalyst Live and prints its outcome.
#include <future>
#include <thread>
#include <variant>

#include "app/steer/follow.h"
#include "catalyst/tunnel/tunnel.h"
#include "engine/base/arguments/options.h"
#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/protocol/diagnosis.h"
#include "engine/protocol/help/steering_help.h"

namespace spikehelm::cli {
namespace {

constexpr double kLongestWaitSeconds = 1e6;

struct Options {
  double wait_s = 0;
  bool follows = false;
  SshOptions ssh;
  std::filesystem::path place;
  std::vector<std::string> words;
};

// It reports nothing when the time is up, since the link then says what is missing.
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
std::string join_command(std::vector<std::string> words) {
  if (words.size() == 1) return words[0];
  for (std::string& word : words) word = quote_word(word);
  return join(words, " ");
}

ViewerLink::Options find_engine(const Options& options, std::optional<Tunnel>& tunnel) {
  wait_for_engine(options.place, options.wait_s);
  ViewerLink::Options way{.connection = options.place, .name = "steer", .wants_history = false};
  if (!options.ssh.host.empty()) way.address = tunnel.emplace(options.ssh, options.place).connection();
  return way;
}

bool needs_recording(const Command& diagnose, const std::filesystem::path& folder) {
  const auto has = [&](std::string_view file) { return access((folder / file).c_str(), F_OK) == 0; };
  return has(kRecordingFile) &&
         (diagnose.has("from") || diagnose.has("to") || has(kReportFile) || !has(kConnectionFile));
}

Outcome diagnose_recording(const Command& span, const std::string& text,
                           const std::filesystem::path& folder) {
  const double from_ms = span.number("from"), to_ms = span.has("to") ? span.number("to") : INFINITY;
  if (to_ms <= from_ms) refuse("the span must end after it begins");
  RunInfo run;
  const SpanLoad load = read_load(folder, from_ms, to_ms, run);
  Details details;
  describe(diagnose(run, load), load, details);
  return {.origin = "steer",
          .command = text,
          .time_ms = load.end_ms,
          .applied = true,
          .details = details.to_json()};
}

Outcome steer(const Options& options) {
  const std::string command = join_command(options.words);
  try {
    const Command parsed = parse_command(command);
    if (parsed.is("diagnose") && options.ssh.host.empty()) {
      wait_for_engine(options.place, options.wait_s);
      if (needs_recording(parsed, options.place)) return diagnose_recording(parsed, command, options.place);
    }
  } catch (const InputError& error) {
    return {.origin = "steer", .command = command, .reason = error.what()};
  }
  std::optional<Tunnel> tunnel;
  const ViewerLink::Options way = find_engine(options, tunnel);

  std::promise<std::variant<Outcome, std::string>> promise;
  auto future = promise.get_future();
  bool settled = false;  // only the link's thread uses it
  const auto settle = [&](const auto& result) {
    if (!std::exchange(settled, true)) promise.set_value(result);
  };
  ViewerLink link(way,
                  {.on_outcome = settle, .on_close = [&](bool, const std::string& why) { settle(why); }});
  link.send(command);
  const auto result = future.get();
  if (const auto* why = std::get_if<std::string>(&result)) {
    fail("{}: {} got no outcome: {}", options.place.string(), in_quotes(command), *why);
  }
  return std::get<Outcome>(result);
}

Usage usage_of(Options& options) {
  Usage usage{
      "spikehelm steer",
      "Sends one steering command to a running engine, waits for its outcome and prints it as JSON.\n"
      "The exit status is 0 if it was applied, 2 if it was refused, and 1 if there is no engine.",
      {text_option("DIR", "", "A run folder, or a copy of its connection.json; watch.json allows no command",
                   options.place),
       {.name = "WORDS",
        .help = "The command, as in 'step 100'",
        .take = [&](Text word) { options.words.push_back(word); },
        .repeats = true,
        .complete = complete_steering_command},
       number_option("--wait", "SECONDS", "Waits up to this long for an engine that is only starting",
                     options.wait_s, 0, kLongestWaitSeconds),
       flag("--follow", "Prints every frame as a line of JSON, and takes commands from standard input",
            options.follows)},
      "Commands:\n"};
  usage.add(options.ssh.options());
  for (const VerbHelp& verb : steering_help())
    usage.epilogue += fmt::format("  {}\n      {}\n", verb.usage, verb.description);
  return usage;
}

int run(Words words) {
  Options options;
  Usage usage = usage_of(options);
  usage.options[1].optional = std::ranges::count(words, "--follow") > 0;
  if (!parse_arguments(usage, words)) return kExitDone;
  options.ssh.check();
  if (options.wait_s > 0 && !options.ssh.host.empty())
    refuse("--wait is for a folder here, and not for --ssh");
  if (options.follows) {
    if (!options.words.empty()) refuse("--follow takes its commands from standard input");
    std::optional<Tunnel> tunnel;
    follow(find_engine(options, tunnel));
    return kExitDone;
  }
  const Outcome outcome = steer(options);
  fmt::print("{}\n", to_json(outcome));
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
  if (!outcome.applied) refuse("{}", outcome.reason);
  return kExitDone;
}

}  // namespace
}  // namespace spikehelm::cli

int main(int argc, char** argv) try {
  return spikehelm::cli::run(std::vector<std::string>(argv + 1, argv + argc));
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}
