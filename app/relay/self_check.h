#pragma once

namespace spikehelm {

// For `spikehelm doctor`: starts Catalyst and its Python as a script would, and prints lines of key=value.
int check_catalyst();

}  // namespace spikehelm
