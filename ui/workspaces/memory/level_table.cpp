#include "ui/workspaces/memory/level_table.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {

// A thin bar: hollow for what is modelled, solid for what was measured.
class Meter : public QWidget {
 public:
  explicit Meter(bool solid) : solid_(solid) { setFixedHeight(12); }

  void setShare(double share) {
    if (std::exchange(share_, share) != share) update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!(share_ > 0)) return;
    QPainter painter(this);
    painter.setPen(theme().accent);
    if (solid_) painter.setBrush(theme().accent);
    painter.drawRect(QRectF(0, 2, std::max(1.0, share_ * (width() - 1)), 6));
  }

 private:
  bool solid_;
  double share_ = 0;
};

namespace {

uint64_t totalOf(const LevelNeed* need) {
  return need != nullptr ? need->host_bytes + need->device_bytes : 0;
}

uint64_t totalOf(const Trial* trial) {
  return trial != nullptr ? trial->memory.host.total() + trial->memory.device.total() : 0;
}

}  // namespace

LevelTable::LevelTable(Session& session)
    : SettingTable(session, &Frame::memory_level, "memory-level",
                   {{"Level", "how synapses are kept", "The spikes are the same at every level.", 390},
                    {"Network, predicted", "modelled, not measured",
                     "What synapses, index, state and buffers would take after a switch. A switch needs more "
                     "for a moment, as the new level is built beside the old.",
                     222},
                    {"Network, measured", "when the level was last in use",
                     "What synapses, index, state and buffers took, as the ranks counted it.", 222},
                    {"Resident", "measured",
                     "The host memory of the ranks' processes, as the operating system counts it.", 70},
                    {"Speed", "measured over its last 2 s",
                     "Model time over wall time, and the ranks' summed time for updates and delivery. The "
                     "second still tells levels apart under a speed limit. Both also depend on activity.",
                     200}}) {
  grid().setContentsMargins(8, 2, 8, 2);
  grid().setHorizontalSpacing(14);
  grid().setVerticalSpacing(2);
  for (const LevelWords& words : kLevelWords) addLevel(words);
}

void LevelTable::addLevel(const LevelWords& words) {
  const auto line = [&](const char* what, Type type, bool bold = false) {
    return new TextLine(QString("%1 of level %2").arg(what, words.name), type, bold);
  };
  const Row row{.words = &words,
                .name = line("Name", Type::control, true),
                .remark = line("Remark", Type::tick),
                .predicted = line("Prediction", Type::body),
                .measured = line("Memory", Type::body),
                .resident = line("Resident memory", Type::body),
                .speed = line("Speed", Type::body),
                .work = line("Work", Type::tick),
                .predicted_bar = new Meter(false),
                .measured_bar = new Meter(true)};
  rows_.push_back(row);
  auto* button = new QPushButton;
  nameWidget(button, QString("Switch to level %1").arg(words.name));
  button->setFixedWidth(fontMetrics().horizontalAdvance("Try anyway") + 20);
  const int at = addRow(words.name, button);
  grid().addLayout(stacked(row.name, row.remark), at, 0);
  grid().addLayout(stacked(row.predicted, row.predicted_bar), at, 1);
  grid().addLayout(stacked(row.measured, row.measured_bar), at, 2);
  grid().addLayout(stacked(row.resident, new Meter(true)), at, 3);  // the empty bar lines the figures up
  grid().addLayout(stacked(row.speed, row.work), at, 4);
}

bool LevelTable::wouldNotFit(const char* level) const {
  const LevelNeed* need = findNeed(*session().latest(), level);
  return !isInUse(level) && need != nullptr && !need->refusal.empty();
}

void LevelTable::refresh() {
  const Frame& frame = *session().latest();
  const Trials& trials = session().history()->levelTrials();
  uint64_t largest = 1;
  for (const LevelWords& words : kLevelWords) {
    largest = std::max({largest, totalOf(findNeed(frame, words.name)), totalOf(trials.find(words.name))});
  }
  for (const Row& row : rows_) {
    showPrediction(row, largest);
    showTrial(row, trials.find(row.words->name), largest);
  }
  refreshButtons();
}

void LevelTable::showPrediction(const Row& row, double largest) {
  const LevelNeed* need = findNeed(*session().latest(), row.words->name);
  const bool refused = wouldNotFit(row.words->name);
  row.name->setText(row.words->label, isInUse(row.words->name) ? theme().accent : theme().text);
  row.remark->setText(refused ? "Would not fit: " + text(need->refusal) : row.words->meaning,
                      refused ? theme().problem : theme().muted);
  if (need != nullptr) {
    row.predicted->setText(
        formatHostAndDevice(session().history()->run(), need->host_bytes, need->device_bytes),
        refused ? theme().problem : theme().text);
  } else {
    row.predicted->setText("no prediction", theme().muted);
  }
  row.predicted_bar->setShare(totalOf(need) / largest);
}

void LevelTable::showTrial(const Row& row, const Trial* trial, double largest) {
  row.measured_bar->setShare(totalOf(trial) / largest);
  if (trial == nullptr) {
    row.measured->setText("not tried", theme().muted);
    for (TextLine* line : {row.resident, row.speed, row.work}) line->setText({});
    return;
  }
  const MemoryUse& memory = trial->memory;
  row.measured->setText(
      formatHostAndDevice(session().history()->run(), memory.host.total(), memory.device.total()));
  row.resident->setText(formatBytes(memory.resident));

  if (!(trial->perModelSecond(kWallTime) > 0)) {
    row.speed->setText("not timed yet", theme().muted);
    row.work->setText({});
    return;
  }
  row.speed->setText(formatValue(1 / trial->perModelSecond(kWallTime)) + "× real time" +
                     (trial->isLimited() ? " (limited)" : ""));
  row.work->setText(formatValue(trial->perModelSecond(kUsefulTime)) + " s of work per model second",
                    theme().muted);
}

}  // namespace spikehelm::ui
