#include <fmt/core.h>

#include <set>

#include "engine/base/arguments/help.h"

namespace spikehelm::cli {
namespace {

using Offers = std::vector<std::string>;

Offers values_of(const Option& option, Words earlier, Text partial) {
  if (option.complete) return option.complete(earlier, partial);
  Text kind = option.is_positional() ? option.name : option.value;
  return kind == "FILE" || kind == "DIR" || kind == "PATH" ? Offers{kFileNames} : option.choices;
}

// CLI11 cannot help here, since an unfinished command line seldom parses.
Offers offers_for(const Usage& usage, Words before, Text partial) {
  const auto with_value = [&](Text name) {
    const Option* option = usage.find(name);
    return option != nullptr && !option->value.empty() ? option : nullptr;
  };
  std::vector<std::string> positionals;
  for (size_t i = 0; i < before.size(); ++i) {
    if (const Option* option = with_value(before[i])) {
      if (++i == before.size()) return values_of(*option, {}, partial);
    } else if (!before[i].starts_with('-')) {
      positionals.push_back(before[i]);
    }
  }
  if (const size_t equals = partial.find('='); partial.starts_with("--") && equals != std::string::npos) {
    const Option* option = with_value(partial.substr(0, equals));
    Offers offers = option != nullptr ? values_of(*option, {}, partial.substr(equals + 1)) : Offers();
    for (std::string& offer : offers) {
      if (offer != kFileNames) offer.insert(0, partial, 0, equals + 1);
    }
    return offers;
  }
  Offers names = {"--help"};
  Words unclaimed = positionals;
  for (const Option& option : usage.options) {
    if (!option.is_positional()) {
      names.push_back(option.name);
    } else if (!partial.starts_with('-')) {
      if (unclaimed.empty() || option.repeats) return values_of(option, unclaimed, partial);
      unclaimed = unclaimed.subspan(1);
    }
  }
  return names;
}

}  // namespace

void print_offers(const std::vector<std::string>& offers, Text partial) {
  for (Text offer : std::set(offers.begin(), offers.end())) {
    if (offer == kFileNames || offer.starts_with(partial)) fmt::print("{}\n", offer);
  }
}

void print_completions(const Usage& usage, Words words) {
  if (words.empty()) return print_offers(offers_for(usage, {}, ""), "");
  print_offers(offers_for(usage, words.first(words.size() - 1), words.back()), words.back());
}

}  // namespace spikehelm::cli
