#pragma once

#include <array>
#include <optional>

#include "ui/widgets/workspace.h"

class QLabel;

namespace spikehelm::ui {

class LoadPanel;
class PagedBars;
class Panel;
class TextLine;

// Where the ranks' time goes, why, and what moving neurons would gain.
class LoadWorkspace : public Workspace {
 public:
  explicit LoadWorkspace(Session& session);

 private:
  QWidget* makeDiagnosis();
  void showRun() override;
  void refresh() override;
  void refreshDiagnosis();
  void refreshPlacement();

  QLabel* diagnosis_;
  std::array<TextLine*, 3> figures_{};
  PagedBars *placement_, *tiles_;
  Panel *placement_panel_, *tiles_panel_;
  LoadPanel *time_panel_, *rebalance_, *timeline_;
  std::optional<uint32_t> busiest_;
};

}  // namespace spikehelm::ui
