#include "engine/base/arguments/help.h"

#include <fmt/core.h>

namespace spikehelm::cli {

std::string Usage::synopsis() const {
  std::string text = command + " [OPTIONS]";
  for (const Option& option : options) {
    if (!option.is_positional()) continue;
    const std::string word = option.name + (option.repeats ? "..." : "");
    text += option.optional ? fmt::format(" [{}]", word) : ' ' + word;
  }
  return text;
}

void print_help(const Usage& usage) {
  fmt::print("{}\n\nUsage: {}\n\n", usage.summary, usage.synopsis());
  for (const Option& option : usage.options)
    fmt::print("  {:<26}  {}\n", option.name + ' ' + option.value, option.help);
  if (!usage.epilogue.empty()) fmt::print("\n{}", usage.epilogue);
}

std::string to_roff(std::string_view text) {
  std::string out = "\\&";  // so that a dot at the start of a line is no request
  for (const char c : text) {
    out += c == '\\'   ? "\\e"
           : c == '-'  ? "\\-"
           : c == '|'  ? "|\\:"  // a long list of choices may break here
           : c == '"'  ? "\\(dq"
           : c == '\'' ? "\\(aq"
           : c == '\n' ? "\n\\&"
                       : std::string(1, c);
  }
  return out;
}

void print_manual(const Usage& usage) {
  fmt::print("{}\n", to_roff(usage.summary));
  for (const Option& option : usage.options) {
    if (option.is_positional()) {
      fmt::print(".TP\n\\fI{}\\fR\n", to_roff(option.name));
    } else {
      fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n", to_roff(option.name), to_roff(option.value));
    }
    fmt::print("{}\n", to_roff(option.help));
  }
}

}  // namespace spikehelm::cli
