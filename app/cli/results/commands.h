// The commands that work on a run's stored results.
#pragma once

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

int export_command(Words words);
int compare_command(Words words);
int recover_command(Words words);

}  // namespace spikehelm::cli
