// A command describes its options once. Parsing, --help, the manual page and shell completion all use that.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace spikehelm::cli {

using Words = std::span<const std::string>;
using Text = const std::string&;

// Among an option's choices, it asks the shell to complete the names of files.
constexpr const char* kFileNames = ":files";

struct Option {
  std::string name;   // "--seed", or "MODEL" for a positional argument
  std::string value;  // what the help calls its value; empty for a flag or a positional argument
  std::string help;
  std::function<void(Text)> take;    // may throw InputError, to which the option's name is added
  std::vector<std::string> choices;  // for completion; a FILE, DIR or PATH needs none
  bool repeats = false;              // a positional argument that repeats takes all the remaining words
  bool optional = false;             // for a positional argument

  // For values that depend on what has been typed: the earlier words of this option, and the unfinished one.
  std::function<std::vector<std::string>(Words earlier, Text partial)> complete;

  bool is_positional() const { return !name.starts_with('-'); }
};

struct Usage {
  std::string command;  // "spikehelm run"
  std::string summary;
  std::vector<Option> options;
  std::string epilogue;      // ends the --help
  std::string why_no_extra;  // explains the refusal of a positional argument too many

  void add(const std::vector<Option>& more) { options.insert(options.end(), more.begin(), more.end()); }
  const Option* find(Text name) const;
  std::string synopsis() const;  // "spikehelm run [OPTIONS] MODEL"
};

// Gives each option its values, in the order of the table. Throws InputError. Returns false if the words
// asked for --help, or began with --manual or --complete; it has then printed the answer.
bool parse_arguments(const Usage& usage, Words words);

}  // namespace spikehelm::cli
