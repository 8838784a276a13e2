#include "ui/workspaces/collectives/run_values.h"

#include <QJsonArray>

#include "engine/protocol/verbs.h"
#include "engine/teaching/machine/patterns.h"
#include "ui/store/history.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/cost_plots.h"
#include "ui/workspaces/collectives/exchange_trial.h"
#include "ui/workspaces/collectives/sweep_plots.h"

namespace spikehelm::ui {
namespace {

// A formula would take a hyphen for a minus.
void addJson(const std::string& name, const QJsonValue& value, NamedValues& values) {
  if (value.isDouble() || value.isBool()) values.numbers[name] = value.toVariant().toDouble();
  if (value.isString()) values.words[name] = value.toString();
  const QJsonObject members = value.toObject();
  for (auto each = members.begin(); each != members.end(); ++each)
    addJson(name + '.' + each.key().replace('-', '_').toStdString(), *each, values);
}

// As in "1, 2, 4, 8": how many ranks have taken part at the start, and after each round.
QString countReached(const Experiment& run) {
  std::vector<bool> reached(run.ranks);
  reached[run.spec.root] = true;
  QStringList counts{"1"};
  for (size_t i = 0; i < run.listed.size(); ++i) {
    reached[run.listed[i].receiver] = true;
    if (i + 1 == run.listed.size() || run.listed[i + 1].round != run.listed[i].round)
      counts << QString::number(std::ranges::count(reached, true));
  }
  return counts.join(", ");
}

void addCollective(const Outcome& outcome, uint32_t ranks, QJsonObject& details) {
  const ExperimentPtr run = readExperiment(outcome, ranks);
  if (!run || run->listed.empty()) fail("The answer to “{}” cannot be read.", outcome.command);
  details["reached"] = countReached(*run);
  details["largest_bytes"] =
      static_cast<double>(std::ranges::max(run->listed, {}, &RecordedMessage::bytes).bytes);
}

void addPingPong(QJsonObject& details) {
  QJsonObject times;
  for (const QJsonValue sample : details["samples"].toArray())
    times[QString::number(sample["bytes"].toInteger())] = sample["one_way_s"];
  details["one_way_s"] = times;
  details["fit"] = describeFit(linkOf(details));
}

void addCrossover(QJsonObject& details) {
  const QJsonObject sweep = details.value("by_bytes")[leadingBasis(details)].toObject();
  const QJsonArray at = sweep["at"].toArray();
  if (at.empty()) fail("This collective has no size to vary.");
  for (const auto& [key, place] :
       {std::pair("smallest", qsizetype{0}), std::pair("largest", at.size() - 1)}) {
    QJsonObject end{{"bytes", at[place]}};
    for (const QString& name : sweep["seconds"].toObject().keys()) end[name] = sweep["seconds"][name][place];
    details[key] = end;
  }
  details["basis"] = leadingBasis(details);
  details["crossovers"] = describeCrossovers(details, Varied::bytes);
}

}  // namespace

std::vector<std::string> keysOfRun(const Command& command, bool is_modelled) {
  if (is_modelled)
    return {"nodes", "rounds", "messages", "total_bytes", "mean_hops", "busiest_link_bytes", "seconds"};
  if (command.is("exchange")) return {"messages_per_exchange", "bytes_per_spike"};
  std::vector<std::string> keys = command.verb().outcome;
  if (command.is("collective")) keys.insert(keys.end(), {"reached", "largest_bytes"});
  if (command.is("ping-pong")) keys.insert(keys.end(), {"one_way_s", "fit"});
  if (command.is("crossover")) keys.insert(keys.end(), {"smallest", "largest", "basis", "crossovers"});
  return keys;
}

void addOutcome(const std::string& name, const Outcome& outcome, const History& history,
                NamedValues& values) {
  const Command command = parse_command(outcome.command);
  QJsonObject details = detailsOf(outcome);
  if (command.is("collective")) addCollective(outcome, history.run().ranks, details);
  if (command.is("ping-pong")) addPingPong(details);
  if (command.is("crossover")) addCrossover(details);
  if (command.is("exchange")) {
    const ExchangeTrial trial =
        measureExchange(history, command.choice<ExchangeKind>("kind"), outcome.time_ms);
    details = {{"messages_per_exchange", trial.messages_per_exchange},
               {"bytes_per_spike", trial.bytes_per_spike}};
  }
  addJson(name, details, values);
}

void addModelled(const LessonRun& run, NamedValues& values) {
  const Machine machine(*run.network, run.nodes);
  Flow flow(machine, {});
  send_pattern(flow, collective_of(run.parsed(values)));
  const FlowTotals& totals = flow.totals();
  const QJsonObject details{{"nodes", qint64{run.nodes}},
                            {"rounds", qint64{totals.rounds}},
                            {"messages", totals.messages},
                            {"total_bytes", totals.bytes},
                            {"mean_hops", totals.mean_hops()},
                            {"busiest_link_bytes", totals.busiest_bytes},
                            {"seconds", totals.timing(Switching::cut_through).seconds()}};
  addJson(run.name, details, values);
}

}  // namespace spikehelm::ui
