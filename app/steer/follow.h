#pragma once

#include "catalyst/link/viewer_link.h"

namespace spikehelm::cli {

// Prints the run's description, its frames and the outcomes of the commands that standard input gives, each
// as a line of JSON. It returns when the run or the input ends, and throws if the link is lost.
void follow(const ViewerLink::Options& options);

}  // namespace spikehelm::cli
