#include "ui/workspaces/memory/level_table.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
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

constexpr double kHeldShare = 0.9;  // of the speed limit, above which the limit sets the speed

uint64_t totalOf(const LevelNeed* need) {
  return need != nullptr ? need->host_bytes + need->device_bytes : 0;
}

uint64_t totalOf(const LevelTrial* trial) {
  return trial != nullptr ? trial->memory.host.total() + trial->memory.device.total() : 0;
}

QLayout* stacked(QWidget* upper, QWidget* lower) {
  auto* cell = new QVBoxLayout;
  cell->setSpacing(0);
  cell->addStretch();
  cell->addWidget(upper);
  cell->addWidget(lower);
  cell->addStretch();
  return cell;
}

}  // namespace

LevelTable::LevelTable(Session& session) : session_(session), grid_(new QGridLayout(this)) {
  grid_->setContentsMargins(8, 2, 8, 2);
  grid_->setHorizontalSpacing(14);
  grid_->setVerticalSpacing(2);
  addHeadings();
  for (const LevelWords& words : kLevelWords) addRow(words);
}

void LevelTable::addHeadings() {
  struct Heading {
    const char *title, *source, *help;
    int stretch;
  };
  constexpr std::array kHeadings = {
      Heading{"Level", "how synapses are kept", "The spikes are the same at every level.", 390},
      Heading{"Network, predicted", "modelled, not measured",
              "What synapses, index, state and buffers would take after a switch. A switch needs more "
              "for a moment, as the new level is built beside the old.",
              222},
      Heading{"Network, measured", "when the level was last in use",
              "What synapses, index, state and buffers took, as the ranks counted it.", 222},
      Heading{"Resident", "measured",
              "The host memory of the ranks' processes, as the operating system counts it.", 70},
      Heading{"Speed", "measured over its last 2 s",
              "Model time over wall time, and the ranks' summed time for updates and delivery. The "
              "second still tells levels apart under a speed limit. Both also depend on activity.",
              200}};
  int column = 0;
  for (const Heading& heading : kHeadings) {
    auto* title = new TextLine(Type::body, true);
    auto* source = new TextLine(Type::tick);
    title->setText(heading.title);
    source->setText(heading.source, theme().muted);
    for (TextLine* line : {title, source}) line->setToolTip(asTooltip(heading.help));
    grid_->addLayout(stacked(title, source), 0, column);
    grid_->setColumnStretch(column++, heading.stretch);
  }
}

void LevelTable::addRow(const LevelWords& words) {
  const auto line = [&](const char* what, Type type, bool bold = false) {
    auto* made = new TextLine(type, bold);
    made->setObjectName(QString("%1 of level %2").arg(what, words.name));
    made->setAccessibleName(made->objectName());
    return made;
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
                .measured_bar = new Meter(true),
                .button = new QPushButton};
  row.button->setObjectName(QString("Switch to level %1").arg(words.name));
  row.button->setAccessibleName(row.button->objectName());
  row.button->setFixedWidth(fontMetrics().horizontalAdvance("Try anyway") + 20);
  row.button->setFocusPolicy(Qt::TabFocus);
  connect(row.button, &QPushButton::clicked, this,
          [this, &words] { session_.request(fmt::format("memory-level {}", words.name)); });

  rows_.push_back(row);
  const int at = static_cast<int>(rows_.size());
  grid_->addLayout(stacked(row.name, row.remark), at, 0);
  grid_->addLayout(stacked(row.predicted, row.predicted_bar), at, 1);
  grid_->addLayout(stacked(row.measured, row.measured_bar), at, 2);
  grid_->addLayout(stacked(row.resident, new Meter(true)), at, 3);  // the empty bar lines the figures up
  grid_->addLayout(stacked(row.speed, row.work), at, 4);
  grid_->addWidget(row.button, at, 5);
  grid_->setRowStretch(at, 1);
}

void LevelTable::refresh() {
  const Frame& frame = *session_.latest();
  const LevelTrials& trials = session_.history()->levelTrials();
  uint64_t largest = 1;
  for (const LevelWords& words : kLevelWords) {
    largest = std::max({largest, totalOf(findNeed(frame, words.name)), totalOf(trials.find(words.name))});
  }
  const int marked = std::exchange(row_in_use_, -1);
  for (const Row& row : rows_) {
    if (session_.frameInControl()->memory_level == row.words->name)
      row_in_use_ = static_cast<int>(&row - rows_.data());
    showPrediction(row, largest);
    showTrial(row, trials.find(row.words->name), largest);
  }
  if (marked != row_in_use_) update();
}

void LevelTable::showPrediction(const Row& row, double largest) {
  const Frame& frame = *session_.latest();
  const LevelNeed* need = findNeed(frame, row.words->name);
  const bool in_use = session_.frameInControl()->memory_level == row.words->name;
  const bool refused = !in_use && need != nullptr && !need->refusal.empty();
  row.name->setText(row.words->label, in_use ? theme().accent : theme().text);
  row.remark->setText(refused ? "Would not fit: " + text(need->refusal) : row.words->meaning,
                      refused ? theme().problem : theme().muted);
  if (need != nullptr) {
    row.predicted->setText(
        formatHostAndDevice(session_.history()->run(), need->host_bytes, need->device_bytes),
        refused ? theme().problem : theme().text);
  } else {
    row.predicted->setText("no prediction", theme().muted);
  }
  row.predicted_bar->setShare(totalOf(need) / largest);
  // Memory may have come free since the prediction, so the engine has the last word.
  row.button->setText(in_use ? "In use" : refused ? "Try anyway" : "Switch");
  row.button->setEnabled(!in_use && session_.canSteer());
}

void LevelTable::showTrial(const Row& row, const LevelTrial* trial, double largest) {
  row.measured_bar->setShare(totalOf(trial) / largest);
  if (trial == nullptr) {
    row.measured->setText("not tried", theme().muted);
    for (TextLine* line : {row.resident, row.speed, row.work}) line->setText({});
    return;
  }
  const MemoryUse& memory = trial->memory;
  row.measured->setText(
      formatHostAndDevice(session_.history()->run(), memory.host.total(), memory.device.total()));
  row.resident->setText(formatBytes(memory.resident));

  const Pace pace = trial->pace();
  if (!(pace.wall_s > 0)) {
    row.speed->setText("not timed yet", theme().muted);
    row.work->setText({});
    return;
  }
  const double speed = pace.model_ms / 1000 / pace.wall_s;
  const bool held = pace.speed_limit > 0 && speed > kHeldShare * pace.speed_limit;
  row.speed->setText(formatValue(speed) + "× real time" + (held ? " (limited)" : ""));
  row.work->setText(formatValue(1000 * pace.useful_s / pace.model_ms) + " s of work per model second",
                    theme().muted);
}

void LevelTable::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  for (int row = 0; row < static_cast<int>(rows_.size()); ++row) {
    const QRect cell = grid_->cellRect(row + 1, 0);
    if (row == row_in_use_) painter.fillRect(0, cell.top() - 1, width(), cell.height() + 2, theme().control);
    painter.fillRect(0, cell.top() - 1, width(), 1, theme().control);
  }
}

}  // namespace spikehelm::ui
