#include "ui/workspaces/memory/memory_workspace.h"

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/memory/kind_table.h"
#include "ui/workspaces/memory/level_table.h"
#include "ui/workspaces/memory/rank_bars.h"

namespace spikehelm::ui {

MemoryWorkspace::MemoryWorkspace(Session& session)
    : Workspace(session, {"memory_level"}),
      levels_(new LevelTable(session)),
      host_(new RankBars("Host memory", [&session](uint32_t rank) { session.toggleRank(rank); })),
      device_(new RankBars("Device memory", [&session](uint32_t rank) { session.toggleRank(rank); })),
      kinds_(new KindTable),
      ranks_panel_(new Panel),
      kinds_panel_(new Panel) {
  ranks_panel_->describe("Memory of each rank",
                         "One bar for each process (rank): the network in colour, the rest of what is "
                         "resident in grey. Click a bar for its figures.");
  ranks_panel_->addView(widgetWith(makeRow({host_, device_})));
  kinds_panel_->addView(kinds_);

  auto* levels_panel = new Panel;
  levels_panel->describe("Memory levels",
                         "A level trades memory for speed. Switch while the simulation runs: the spikes do "
                         "not change. Figures are sums over all ranks.");
  levels_panel->addView(levels_);

  nameFigure(ranks_panel_, "Ranks");
  nameFigure(kinds_panel_, "Kinds");
  nameFigure(levels_panel, "Levels");
  dockPanels(this, down({across({{ranks_panel_, 62}, {kinds_panel_, 38}}, 52), {levels_panel, 48}}));
}

void MemoryWorkspace::showRun() {
  QString device = deviceNoun(session().history()->run());
  device_->setVisible(!device.isEmpty());
  if (!device.isEmpty()) device[0] = device[0].toUpper();
  kinds_->setDevice(device);
  device_title_ = device == "Emulated" ? "Emulated device memory (on the host)" : device + " memory";
}

void MemoryWorkspace::refresh() {
  const std::vector<RankSample>& ranks = session().frameAtCursor()->ranks;
  const std::optional<uint32_t> selected = session().focus().rank;
  std::vector<RankBar> host, device;
  for (const RankSample& rank : ranks) {
    const MemoryUse use = MemoryUse::of({&rank, 1});
    host.push_back({use.host, use.resident});
    device.push_back({use.device});
  }
  host_->setBars("Host memory (RAM)", std::move(host), selected);
  device_->setBars(device_title_, std::move(device), selected);

  if (selected && *selected < ranks.size()) {
    kinds_panel_->describe(QString("What rank %1 holds").arg(*selected),
                           "Measured. Click its bar again for all ranks.");
    kinds_->setUse(MemoryUse::of({&ranks[*selected], 1}));
  } else {
    kinds_panel_->describe(ranks.size() == 1 ? "What the rank holds" : "What all ranks hold",
                           "Measured. Resident is what the operating system counts.");
    kinds_->setUse(MemoryUse::of(ranks));
  }
  levels_->refresh();
}

}  // namespace spikehelm::ui
