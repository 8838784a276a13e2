#pragma once

#include "app/cli/help/subcommands.h"

namespace spikehelm::cli {

// `spikehelm --manual`: the whole manual page, in roff.
void print_manual_page(const CommandGroup& program);

}  // namespace spikehelm::cli
