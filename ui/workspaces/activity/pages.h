// The pages of the Activity workspace.
#pragma once

#include "ui/widgets/paged_workspace.h"
#include "ui/workspaces/activity/stimulator.h"

namespace spikehelm::ui::activity {

// From left to right. The last shows the response to a stimulus.
std::vector<Page*> makePages(Session& session, Stimulator& stimulator);

}  // namespace spikehelm::ui::activity
