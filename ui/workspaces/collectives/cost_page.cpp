#include <QLabel>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/cost_plots.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/problem_form.h"
#include "ui/workspaces/collectives/scalable_controls.h"

namespace spikehelm::ui {

namespace {

class CostPage : public LaboratoryPage {
 public:
  CostPage(Session& session, const ExperimentLog& log) : LaboratoryPage(session), log_(log) {
    auto* link_panel = new Panel;
    link_panel->describe("One message", "Half a round trip between the first rank and the last.");
    link_panel->addView(ping_pong_);
    link_panel->addView(fit_, 0);
    times_panel_->addView(times_);

    setLayout(makeColumn({makeRow({form_, measure_, spacer()}),
                          remark_,
                          {makeRow({{link_panel, 1}, {times_panel_, 1}}, 8), 1}}));
  }

  void showRun() override {
    batch_ = {};
    entries_shown_.reset();
    form_->setRanks(session_.history()->run().ranks);
  }

  void refresh() override {
    if (batch_.follow(session_) || entries_shown_ != log_.entries()) showResults();
    measure_->setEnabled(session_.canSteer() && !batch_.isUnderWay());
    measure_->setText(batch_.isUnderWay() ? "Measuring…" : "Measure");
  }

 private:
  void measure() {
    std::vector<std::string> commands = {"ping-pong"};
    for (const Algorithm each : algorithms_for(form_->collective()))
      commands.emplace_back(to_text(form_->spec(each)));
    batch_.start(session_, commands);
    refresh();
  }

  void showResults() {
    entries_shown_ = log_.entries();
    const std::optional<LinkTrial>& link = log_.link();
    ping_pong_->setPlot(link ? pingPongPlot(*link)
                             : Plot{.note = "No samples yet. On a running engine, press Measure."});

    // The bars are modelled from the very fit that is on show, whatever the engine had fitted before.
    const auto timings = log_.newestByAlgorithm();
    const LinkModel fit = link ? link->fit : timings.empty() ? LinkModel() : log_.experiments().back()->link;
    setParagraph(fit_, fit.seconds(1) > 0 ? describeFit(fit) : QString());
    times_->setPlot(timesPlot(timings, fit));
    QString title = "A whole collective", oversubscription = link ? link->oversubscription : QString();
    if (!timings.empty()) {
      const Experiment& any = *timings.rbegin()->second;
      title = QString("%1 of %2 blocks on %3")
                  .arg(text(name_of(any.spec.collective)), formatBytes(any.spec.bytes),
                       formatCount(any.ranks, "rank"));
      oversubscription = any.oversubscription;
    }
    times_panel_->describe(title, "The model gives each rank a core and a link of its own.");
    batch_.problem().isEmpty() ? setParagraph(remark_, oversubscription, theme().warning)
                               : setParagraph(remark_, batch_.problem(), theme().problem);
  }

  const ExperimentLog& log_;
  std::optional<size_t> entries_shown_;
  ProblemForm* form_ = new ProblemForm([] {});
  QPushButton* measure_ =
      makeAction("Measure", "Runs a ping-pong, and then this collective by each of its algorithms.",
                 [this] { measure(); });
  QLabel* remark_ = makeParagraph("Remark", Type::body);
  QLabel* fit_ = makeParagraph("Fit", Type::body);
  Panel* times_panel_ = new Panel;
  PlotView* ping_pong_ = new PlotView("Ping-pong times");
  PlotView* times_ = new PlotView("Times of the algorithms");
};

}  // namespace

LaboratoryPage* makeCostPage(Session& session, const ExperimentLog& log) {
  return new CostPage(session, log);
}

}  // namespace spikehelm::ui
