#include <QAbstractButton>
#include <QComboBox>
#include <algorithm>
#include <cmath>

#include "app/view/unattended.h"
#include "app/view/viewer.h"
#include "ui/store/wording.h"

namespace spikehelm::view {
namespace {

constexpr double kWarmUpMs = 300;
constexpr double kStageMs = 600;
constexpr double kSettlingMs = 150;  // left out after each command
constexpr std::array kAreasReported = {"V1", "V2", "V4", "MT", "FEF"};

void reportStep(const char* step) { std::fprintf(stderr, "%s\n", step); }

Outcome press(Viewer& viewer, const QString& button) {
  const std::deque<Outcome>& outcomes = viewer.session().history()->outcomes();
  const size_t before = outcomes.size();
  viewer.session().publish();
  viewer.window().findChild<QAbstractButton*>(button)->click();
  const auto answer = [&] {
    return std::find_if(
        outcomes.begin() + static_cast<ptrdiff_t>(before), outcomes.end(),
        [&](const Outcome& o) { return o.command.starts_with(button.toLower().toStdString()); });
  };
  viewer.waitUntil([&] { return answer() != outcomes.end(); });
  if (!answer()->applied) fail("the engine refused {}: {}", in_quotes(answer()->command), answer()->reason);
  return *answer();
}

// The stimulus must outlast the rebalance, which the default duration would not.
void chooseLastingStimulus(Viewer& viewer) {
  auto* duration = viewer.window().findChild<QComboBox*>("Stimulus duration");
  duration->setCurrentIndex(duration->findText("10 s"));
  emit duration->activated(duration->currentIndex());
}

ui::TimeRange watchStage(Viewer& viewer, double start_ms) {
  const ui::TimeRange stage{start_ms + kSettlingMs, start_ms + kStageMs};
  viewer.waitUntil([&] { return viewer.session().latestMs() >= stage.to_ms; });
  return stage;
}

std::string rateTable(const ui::History& history, ui::TimeRange before, ui::TimeRange during) {
  const std::vector<double> resting = history.rates(ui::Grouping::areas, before);
  const std::vector<double> driven = history.rates(ui::Grouping::areas, during);
  std::string table = fmt::format("{:<26}{:>8}{:>8}\n", "Firing rate (spikes/s)", "before", "during");
  for (size_t area = 0; area < std::min(resting.size(), driven.size()); ++area) {
    const std::string& name = history.run().areas[area].name;
    if (std::ranges::find(kAreasReported, name) == kAreasReported.end()) continue;
    table += fmt::format("  {:<24}{:>8.1f}{:>8.1f}\n", name, resting[area], driven[area]);
  }
  return table;
}

std::string balanceLine(const ui::History& history, std::string_view when, ui::TimeRange range) {
  return fmt::format("  {:<24}{:>8.2f}\n", when,
                     efficiencyOver(history, range).value_or(Efficiency{NAN}).balance);
}

}  // namespace

std::string runTour(Viewer& viewer, const std::filesystem::path& picture) {
  ui::Session& session = viewer.session();
  reportStep("Building the network...");
  viewer.waitUntil([&] { return session.canSteer(); });
  reportStep("Watching the cortex at rest...");
  const ui::TimeRange resting = watchStage(viewer, kWarmUpMs);
  reportStep("Stimulating V1...");
  chooseLastingStimulus(viewer);
  const Outcome stimulus = press(viewer, "Stimulate");
  const ui::TimeRange driven = watchStage(viewer, stimulus.time_ms);
  reportStep("Rebalancing...");
  const Outcome rebalance = press(viewer, "Rebalance");
  const ui::TimeRange repaired = watchStage(viewer, rebalance.time_ms);
  session.setSpan(session.latestMs() - resting.from_ms);
  viewer.saveScreenshot(picture);

  const ui::History& history = *session.history();
  const RunInfo& run = history.run();
  return fmt::format("{}: {} neurons and {} synapses on {} ranks\n\n", run.model, format_count(run.neurons),
                     format_count(run.synapses), run.ranks) +
         ui::describe(stimulus).toStdString() + '\n' + rateTable(history, resting, driven) + '\n' +
         ui::describe(rebalance).toStdString() + "\nLoad balance (mean over maximum of the ranks' work)\n" +
         balanceLine(history, "before the stimulus", resting) +
         balanceLine(history, "before the rebalance", driven) +
         balanceLine(history, "after the rebalance", repaired) +
         fmt::format("\nPicture: {}\n", std::filesystem::absolute(picture).string());
}

}  // namespace spikehelm::view
