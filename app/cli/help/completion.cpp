#include <algorithm>

#include "app/cli/capture.h"
#include "app/cli/help/help_text.h"
#include "engine/protocol/verbs.h"

namespace spikehelm::cli {
namespace {

using Offers = std::vector<std::string>;

constexpr size_t npos = std::string::npos;

Offers prefixed(const std::string& prefix, Offers offers) {
  for (std::string& offer : offers) {
    if (offer != kFileNames) offer.insert(0, prefix);
  }
  return offers;
}

// The fixed words and keys in a verb's usage. A key's values are offered once the key is typed.
Offers steering_words(const std::string& verb, const std::string& partial) {
  std::string usage = steering_usage(verb);
  std::erase_if(usage, [](char c) { return c == '[' || c == ']' || c == ','; });
  Offers offers;
  for (const std::string& word : split(usage, ' ')) {
    const std::string key = word.substr(0, word.find('=') + 1);  // empty if there is none
    if (!partial.starts_with(key)) {
      offers.push_back(key);
      continue;
    }
    for (const std::string& choice : split(word.substr(key.size()), '|')) {
      if (!has_capitals(choice) && choice != verb && choice != "or") offers.push_back(key + choice);
    }
  }
  return offers;
}

Offers values_of(const HelpRow& row, const std::string& partial) {
  const std::string value = row.value();
  const std::string& text = row.description;
  if (const size_t colon = partial.find(':'); value.ends_with(":COMMAND") && colon != npos)
    return prefixed(partial.substr(0, colon + 1), steering_verbs());
  if (value == "FILE" || value == "DIR" || value == "PATH") return {kFileNames};
  Offers offers = row.choices();
  if (!row.is_option() && (text.find("file") != npos || text.find("folder") != npos))
    offers.emplace_back(kFileNames);
  return offers;
}

Offers after_command(const Subcommand& command, const HelpText& help, Words before,
                     const std::string& partial) {
  const auto option_with_value = [&](const std::string& name) -> const HelpRow* {
    const auto row = std::ranges::find(help.rows, name, &HelpRow::name);
    return row != help.rows.end() && row->is_option() && !row->value().empty() ? &*row : nullptr;
  };
  std::vector<std::string> plain;
  for (size_t i = 0; i < before.size(); ++i) {
    if (const HelpRow* row = option_with_value(before[i])) {
      if (++i == before.size()) return values_of(*row, partial);
    } else if (!before[i].starts_with('-')) {
      plain.push_back(before[i]);
    }
  }
  if (const size_t equals = partial.find('='); partial.starts_with("--") && equals != npos) {
    const HelpRow* row = option_with_value(partial.substr(0, equals));
    if (row == nullptr) return {};
    return prefixed(partial.substr(0, equals + 1), values_of(*row, partial.substr(equals + 1)));
  }

  Offers options = {"--help"};
  std::vector<HelpRow> positionals;
  for (const HelpRow& row : help.rows) {
    if (row.is_option()) options.push_back(row.name());
    if (!row.is_option() && has_capitals(row.term)) positionals.push_back(row);
  }
  if (partial.starts_with('-')) return options;
  if (command.name == "steer" && !plain.empty())
    return plain.size() == 1 ? steering_verbs() : steering_words(plain[1], partial);
  if (plain.empty() && command.arguments.starts_with("DIR")) return {kFileNames};
  return plain.size() < positionals.size() ? values_of(positionals[plain.size()], partial) : options;
}

Offers offers_for(std::span<const Subcommand> commands, Words before, const std::string& partial) {
  if (before.empty()) {
    if (partial.starts_with('-')) return {"--help", "--tour", "--version"};
    Offers names;
    for (const Subcommand& command : commands) names.push_back(command.name);
    return names;
  }
  if (before[0] == "--tour") return after_command({}, ask_for_help({"view"}), before, partial);
  const auto command = std::ranges::find(commands, before[0], &Subcommand::name);
  if (command == commands.end()) return {};
  Offers branches = branches_of(*command);
  if (branches.empty()) return after_command(*command, ask_for_help({before[0]}), before.subspan(1), partial);
  if (before.size() == 1) return branches;
  if (std::ranges::count(branches, before[1]) == 0) return {};
  return after_command(*command, ask_for_help({before[0], before[1]}), before.subspan(2), partial);
}

}  // namespace

std::vector<std::string> completions(std::span<const Subcommand> commands, Words words) {
  const std::string partial = words.empty() ? "" : words.back();
  Offers offers = offers_for(commands, words.first(words.size() - (words.empty() ? 0 : 1)), partial);
  std::erase_if(offers,
                [&](const std::string& offer) { return offer != kFileNames && !offer.starts_with(partial); });
  std::ranges::sort(offers);
  offers.erase(std::unique(offers.begin(), offers.end()), offers.end());
  return offers;
}

}  // namespace spikehelm::cli
