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
#include "ui/widgets/layouts.h"
#include "ui/workspaces/load/rebalance_figures.h"

namespace spikehelm::ui {
namespace {

constexpr std::array kColumns = {"Before", "Predicted", "Measured", "Ceiling"};

}  // namespace

RebalancePanel::RebalancePanel(Session& session)
    : session_(session),
      controls_(new QWidget),
      heading_(new TextLine("Last rebalance", Type::body, true)),
      remark_(new TextLine("Cost of the move")) {
  describe("Balancing", "Moves neurons between ranks. The spikes do not change.");
  automatic_ = new QCheckBox("Automatic");
  nameControl(automatic_, "Automatic balancing",
              "Rebalances by the chosen strategy whenever that is worth its cost.");
  addBesideTitle(automatic_);
  connect(automatic_, &QCheckBox::clicked, this, [this](bool on) {
    session_.request(to_text(command::Balance{on, strategy()}));
  });

  controls_->setLayout(makeColumn({makeMoveControls(), makeCostControls()}, 4, {0, 2, 0, 5}));
  addView(controls_, 0);

  addView(heading_, 0);
  addView(remark_, 0);
  addView(widgetWith(makeFigures()), 0);

  connect(&session_, &Session::stateChanged, this, &RebalancePanel::showState);
  showState();
}

Strategy RebalancePanel::strategy() const { return static_cast<Strategy>(strategy_->currentIndex()); }

QLayout* RebalancePanel::makeMoveControls() {
  strategy_ = makeChoice("Strategy",
                         "knapsack evens the cost and prefers present owners. sfc keeps neighbouring areas "
                         "together. graph weighs the traffic between tiles too.");
  followSchema(strategy_, "rebalance", "strategy");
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

  return makeRow({makeLabel("Strategy"), strategy_, spacer(), preview, apply, undo});
}

QLayout* RebalancePanel::makeCostControls() {
  cost_ =
      makeChoice("Cost source",
                 "How a tile's cost is found: from counts of neurons and synaptic events, by a timer, or on "
                 "a CUDA device by its clock or by CUPTI.");
  followSchema(cost_, "cost", "source");
  cost_->setPlaceholderText("–");
  connect(cost_, &QComboBox::activated, this,
          [this] { session_.request("cost " + cost_->currentText().toStdString()); });

  const QString help = "Makes one rank slower, to try out the diagnosis and the strategies. 1× ends it.";
  slow_rank_ = new QSpinBox;
  nameControl(slow_rank_, "Rank to slow", help);
  slow_factor_ = new QDoubleSpinBox;
  nameControl(slow_factor_, "Slowdown", help);
  followSchema(slow_factor_, "slow-rank", "factor", 1);
  slow_factor_->setSingleStep(0.5);
  slow_factor_->setValue(2);
  slow_factor_->setSuffix("×");
  auto* slow = makeButton("Set", "Slow the rank", help);
  connect(slow, &QPushButton::clicked, this, [this] {
    session_.request(fmt::format("slow-rank {} {}", slow_rank_->value(), slow_factor_->value()));
  });

  QLabel* label = makeLabel("Cost");
  label->setMinimumWidth(label->fontMetrics().horizontalAdvance("Strategy"));
  return makeRow({label, cost_, spacer(), makeLabel("Slow rank"), slow_rank_, slow_factor_, slow});
}

QLayout* RebalancePanel::makeFigures() {
  auto* grid = new QGridLayout;
  grid->setContentsMargins(0, 2, 0, 0);
  grid->setSpacing(0);
  for (int column = 0; column < std::ssize(kColumns); ++column)
    grid->addWidget(TextLine::caption(kColumns[column], Type::tick, false, Qt::AlignRight), 0, column + 1);
  const auto addRow = [&](int row, const QString& name, FigureRow& cells) {
    grid->addWidget(makeLabel(name), row, 0);
    for (int column = 0; column < std::ssize(kColumns); ++column) {
      cells[column] =
          new TextLine(name + ' ' + QString(kColumns[column]).toLower(), Type::control, true, Qt::AlignRight);
      grid->addWidget(cells[column], row, column + 1);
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
