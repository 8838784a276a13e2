// The panels of the Load workspace that keep a state of their own.
#pragma once

#include "engine/protocol/span_load.h"
#include "ui/store/rank_rows.h"
#include "ui/store/session.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {

// What the workspace works out once for all its panels.
struct LoadView {
  const SpanLoad& load;
  QString span;  // that the load covers
  RankOrder order;
  std::vector<double> costs;    // by rank, over the time on show, so that the order is calm
  std::vector<uint32_t> ranks;  // in that order
  uint32_t of_interest = 0;     // the selected rank, or one of the busiest
};

class LoadPanel : public Panel {
 public:
  virtual void showRun() {}
  virtual void refresh(const LoadView& view) = 0;
};

// The firing rates or a program's load, one phase of each rank's time, and the efficiency, over time.
LoadPanel* makeTimePanel(Session& session, bool is_program);

// The controls of load balancing, and the last preview's or rebalance's figures.
LoadPanel* makeRebalancePanel(Session& session);

// The traced instructions or calls that are nearest to the cursor.
LoadPanel* makeTimelinePanel(Session& session, bool is_program);

LoadPanel* makePlacementPanel(Session& session);

// It offers a choice if it has several views.
enum class RankDetail { tiles, times, late_senders };
LoadPanel* makeDetailPanel(Session& session, std::vector<RankDetail> views);

}  // namespace spikehelm::ui
