#pragma once

#include <span>

#include "ui/widgets/workspace.h"

namespace spikehelm::ui {

struct WorkspaceTab {
  const char* title;  // in lower case, it is the name for --workspace
  Workspace* (*make)(Session&);
};

// Those that the folders' CMakeLists.txt declare, from left to right.
std::span<const WorkspaceTab> workspaceTabs();

}  // namespace spikehelm::ui
