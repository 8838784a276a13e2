// The options of `spikehelm run`. Python's keywords are the same words.
#pragma once

#include "engine/output/run/options.h"
#include "engine/output/session/relay_options.h"

namespace spikehelm::cli {

Option largest_tile_option(std::optional<uint32_t>& largest);

// Parsing with the result fills in `run` and `relay`. `words` are those that will be parsed.
Usage run_usage(RunOptions& run, RelayChoices& relay, Words words);

// Call it after the parsing. Throws InputError for options that do not go together.
void complete_run_options(RunOptions& run, const RelayChoices& relay, bool dry_run);

}  // namespace spikehelm::cli
