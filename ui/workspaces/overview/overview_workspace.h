#pragma once

#include <memory>

#include "ui/widgets/workspace.h"

namespace spikehelm::ui {

// The workspace that shows activity, load and traffic side by side, as far as the run has them.
class OverviewWorkspace : public Workspace {
 public:
  explicit OverviewWorkspace(Session& session);
  ~OverviewWorkspace() override;

 private:
  struct Page;

  void showRun() override;
  void refresh() override;

  std::unique_ptr<Page> page_;
};

}  // namespace spikehelm::ui
