// The panels of the Load workspace that keep a state of their own.
#pragma once

#include "ui/store/session.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {

class LoadPanel : public Panel {
 public:
  virtual void showRun() {}
  virtual void refresh() = 0;
};

// The firing rates, one phase of each rank's time, and the efficiency, over model time.
LoadPanel* makeTimePanel(Session& session);

// The controls of load balancing, and the last preview's or rebalance's figures.
LoadPanel* makeRebalancePanel(Session& session);

// The traced instructions that are nearest to the cursor.
LoadPanel* makeTimelinePanel(Session& session);

}  // namespace spikehelm::ui
