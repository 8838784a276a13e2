#include "ui/workspaces/activity/activity_workspace.h"

#include <QPushButton>

#include "ui/store/session.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/activity/alarm_controls.h"
#include "ui/workspaces/activity/pages.h"

namespace spikehelm::ui {

ActivityWorkspace::ActivityWorkspace(Session& session)
    : PagedWorkspace(session, {"populations"}), stimulator_(session, this, [this] { showResponse(); }) {
  setPages("Activity pages", "The views of the network's activity.",
           activity::makePages(session, stimulator_),
           makeRow({makeStimulateButton(), spacer(1), activity::makeAlarmControls(session)}));
}

QWidget* ActivityWorkspace::makeStimulateButton() {
  QPushButton* stimulate =
      makeButton("Stimulate…", "Stimulate the selection",
                 "Stimulates this area or one of its populations, and shows the response.");
  stimulate->setEnabled(false);
  connect(&session(), &Session::stateChanged, stimulate,
          [this, stimulate] { stimulate->setEnabled(session().canSteer()); });
  connect(stimulate, &QPushButton::clicked, this, [this, stimulate] {
    const std::optional<uint32_t> area = scope().area;
    stimulator_.popUp(area ? std::optional(activity::Target{*area, {}}) : std::nullopt,
                      stimulate->mapToGlobal(stimulate->rect().bottomLeft()));
  });
  return stimulate;
}

void ActivityWorkspace::showResponse() {
  session().backToNow();
  showLastPage();
}

}  // namespace spikehelm::ui
