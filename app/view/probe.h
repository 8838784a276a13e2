#pragma once

namespace spikehelm::view {

// For `spikehelm doctor`: starts Qt and OpenGL as the window would, and prints lines of key=value.
int probeGraphics(char* program);

}  // namespace spikehelm::view
