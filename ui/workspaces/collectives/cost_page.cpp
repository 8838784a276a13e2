#include "ui/workspaces/collectives/cost_page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/cost_plots.h"
#include "ui/workspaces/collectives/parts.h"
#include "ui/workspaces/collectives/problem_form.h"

namespace spikehelm::ui {

CostPage::CostPage(Session& session, const Logbook& logbook)
    : session_(session),
      logbook_(logbook),
      form_(new ProblemForm([] {})),
      measure_(makeAction("Measure", "Runs a ping-pong, and then this collective by each of its algorithms.",
                          [this] { measure(); })),
      remark_(makeParagraph("Remark", Type::body)),
      fit_(makeParagraph("Fit", Type::body)),
      times_panel_(new Panel),
      ping_pong_(new PlotView("Ping-pong times")),
      times_(new PlotView("Times of the algorithms")) {
  auto* link_panel = new Panel;
  link_panel->describe("One message", "Half a round trip between the first rank and the last.");
  link_panel->addView(ping_pong_);
  link_panel->addView(fit_, 0);
  times_panel_->addView(times_);

  auto* controls = new QHBoxLayout;
  controls->addWidget(form_);
  controls->addWidget(measure_);
  controls->addStretch();
  auto* panels = new QHBoxLayout;
  panels->setSpacing(8);
  panels->addWidget(link_panel, 1);
  panels->addWidget(times_panel_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addLayout(controls);
  column->addWidget(remark_);
  column->addLayout(panels, 1);
}

void CostPage::showRun() {
  errand_ = {};
  entries_shown_.reset();
  form_->setRanks(session_.history()->run().ranks);
}

void CostPage::refresh() {
  if (errand_.follow(session_) || entries_shown_ != logbook_.entries()) showResults();
  measure_->setEnabled(session_.canSteer() && !errand_.isUnderWay());
  measure_->setText(errand_.isUnderWay() ? "Measuring…" : "Measure");
}

void CostPage::measure() {
  std::vector<std::string> commands = {"ping-pong"};
  for (const Algorithm each : algorithms_for(form_->collective()))
    commands.emplace_back(to_text(form_->spec(each)));
  errand_.start(session_, commands);
  refresh();
}

void CostPage::showResults() {
  entries_shown_ = logbook_.entries();
  const std::optional<LinkTrial>& link = logbook_.link();
  ping_pong_->setPlot(link ? pingPongPlot(*link)
                           : Plot{.note = "No samples yet. On a running engine, press Measure."});
  say(fit_, link ? describeFit(link->fit) : QString());

  const std::vector<ExperimentPtr> rivals = logbook_.rivals();
  times_->setPlot(timesPlot(rivals));
  QString title = "A whole collective", crowding = link ? link->crowding : QString();
  if (!rivals.empty()) {
    const Experiment& any = *rivals.back();
    title = QString("%1 of %2 blocks on %3")
                .arg(text(name_of(any.spec.collective)), formatBytes(any.spec.bytes),
                     formatCount(any.ranks, "rank"));
    crowding = any.crowding;
  }
  times_panel_->describe(title, "The model gives each rank a core and a link of its own.");
  errand_.problem().isEmpty() ? say(remark_, crowding, theme().warning)
                              : say(remark_, errand_.problem(), theme().problem);
}

}  // namespace spikehelm::ui
