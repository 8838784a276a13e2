// The only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "engine/base/arguments/help.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.is_positional() && option.repeats) {
    app.prefix_command();  // leaves the remaining words as they are, even those that look like options
  } else if (!option.is_positional() && option.value.empty()) {
    app.add_flag(option.name)->take_last();
  } else {
    app.add_option(option.name)
        ->expected(1)
        ->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                             : CLI::MultiOptionPolicy::TakeLast);
  }
}

[[noreturn]] void refuse_unknown_option(const Usage& usage, Text word) {
  std::vector<std::string> names;
  for (const Option& option : usage.options) {
    if (!option.is_positional()) names.push_back(option.name);
  }
  names.emplace_back("--help");
  const std::string name = word.substr(0, word.find('='));
  refuse("unknown option {}; {}", in_quotes(name), suggest(name, names));
}

void take_value(const Usage& usage, const Option& option, Text value) try {
  if (!option.is_positional() && option.value.empty() && value != "true")
    refuse("{} takes no value", option.name);
  // CLI11 takes the next option for the value that was left out.
  if (!option.value.empty() && value.starts_with("--") &&
      usage.find(value.substr(0, value.find('='))) != nullptr)
    refuse("{} needs a value", option.name);
  option.take(value);
} catch (const InputError& error) {
  if (std::string_view(error.what()).starts_with(option.name)) throw;
  refuse("{}: {}", option.name, error.what());
}

}  // namespace

const Option* Usage::find(Text name) const {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

bool parse_arguments(const Usage& usage, Words words) {
  if (const std::string first = words.empty() ? "" : words[0]; first == "--manual" || first == "--complete") {
    first == "--manual" ? print_manual(usage) : print_completions(usage, words.subspan(1));
    return false;
  }
  CLI::App app;
  app.allow_extras();
  for (const Option& option : usage.options) declare(app, option);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    print_help(usage);
    return false;
  } catch (const CLI::ArgumentMismatch&) {  // only the last word can have nothing after it
    refuse("{} needs a value", words.back().substr(0, words.back().find('=')));
  } catch (const CLI::ParseError& error) {
    refuse("{}", error.what());
  }

  std::vector<std::string> rest = app.remaining();
  if (!rest.empty() && rest[0] == "--") {
    rest.erase(rest.begin());
  } else if (!rest.empty() && rest[0].starts_with('-')) {
    refuse_unknown_option(usage, rest[0]);
  }
  if (!rest.empty() && !app.get_prefix_command()) {
    refuse("unexpected {}; {}", in_quotes(rest[0]),
           usage.why_no_extra.empty() ? "usage: " + usage.synopsis() : usage.why_no_extra);
  }
  for (const Option& option : usage.options) {
    const std::vector<std::string> values =
        option.is_positional() && option.repeats ? rest : app.get_option(option.name)->reduced_results();
    if (values.empty() && option.is_positional() && !option.optional)
      refuse("{} is missing: {}; usage: {}", option.name, option.help, usage.synopsis());
    for (Text value : values) take_value(usage, option, value);
  }
  return true;
}

}  // namespace spikehelm::cli
