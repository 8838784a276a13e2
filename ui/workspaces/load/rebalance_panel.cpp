#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QJsonObject>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "engine/protocol/command.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/load/panels.h"

namespace spikehelm::ui {
namespace {

constexpr std::array kColumns = {"Before", "Predicted", "Measured", "Ceiling"};

// A preview or a rebalance in words, with a dash for what the engine did not say.
struct RebalanceFigures {
  struct Row {
    QString before = "–", predicted = "–", measured = "–", ceiling = "–";
  };

  QString heading = "Preview shows what a rebalance would gain.";
  QString remark;
  Row balance, speedup;
  bool is_problem = false;
};

QString percent(const QJsonValue& value) { return value.isDouble() ? formatPercent(value.toDouble()) : "–"; }

QString factor(const QJsonValue& value) { return value.isDouble() ? formatSpeedup(value.toDouble()) : "–"; }

QString remarkOn(const QJsonObject& details, bool preview) {
  const int tiles = details[preview ? "tiles_to_move" : "tiles_moved"].toInt();
  if (tiles == 0) return details["note"].toString("Nothing to move.");
  QString words = formatCount(tiles, "tile");
  if (const double bytes = details["bytes_to_move"].toDouble(); bytes > 0 && bytes < 1e18)
    words += " (" + formatBytes(static_cast<uint64_t>(bytes)) + ')';
  words += preview ? " to move" : " moved";
  if (!preview) words += " · stood still " + formatDuration(1000 * details["stall_s"].toDouble());
  if (const double seconds = details["break_even_s"].toDouble(); seconds > 0)
    words += " · pays off in " + formatDuration(1000 * seconds);
  return details.contains("note") ? words + " · " + details["note"].toString() : words;
}

RebalanceFigures figuresOf(const Outcome& outcome, const QStringList& words, const QJsonObject& result) {
  const QString when = " at " + formatModelTime(outcome.time_ms);
  if (!outcome.applied)
    return {.heading = "Refused" + when, .remark = text(outcome.reason), .is_problem = true};
  const QJsonObject details = detailsOf(outcome);
  const bool preview = words.contains("preview");
  RebalanceFigures figures;
  figures.heading = preview                              ? "Preview"
                    : words.contains("undo")             ? "Undo"
                    : outcome.origin == kAutomaticOrigin ? "Automatic rebalance"
                                                         : "Rebalance";
  if (details.contains("strategy") && !words.contains("undo"))
    figures.heading += " by " + details["strategy"].toString();
  figures.heading += when;
  figures.remark = remarkOn(details, preview);
  figures.balance = {percent(details["efficiency_before"]), percent(details["efficiency_predicted"]),
                     percent(result["efficiency_measured"]), formatPercent(1)};
  figures.speedup = {formatSpeedup(1), factor(details["speedup_predicted"]),
                     factor(result["speedup_measured"]), factor(details["speedup_ceiling"])};
  if (const QString why = result["speedup_unmeasured"].toString(); !why.isEmpty())
    figures.remark = "No speed-up measured: " + why + " · " + figures.remark;
  return figures;
}

// The last one up to `time_ms`, with its result if that has been measured.
RebalanceFigures lastRebalance(const std::deque<Outcome>& outcomes, double time_ms) {
  QJsonObject result;
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend(); ++outcome) {
    const QString command = text(outcome->command).simplified().toLower();
    if (!command.startsWith("rebalance")) continue;
    if (isRebalanceResult(*outcome)) {
      result = detailsOf(*outcome);
      continue;
    }
    // A result belongs to the last move before it, whatever was previewed in between.
    const bool moved = outcome->applied && detailsOf(*outcome)["tiles_moved"].toInt() > 0;
    if (outcome->time_ms <= time_ms && (moved || result.isEmpty()))
      return figuresOf(*outcome, command.split(' '), result);
    if (moved) result = {};
  }
  return {};
}

class RebalancePanel : public LoadPanel {
 public:
  explicit RebalancePanel(Session& session) : session_(session) {
    describe("Balancing", "Moves neurons between ranks. The spikes do not change.");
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

  void refresh(const LoadView& /*view*/) override { showMove(); }

  void showMove() {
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

 private:
  using FigureRow = std::array<TextLine*, 4>;

  Strategy strategy() const { return static_cast<Strategy>(strategy_->currentIndex()); }

  QLayout* makeMoveControls() {
    strategy_ = makeChoice("Strategy",
                           "knapsack evens the cost and prefers present owners. sfc keeps neighbouring areas "
                           "together. graph weighs the traffic between tiles too.");
    followSchema(strategy_, "rebalance", "strategy");
    connect(strategy_, &QComboBox::activated, this, [this] {
      if (automatic_->isChecked()) session_.request(to_text(command::Balance{true, strategy()}));
    });
    auto* preview =
        makeButton("Preview", "Preview", "Shows what would move and what it would gain. Nothing moves.");
    auto* apply =
        makeButton("Rebalance", "Rebalance by strategy", "Moves the tiles, if the gain is worth it.");
    auto* undo =
        makeButton("Undo", "Undo rebalance", "Goes back to the placement before the last rebalance.");
    const auto rebalance = [this](const char* mode) {
      session_.request("rebalance " + name_of(strategy()) + mode);
    };
    connect(preview, &QPushButton::clicked, this, [rebalance] { rebalance(" preview"); });
    connect(apply, &QPushButton::clicked, this, [rebalance] { rebalance(""); });
    connect(undo, &QPushButton::clicked, this, [this] { session_.request("rebalance undo"); });

    return makeRow({makeLabel("Strategy"), strategy_, spacer(), preview, apply, undo});
  }

  QLayout* makeCostControls() {
    cost_ = makeChoice(
        "Cost source",
        "How a tile's cost is found: from counts of neurons and synaptic events, by a timer, or on "
        "a CUDA device by its clock or by CUPTI.");
    followSchema(cost_, "cost", "source");
    cost_->setPlaceholderText("–");
    connect(cost_, &QComboBox::activated, this,
            [this] { session_.request("cost " + cost_->currentText().toStdString()); });

    const QString help = "Makes one rank slower, to try out the diagnosis and the strategies. 1× ends it.";
    nameControl(slow_rank_, "Rank to slow", help);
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

  QLayout* makeFigures() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins(0, 2, 0, 0);
    grid->setSpacing(0);
    for (int column = 0; column < std::ssize(kColumns); ++column)
      grid->addWidget(TextLine::caption(kColumns[column], Type::tick, false, Qt::AlignRight), 0, column + 1);
    const auto addRow = [&](int row, const QString& name, FigureRow& cells) {
      grid->addWidget(makeLabel(name), row, 0);
      for (int column = 0; column < std::ssize(kColumns); ++column) {
        cells[column] = new TextLine(name + ' ' + QString(kColumns[column]).toLower(), Type::control, true,
                                     Qt::AlignRight);
        grid->addWidget(cells[column], row, column + 1);
      }
    };
    addRow(1, "Load balance", balance_);
    addRow(2, "Speed-up", speedup_);
    return grid;
  }

  // The controls show the engine's state, and so change only once it has applied a choice.
  void showState() {
    controls_->setEnabled(session_.canSteer());
    automatic_->setEnabled(session_.canSteer());
    const Frame* frame = session_.frameInControl();
    if (frame == nullptr) return;
    automatic_->setChecked(frame->balancing.starts_with("auto"));
    if (!cost_->view()->isVisible()) cost_->setCurrentIndex(cost_->findData(text(frame->cost_source)));
    const int last_rank = static_cast<int>(frame->ranks.size()) - 1;
    if (slow_rank_->maximum() != last_rank) slow_rank_->setMaximum(last_rank);
  }

  Session& session_;
  QWidget* controls_ = new QWidget;
  QComboBox *strategy_ = nullptr, *cost_ = nullptr;
  QCheckBox* automatic_ = new QCheckBox("Automatic");
  QSpinBox* slow_rank_ = new QSpinBox;
  QDoubleSpinBox* slow_factor_ = new QDoubleSpinBox;
  TextLine* heading_ = new TextLine("Last rebalance", Type::body, true);
  TextLine* remark_ = new TextLine("Cost of the move");
  FigureRow balance_{}, speedup_{};
  std::optional<uint32_t> selected_rank_;
};

}  // namespace

LoadPanel* makeRebalancePanel(Session& session) { return new RebalancePanel(session); }

}  // namespace spikehelm::ui
