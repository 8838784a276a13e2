// What a command says of itself, made from its Usage. Each function prints to standard output.
#pragma once

#include <string_view>

#include "engine/base/arguments/arguments.h"

namespace spikehelm::cli {

void print_help(const Usage& usage);

// The command's section of the manual page, without its heading.
void print_manual(const Usage& usage);

// Text that roff, the language of manual pages, prints as it is.
std::string to_roff(std::string_view text);

// What the last of `words`, which may be empty, could become, one offer to a line.
void print_completions(const Usage& usage, Words words);

// The same for given offers, of which it leaves out those that do not begin with `partial`.
void print_offers(const std::vector<std::string>& offers, Text partial);

}  // namespace spikehelm::cli
