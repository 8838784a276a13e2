#include "ui/workspaces/collectives/lessons.h"

#include "ui/plot/theme.h"
#include "ui/store/history.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/cost_plots.h"
#include "ui/workspaces/collectives/exchange_trial.h"
#include "ui/workspaces/collectives/run_values.h"
#include "ui/workspaces/collectives/sweep_plots.h"

namespace spikehelm::ui {
namespace {

// The exchanges are tried at full speed, and the engine's settings are restored afterwards.
std::vector<std::string> commandsOf(const LessonFile& file, const NamedValues& values, const Frame& now) {
  std::vector<std::string> commands;
  bool exchanges = false;
  for (const LessonRun& run : file.runs) {
    const bool is_trial = run.parsed(values).is("exchange");
    if (is_trial && !std::exchange(exchanges, true)) commands.insert(commands.end(), {"pause", "speed max"});
    if (!run.network) commands.push_back(run.command.filledPlainly(values));
    if (is_trial) commands.emplace_back(fmt::format("step {}", kExchangeTrialMs));
  }
  if (!exchanges) return commands;
  commands.push_back("exchange " + now.exchange);
  if (now.speed_limit > 0) commands.emplace_back(fmt::format("speed {}", now.speed_limit));
  if (!now.paused) commands.emplace_back("resume");
  return commands;
}

QString ringTitle(uint64_t bytes) { return "A ring of " + formatBytes(bytes) + " sends"; }

ExperimentPtr plannedRounds(const Command& command, uint32_t ranks) {
  if (command.is("collective")) return planExperiment(collective_of(command), ranks);
  return std::make_shared<const Experiment>(
      Experiment{.spec = {Collective::allreduce},
                 .ranks = ranks,
                 .own = Recognition{ranks},
                 .own_title = ringTitle(command.whole_number("bytes"))});
}

ExperimentPtr roundsOf(const Outcome& outcome, uint32_t ranks) {
  const Command command = parse_command(outcome.command);
  if (command.is("collective")) return readExperiment(outcome, ranks);
  const uint64_t bytes = command.whole_number("bytes");
  std::vector<uint32_t> cycle;
  std::vector<TracedMessage> messages;
  const bool deadlocks = detailsOf(outcome)["deadlocks"].toBool();
  for (uint32_t rank = 0; rank < ranks; ++rank)
    deadlocks ? cycle.push_back(rank) : messages.push_back({rank, (rank + 1) % ranks, bytes, 0, 1});
  return programExperiment(recognise(messages, cycle, ranks), ringTitle(bytes));
}

CaptionedPlot plotOf(const Outcome& outcome) {
  const Command command = parse_command(outcome.command);
  if (command.is("crossover")) {
    CaptionedPlot shown = crossoverPlot(detailsOf(outcome), Varied::bytes);
    if (leadingBasis(detailsOf(outcome)) == "modelled")
      shown.explanation += " Ranks outnumber cores here and take turns, so the model leads.";
    return shown;
  }
  if (command.is("speedup")) return speedupPlot(detailsOf(outcome));
  const std::optional<LinkTrial> trial = readLinkTrial(outcome);
  if (!trial) fail("The ping-pong's samples cannot be read.");
  return {"Half a round trip, from the first rank to the last",
          trial->oversubscription.isEmpty() ? "" : "Ranks outnumber cores, which can distort the times.",
          pingPongPlot(*trial)};
}

CaptionedPlot barsOf(const LessonFigure& figure, const NamedValues& values, const QColor& color) {
  Plot plot{.x = {{figure.axis.filled(values)}, 0, 1e-9}, .left_margin = 164, .right_margin = 24};
  QStringList names;
  for (const LessonBar& bar : figure.bars) {
    const double row = names.size(), value = bar.value.value(values);
    // A short bar has no room for its value.
    names << bar.label.filled(values) + ": " + formatValue(value);
    plot.bars.push_back({0, value, row + 0.15, row + 0.85, color.rgb(), {}, names.last()});
    plot.x.high = std::max(plot.x.high, 1.05 * value);
  }
  plot.y = Axis::of({}, names);
  return {figure.title.filled(values), {}, std::move(plot)};
}

LessonFigures figuresBefore(const LessonFile& file, const NamedValues& values, uint32_t ranks) {
  LessonFigures figures;
  for (size_t side = 0; const LessonFigure& figure : file.figures) {
    const auto command = figure.run ? std::optional(file.runs[*figure.run].parsed(values)) : std::nullopt;
    if (command && drawsRounds(*command)) {
      figures.rounds.at(side++) = plannedRounds(*command, ranks);
    } else {
      figures.plots.push_back(
          {figure.title.filled(values), {}, {.note = "The figure appears once you have predicted."}});
    }
  }
  return figures;
}

LessonResult evaluate(const LessonFile& file, const QStringList& choices, NamedValues values,
                      std::vector<Outcome> outcomes, const History& history) {
  std::vector<Outcome> by_run(file.runs.size());
  for (size_t i = 0; i < file.runs.size(); ++i) {
    const LessonRun& run = file.runs[i];
    if (run.network) {
      addModelled(run, values);
      continue;
    }
    const auto outcome = std::ranges::find(outcomes, run.command.filledPlainly(values), &Outcome::command);
    if (outcome == outcomes.end()) fail("The engine did not answer “{}”.", run.command.filledPlainly(values));
    by_run[i] = std::exchange(*outcome, {});  // the same command may come again
    addOutcome(run.name, by_run[i], history, values);
  }
  LessonResult result{-1, file.evidence.filled(values), file.moral.filled(values)};
  const auto holds = [&](const LessonChoice& choice) { return choice.when.value(values) != 0; };
  if (const auto right = std::ranges::find_if(file.choices, holds); right != file.choices.end())
    result.answer = choices.indexOf(right->text.filled(values));
  for (uint32_t side = 0; side < file.figures.size(); ++side) {
    const LessonFigure& figure = file.figures[side];
    if (!figure.run) {
      result.figures.plots.push_back(barsOf(figure, values, rankColor(1 - side, 2)));
    } else if (const Outcome& outcome = by_run[*figure.run]; drawsRounds(parse_command(outcome.command))) {
      result.figures.rounds.at(side) = roundsOf(outcome, history.run().ranks);
    } else {
      result.figures.plots.push_back(plotOf(outcome));
    }
  }
  return result;
}

}  // namespace

Lesson makeLesson(const LessonFile& file, const History& history) {
  const RunInfo& run = history.run();
  const NamedValues values = valuesBeforeRun(run.ranks, run.exchange_interval_ms() / 1000);
  Lesson lesson{.story = file.story.filled(values),
                .question = file.question.filled(values),
                .before = figuresBefore(file, values, run.ranks),
                .commands = commandsOf(file, values, *history.latest())};
  for (const LessonChoice& choice : file.choices) lesson.choices << choice.text.filled(values);
  lesson.choices.removeDuplicates();
  lesson.evaluate = [file, values, choices = lesson.choices](const std::vector<Outcome>& outcomes,
                                                             const History& after) {
    return evaluate(file, choices, values, outcomes, after);
  };
  return lesson;
}

}  // namespace spikehelm::ui
