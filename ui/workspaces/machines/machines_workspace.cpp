#include "ui/workspaces/machines/machines_workspace.h"

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/machines/machine_controls.h"
#include "ui/workspaces/machines/network_view.h"
#include "ui/workspaces/machines/scaling_panel.h"

namespace spikehelm::ui {
namespace {

constexpr double kSampleWallS = 2;
constexpr size_t kMostSampledEntries = 100'000;  // of tiles and traffic, as the window's thread adds them up

struct Words {
  const char *name, *meaning;
};

constexpr std::array kFigures = {
    Words{"Diameter", "The links on the shortest path between the farthest two nodes."},
    Words{"Bisection width",
          "The fewest links whose loss parts half of the nodes from the rest. Where that is not proven, the "
          "range runs from a lower bound to the best cut found."},
    Words{"Store-and-forward", "The modelled time if each hop waits for the whole message."},
    Words{"Cut-through", "The modelled time if a message flows on as soon as its head arrives."}};

bool isWholeSample(const Session& session) {
  return session.history()->work(session.recent(kSampleWallS)).wall_s >= 0.99 * kSampleWallS;
}

// The kept frames have no spikes, so those come from the rates.
std::shared_ptr<const RunProfile> profileOf(const History& history, TimeRange& range) {
  const RunInfo& run = history.run();
  const std::vector<FramePart> parts =
      history.framesIn({range.from_ms + run.dt_ms / 2, range.to_ms - run.dt_ms / 4});
  if (parts.empty()) return nullptr;
  auto first = parts.end();
  for (size_t entries = 0; first != parts.begin() && entries < kMostSampledEntries;) {
    --first;
    entries += first->frame->tiles.size() + first->frame->traffic.size();
  }
  range = {first->frame->begin_ms, parts.back().frame->end_ms};
  const std::vector<double> rates = history.rates(Grouping::populations, range);
  if (rates.empty()) return nullptr;
  auto profile = std::make_shared<RunProfile>(run);
  for (; first != parts.end(); ++first) profile->add(*first->frame);
  for (size_t p = 0; p < rates.size(); ++p) {
    const uint64_t neurons = run.populations[p].neurons;
    profile->spikes[p] = neurons > 0 ? rates[p] * neurons * profile->model_s() : 0;
  }
  return profile;
}

}  // namespace

MachinesWorkspace::MachinesWorkspace(Session& session)
    : Workspace(session, {"populations"}),
      controls_(new MachineControls(
          session, [this] { ask(); }, [this] { sample(); })),
      network_panel_(new Panel),
      network_(new NetworkView),
      traffic_(new TextLine("Traffic on the machine")),
      comparison_(
          new TopologyComparisonView([this](Topology topology) { controls_->setTopology(topology); })),
      scaling_(new ScalingPanel) {
  network_panel_->addView(traffic_, 0);
  network_panel_->addView(makeFigures(), 0);
  network_panel_->addView(network_);
  auto* comparison_panel = new Panel;
  comparison_panel->describe(
      "The seven topologies (modelled)",
      "Beside each time: whether a path, a node or a link sets most of it. Click a row.");
  comparison_panel->addView(comparison_);

  connect(&session, &Session::rewound, this, [this] { profile_.reset(); });
  nameFigure(network_panel_, "Network");
  nameFigure(scaling_, "Scaling");
  dockPanels(this, across({{network_panel_, 45}, down({{comparison_panel, 42}, {scaling_, 58}}, 55)}),
             controls_);
}

QWidget* MachinesWorkspace::makeFigures() {
  QBoxLayout* row = makeRow({}, 0, {0, 4, 0, 0});
  for (int i = 0; i < std::ssize(kFigures); ++i) {
    captions_[i] = TextLine::caption(kFigures[i].name, Type::tick);
    figures_[i] = new TextLine(kFigures[i].name, Type::heading, true);
    for (TextLine* line : {captions_[i], figures_[i]}) line->setToolTip(asTooltip(kFigures[i].meaning));
    row->addLayout(makeColumn({captions_[i], figures_[i]}, 0), std::array{6, 13, 11, 9}.at(i));
  }
  return widgetWith(row);
}

bool MachinesWorkspace::isWorking() const {
  return answers_.size() < kTopologies.size() || scaling_->isWorking() || !network_->isDrawn();
}

void MachinesWorkspace::showRun() { profile_.reset(); }

// Predicting takes cores from the engine, so a live run is not sampled again once the sample has its full
// length.
void MachinesWorkspace::refresh() {
  controls_->followPingPong();
  const bool stands_still = session().link() != LinkState::live || session().latest()->paused;
  const bool better_exists = session().cursorMs() > sampled_.to_ms &&
                             (stands_still || (sample_is_short_ && isWholeSample(session())));
  if (!profile_ || better_exists || session().focus().cursor_ms != sampled_cursor_ms_) sample();
}

void MachinesWorkspace::sample() {
  if (session().latest() == nullptr) return;
  sampled_ = session().recent(kSampleWallS);
  sample_is_short_ = !isWholeSample(session());
  sampled_cursor_ms_ = session().focus().cursor_ms;
  profile_ = profileOf(*session().history(), sampled_);
  controls_->showSample(profile_
                            ? QString("Run sampled from %1 to %2")
                                  .arg(formatValue(sampled_.from_ms), formatValue(sampled_.to_ms) + " ms")
                            : "No sample of the run yet");
  ask();
}

MachinesWorkspace::Answer MachinesWorkspace::answer(Topology topology, const Question& question,
                                                    std::optional<GraphFigures> known,
                                                    const std::stop_token& stop) {
  Answer answer{{Machine::exists(topology, question.nodes)}};
  try {
    const Machine machine(topology, question.nodes);
    answer.machine = text(machine.description() + "; routing is " + machine.routing() + '.');
    answer.row.links = machine.links().size();
    answer.row.figures = known ? std::move(*known) : measure_graph(machine, stop);
    Flow flow(machine, question.costs, Flow::Keep::loads, stop);
    try {
      if (question.pattern.index() == 0) refuse("the run has measured nothing yet");
      answer.traffic = text(describe_mapping(question.pattern, question.nodes));
      send_pattern(flow, question.pattern);
      answer.row.totals = flow.totals();
    } catch (const InputError& error) {
      answer.problem = QString("No traffic: %1.").arg(error.what());
    }
    answer.figure = std::make_shared<NetworkFigure>(networkFigure(flow));
  } catch (const std::exception& error) {
    throw_if_stopped(stop);
    answer.problem = QString("No machine: %1.").arg(text(error_text(error)));
  }
  return answer;
}

void MachinesWorkspace::ask() {
  const Topology selected = controls_->topology();
  const Question question{controls_->nodes(), controls_->pattern(profile_), controls_->costs()};
  scaling_->predict(profile_, selected, question.costs);
  const bool is_new = question != question_;
  if (question.nodes != question_.nodes) graphs_.clear();
  if (is_new) answers_.clear();
  question_ = question;
  showAnswers();
  if (!is_new && answers_.contains(selected)) return;

  std::vector<Topology> wanted{selected};
  for (const Topology each : kTopologies) {
    if (each != selected && !answers_.contains(each)) wanted.push_back(each);
  }
  worker_.start([this, question, wanted, graphs = graphs_](const BackgroundWorker::Job& job) {
    for (const Topology topology : wanted) {
      const auto known = graphs.contains(topology) ? std::optional(graphs.at(topology)) : std::nullopt;
      job.deliver([this, topology, found = answer(topology, question, known, job.stop)] {
        answers_[topology] = found;
        if (found.row.figures) graphs_[topology] = *found.row.figures;
        showAnswers();
      });
    }
  });
}

void MachinesWorkspace::showAnswers() {
  const Topology selected = controls_->topology();
  TopologyComparison comparison{.selected = selected};
  for (const auto& [topology, found] : answers_) comparison.row(topology) = found.row;
  comparison_->setComparison(std::move(comparison));

  const bool ready = answers_.contains(selected);
  const Answer found = ready ? answers_.at(selected) : Answer{.machine = "Working it out…"};
  network_panel_->describe(topologyLabel(selected) + " (modelled)", found.machine);
  traffic_->setText(found.problem.isEmpty() ? found.traffic : found.problem,
                    found.problem.isEmpty() ? theme().muted : theme().warning);
  if (found.figure) {
    network_->setFigure(found.figure);
  } else {
    network_->setNote(ready ? found.problem : " ");
  }

  const std::optional<GraphFigures>& graph = found.row.figures;
  figures_[0]->setText(graph ? formatValue(graph->diameter) : "–");
  figures_[1]->setText(graph ? formatBisection(graph->bisection) : "–");
  const char* const standing = !graph ? "" : graph->bisection.proven() ? ", proven" : ", not proven";
  captions_[1]->setText(QString(kFigures[1].name) + standing, theme().muted);
  for (size_t i = 0; i < kSwitchings.size(); ++i) {
    figures_[2 + i]->setText(found.row.totals ? formatSeconds(found.row.totals->timings[i].seconds()) : "–",
                             theme().accent);
  }
}

}  // namespace spikehelm::ui
