#include "ui/workspaces/load/rebalance_panel.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/load/rebalance_figures.h"

namespace spikehelm::ui {
namespace {

constexpr std::array kColumns = {"Before", "Predicted", "Measured", "Ceiling"};

QLabel* makeLabel(const QString& words) {
  auto* label = new QLabel(words);
  label->setFont(font(Type::body));
  return label;
}

}  // namespace

RebalancePanel::RebalancePanel(Session& session)
    : session_(session),
      controls_(new QWidget),
      heading_(new TextLine(Type::body, true)),
      remark_(new TextLine) {
  describe("Balancing", "Moves neurons between ranks. The spikes do not change.");
  automatic_ = new QCheckBox("Automatic");
  nameControl(automatic_, "Automatic balancing",
              "Rebalances by the chosen strategy whenever that is worth its cost.");
  addBesideTitle(automatic_);
  connect(automatic_, &QCheckBox::clicked, this, [this](bool on) {
    session_.request(to_text(command::Balance{on, strategy()}));
  });

  auto* rows = new QVBoxLayout(controls_);
  rows->setContentsMargins(0, 2, 0, 5);
  rows->setSpacing(4);
  rows->addLayout(makeMoveControls());
  rows->addLayout(makeCostControls());
  addView(controls_, 0);

  heading_->setObjectName("Last rebalance");
  remark_->setObjectName("Cost of the move");
  for (TextLine* line : {heading_, remark_}) {
    line->setAccessibleName(line->objectName());
    addView(line, 0);
  }
  auto* figures = new QWidget;
  figures->setLayout(makeFigures());
  addView(figures, 0);

  connect(&session_, &Session::stateChanged, this, &RebalancePanel::showState);
  showState();
}

Strategy RebalancePanel::strategy() const { return static_cast<Strategy>(strategy_->currentIndex()); }

QLayout* RebalancePanel::makeMoveControls() {
  strategy_ = makeChoice("Strategy",
                         "knapsack evens the cost and prefers present owners. sfc keeps neighbouring areas "
                         "together. graph weighs the traffic between tiles too.");
  for (const char* name : Names<Strategy>::all) strategy_->addItem(name, name);
  connect(strategy_, &QComboBox::activated, this, [this] {
    if (automatic_->isChecked()) session_.request(to_text(command::Balance{true, strategy()}));
  });
  auto* preview =
      makeButton("Preview", "Preview", "Shows what would move and what it would gain. Nothing moves.");
  auto* apply = makeButton("Rebalance", "Rebalance by strategy", "Moves the tiles, if the gain is worth it.");
  auto* undo = makeButton("Undo", "Undo rebalance", "Goes back to the placement before the last rebalance.");
  const auto rebalance = [this](const char* mode) {
    session_.request("rebalance " + name_of(strategy()) + mode);
  };
  connect(preview, &QPushButton::clicked, this, [rebalance] { rebalance(" preview"); });
  connect(apply, &QPushButton::clicked, this, [rebalance] { rebalance(""); });
  connect(undo, &QPushButton::clicked, this, [this] { session_.request("rebalance undo"); });

  auto* row = new QHBoxLayout;
  row->addWidget(makeLabel("Strategy"));
  row->addWidget(strategy_);
  row->addStretch();
  for (QPushButton* button : {preview, apply, undo}) row->addWidget(button);
  return row;
}

QLayout* RebalancePanel::makeCostControls() {
  cost_ =
      makeChoice("Cost source",
                 "How a tile's cost is found: from counts of neurons and synaptic events, by a timer, or on "
                 "a CUDA device by its clock or by CUPTI.");
  for (const char* name : Names<CostSource>::all) cost_->addItem(name, name);
  cost_->setPlaceholderText("–");
  connect(cost_, &QComboBox::activated, this,
          [this](int index) { session_.request("cost " + name_of(static_cast<CostSource>(index))); });

  const QString help = "Makes one rank slower, to try out the diagnosis and the strategies. 1× ends it.";
  slow_rank_ = new QSpinBox;
  nameControl(slow_rank_, "Rank to slow", help);
  slow_factor_ = new QDoubleSpinBox;
  nameControl(slow_factor_, "Slowdown", help);
  slow_factor_->setDecimals(1);
  slow_factor_->setRange(1, 10);
  slow_factor_->setSingleStep(0.5);
  slow_factor_->setValue(2);
  slow_factor_->setSuffix("×");
  auto* slow = makeButton("Set", "Slow the rank", help);
  connect(slow, &QPushButton::clicked, this, [this] {
    session_.request(fmt::format("slow-rank {} {}", slow_rank_->value(), slow_factor_->value()));
  });

  auto* row = new QHBoxLayout;
  QLabel* label = makeLabel("Cost");
  label->setMinimumWidth(label->fontMetrics().horizontalAdvance("Strategy"));
  row->addWidget(label);
  row->addWidget(cost_);
  row->addStretch();
  row->addWidget(makeLabel("Slow rank"));
  row->addWidget(slow_rank_);
  row->addWidget(slow_factor_);
  row->addWidget(slow);
  return row;
}

QLayout* RebalancePanel::makeFigures() {
  auto* grid = new QGridLayout;
  grid->setContentsMargins(0, 2, 0, 0);
  grid->setSpacing(0);
  for (int column = 0; column < std::ssize(kColumns); ++column) {
    auto* heading = new TextLine(Type::tick);
    heading->setText(kColumns[column], theme().muted);
    heading->setAlignment(Qt::AlignRight);
    grid->addWidget(heading, 0, column + 1);
  }
  const auto addRow = [&](int row, const QString& name, FigureRow& cells) {
    grid->addWidget(makeLabel(name), row, 0);
    for (int column = 0; column < std::ssize(kColumns); ++column) {
      TextLine* cell = cells[column] = new TextLine(Type::control, true);
      cell->setObjectName(name + ' ' + QString(kColumns[column]).toLower());
      cell->setAccessibleName(cell->objectName());
      cell->setAlignment(Qt::AlignRight);
      grid->addWidget(cell, row, column + 1);
    }
  };
  addRow(1, "Load balance", balance_);
  addRow(2, "Speed-up", speedup_);
  return grid;
}

// The controls show the engine's state, and so change only once it has applied a choice.
void RebalancePanel::showState() {
  controls_->setEnabled(session_.canSteer());
  automatic_->setEnabled(session_.canSteer());
  const Frame* frame = session_.frameInControl();
  if (frame == nullptr) return;
  automatic_->setChecked(frame->balancing.starts_with("auto"));
  if (!cost_->view()->isVisible()) cost_->setCurrentIndex(cost_->findData(text(frame->cost_source)));
  const int last_rank = static_cast<int>(frame->ranks.size()) - 1;
  if (slow_rank_->maximum() != last_rank) slow_rank_->setMaximum(last_rank);
}

void RebalancePanel::refresh() {
  const std::optional<uint32_t> rank = session_.focus().rank;
  if (std::exchange(selected_rank_, rank) != rank && rank) slow_rank_->setValue(static_cast<int>(*rank));

  const RebalanceFigures figures = lastRebalance(session_.history()->outcomes(), session_.cursorMs());
  heading_->setText(figures.heading, figures.is_problem ? theme().problem : theme().text);
  remark_->setText(figures.remark, theme().muted);
  const auto fill = [](const FigureRow& cells, const RebalanceFigures::Row& row) {
    cells[0]->setText(row.before);
    cells[1]->setText(row.predicted);
    cells[2]->setText(row.measured, theme().accent);
    cells[3]->setText(row.ceiling, theme().muted);
  };
  fill(balance_, figures.balance);
  fill(speedup_, figures.speedup);
}

}  // namespace spikehelm::ui
