#pragma once

#include "ui/store/summed_frames.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/calls/call_sums.h"

namespace spikehelm::ui {

class TextTable;

// Where in a watched program's code its ranks spend their time in MPI, and what they wait in now.
class CallsWorkspace : public Workspace {
 public:
  explicit CallsWorkspace(Session& session);

 private:
  void showRun() override { summed_ = {}; }
  void refresh() override;
  void refreshBlocked();

  TextTable *sites_, *phases_, *blocked_;
  TextLine* left_out_ = new TextLine("What is left out", Type::tick);
  Panel *sites_panel_ = new Panel, *phases_panel_ = new Panel, *blocked_panel_ = new Panel;
  SummedFrames<CallSums> summed_;
};

}  // namespace spikehelm::ui
