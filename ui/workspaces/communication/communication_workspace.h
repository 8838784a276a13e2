#pragma once

#include "ui/widgets/run_page.h"

namespace spikehelm::ui {

// What travels between the ranks.
class CommunicationWorkspace : public RunPageWorkspace {
 public:
  explicit CommunicationWorkspace(Session& session);
};

}  // namespace spikehelm::ui
