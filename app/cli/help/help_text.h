// Takes apart what the program says of itself.
#pragma once

#include "app/cli/help/help.h"

namespace spikehelm::cli {

// One row of a help's table, as in "--seed S   Sets the connections".
struct HelpRow {
  std::string term, description;

  bool is_option() const { return term.starts_with('-'); }
  std::string name() const { return term.substr(0, term.find(' ')); }
  std::string value() const { return term.substr(std::min(name().size() + 1, term.size())); }

  // The words of a list such as "For X: a (default), b or c"; none if the description is no such list.
  std::vector<std::string> choices() const;
};

struct HelpText {
  std::vector<std::string> prose;
  std::vector<HelpRow> rows;
};

// That of `spikehelm COMMAND --help`. It is empty if the command's program is not installed.
HelpText ask_for_help(const std::vector<std::string>& command);

// "export" and "fetch", for a command whose arguments begin with "export|fetch".
std::vector<std::string> branches_of(const Subcommand& command);

// How the parser says that a steering command is written, as in "speed FACTOR|max".
std::string steering_usage(const std::string& verb);
std::vector<std::string> steering_verbs();

bool has_capitals(std::string_view text);

}  // namespace spikehelm::cli
