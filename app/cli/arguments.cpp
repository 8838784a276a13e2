#include "app/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.name.starts_with("--") && option.value.empty()) {
    app.add_flag(option.name, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added =
      app.add_option(option.name)->description(option.help)->type_name(option.value)->expected(1);
  added->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                            : CLI::MultiOptionPolicy::TakeLast);
}

[[noreturn]] void refuse_unknown(const Usage& usage, const std::string& word) {
  if (!word.starts_with('-'))
    refuse("unexpected {}; see 'spikehelm {} --help'", in_quotes(word), usage.command);
  std::vector<std::string> names;
  for (const Option& option : usage.options) {
    if (option.name.starts_with("--")) names.push_back(option.name);
  }
  const std::string name = word.substr(0, word.find('='));
  refuse("unknown option {}; {}", in_quotes(name), suggest(name, names));
}

}  // namespace

bool parse_arguments(const Usage& usage, Words words) {
  CLI::App app(usage.summary, "spikehelm " + usage.command);
  app.allow_extras();
  for (const Option& option : usage.options) declare(app, option);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return false;
  } catch (const CLI::ParseError& error) {
    refuse("{}", error.what());
  }
  if (const std::vector<std::string> extras = app.remaining(); !extras.empty())
    refuse_unknown(usage, extras[0]);

  for (const Option& option : usage.options) {
    const std::vector<std::string> values = app.get_option(option.name)->reduced_results();
    if (values.empty() && !option.optional && !option.name.starts_with("--")) {
      refuse("{} is missing: {}. See 'spikehelm {} --help'", option.name, option.help, usage.command);
    }
    try {
      for (const std::string& value : values) option.take(value);
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with(option.name)) throw;
      refuse("{}: {}", option.name, error.what());
    }
  }
  return true;
}

double number_from(const std::string& text, double low, double high) {
  const std::optional<double> value = parse_number(text);
  if (!value || *value < low || *value > high)
    refuse("expected a number from {:g} to {:g}, not {}", low, high, in_quotes(text));
  return *value;
}

uint64_t whole_number_from(const std::string& text, uint64_t low, uint64_t high) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
    refuse("expected a whole number from {} to {}, not {}", low, high, in_quotes(text));
  }
  return value;
}

uint64_t size_from(const std::string& text) {
  const std::optional<uint64_t> bytes = parse_bytes(text);
  if (!bytes) refuse("expected a size such as 512MiB or 2GiB, not {}", in_quotes(text));
  return *bytes;
}

}  // namespace spikehelm::cli
