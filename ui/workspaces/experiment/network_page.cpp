#include "ui/workspaces/experiment/network_page.h"

#include "ui/plot/activity/figures.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/neuron_panels.h"

namespace spikehelm::ui::experiment {
namespace {

class NetworkPage : public Page {
 public:
  explicit NetworkPage(Session& session)
      : Page("Network", session),
        neurons_(session, "Raster", "Potentials"),
        rates_(new TimePlotView("Population rates", session)) {
    dockPanels(this, across({down({{neurons_.raster.panel}, {neurons_.potentials.panel}, {rates_.panel}}, 2),
                             {spectrum_.panel}}));
  }

  void refresh(const activity::Scope& scope) override {
    const History& history = *session().history();
    neurons_.raster.show(neurons_.rasterFigure(scope));
    neurons_.potentials.show(neurons_.potentialsFigure());
    rates_.show(activity::populationTraces(history, scope, session().visible(), rates_.top()));
    spectrum_.show(activity::powerSpectrum(history, scope, session().visible()));
  }

 private:
  NeuronPanels neurons_;
  PlotPanel rates_, spectrum_{new PlotView("Spectrum")};
};

}  // namespace

Page* makeNetworkPage(Session& session) { return new NetworkPage(session); }

}  // namespace spikehelm::ui::experiment
