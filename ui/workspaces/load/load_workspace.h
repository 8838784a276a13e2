#pragma once

#include "ui/widgets/run_page.h"

namespace spikehelm::ui {

// Where the ranks' time goes, why, and what moving work would gain.
class LoadWorkspace : public RunPageWorkspace {
 public:
  explicit LoadWorkspace(Session& session);
};

}  // namespace spikehelm::ui
