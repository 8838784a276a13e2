#include "ui/store/wording.h"

#include <QJsonDocument>
#include <QLocale>
#include <cmath>

#include "engine/protocol/command.h"
#include "engine/protocol/trial_sets.h"
#include "ui/store/faults.h"

namespace spikehelm::ui {
namespace {

struct Words {
  QString label, sentence;
};

QString grouped(double value, int decimals) {
  return QLocale(QLocale::English).toString(value, 'f', decimals);
}

// Each unit is a thousand times the one before.
QString inLargestUnit(double value, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return formatValue(value) + units[unit];
}

Words stimulusWords(const command::Stimulate& stimulus) {
  const QString input = stimulus.rate_hz != 0 || stimulus.weight != 0
                            ? QString("Poisson input of %1 spikes/s and weight %2")
                                  .arg(formatValue(stimulus.rate_hz), formatValue(stimulus.weight))
                        : stimulus.frequency_hz > 0
                            ? QString("a sine of %1 pA at %2 Hz")
                                  .arg(formatValue(stimulus.current_pa), formatValue(stimulus.frequency_hz))
                            : formatValue(stimulus.current_pa) + " pA";
  const QString spot =
      stimulus.radius > 0
          ? QString(" within %1 of x = %2, y = %3").arg(stimulus.radius).arg(stimulus.x).arg(stimulus.y)
          : QString();
  return {"Stimulate " + text(stimulus.target),
          QString("Stimulating %1 with %2 for %3 of model time.")
              .arg(text(stimulus.target) + spot, input, formatDuration(stimulus.duration_ms))};
}

// A value that the user gave is repeated exactly.
QString exactly(double value) { return QString::number(value, 'g', 12); }

Words setWords(const Command& set) {
  QStringList names, changes;
  for (const auto& [parameter, value] : assignments_of(set)) {
    names << text(parameter) + (value ? '=' + exactly(*value) : QString(" reset"));
    changes << text(parameter) + " to " + (value ? exactly(*value) : "the model's value");
  }
  const QString target = text(set.text("target"));
  return {target + ' ' + names.join(' '), QString("Set %1 in %2.").arg(changes.join(" and "), target)};
}

// For `scale` and `drive`.
Words factorWords(const QString& name, const QString& subject, double factor) {
  if (factor == 1) return {name + " reset", subject + " are the model's again."};
  if (factor == 0) return {name + " cut", subject + " are now 0."};
  return {name + " ×" + exactly(factor), subject + " are now " + exactly(factor) + "× the model's."};
}

Words silenceWords(const Command& silence) {
  const QString target = text(silence.text("target"));
  if (silence.has("off")) return {"End silence " + target, target + " may fire again."};
  return {
      "Silence " + target,
      "Silencing " + target +
          (silence.has("duration") ? " for " + formatDuration(silence.number("duration")) + " of model time."
                                   : QString(" until that is switched off."))};
}

// The engine counts a stimulus once for each population that it reached.
Words cancelWords(const Command& cancel, const QJsonObject& details) {
  QStringList ended;
  if (details["stimuli"].toInteger() > 0) ended << "the running stimuli";
  if (const int64_t trials = details["trials"].toInteger(); trials > 0)
    ended << formatCount(trials, "trial") + " still to come";
  const QString place = cancel.has("target") ? " in " + text(cancel.text("target")) : QString();
  return {"Cancel", ended.isEmpty() ? "There was no stimulus or trial to cancel" + place + '.'
                                    : "Cancelled " + ended.join(" and ") + place + '.'};
}

Words trialsWords(const Command& trials, const QJsonObject& details) {
  const QString set = QString::number(details["trial_set"].toInteger());
  return {"Trial set " + set,
          QString("Trial set %1 has %2 of “%3”, one every %4.")
              .arg(set, formatCount(static_cast<int64_t>(trials.whole_number("count")), "trial"),
                   text(trials.text("command")), formatDuration(trials.number("every")))};
}

Words rewindWords(const Command& rewind, const QJsonObject& details) {
  const QString branch = QString::number(details["branch"].toInteger());
  return {"Branch " + branch + " forks",
          QString("Went back from %1 to %2. What came after is kept as branch %3.")
              .arg(formatModelTime(details["from_ms"].toDouble()), formatModelTime(rewind.number("time")),
                   branch)};
}

Words rebalanceWords(const Command& rebalance, const QJsonObject& details) {
  const int moved = details["tiles_moved"].toInt();
  const QString before = formatPercent(details["efficiency_before"].toDouble());
  const QString predicted = formatPercent(details["efficiency_predicted"].toDouble());
  if (rebalance.text("mode") == "preview") {
    return {"Preview",
            QString("A rebalance would take load balance from %1 to a predicted %2.").arg(before, predicted)};
  }
  if (rebalance.has("undo")) return {"Undo", "Moved " + formatCount(moved, "tile") + " back."};
  if (moved == 0)
    return {"Rebalance: no move", QString("Rebalance moved nothing at a balance of %1.").arg(before)};
  return {"Rebalance",
          QString("Rebalance moved %1 of neurons between ranks: balance %2 before, %3 predicted. "
                  "The run stood still for %4.")
              .arg(formatCount(moved, "tile"), before, predicted,
                   formatDuration(1000 * details["stall_s"].toDouble()))};
}

Words resultWords(const QJsonObject& details) {
  if (const QString why = details["speedup_unmeasured"].toString(); !why.isEmpty())
    return {"Not comparable", "The speed-up from rebalancing was not measured: " + why + '.'};
  const QString measured = formatSpeedup(details["speedup_measured"].toDouble(NAN));
  const QJsonValue predicted = details["speedup_predicted"];
  return {"Measured " + measured,
          "The speed-up from rebalancing was " + measured +
              (predicted.isDouble() ? ", against a predicted " + formatSpeedup(predicted.toDouble()) : "") +
              '.'};
}

Words balanceWords(const command::Balance& balance) {
  if (!balance.automatic) return {"Automatic off", "Automatic balancing is off."};
  return {"Automatic on", "Automatic balancing by " + text(name_of(balance.strategy)) + " is on."};
}

Words slowRankWords(const QString& rank, double factor) {
  if (factor == 1) return {"Restore rank " + rank, "Rank " + rank + " is no longer slowed."};
  return {"Slow rank " + rank, QString("Rank %1 now takes %2× as long.").arg(rank, formatValue(factor))};
}

Words collectiveWords(const CollectiveSpec& spec, const QJsonObject& details) {
  const QString collective = text(name_of(spec.collective)), algorithm = text(name_of(spec.algorithm));
  return {collective + ' ' + algorithm,
          QString("The %1 by %2 took %3 and %4. Its result %5 MPI's.")
              .arg(collective, algorithm, formatCount(details["rounds"].toInteger(), "round"),
                   formatCount(details["messages"].toInteger(), "message"),
                   details["matches_mpi"].toBool() ? "equals" : "differs from")};
}

Words pingPongWords(const QJsonObject& details) {
  return {"Ping-pong", QString("A message takes %1 µs, plus its size over %2 GB/s.")
                           .arg(formatValue(1e6 * details["latency_s"].toDouble(NAN)),
                                formatValue(details["bandwidth_bytes_per_s"].toDouble(NAN) / 1e9))};
}

Words probeWords(const Command& probe) {
  if (!probe.has("population")) return {"Probes off", "No neuron is probed."};
  const QString neuron =
      QString("neuron %1 of ").arg(text(probe.text("id"))) + text(probe.text("population"));
  const QString variable = text(probe.text("variable"));
  if (probe.has("off"))
    return {"Probe off",
            "No longer probing " + (variable.isEmpty() ? neuron : variable + " of " + neuron) + "."};
  return {"Probe",
          "Probing " + (variable.isEmpty() ? "the membrane potential" : variable) + " of " + neuron + "."};
}

Words alarmWords(const command::Alarm& alarm) {
  if (alarm.rate_hz == 0) return {"Alarm off", "The rate alarm is off."};
  return {"Alarm on",
          QString("The alarm will %1 the run if an area fires above %2 spikes/s for %3.")
              .arg(text(name_of(alarm.action)), formatValue(alarm.rate_hz), formatDuration(alarm.window_ms))};
}

// Empty for a verb that has no words of its own.
std::optional<Words> appliedWords(const Command& command, const QJsonObject& details) {
  const auto value = [&](const char* argument) { return text(command.text(argument)); };
  if (command.is("status")) return Words{"Status", "The engine reported its status."};
  if (command.is("pause")) return Words{"Pause", "Paused."};
  if (command.is("resume")) return Words{"Resume", "Resumed."};
  if (command.is("stop")) return Words{"Stop", "Stopped the run."};
  if (command.is("diagnose")) return Words{"Diagnose", "The engine reported its diagnosis."};
  if (command.is("trace"))
    return Words{"Trace",
                 command.has("at") ? "Fetched the trace at the cursor." : "Tracing the next few steps."};
  if (command.is("step"))
    return Words{"Step", "Stepped by " + formatDuration(command.number("duration")) + "."};
  if (command.is("speed")) {
    if (command.has("max")) return Words{"Full speed", "Running as fast as possible."};
    const QString factor = formatValue(command.number("factor")) + "×";
    return Words{"Speed " + factor, "Speed limited to " + factor + " real time."};
  }
  if (command.is("memory-level"))
    return Words{"Memory " + value("level"), "Switched to memory level " + value("level") + "."};
  if (command.is("exchange"))
    return Words{"Exchange " + value("kind"), "Ranks now exchange spikes by " + value("kind") + "."};
  if (command.is("cost"))
    return Words{"Cost " + value("source"), "The cost source is now " + value("source") + "."};
  if (command.is("checkpoint"))
    return Words{"Checkpoint", "Saved the checkpoint " + details["file"].toString() + "."};
  if (command.is("stimulate")) return stimulusWords(stimulus_of(command));
  if (command.is("set")) return setWords(command);
  if (command.is("scale")) {
    return factorWords(value("source") + " → " + value("target"),
                       "The weights from " + value("source") + " to " + value("target"),
                       command.number("factor"));
  }
  if (command.is("drive")) {
    return factorWords("Drive " + value("target"), "The rates of the Poisson input to " + value("target"),
                       command.number("factor"));
  }
  if (command.is("silence")) return silenceWords(command);
  if (command.is("cancel")) return cancelWords(command, details);
  if (command.is("trials")) return trialsWords(command, details);
  if (command.is("rewind")) return rewindWords(command, details);
  if (command.is("rebalance")) return rebalanceWords(command, details);
  if (command.is("collective")) return collectiveWords(collective_of(command), details);
  if (command.is("ping-pong")) return pingPongWords(details);
  if (command.is("crossover"))
    return Words{"Crossover", "Timed every algorithm of " + value("name") + " against size and ranks."};
  if (command.is("send-first")) {
    return Words{"Send first",
                 QString("A ring that sends %1 bytes before it receives %2.")
                     .arg(value("bytes"), details["deadlocks"].toBool() ? "would deadlock" : "ends")};
  }
  if (command.is("speedup")) {
    return Words{"Speed-up", QString("The fixed job's speed-up was %1, and the scaled job's %2.")
                                 .arg(formatSpeedup(details["fixed"].toDouble()),
                                      formatSpeedup(details["scaled"].toDouble()))};
  }
  if (command.is("probe")) return probeWords(command);
  if (command.is("alarm")) return alarmWords(alarm_of(command));
  if (command.is("balance")) return balanceWords(balance_of(command));
  if (command.is("slow-rank")) return slowRankWords(value("rank"), command.number("factor"));
  return std::nullopt;
}

QString asSentence(QString words) {
  if (words.isEmpty()) return words;
  words[0] = words[0].toUpper();
  return words.endsWith('.') || words.endsWith('?') ? words : words + '.';
}

// Parses the details without a collective's list of messages. That can take a megabyte, and the marks on the
// time axes are put into words at every refresh.
QJsonObject briefDetails(std::string_view json) {
  const size_t begin = json.find('[', json.find("\"message_list\":")), end = json.find(']', begin);
  const std::string brief = end == std::string_view::npos
                                ? std::string(json)
                                : std::string(json.substr(0, begin + 1)).append(json.substr(end));
  return QJsonDocument::fromJson(QByteArray::fromStdString(brief)).object();
}

bool isAlarm(const Outcome& outcome) {
  return outcome.origin == kEngineOrigin && outcome.command == kAlarmRaised;
}

Words wordsFor(const Outcome& outcome) {
  const QString command = text(outcome.command);
  const QString verb = command.section(' ', 0, 0).left(20);
  if (isFault(outcome)) return {"Fault", asSentence("The run cannot go on: " + text(outcome.reason))};
  if (!outcome.applied) {
    return {"Refused: " + verb, asSentence(QString("Refused “%1”: %2").arg(command, text(outcome.reason)))};
  }
  const QJsonObject details = briefDetails(outcome.details);
  if (isRebalanceResult(outcome)) return resultWords(details);
  if (isAlarm(outcome)) {
    return {"Alarm: " + details["area"].toString(), asSentence("Rate alarm: " + details["note"].toString())};
  }
  Words words{verb, QString("Applied “%1”.").arg(command)};
  if (const std::optional<Command> parsed = applied_command(outcome))
    words = appliedWords(*parsed, details).value_or(words);
  if (const std::optional<TrialNumber> number = trial_of(outcome)) {
    const QString trial = QString("Trial %1").arg(number->trial);
    words = {trial, trial + QString(" of set %1: ").arg(number->set) + words.sentence};
  }
  if (outcome.origin == kAutomaticOrigin)
    words = {"Auto: " + words.label.toLower(), "Automatic: " + words.sentence};
  if (outcome.origin == kAlarmOrigin)
    words = {"Alarm: " + words.label.toLower(),
             words.sentence + " An area fired above the rate alarm's limit."};
  if (const QString note = details["note"].toString(); !note.isEmpty())
    words.sentence += ' ' + asSentence(note);
  return words;
}

}  // namespace

QString formatValue(double value) {
  if (!std::isfinite(value)) return "–";
  return std::abs(value) >= 999.5 ? grouped(value, 0) : QString::number(value, 'g', 3);
}

QString formatDuration(double ms) {
  return ms < 1000 ? formatValue(ms) + " ms" : formatValue(ms / 1000) + " s";
}

QString formatModelTime(double ms) { return grouped(ms, 1) + " ms"; }

QString formatPercent(double fraction) { return QString::number(100 * fraction, 'f', 0) + '%'; }

QString formatSpeedup(double factor) { return std::isfinite(factor) ? grouped(factor, 2) + "×" : "–"; }

QString formatSeconds(double seconds) { return inLargestUnit(1e9 * seconds, {" ns", " µs", " ms", " s"}); }

QString formatTraffic(double bytes) { return inLargestUnit(bytes, {" B", " kB", " MB", " GB"}); }

QString formatCount(int64_t count, const QString& noun) {
  return grouped(static_cast<double>(count), 0) + ' ' + noun + (count == 1 ? "" : "s");
}

QString asTooltip(const QString& plain) {
  return "<qt>" + plain.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QJsonObject detailsOf(const Outcome& outcome) {
  return QJsonDocument::fromJson(QByteArray::fromStdString(outcome.details)).object();
}

bool isQuery(const Outcome& outcome) {
  const QString command = text(outcome.command).trimmed().toLower();
  return outcome.applied && (command == "status" || command == "diagnose");
}

bool isRebalanceResult(const Outcome& outcome) {
  return outcome.origin == kEngineOrigin && outcome.command == kRebalanceResult;
}

bool isProblem(const Outcome& outcome) {
  return !outcome.applied || isAlarm(outcome) || outcome.origin == kAlarmOrigin;
}

QString markLabel(const Outcome& outcome) { return wordsFor(outcome).label; }

QString describe(const Outcome& outcome) { return wordsFor(outcome).sentence; }

}  // namespace spikehelm::ui
