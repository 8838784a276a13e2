#include "ui/workspaces/memory/memory_workspace.h"

#include <QGridLayout>
#include <QPainter>

#include "ui/store/memory_use.h"
#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/memory/level_table.h"
#include "ui/workspaces/memory/rank_bars.h"

namespace spikehelm::ui {
namespace {

class Swatch : public QWidget {
 public:
  explicit Swatch(const QColor& color) : color_(color) { setFixedSize(12, 12); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), themed(color_)); }

 private:
  QColor color_;
};

}  // namespace

// Bytes by kind on host and device. It is also the key to the bars' colours.
class KindTable : public QWidget {
 public:
  KindTable() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins(0, 0, 4, 0);
    grid_->setHorizontalSpacing(8);
    grid_->setVerticalSpacing(0);
    addRow({}, {}, Qt::transparent);
    for (const MemoryKind& kind : kMemoryKinds) addRow(kind.name, kind.meaning, kind.color);
    addRow("Network", "the sum of these four", Qt::transparent);
    addRow("Resident", "with the program and MPI", theme().line);
    rows_.front().host->setText("Host", theme().muted);
  }

  // An empty heading hides the column.
  void setDevice(const QString& heading) {
    rows_.front().device->setText(heading, theme().muted);
    for (const Row& row : rows_) row.device->setVisible(!heading.isEmpty());
  }

  void setUse(const MemoryUse& use) {
    auto row = rows_.begin() + 1;
    const auto fill = [&](const QString& host, const QString& device) {
      row->host->setText(host);
      row->device->setText(device);
      ++row;
    };
    for (const MemoryKind& kind : kMemoryKinds) {
      fill(formatBytes(use.host.*kind.bytes), formatBytes(use.device.*kind.bytes));
    }
    fill(formatBytes(use.host.total()), formatBytes(use.device.total()));
    fill(formatBytes(use.resident), "–");
  }

 private:
  struct Row {
    TextLine *host, *device;
  };

  void addRow(const QString& name, const QString& meaning, const QColor& color) {
    const int row = static_cast<int>(rows_.size());
    TextLine* title = TextLine::caption(name, Type::control, true);
    title->reserve("Synapses");
    grid_->addWidget(new Swatch(color), row, 0);
    grid_->addWidget(title, row, 1);
    grid_->addWidget(TextLine::caption(meaning, Type::body), row, 2);
    grid_->setRowStretch(row, 1);

    const auto addFigure = [&](const QString& place, int column) {
      auto* figure = new TextLine(name + " on " + place, Type::control, false, Qt::AlignRight);
      figure->reserve("1000 MiB ");
      grid_->addWidget(figure, row, column);
      return figure;
    };
    rows_.push_back({addFigure("host", 3), addFigure("device", 4)});
  }

  QGridLayout* grid_;
  std::vector<Row> rows_;  // the headings, the kinds, their sum, and resident memory
};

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

  kinds_->setVisible(!ranks.empty());
  if (ranks.empty()) {
    kinds_panel_->describe("Not measured", "This time is from before the checkpoint.");
  } else if (selected && *selected < ranks.size()) {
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
