#include "ui/workspaces/collectives/lessons.h"

#include <bit>
#include <set>

#include "ui/store/history.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/cost_plots.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kPingPongTitle = "Half a round trip, from the first rank to the last";

using Runs = std::vector<ExperimentPtr>;

// Runs these collectives. The first two are on show.
void setExperiments(Lesson& lesson, const std::vector<CollectiveSpec>& specs, uint32_t ranks,
                    const std::function<LessonResult(const Runs&)>& conclude) {
  lesson.before.rounds = {planExperiment(specs[0], ranks), planExperiment(specs[1], ranks)};
  for (const CollectiveSpec& spec : specs) lesson.commands.emplace_back(to_text(spec));
  lesson.evaluate = [commands = lesson.commands, ranks, conclude](const std::vector<Outcome>& outcomes,
                                                                  const History& /*history*/) {
    Runs runs;
    for (const std::string& command : commands) {
      const auto outcome = std::ranges::find(outcomes, command, &Outcome::command);
      runs.push_back(outcome != outcomes.end() ? readExperiment(*outcome, ranks) : nullptr);
      if (!runs.back()) fail("The answer to “{}” cannot be read.", command);
    }
    LessonResult finding = conclude(runs);
    finding.figures.rounds = {runs[0], runs[1]};
    return finding;
  };
}

Lesson broadcastLesson(uint32_t ranks) {
  Lesson lesson{
      .story =
          QString(
              "When you press Pause, rank 0 must tell all %1 ranks. It can send to each in turn (linear). "
              "Or every rank that knows can tell one more in each round (binomial).")
              .arg(ranks),
      .question = "How many rounds does the binomial tree need?",
      .moral =
          "Those who know double in each round, so p ranks need log₂ p rounds, rounded up. The tree saves no "
          "message. It sends many at once."};
  for (const uint32_t rounds :
       std::set<uint32_t>{1, std::bit_width(ranks - 1), ranks / 2, ranks - 1, ranks}) {
    if (lesson.choices.size() < 4) lesson.choices << formatCount(rounds, "round");
  }
  setExperiments(
      lesson, {{Collective::broadcast, Algorithm::linear}, {Collective::broadcast, Algorithm::binomial}},
      ranks, [choices = lesson.choices](const Runs& runs) {
        const auto tally = [](const ExperimentPtr& run) {
          return formatCount(run->rounds, "round") + " and " + formatCount(run->messages, "message");
        };
        return LessonResult{choices.indexOf(formatCount(runs[1]->rounds, "round")),
                            QString("The tree took %1. Linear took %2.").arg(tally(runs[1]), tally(runs[0]))};
      });
  return lesson;
}

Lesson allgatherLesson(uint32_t ranks) {
  const bool pairs_up = std::has_single_bit(ranks);
  const QString rival = pairs_up ? "recursive doubling" : "Bruck's algorithm";
  Lesson lesson{
      .story =
          "In an allgather, every rank ends with every rank's block. A ring passes one block to a neighbour "
          "in each round. In " +
          rival + ", ranks send what they have gathered, twice as far each time.",
      .question = "Compared with the ring, how many bytes does " + rival + " move in all?",
      .choices = {"Fewer", "Exactly as many", "More"},
      .moral =
          "Each rank must receive each other block once, whatever the route. Doubling packs them into fewer, "
          "larger messages, so it waits less often."};
  setExperiments(lesson,
                 {{Collective::allgather, Algorithm::ring},
                  {Collective::allgather, pairs_up ? Algorithm::recursive_doubling : Algorithm::bruck}},
                 ranks, [rival](const Runs& runs) {
                   const auto tally = [](const ExperimentPtr& run) {
                     return formatBytes(run->total_bytes) + " in " + formatCount(run->messages, "message");
                   };
                   const uint64_t ring = runs[0]->total_bytes, other = runs[1]->total_bytes;
                   return LessonResult{
                       other < ring    ? 0
                       : other == ring ? 1
                                       : 2,
                       QString("The ring moved %1, and %2 %3.").arg(tally(runs[0]), rival, tally(runs[1]))};
                 });
  return lesson;
}

Lesson subtractionLesson(uint32_t ranks) {
  Lesson lesson{
      .story =
          QString(
              "A reduction combines one number from each rank, as when the cortex counts its spikes. Here "
              "the ranks hold 1 to %1. Two algorithms add them, and then subtract them, in the same order.")
              .arg(ranks),
      .question = "Do linear and binomial get the same results?",
      .choices = {"Yes, for both operators", "Only when they add", "Only when they subtract", "For neither"},
      .moral =
          "Each algorithm sets its own brackets, and (a − b) − c is not a − (b − c). So a reduction needs an "
          "associative operator. Sums of floating-point numbers are only nearly so."};
  std::vector<CollectiveSpec> specs;
  for (const Operator op : {Operator::subtract, Operator::sum}) {
    for (const Algorithm algorithm : {Algorithm::linear, Algorithm::binomial})
      specs.push_back({.collective = Collective::reduce, .algorithm = algorithm, .op = op});
  }
  setExperiments(lesson, specs, ranks, [](const Runs& runs) {
    return LessonResult{
        (runs[0]->result != runs[1]->result ? 1 : 0) + (runs[2]->result != runs[3]->result ? 2 : 0),
        QString("The sums were %1 and %2. The differences were %3 and %4.")
            .arg(formatSigned(runs[2]->result), formatSigned(runs[3]->result), formatSigned(runs[0]->result),
                 formatSigned(runs[1]->result))};
  });
  return lesson;
}

LessonResult evaluatePingPong(const std::vector<Outcome>& outcomes, const History& /*history*/) {
  const std::optional<LinkTrial> trial = readLinkTrial(outcomes.at(0));
  if (!trial) fail("The ping-pong's samples cannot be read.");
  const auto seconds = [&](uint64_t bytes) {
    const auto sample = std::ranges::find(trial->samples, bytes, &PingPong::bytes);
    if (sample == trial->samples.end()) fail("The ping-pong timed no message of {} bytes.", bytes);
    return sample->one_way_s;
  };
  const double ratio = seconds(64) / seconds(1);
  QString evidence = QString("1 byte took %1 and 64 took %2, or %3 as long. ")
                         .arg(formatSeconds(seconds(1)), formatSeconds(seconds(64)), formatSpeedup(ratio)) +
                     describeFit(trial->fit);
  if (!trial->oversubscription.isEmpty()) evidence += " Ranks outnumber cores, which distorts the times.";
  return {ratio < 4 ? 0 : ratio < 32 ? 1 : 2, evidence, {.plots = {{kPingPongTitle, pingPongPlot(*trial)}}}};
}

Lesson pingPongLesson() {
  return {
      .story =
          "A spike takes 8 bytes, so most of the cortex's messages are tiny. Two ranks will pass a message "
          "back and forth, at sizes from 1 byte to 4 MiB.",
      .question = "Compared with a message of 1 byte, how long does one of 64 bytes take?",
      .choices = {"Under 4 times as long", "4 to 32 times as long", "Over 32 times as long"},
      .before = {.plots = {{kPingPongTitle, {.note = "Not run yet"}}}},
      .commands = {"ping-pong"},
      .evaluate = evaluatePingPong,
      .moral = "Below the size at which the terms are equal, save messages. Above it, save bytes."};
}

}  // namespace

Lesson makeLesson(int number, const History& history) {
  const uint32_t ranks = history.run().ranks;
  if (number == 1) return broadcastLesson(ranks);
  if (number == 2) return allgatherLesson(ranks);
  if (number == 3) return subtractionLesson(ranks);
  return number == 4 ? pingPongLesson() : exchangeLesson(history);
}

}  // namespace spikehelm::ui
