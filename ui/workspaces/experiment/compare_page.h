#pragma once

#include "ui/widgets/paged_workspace.h"

namespace spikehelm::ui::experiment {

// The tree of branches, and where and when two lines or two runs differ.
Page* makeComparePage(Session& session);

}  // namespace spikehelm::ui::experiment
