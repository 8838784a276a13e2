#include "ui/workspaces/load/rebalance_figures.h"

#include <QJsonObject>

#include "engine/protocol/command.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

QString percent(const QJsonValue& value) { return value.isDouble() ? formatPercent(value.toDouble()) : "–"; }

QString factor(const QJsonValue& value) { return value.isDouble() ? formatSpeedup(value.toDouble()) : "–"; }

QString remarkOn(const QJsonObject& details, bool preview) {
  const int tiles = details[preview ? "tiles_to_move" : "tiles_moved"].toInt();
  if (tiles == 0) return details["note"].toString("Nothing to move.");
  QString words = formatCount(tiles, "tile");
  if (const double bytes = details["bytes_to_move"].toDouble(); bytes > 0 && bytes < 1e18)
    words += " (" + formatBytes(static_cast<uint64_t>(bytes)) + ')';
  words += preview ? " to move" : " moved";
  if (!preview) words += " · stood still " + formatDuration(1000 * details["stall_s"].toDouble());
  if (const double seconds = details["break_even_s"].toDouble(); seconds > 0)
    words += " · pays off in " + formatDuration(1000 * seconds);
  return details.contains("note") ? words + " · " + details["note"].toString() : words;
}

RebalanceFigures figuresOf(const Outcome& outcome, const QStringList& words, const QJsonObject& result) {
  const QString when = " at " + formatModelTime(outcome.time_ms);
  if (!outcome.applied)
    return {.heading = "Refused" + when, .remark = text(outcome.reason), .is_problem = true};
  const QJsonObject details = detailsOf(outcome);
  const bool preview = words.contains("preview");
  RebalanceFigures figures;
  figures.heading = preview                              ? "Preview"
                    : words.contains("undo")             ? "Undo"
                    : outcome.origin == kAutomaticOrigin ? "Automatic rebalance"
                                                         : "Rebalance";
  if (details.contains("strategy") && !words.contains("undo"))
    figures.heading += " by " + details["strategy"].toString();
  figures.heading += when;
  figures.remark = remarkOn(details, preview);
  figures.balance = {percent(details["efficiency_before"]), percent(details["efficiency_predicted"]),
                     percent(result["efficiency_measured"]), formatPercent(1)};
  figures.speedup = {formatSpeedup(1), factor(details["speedup_predicted"]),
                     factor(result["speedup_measured"]), factor(details["speedup_ceiling"])};
  if (const QString why = result["speedup_unmeasured"].toString(); !why.isEmpty())
    figures.remark = "No speed-up measured: " + why + " · " + figures.remark;
  return figures;
}

}  // namespace

RebalanceFigures lastRebalance(const std::deque<Outcome>& outcomes, double time_ms) {
  QJsonObject result;
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend(); ++outcome) {
    const QString command = text(outcome->command).simplified().toLower();
    if (!command.startsWith("rebalance")) continue;
    if (isRebalanceResult(*outcome)) {
      result = detailsOf(*outcome);
      continue;
    }
    // A result belongs to the last move before it, whatever was previewed in between.
    const bool moved = outcome->applied && detailsOf(*outcome)["tiles_moved"].toInt() > 0;
    if (outcome->time_ms <= time_ms && (moved || result.isEmpty()))
      return figuresOf(*outcome, command.split(' '), result);
    if (moved) result = {};
  }
  return {};
}

}  // namespace spikehelm::ui
