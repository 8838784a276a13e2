#pragma once

namespace spikehelm::view {

// For `spikehelm doctor`: starts Qt and OpenGL as the window would, and prints lines of key=value.
int checkGraphics(char* program);

}  // namespace spikehelm::view
