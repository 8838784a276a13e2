#pragma once

#include <map>

#include "engine/teaching/machine/patterns.h"
#include "ui/store/time_range.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/machines/background_worker.h"
#include "ui/workspaces/machines/topology_comparison.h"

namespace spikehelm::ui {

class MachineControls;
class NetworkView;
class Panel;
class ScalingPanel;
class TextLine;
struct NetworkFigure;

// What a collective, or this run, would do on a big machine. All of it is modelled, off the window's thread.
class MachinesWorkspace : public Workspace {
 public:
  explicit MachinesWorkspace(Session& session);

  bool hasTimeAxis() const override { return false; }
  bool isWorking() const override;

 private:
  // Everything that the comparison and the drawings depend on.
  struct Question {
    uint32_t nodes = 0;
    Pattern pattern;
    LinkCosts costs;

    bool operator==(const Question&) const = default;
  };

  struct Answer {
    TopologyRow row;
    QString machine, traffic;  // sentences
    QString problem;           // why the traffic is missing
    std::shared_ptr<const NetworkFigure> figure;
  };

  static Answer answer(Topology topology, const Question& question, std::optional<GraphFigures> known,
                       const std::stop_token& stop);

  QWidget* makeFigures();
  double magnificationIn(QSize window) const override {
    return std::min(window.width() / 1024.0, window.height() / 576.0);
  }
  void showRun() override;
  void refresh() override;
  void sample();
  void ask();
  void showAnswers();

  MachineControls* controls_;
  Panel* network_panel_;
  NetworkView* network_;
  TextLine* traffic_;
  std::array<TextLine*, 4> figures_{}, captions_{};
  TopologyComparisonView* comparison_;
  ScalingPanel* scaling_;

  std::shared_ptr<const RunProfile> profile_;
  TimeRange sampled_;
  bool sample_is_short_ = true;
  std::optional<double> sampled_cursor_ms_;

  Question question_;
  std::map<Topology, Answer> answers_;
  std::map<Topology, GraphFigures> graphs_;  // for question_.nodes; the traffic does not change them
  BackgroundWorker worker_;
};

}  // namespace spikehelm::ui
