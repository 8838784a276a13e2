#pragma once

#include "engine/base/child_process.h"
#include "engine/base/descriptor.h"

namespace spikehelm::view {

// Whether the environment names a place where a person could see a window.
bool hasDisplay();

// Gives Qt somewhere to draw: an Xvfb that only this process may use, so that pictures have the 3D view, or
// else the offscreen platform. It must outlive the QApplication.
class PrivateDisplay {
 public:
  PrivateDisplay();

 private:
  void startServer();

  Descriptor authority_;
  std::optional<ChildProcess> server_;
};

}  // namespace spikehelm::view
