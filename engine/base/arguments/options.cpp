#include "engine/base/arguments/options.h"

#include <charconv>

namespace spikehelm::cli {

double number_from(Text text, double low, double high) {
  const std::optional<double> value = parse_number(text);
  if (!value || *value < low || *value > high)
    refuse("expected a number from {:g} to {:g}, not {}", low, high, in_quotes(text));
  return *value;
}

uint64_t whole_number_from(Text text, uint64_t low, uint64_t high) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high)
    refuse("expected a whole number from {} to {}, not {}", low, high, in_quotes(text));
  return value;
}

uint64_t size_from(Text text) {
  const std::optional<uint64_t> bytes = parse_bytes(text);
  if (!bytes) refuse("expected a size such as 512MiB or 2GiB, not {}", in_quotes(text));
  return *bytes;
}

Option flag(Text name, Text help, bool& target) {
  return {name, "", help, [&target](Text) { target = true; }};
}

Option repeated_option(Text name, Text value, Text help, const std::function<void(Text)>& take) {
  return {.name = name, .value = value, .help = help + "; repeatable", .take = take, .repeats = true};
}

Option listed_option(Text name, Text value, Text purpose, const std::vector<std::string>& choices,
                     Text default_choice, const std::function<void(Text)>& take) {
  std::string help = purpose + ':';
  for (Text choice : choices) {
    const char* separator = &choice == &choices.front() ? "" : &choice == &choices.back() ? " or" : ",";
    help += fmt::format("{} {}{}", separator, choice, choice == default_choice ? " (default)" : "");
  }
  return {name, value, help, take, choices};
}

Option choice_option(Text name, Text value, Text purpose, const std::vector<std::string>& choices,
                     Text default_choice, const std::function<void(Text)>& take) {
  return listed_option(name, value, purpose, choices, default_choice, [=](Text text) {
    if (std::ranges::count(choices, to_lower(text)) == 0)
      refuse("unknown value {}; {}", in_quotes(text), suggest(text, choices));
    take(to_lower(text));
  });
}

}  // namespace spikehelm::cli
