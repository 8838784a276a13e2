#pragma once

#include <memory>

#include "engine/teaching/machine/scaling.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/machines/background_worker.h"

class QComboBox;

namespace spikehelm::ui {

class PlotView;

class ScalingPanel : public Panel {
 public:
  ScalingPanel();

  // The profile is null while nothing has been measured. Nothing is done unless something differs.
  void predict(std::shared_ptr<const RunProfile> profile, Topology topology, const LinkCosts& costs);
  bool isWorking() const { return working_; }

 private:
  void start();
  void showNote(const QString& note);

  QComboBox* switching_;
  PlotView *strong_, *weak_;
  TextLine* summary_;
  std::shared_ptr<const RunProfile> profile_;
  ScalingOptions options_;
  bool working_ = false;
  BackgroundWorker worker_;
};

}  // namespace spikehelm::ui
