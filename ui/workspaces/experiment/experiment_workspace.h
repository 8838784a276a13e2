#pragma once

#include "ui/widgets/paged_workspace.h"

namespace spikehelm::ui {

// Where the network is changed, trials are run and branches are compared.
class ExperimentWorkspace : public PagedWorkspace {
 public:
  explicit ExperimentWorkspace(Session& session);
};

}  // namespace spikehelm::ui
