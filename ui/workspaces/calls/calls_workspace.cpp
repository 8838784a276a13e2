#include "ui/workspaces/calls/calls_workspace.h"

#include "ui/widgets/docks.h"
#include "ui/workspaces/calls/text_table.h"

namespace spikehelm::ui {

CallsWorkspace::CallsWorkspace(Session& session)
    : Workspace(session, {"is_program"}),
      sites_(new TextTable(
          "Call sites",
          {"Function", "Called from", "Time in it (%)", "Waiting (%)", "Calls", "Mean (µs)", "Mean (bytes)"},
          1)),
      phases_(new TextTable("Phases", {"Phase", "Time (%)", "In MPI (%)", "Balance (%)", "Busiest rank"}, 0)),
      blocked_(new TextTable("Long calls", {"Rank", "In", "Called from", "Waits for", "Seconds"}, 3)) {
  sites_panel_->addView(sites_);
  sites_panel_->addView(left_out_, 0);
  phases_panel_->addView(phases_);
  blocked_panel_->addView(blocked_);
  dockPanels(this, down({{sites_panel_, 58}, across({{blocked_panel_, 60}, {phases_panel_, 40}}, 42)}));
}

void CallsWorkspace::refresh() {
  const CallSums& sums = summed_.of(session());
  sites_panel_->describe("Call sites", "Shares of all ranks' time from " + summed_.span() +
                                           ". Waiting is the part spent on another rank's work.");
  sites_->setRows(sums.siteRows(), "No call has returned in this time.");
  QString left_out =
      "A call counts once it has returned. One-sided, file and local calls have no peers or bytes here.";
  if (sums.droppedShare() > 0)
    left_out += " The time line lacks " + formatPercent(sums.droppedShare()) +
                " of the calls; these totals have them all.";
  left_out_->setText(left_out, theme().muted);
  phases_panel_->describe("Phases", "Time counts for the innermost phase.");
  phases_->setRows(sums.phaseRows(),
                   "MPI_Pcontrol(1, \"name\") begins a phase, and MPI_Pcontrol(-1, \"name\") ends it.");
  refreshBlocked();
}

void CallsWorkspace::refreshBlocked() {
  const Frame& frame = *session().frameAtCursor();
  const QString when = " at " + formatModelTime(frame.end_ms);
  if (frame.cycle.empty()) {
    blocked_panel_->describe("Long calls" + when, "Those that had lasted for over half a second.");
  } else {
    QStringList ranks;
    for (const uint32_t rank : frame.cycle) ranks << QString::number(rank);
    blocked_panel_->describe("Deadlock" + when, "It involves these ranks: " + ranks.join(" → ") + '.');
  }
  std::vector<QVariantList> rows;
  rows.reserve(frame.blocked.size());
  for (const BlockedCall& call : frame.blocked) {
    rows.push_back({QString::number(call.rank), text(call.function), text(call.place), text(call.awaited),
                    call.seconds > 0 ? QVariant(call.seconds) : QVariant()});
  }
  blocked_->setRows(std::move(rows), "No rank is held in a call.");
}

}  // namespace spikehelm::ui
