#include <QLabel>
#include <QPushButton>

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
#include "ui/workspaces/collectives/sweep_plots.h"

namespace spikehelm::ui {
namespace {

class CrossoverPage : public LaboratoryPage {
 public:
  CrossoverPage(Session& session, const ExperimentLog& log) : LaboratoryPage(session), log_(log) {
    form_->setCollective(Collective::allreduce);
    for (const Side& side : sides_) {
      side.panel->addView(side.view);
      side.panel->addView(side.words, 0);
    }
    setLayout(makeColumn({makeRow({form_, measure_, spacer()}),
                          remark_,
                          {makeRow({{sides_[0].panel, 1}, {sides_[1].panel, 1}}, 8), 1}}));
  }

  void showRun() override {
    batch_ = {};
    entries_shown_.reset();
  }

  void refresh() override {
    if (batch_.follow(session_) || entries_shown_ != log_.entries()) showResults();
    measure_->setEnabled(session_.canSteer() && !batch_.isUnderWay());
    measure_->setText(batch_.isUnderWay() ? "Measuring…" : "Measure");
  }

 private:
  struct Side {
    Varied varied;
    QString name;
    Panel* panel = new Panel;
    PlotView* view = new PlotView(name);
    QLabel* words = makeParagraph(name + " in words", Type::body);
  };

  void measure() {
    const CollectiveSpec spec = form_->spec({});
    batch_.start(session_, {fmt::format("crossover {} bytes={} segments={}", name_of(spec.collective),
                                        spec.bytes, spec.segments)});
    refresh();
  }

  void showResults() {
    entries_shown_ = log_.entries();
    const QJsonObject details = log_.crossover() ? detailsOf(*log_.crossover()) : QJsonObject();
    for (const Side& side : sides_) {
      const CaptionedPlot shown =
          details.empty() ? CaptionedPlot{side.name,
                                          "Every algorithm of the collective, and MPI's own.",
                                          {.note = "No times yet. On a running engine, press Measure."}}
                          : crossoverPlot(details, side.varied);
      side.panel->describe(shown.title, shown.explanation);
      side.view->setPlot(shown.plot);
      setParagraph(side.words, describeCrossovers(details, side.varied));
    }
    const QString fit = details.empty() ? QString() : describeFit(linkOf(details));
    if (!batch_.problem().isEmpty()) {
      setParagraph(remark_, batch_.problem(), theme().problem);
    } else if (const QString crowded = oversubscriptionOf(details); !crowded.isEmpty()) {
      setParagraph(remark_, crowded + " The model therefore leads, as it gives each rank a core. " + fit,
                   theme().warning);
    } else {
      setParagraph(remark_, fit, theme().muted);
    }
  }

  const ExperimentLog& log_;
  std::optional<size_t> entries_shown_;
  ProblemForm* form_ = new ProblemForm([] {}, false);
  QPushButton* measure_ =
      makeAction("Measure", "Times every algorithm at many sizes, and at this size on ever more ranks.",
                 [this] { measure(); });
  QLabel* remark_ = makeParagraph("Remark", Type::body);
  std::array<Side, 2> sides_ = {Side{Varied::bytes, "Time against size"},
                                Side{Varied::ranks, "Time against ranks"}};
};

}  // namespace

LaboratoryPage* makeCrossoverPage(Session& session, const ExperimentLog& log) {
  return new CrossoverPage(session, log);
}

}  // namespace spikehelm::ui
