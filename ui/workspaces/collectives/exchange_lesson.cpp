// The lesson in which the running simulation exchanges its spikes in three ways.
#include <map>

#include "ui/plot/theme.h"
#include "ui/store/history.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/lessons.h"

namespace spikehelm::ui {
namespace {

constexpr std::array kTried = {ExchangeKind::p2p, ExchangeKind::ring, ExchangeKind::recursive_doubling};
constexpr double kTrialMs = 20;
// Each trial sees other spikes, so figures within this factor count as equal.
constexpr double kMargin = 1.02;
constexpr const char* kMessagesTitle = "Messages in each exchange, measured";
constexpr const char* kBytesTitle = "Bytes for each spike fired, measured";

struct Measured {
  double messages_per_exchange = 0, bytes_per_spike = 0;
};

using MessageCounts = std::map<std::pair<uint32_t, uint32_t>, uint64_t>;  // by sender and receiver

// Commands and frames cut exchange intervals short, so the time does not tell how many exchanges there were.
// The messages do: a pair of ranks has one in each exchange, or in a ring one for each other member.
double exchangesIn(const MessageCounts& counts, ExchangeKind kind) {
  const auto& [first, messages] = *counts.begin();
  size_t per_exchange = 1;
  if (kind == ExchangeKind::ring) {
    for (auto link = counts.lower_bound({first.second, 0});
         link != counts.end() && link->first.second != first.first && per_exchange < counts.size();
         ++per_exchange)
      link = counts.lower_bound({link->first.second, 0});
  }
  return static_cast<double>(messages) / per_exchange;
}

// No frame mixes two exchanges, or spans a pause.
Measured trialFrom(const History& history, ExchangeKind kind, double start_ms) {
  const double half_step_ms = history.run().dt_ms / 2;
  const Frame* earlier = history.frameAt(start_ms - half_step_ms);
  const uint64_t spikes_before = earlier->end_ms < start_ms + half_step_ms ? earlier->spikes : 0;
  MessageCounts counts;
  uint64_t messages = 0, bytes = 0, spikes = 0;
  for (const FramePart& part :
       history.framesIn({start_ms + half_step_ms, start_ms + kTrialMs - half_step_ms})) {
    for (const Traffic& pair : part.frame->traffic) {
      if (pair.messages > 0) counts[{pair.sender, pair.receiver}] += pair.messages;
      messages += pair.messages;
      bytes += pair.bytes;
    }
    spikes = part.frame->spikes - spikes_before;
  }
  if (spikes == 0 || counts.empty())
    fail("No spikes passed between ranks by {}. Stimulate the network, and try again.", name_of(kind));
  return {messages / exchangesIn(counts, kind), static_cast<double>(bytes) / spikes};
}

Plot barsOf(const std::vector<Measured>& trials, double Measured::*figure, const Quantity& quantity,
            const QColor& color) {
  Plot plot{.x = {quantity, 0, 0}, .left_margin = 134, .right_margin = 24};
  QStringList names;
  for (const Measured& trial : trials) {
    const double row = names.size(), value = trial.*figure;
    names << text(name_of(kTried[names.size()]));
    plot.bars.push_back({0, value, row + 0.15, row + 0.85, color.rgb(), formatValue(value),
                         names.last() + ": " + formatValue(value)});
    plot.x.high = std::max(plot.x.high, 1.05 * value);
  }
  plot.y = Axis::of({}, names);
  return plot;
}

LessonResult evaluate(const std::vector<Outcome>& outcomes, const History& history) {
  if (history.run().ranks_per_block > 1)
    fail(
        "This lesson counts the messages of each pair of ranks, but this run sums them over blocks of "
        "ranks.");
  std::vector<Measured> trials;
  for (const ExchangeKind kind : kTried) {
    const auto start = std::ranges::find(outcomes, "exchange " + name_of(kind), &Outcome::command);
    if (start == outcomes.end()) fail("The engine did not switch to {}.", name_of(kind));
    trials.push_back(trialFrom(history, kind, start->time_ms));
  }
  const Measured &direct = trials.front(), &doubling = trials.back();
  const bool fewer_messages = kMargin * doubling.messages_per_exchange < direct.messages_per_exchange;
  const bool more_bytes = doubling.bytes_per_spike > kMargin * direct.bytes_per_spike;
  return {
      (fewer_messages ? 0 : 2) + (more_bytes ? 1 : 0),
      QString("It sent %1 messages in each exchange, against %2, and %3 bytes for each spike, against %4.")
          .arg(formatValue(doubling.messages_per_exchange), formatValue(direct.messages_per_exchange),
               formatValue(doubling.bytes_per_spike), formatValue(direct.bytes_per_spike)),
      {.plots = {{kMessagesTitle, barsOf(trials, &Measured::messages_per_exchange, {"Messages of all ranks"},
                                         theme().accent)},
                 {kBytesTitle,
                  barsOf(trials, &Measured::bytes_per_spike, {"Bytes, with padding"}, theme().warning)}}}};
}

}  // namespace

Lesson exchangeLesson(const History& history) {
  const RunInfo& run = history.run();
  const Frame& now = *history.latest();
  Lesson lesson{
      .story =
          QString("The running network's ranks swap spikes every %1 of model time. With p2p, each sends the "
                  "others just what they need. An allgather gives all spikes to all ranks.")
              .arg(formatDuration(run.exchange_interval_ms())),
      .question = "Compared with p2p, what does an allgather by recursive doubling send?",
      .choices = {"Fewer messages, no more bytes", "Fewer messages, more bytes",
                  "No fewer messages, no more bytes", "No fewer messages, more bytes"},
      .before = {.plots = {{kMessagesTitle, {.note = "Not run yet"}},
                           {kBytesTitle, {.note = "Not run yet"}}}},
      .commands = {"pause", "speed max"},
      .evaluate = evaluate,
      .moral =
          "Doubling takes log₂ p messages from each rank, where p2p takes up to p − 1. It pays with spikes "
          "that nobody needs, the lengths of their blocks, and rounds that wait for each other."};
  for (const ExchangeKind kind : kTried)
    lesson.commands.insert(lesson.commands.end(),
                           {"exchange " + name_of(kind), fmt::format("step {}", kTrialMs)});
  lesson.commands.push_back("exchange " + now.exchange);
  if (now.speed_limit > 0) lesson.commands.emplace_back(fmt::format("speed {}", now.speed_limit));
  if (!now.paused) lesson.commands.emplace_back("resume");
  return lesson;
}

}  // namespace spikehelm::ui
