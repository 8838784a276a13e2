#include "ui/workspaces/weights/weights_workspace.h"

#include <QCheckBox>

#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/weights/figures.h"
#include "ui/workspaces/weights/projection_list.h"

namespace spikehelm::ui {

WeightsWorkspace::WeightsWorkspace(Session& session)
    : Workspace(session, {"weights"}),
      list_(new weights::ProjectionList([&session] { session.refreshViews(); })),
      distribution_(new PlotView("Distribution")),
      course_(new TimePlotView("Distribution over time", session)),
      mean_(new TimePlotView("Mean over time", session)),
      spread_(new QCheckBox("Spread")) {
  nameControl(
      spread_, "Show the spread",
      "Draws lines one standard deviation from the mean. Without them, the axis fits the mean alone.");
  spread_->setChecked(true);
  connect(spread_, &QCheckBox::toggled, &session, &Session::refreshViews);
  mean_.panel->addBesideTitle(spread_);
  dockPanels(this, across({down({{list_, 42}, {distribution_.panel, 58}}, 45),
                           down({{course_.panel, 54}, {mean_.panel, 46}}, 55)}));
}

void WeightsWorkspace::showRun() { list_->showRun(session().history()->run()); }

void WeightsWorkspace::refresh() {
  const History& history = *session().history();
  list_->refresh(history, session().cursorMs(), session().focus().area);
  const weights::Projection* chosen = list_->chosen();
  if (chosen == nullptr) {
    for (const PlotPanel* each : {&distribution_, &course_, &mean_})
      each->show({each->view->objectName(), {}, {.note = "No projection is listed."}});
    return;
  }
  const TimeRange range = session().visible();
  distribution_.show(weights::distribution(history, *chosen, session().cursorMs(), distribution_.top()));
  course_.show(weights::distributionOverTime(history, *chosen, range, course_.view->scaleTop()));
  mean_.show(weights::meanOverTime(history, *chosen, range, spread_->isChecked()));
}

}  // namespace spikehelm::ui
