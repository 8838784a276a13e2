#pragma once

#include "ui/widgets/run_page.h"

namespace spikehelm::ui {

// A watched program's messages: between whom, how large, and when.
RunPage* makeProgramTraffic(Session& session);

}  // namespace spikehelm::ui
