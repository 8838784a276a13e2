#pragma once

#include "ui/widgets/workspace.h"

namespace spikehelm::ui {

class KindTable;
class LevelTable;
class Panel;
class RankBars;

// What each rank's memory holds, and what the other memory levels would take.
class MemoryWorkspace : public Workspace {
 public:
  explicit MemoryWorkspace(Session& session);

  bool hasTimeAxis() const override { return false; }

 private:
  void showRun() override;
  void refresh() override;

  LevelTable* levels_;
  RankBars *host_, *device_;
  KindTable* kinds_;
  Panel *ranks_panel_, *kinds_panel_;
  QString device_title_;
};

}  // namespace spikehelm::ui
