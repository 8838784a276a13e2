#include "ui/workspaces/communication/program_traffic.h"

#include <QComboBox>

#include "ui/plot/time_plots.h"
#include "ui/store/memory_wording.h"
#include "ui/store/summed_frames.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/plot_panel.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/communication/flow_view.h"
#include "ui/workspaces/communication/matrix_view.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastColumnWidth = 4;

struct Messages {
  using Pairs = std::map<std::pair<uint32_t, uint32_t>, Volume>;  // by block of ranks

  Pairs own, library;
  std::vector<double> sizes, wait_s;
  double wall_s = 0;

  void add(const RunInfo& run, const Frame& frame, double share) {
    const auto addTo = [&](Pairs& pairs, const std::vector<Traffic>& traffic) {
      for (const Traffic& each : traffic)
        pairs[{each.sender / ranksPerBlock(run), each.receiver / ranksPerBlock(run)}] +=
            Volume::of(each).asPayload() * share;
    };
    addTo(own, frame.traffic);
    addTo(library, frame.library_traffic);
    sizes.resize(std::max(sizes.size(), frame.message_sizes.size()));
    for (size_t i = 0; i < frame.message_sizes.size(); ++i)
      sizes[i] += share * static_cast<double>(frame.message_sizes[i]);
    wait_s.resize(frame.ranks.size());
    for (size_t rank = 0; rank < wait_s.size(); ++rank) wait_s[rank] += share * frame.ranks[rank].wait_s;
    wall_s += share * frame.wall_s;
  }

  RankTraffic perSecond(const RunInfo& run, bool of_library) const {
    RankTraffic traffic{.ranks_per_block = ranksPerBlock(run)};
    for (const auto& [ends, volume] : of_library ? library : own)
      traffic.total +=
          traffic.flows.emplace_back(Flow{ends.first, ends.second, volume * (1 / wall_s)}).volume;
    for (const double seconds : wait_s) traffic.waiting.push_back(seconds / wall_s);
    return traffic;
  }
};

Plot sizesPlot(const Messages& messages) {
  const auto first = std::ranges::find_if(messages.sizes, [](double count) { return count > 0; });
  if (first == messages.sizes.end()) return {.note = "The program sent no message of its own in this time."};
  Plot plot{.y = {{"Messages", "1/s"}, 0, steadyTop(0, std::ranges::max(messages.sizes) / messages.wall_s)},
            .left_margin = 74,
            .right_margin = 22};
  QStringList names;
  for (auto width = static_cast<size_t>(first - messages.sizes.begin()); width < messages.sizes.size();
       ++width) {
    const uint64_t least = (uint64_t{1} << width) / 2;
    const double count = messages.sizes[width], left = static_cast<double>(names.size());
    names << formatBytes(least).remove(".0");
    if (count == 0) continue;
    plot.bars.push_back({left + 0.1,
                         left + 0.9,
                         count / messages.wall_s,
                         0,
                         theme().good.rgb(),
                         {},
                         QString("%1 messages of %2 to %3 bytes")
                             .arg(formatValue(count), formatValue(static_cast<double>(least)),
                                  formatValue(std::max(2 * static_cast<double>(least) - 1, 0.0)))});
  }
  plot.x = Axis::of("From this size up to twice it", names);
  return plot;
}

class ProgramTraffic : public RunPage {
 public:
  explicit ProgramTraffic(Session& session)
      : RunPage(session),
        matrix_(new MatrixView("Traffic between ranks",
                               [&session](uint32_t block) {
                                 session.toggleRank(block * ranksPerBlock(session.history()->run()));
                               })),
        flow_(new FlowView([&session](uint32_t rank) { session.toggleRank(rank); })),
        over_time_(new TimePlotView("Bytes over time", session)) {
    for (const char* name : {"Bytes", "Messages"}) measure_->addItem(name, name);
    for (const char* name : {"The program's own", "Inside collectives"}) sender_->addItem(name, name);
    for (QComboBox* box : {sender_, measure_}) {
      connect(box, &QComboBox::activated, this, &ProgramTraffic::refresh);
      matrix_.panel->addBesideTitle(box);
    }
    flow_panel_->addView(flow_);
    dockPanels(this, down({across({{matrix_.panel, 55}, {flow_panel_, 45}}, 64),
                           across({{sizes_.panel, 55}, {over_time_.panel, 45}}, 36)}));
  }

  void showRun() override {
    summed_ = {};
    flow_->setRun(session().history()->run());
  }

  void refresh() override {
    const History& history = *session().history();
    const Messages& messages = summed_.of(session());
    showPairs(messages);
    sizes_.show(
        {"Message sizes", "The program's own messages, from " + summed_.span() + '.', sizesPlot(messages)});
    const double columns = std::max(10.0, over_time_.view->width() / kLeastColumnWidth);
    over_time_.show({"Bytes over time", "The program's own messages. Drag to select a span.",
                     bytesPlot(history, session().visible(), columns, over_time_.top())});
  }

 private:
  void showPairs(const Messages& messages) {
    const RunInfo& run = session().history()->run();
    const bool of_library = sender_->currentIndex() == 1;
    const Measure measure = measure_->currentIndex() == 0 ? Measure::bytes : Measure::messages;
    RankTraffic traffic = messages.perSecond(run, of_library);
    const uint32_t per_block = traffic.ranks_per_block;
    const std::optional<uint32_t> rank = session().focus().rank;
    const QString between = per_block == 1 ? "ranks" : "blocks of ranks";
    matrix_.panel->describe((of_library ? "The library's messages between " : "Between ") + between,
                            QString("%1/s from %2%3.")
                                .arg(formatTraffic(traffic.total.bytes), summed_.span(),
                                     of_library ? ", by Open MPI's monitoring" : ""));
    flow_panel_->describe(of_library ? "Flow inside collectives" : "Flow",
                          "The width of an arc shows " + measure_->currentText().toLower() + '.');
    flow_->setTraffic(traffic, measure, rank);
    auto& view = static_cast<MatrixView&>(*matrix_.view);
    if (traffic.flows.empty()) {
      return view.setNote(
          !of_library ? "The program sent no message of its own in this time."
          : session().hasColumn("library_traffic")
              ? "The library sent nothing in this time."
              : "Start ‘spikehelm watch’ with --library-messages to see the messages inside collectives.");
    }
    const QString noun = per_block == 1 ? " rank" : " ranks";
    view.setMatrix(
        {"Sending" + noun, "Receiving" + noun, rankNames(run.ranks, per_block), std::move(traffic.flows)},
        measure, rank ? std::optional(*rank / per_block) : std::nullopt);
  }

  QComboBox* sender_ =
      makeChoice("Sender", "The program's sends, or what Open MPI sends to carry out its collectives.");
  QComboBox* measure_ = makeChoice("Measure", "What the matrix and the arcs show, per second.");
  PlotPanel matrix_;
  FlowView* flow_;
  Panel* flow_panel_ = new Panel;
  PlotPanel sizes_{new PlotView("Message sizes")}, over_time_;
  SummedFrames<Messages> summed_;
};

}  // namespace

RunPage* makeProgramTraffic(Session& session) { return new ProgramTraffic(session); }

}  // namespace spikehelm::ui
