#pragma once

#include "ui/widgets/paged_workspace.h"

namespace spikehelm::ui::experiment {

// A protocol of trials, their histograms, and a table of the responses.
Page* makeTrialsPage(Session& session);

}  // namespace spikehelm::ui::experiment
