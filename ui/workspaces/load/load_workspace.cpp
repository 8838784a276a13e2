#include "ui/workspaces/load/load_workspace.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include "engine/protocol/diagnosis.h"
#include "ui/store/present_load.h"
#include "ui/store/summed_frames.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/load/panels.h"

namespace spikehelm::ui {
namespace {

constexpr double kClearlyBusier = 1.1;  // so that the rank on show does not flicker between equals
constexpr uint32_t kMostRanksByNumber = 64;

struct Words {
  const char *name, *meaning;
};

constexpr std::array kFigures = {
    Words{"Balance", "Load balance: the mean rank's useful time over the busiest rank's."},
    Words{
        "× Communication",
        "Communication efficiency: the busiest rank's useful time for each thread, over wall time. It is the "
        "product of serialisation and transfer."},
    Words{"= Efficiency", "Parallel efficiency: the share of all ranks' time that was useful."},
    Words{"Serialisation",
          "What the communication efficiency would be on an ideal network. It falls when ranks take turns."},
    Words{"Transfer",
          "The time on an ideal network, over the real time. It falls when messages take long, or ranks lack "
          "cores."}};

class LoadPage : public RunPage {
 public:
  LoadPage(Session& session, bool is_program) : RunPage(session), diagnosis_(new QLabel) {
    for (const char* name : {"Ranks in order", "Costliest first", "By node", "Around the selected rank"})
      order_->addItem(name, name);
    connect(order_, &QComboBox::activated, &session, &Session::refreshViews);
    LoadPanel* const time = add(makeTimePanel(session, is_program));
    time->addBesideTitle(order_);
    nameFigure(time, "Over time");
    using enum RankDetail;
    Arrangement beside = is_program
                             ? down({{add(makeDetailPanel(session, {times})), 55},
                                     {add(makeDetailPanel(session, {late_senders})), 45}})
                             : down({{add(makeRebalancePanel(session)), 0},
                                     {add(makePlacementPanel(session)), 55},
                                     {add(makeDetailPanel(session, {tiles, times, late_senders})), 45}});
    beside.share = 38;
    if (!is_program) nameFigure(beside.parts[0].panel, "Balancing");
    dockPanels(this,
               across({down({{time, 60}, {add(makeTimelinePanel(session, is_program)), 40}}, 62), beside}),
               makeDiagnosis());
  }

  void showRun() override {
    busiest_ = 0;
    summed_ = {};
    const bool is_large = session().history()->run().ranks > kMostRanksByNumber;
    order_->setCurrentIndex(static_cast<int>(is_large ? RankOrder::costliest_first : RankOrder::by_number));
    for (LoadPanel* panel : panels_) panel->showRun();
  }

  void refresh() override {
    const History& history = *session().history();
    const SpanLoad& load = summed_.of(session());
    if (const std::vector<double> useful = load.useful_s(); !useful.empty()) {
      const auto most = std::ranges::max_element(useful);
      if (*most > kClearlyBusier * useful[busiest_]) busiest_ = most - useful.begin();
    }
    const TimeRange shown = session().visible();
    LoadView view{load, summed_.span(), static_cast<RankOrder>(order_->currentIndex()),
                  history.series(kUsefulTime, shown).over(shown)};
    view.ranks = orderRanks(history.run(), view.order, view.costs);
    view.of_interest = session().focus().rank.value_or(busiest_);
    refreshDiagnosis(view);
    for (LoadPanel* panel : panels_) panel->refresh(view);
  }

 private:
  LoadPanel* add(LoadPanel* panel) { return panels_.emplace_back(panel); }

  QWidget* makeDiagnosis() {
    diagnosis_->setObjectName("Diagnosis");
    diagnosis_->setTextFormat(Qt::PlainText);
    diagnosis_->setWordWrap(true);
    diagnosis_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    auto* strip = new Card;
    auto* grid = new QGridLayout(strip);
    grid->setContentsMargins(12, 3, 12, 1);
    grid->setHorizontalSpacing(6);
    grid->setVerticalSpacing(0);
    grid->addWidget(diagnosis_, 0, 0, 2, 1);
    grid->setColumnStretch(0, 1);
    for (int i = 0; i < std::ssize(kFigures); ++i) {
      const bool is_main = i < 3;
      TextLine* caption = TextLine::caption(kFigures[i].name, Type::tick, false, Qt::AlignHCenter);
      caption->reserve(caption->text());
      figures_[i] = new TextLine(caption->text().section(' ', -1) + " figure",
                                 is_main ? Type::heading : Type::title, is_main, Qt::AlignHCenter);
      figures_[i]->reserve("100%");
      for (TextLine* line : {caption, figures_[i]}) {
        line->setToolTip(asTooltip(kFigures[i].meaning));
        grid->addWidget(line, line == caption ? 0 : 1, i + 1, Qt::AlignHCenter);
      }
    }
    return strip;
  }

  // The last frame of a program has the diagnosis of its whole run.
  PresentLoad diagnosisOf(const LoadView& view) const {
    if (!session().selectedSpan()) return presentLoad(session());
    if (!session().focus().zoom && session().latest()->finished) {
      const PresentLoad whole = presentLoad(session());
      return {"Over the whole run: " + whole.diagnosis, whole.efficiency};
    }
    const Diagnosis found = diagnose(session().history()->run(), view.load);
    if (found.cause == Cause::unknown) return {"Nothing is known of this time.", {}};
    return {"From " + view.span + ": " + text(found.sentence), found.efficiency};
  }

  void refreshDiagnosis(const LoadView& view) {
    const auto [words, efficiency] = diagnosisOf(view);
    diagnosis_->setText(words);
    diagnosis_->setToolTip(asTooltip(words));
    const Efficiency known = efficiency.value_or(Efficiency());
    const std::array values = {known.balance, known.communication, known.parallel(), known.serialisation,
                               known.transfer()};
    const std::array colors = {theme().accent, theme().warning, theme().text, theme().warning,
                               theme().warning};
    for (size_t i = 0; i < values.size(); ++i)
      figures_[i]->setText(values[i] > 0 ? formatPercent(values[i]) : "–", colors[i]);
  }

  QLabel* diagnosis_;
  QComboBox* order_ =
      makeChoice("Order of ranks", "Which ranks the rows of this workspace show, and in what order.");
  std::array<TextLine*, kFigures.size()> figures_{};
  std::vector<LoadPanel*> panels_;
  SummedFrames<SpanLoad> summed_;
  uint32_t busiest_ = 0;
};

}  // namespace

LoadWorkspace::LoadWorkspace(Session& session)
    : RunPageWorkspace(session, {"ranks"},
                       [&session](bool is_program) { return new LoadPage(session, is_program); }) {}

}  // namespace spikehelm::ui
