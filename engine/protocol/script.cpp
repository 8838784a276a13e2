#include "engine/protocol/script.h"

#include "engine/base/files.h"
#include "engine/protocol/command.h"

namespace spikehelm {

bool is_stop(const TimedCommand& entry) { return parse_command(entry.command).is("stop"); }

TimedCommand parse_timed_command(std::string_view text, const std::string& origin,
                                 const std::string& place) try {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) refuse("expected MS:COMMAND, as in '100:pause'");
  const std::optional<double> time_ms = parse_number(trim(text.substr(0, colon)));
  if (!time_ms || *time_ms < 0 || *time_ms > 1e12) {
    refuse("the time must be a number of ms from 0 to 1e12, not {}", in_quotes(text.substr(0, colon)));
  }
  const std::string_view command = trim(text.substr(colon + 1));
  parse_command(command);
  return {*time_ms, std::string(command), origin, place};
} catch (const InputError& error) {
  refuse("{}: {}", place, error.what());
}

std::vector<TimedCommand> read_script(const std::filesystem::path& path) {
  constexpr std::string_view kVersioned = kCommandLogHeader.substr(0, kCommandLogHeader.size() - 2);
  const std::string text = read_text_file(path, uint64_t{64} << 20);
  std::vector<TimedCommand> script;
  size_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    const std::string place = fmt::format("{}:{}", path.string(), ++number);
    if (line.starts_with(kVersioned) && line != trim(kCommandLogHeader)) {
      refuse("{}: this log has a later format than 1, which is the one this version reads", place);
    }
    if (!line.empty() && !line.starts_with('#'))
      script.push_back(parse_timed_command(line, "--commands", place));
  }
  return script;
}

std::string log_line(double begun_ms, const Outcome& outcome) {
  if (const std::optional<Command> command = applied_command(outcome); command && command->is("rewind"))
    return fmt::format("# {}: {}\n", begun_ms, outcome.command);
  if (outcome.applied) return fmt::format("{}:{}\n", begun_ms, outcome.command);
  return fmt::format("# {}: refused {}: {}\n", begun_ms, in_quotes(outcome.command), outcome.reason);
}

// A `step` is logged when it ends, with the time at which it began, so the lines need not be in order.
std::string log_before(std::string_view log, double time_ms) {
  std::string kept;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, std::min(log.find('\n'), log.size() - 1) + 1);
    log.remove_prefix(line.size());
    const std::string_view text = line.substr(line.starts_with('#') ? 1 : 0);
    const std::optional<double> at_ms = parse_number(trim(text.substr(0, text.find(':'))));
    if (!at_ms || *at_ms < time_ms) kept += line;
  }
  return kept;
}

}  // namespace spikehelm
