#include "ui/workspaces/experiment/experiment_workspace.h"

#include "ui/widgets/layouts.h"
#include "ui/workspaces/experiment/compare_page.h"
#include "ui/workspaces/experiment/network_page.h"
#include "ui/workspaces/experiment/save_button.h"
#include "ui/workspaces/experiment/trials_page.h"

namespace spikehelm::ui {

ExperimentWorkspace::ExperimentWorkspace(Session& session) : PagedWorkspace(session, {"populations"}) {
  const std::vector<Page*> pages = {
      experiment::makeNetworkPage(session),
      experiment::makeTrialsPage(session),
      experiment::makeComparePage(session),
  };
  setPages("Experiment pages", "Changing the network, running trials and comparing branches.", pages,
           makeRow({spacer(1), experiment::makeSaveButton(session)}));
}

}  // namespace spikehelm::ui
