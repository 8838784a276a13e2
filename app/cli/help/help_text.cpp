#include "app/cli/help/help_text.h"

#include "app/cli/capture.h"
#include "engine/base/files.h"
#include "engine/protocol/command.h"

namespace spikehelm::cli {
namespace {

constexpr double kPatienceSeconds = 30;
constexpr size_t kRowIndent = 2, npos = std::string::npos;

HelpText parse_help(const std::string& text) {
  HelpText help;
  bool in_usage = false;
  for (const std::string& line : split(text, '\n')) {
    const size_t indent = line.find_first_not_of(' ');
    const std::string words(trim(line));
    in_usage = to_lower(line).starts_with("usage:") || (in_usage && indent != npos && indent > kRowIndent);
    if (in_usage || indent == npos || line == "Positionals:" || line == "Options:") continue;
    if (indent == 0) {
      help.prose.push_back(words);
    } else if (indent == kRowIndent || help.rows.empty()) {
      // A term has two words at most, and a long one leaves only one blank before its description.
      const size_t gap = std::min({words.find("  "), words.find(' ', words.find(' ') + 1), words.size()});
      help.rows.push_back({words.substr(0, gap), std::string(trim(words.substr(gap)))});
    } else {
      std::string& description = help.rows.back().description;
      description += (description.empty() ? "" : " ") + words;
    }
  }
  std::erase_if(help.rows, [](const HelpRow& row) { return row.term.ends_with("--help"); });
  return help;
}

// Each remark in brackets becomes a comma, which ends the word before it as an item of a list.
std::string without_remarks(const std::string& text) {
  std::string rest;
  int depth = 0;
  for (const char c : text) {
    if (c == '(' && depth++ == 0) rest += ", ";
    if (depth == 0) rest += c == ';' ? ',' : c;
    if (c == ')' && depth > 0 && --depth == 0) rest += " _";  // what follows at once starts no item
  }
  for (size_t at = 0; (at = rest.find(" or ")) != npos;) rest.replace(at, 3, 1, ',');
  return rest;
}

}  // namespace

std::vector<std::string> HelpRow::choices() const {
  static const std::vector<std::string> kProse = {"a", "an", "as", "for", "no", "or", "the", "to", "with"};
  const std::string list = without_remarks(description);
  const size_t colon = list.find(": ");
  std::vector<std::string> found;
  for (const std::string& item : split(list.substr(colon == npos ? 0 : colon + 1), ',')) {
    const std::vector<std::string> words = split(std::string(trim(item)), ' ');
    const bool is_name = !words.empty() && std::ranges::count(kProse, words[0]) == 0 &&
                         words[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == npos;
    if (found.empty() && (!is_name || words.size() > 1)) return {};
    if (is_name) found.push_back(words[0]);
  }
  return found;
}

HelpText ask_for_help(const std::vector<std::string>& command) {
  std::vector<std::string> words = {this_program()};
  words.insert(words.end(), command.begin(), command.end());
  words.emplace_back("--help");
  return parse_help(capture(words, kPatienceSeconds).out);
}

std::vector<std::string> branches_of(const Subcommand& command) {
  const std::string first = command.arguments.substr(0, command.arguments.find(' '));
  return first.find('|') == npos || has_capitals(first) ? std::vector<std::string>() : split(first, '|');
}

std::vector<std::string> steering_verbs() {
  std::vector<std::string> names;
  std::ranges::transform(verbs(), std::back_inserter(names), &Verb::name);
  std::ranges::sort(names);
  return names;
}

std::string steering_usage(const std::string& verb) { return join(find_verb(verb).usage(), ", or "); }

bool has_capitals(std::string_view text) { return to_lower(text) != text; }

}  // namespace spikehelm::cli
