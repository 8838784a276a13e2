#pragma once

#include "ui/widgets/paged_workspace.h"

namespace spikehelm::ui::experiment {

// The network's activity on one time axis, beside the controls that change it.
Page* makeNetworkPage(Session& session);

}  // namespace spikehelm::ui::experiment
