#include <cmath>

#include "ui/plot/activity/latency.h"
#include "ui/store/stimuli.h"
#include "ui/store/wording.h"
#include "ui/workspaces/activity/figures.h"

namespace spikehelm::ui::activity {
namespace {

constexpr double kShownBeforeMs = 50, kTopScore = 12;
constexpr size_t kMostRows = 128;

// The length of the baseline. It avoids the start of the run, every earlier command that changed the spikes
// and the ends of stimuli and silences, as their transients would inflate its deviation.
double baselineMs(const History& history, std::span<const Stimulus> stimuli, double onset_ms) {
  double changed_ms = 0;
  const auto note = [&](double time_ms) {
    if (time_ms < onset_ms) changed_ms = std::max(changed_ms, time_ms);
  };
  for (const Stimulus& stimulus : stimuli) note(stimulus.time.to_ms);
  for (const auto& [outcome, command] : history.commands()) {
    note(outcome.time_ms);
    if (command.is("silence")) note(outcome.time_ms + command.number("duration"));
  }
  return std::clamp(onset_ms - changed_ms - kSettlingMs, kLeastBaselineMs, kBaselineMs);
}

// The response is sought until the next stimulus at the latest, as what follows would be the answer to that.
double responseMs(std::span<const Stimulus> stimuli, double onset_ms) {
  const auto next =
      std::ranges::find_if(stimuli, [&](const Stimulus& each) { return each.time.from_ms > onset_ms; });
  return next == stimuli.end() ? kResponseMs : std::min(kResponseMs, next->time.from_ms - onset_ms);
}

QString describeStimulus(const Stimulus& stimulus, double dt_ms) {
  QString words = describe(*stimulus.outcome);
  if (stimulus.time.length() < stimulus.setting.duration_ms - dt_ms / 2)
    words.prepend("Cancelled after " + formatDuration(stimulus.time.length()) + ". ");
  return trial_of(*stimulus.outcome) ? words + " The Experiment workspace averages the trials." : words;
}

struct Row {
  uint32_t group = 0;
  QString name;
  double neurons = 0;
  Response response;
};

// The first to respond come first.
std::vector<Row> responsesOf(const RunInfo& run, const RateSeries& series, size_t onset) {
  const QStringList names = groupNames(run);
  std::vector<Row> rows;
  for (uint32_t group = 0; group < names.size(); ++group) {
    const double neurons =
        groupingFor(run) == Grouping::areas ? run.areas[group].neurons : run.populations[group].neurons;
    if (neurons > 0)
      rows.push_back(
          {group, names[group], neurons, findResponse(series.groups[group], onset, run.bin_ms, neurons)});
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    return std::pair(row.response.bins.value_or(SIZE_MAX), !row.response.unclear);
  });
  return rows;
}

// `first_ms` is the start of the stimulus's first bin, counted from its onset.
Plot latencyBars(std::span<const Row> rows, const QString& noun, double first_ms, double bin_ms,
                 bool is_complete) {
  Plot plot{.left_margin = 160, .right_margin = 16};
  QStringList labels;
  double longest_ms = 20;
  for (const Row& row : rows) {
    const QString before = formatValue(row.response.baseline_hz), after = formatValue(row.response.after_hz);
    if (row.response.unclear) {
      labels << QString("%1: unclear, %2 → %3/s").arg(row.name, before, after);
      plot.left_margin = 200;
      continue;
    }
    if (!row.response.bins) {
      labels << row.name + (is_complete ? ": no response" : ": none so far");
      continue;
    }
    const double latency_ms = first_ms + *row.response.bins * bin_ms, top = labels.size();
    const bool falls = row.response.falls;
    labels << row.name + (falls ? ": falls, " : ": ") + formatDuration(latency_ms);
    plot.bars.push_back(
        {0, latency_ms, top + 0.12, top + 0.88, seriesColor(falls ? 0 : 1),
         QString("%1 → %2/s").arg(before, after),
         QString("%1 %2 from %3 spikes/s after %4, and averages %5 from then on")
             .arg(row.name, falls ? "falls" : "rises", before, formatDuration(latency_ms), after)});
    longest_ms = std::max(longest_ms, latency_ms);
  }
  plot.x = {{"Latency", "ms"}, 0, steadyTop(0, longest_ms)};
  plot.y = Axis::of(noun, labels);
  return plot;
}

Plot scoreMap(std::span<const Row> rows, const QString& noun, size_t onset, double first_ms, double bin_ms) {
  const size_t before = std::min(onset, static_cast<size_t>(kShownBeforeMs / bin_ms));
  Heatmap heat{.quantity = {"Change of rate", "SD"},
               .scale = {.map = ColorMap::opposed, .top = kTopScore, .bottom = -kTopScore},
               .rows = static_cast<int>(rows.size()),
               .columns = static_cast<int>(rows[0].response.scores.size() - onset + before),
               .left = first_ms - before * bin_ms,
               .column_width = bin_ms};
  QStringList names;
  for (const Row& row : rows) {
    names << row.name;
    heat.values.insert(heat.values.end(), row.response.scores.end() - heat.columns,
                       row.response.scores.end());
  }
  return {.x = {{"Time from the onset", "ms"}, -kShownBeforeMs, kResponseMs},
          .y = Axis::of(noun, names),
          .heatmap = std::move(heat),
          .marks = {{0, "Onset", "The stimulus begins."}}};
}

}  // namespace

ResponseFigures responseFigures(const History& history, double now_ms) {
  const RunInfo& run = history.run();
  ResponseFigures figures{{"Response latency"}, {"Course of the response"}};
  const auto only = [&](const QString& note) {
    figures.latencies.plot.note = figures.course.plot.note = note;
    return figures;
  };
  std::vector<Stimulus> stimuli = stimuliOf(history);
  std::erase_if(stimuli, [](const Stimulus& each) { return !(each.time.length() > 0); });
  const auto later =
      std::ranges::find_if(stimuli, [&](const Stimulus& each) { return each.time.from_ms > now_ms; });
  if (later == stimuli.begin())
    return only(
        "Nothing was stimulated up to this time.\nRight-click an area or a population to stimulate it.");
  const Stimulus* stimulus = &*std::prev(later);
  const double onset_ms = stimulus->time.from_ms, response_ms = responseMs(stimuli, onset_ms);
  figures.latencies.title = QString("Latency after stimulating %1 at %2")
                                .arg(text(stimulus->setting.target), formatModelTime(onset_ms));
  figures.course.explanation = describeStimulus(*stimulus, run.dt_ms);

  const double start_ms = std::floor(onset_ms / run.bin_ms + 1e-6) * run.bin_ms;
  const double bins_before =
      std::max(std::ceil(baselineMs(history, stimuli, onset_ms) / run.bin_ms - 1e-6), 5.0);
  const TimeRange whole{std::max(0.0, start_ms - bins_before * run.bin_ms), start_ms + response_ms};
  const RateSeries series = rateSeries(history, groupingFor(run), groupNames(run).size(), whole, run.bin_ms,
                                       static_cast<size_t>(std::min(whole.length() / run.bin_ms + 1, 1e4)));
  const double baseline_ms = start_ms - series.time.from_ms;
  if (series.time.to_ms < start_ms - run.bin_ms / 2 ||
      baseline_ms < std::max(kLeastBaselineMs, 5 * run.bin_ms) - run.bin_ms / 2)
    return only("A latency needs the rates of the " + formatDuration(kLeastBaselineMs) +
                " before the stimulus, and they are not known.");
  const auto onset = static_cast<size_t>(std::round(baseline_ms / run.bin_ms));
  std::vector<Row> rows = responsesOf(run, series, onset);
  if (rows.empty()) return only("This model has no neurons.");
  if (rows.size() > kMostRows) {
    figures.latencies.title += QString(" (the first %1 of %2)").arg(kMostRows).arg(rows.size());
    rows.resize(kMostRows);
  }
  for (const Row& row : rows) figures.groups.push_back(row.group);

  const bool is_complete = series.time.to_ms > whole.to_ms - run.bin_ms;
  figures.latencies.explanation =
      QString("When the rate leaves its baseline by %1 SD, for %2 ms or in a longer mean, within %3 ms.")
          .arg(kDeviations)
          .arg(kHoldMs)
          .arg(response_ms);
  figures.latencies.plot = latencyBars(rows, groupNoun(run), start_ms - onset_ms, run.bin_ms, is_complete);
  figures.course.title += ", against the " + formatDuration(baseline_ms) + " before";
  figures.course.plot = scoreMap(rows, groupNoun(run), onset, start_ms - onset_ms, run.bin_ms);
  return figures;
}

}  // namespace spikehelm::ui::activity
