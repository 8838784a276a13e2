#include "ui/workspaces/collectives/experiments.h"

#include <QJsonArray>
#include <QJsonObject>

#include "engine/protocol/command.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

uint64_t count(const QJsonValue& value) { return std::max<qint64>(value.toInteger(), 0); }

// A time that a logarithmic axis could not show reads as 0.
double seconds(const QJsonValue& value) {
  return value.toDouble() >= 1e-12 && value.toDouble() <= 1e6 ? value.toDouble() : 0;
}

}  // namespace

QString oversubscriptionOf(const QJsonObject& details) {
  return details["oversubscribed"].toBool() ? details["note"].toString() + '.' : QString();
}

LinkModel linkOf(const QJsonObject& details) {
  const double bandwidth = details["bandwidth_bytes_per_s"].toDouble();  // null if size made no difference
  return {seconds(details["latency_s"]), bandwidth >= 1 ? 1 / bandwidth : 0};
}

QString Experiment::title() const {
  if (own) return own_title;
  return text(name_of(spec.collective) + " by " + name_of(spec.algorithm));
}

ExperimentPtr readExperiment(const Outcome& outcome, uint32_t ranks) {
  const std::optional<Command> command = applied_command(outcome);
  if (!command || !command->is("collective") || command->whole_number("root") >= ranks) return nullptr;
  const Schedule schedule(collective_of(*command), ranks);
  const QJsonObject details = detailsOf(outcome), first = details["first_element"].toObject();
  if (count(details["ranks"]) != ranks || count(details["rounds"]) != schedule.rounds()) return nullptr;

  Experiment read{.spec = schedule.spec(),
                  .ranks = ranks,
                  .source = Experiment::Source::run,
                  .rounds = static_cast<uint32_t>(count(details["rounds"])),
                  .messages = count(details["messages"]),
                  .total_bytes = count(details["total_bytes"]),
                  .matches_mpi = details["matches_mpi"].toBool(),
                  .result = first["schedule"].toInt(),
                  .mpi_result = first["mpi"].toInt(),
                  .in_order = first["in_order"].toInt(),
                  .measured_s = seconds(details["measured_s"]),
                  .mpi_s = seconds(details["mpi_s"]),
                  .link = linkOf(details),
                  .oversubscription = oversubscriptionOf(details)};
  const QJsonArray list = details["message_list"].toArray();
  for (const auto& entry : list) {
    const QJsonObject message = entry.toObject();
    const uint64_t round = count(message["round"]);
    const uint64_t sender = count(message["sender"]), receiver = count(message["receiver"]);
    if (round == 0 || round > read.rounds || sender >= ranks || receiver >= ranks) return nullptr;
    read.listed.push_back({static_cast<uint32_t>(round), static_cast<uint32_t>(sender),
                           static_cast<uint32_t>(receiver), count(message["bytes"]),
                           seconds(message["sent_s"]), seconds(message["received_s"])});
  }
  std::ranges::stable_sort(read.listed, {}, &RecordedMessage::round);
  return std::make_shared<const Experiment>(std::move(read));
}

std::optional<LinkTrial> readLinkTrial(const Outcome& outcome) {
  if (const std::optional<Command> command = applied_command(outcome); !command || !command->is("ping-pong"))
    return std::nullopt;
  const QJsonObject details = detailsOf(outcome);
  LinkTrial trial{{}, linkOf(details), oversubscriptionOf(details)};
  const QJsonArray list = details["samples"].toArray();
  for (const auto& entry : list) {
    const QJsonObject fields = entry.toObject();
    const PingPong sample{count(fields["bytes"]), seconds(fields["one_way_s"])};
    if (sample.bytes > 0 && sample.one_way_s > 0) trial.samples.push_back(sample);
  }
  std::ranges::stable_sort(trial.samples, {}, &PingPong::bytes);
  return trial.samples.empty() ? std::nullopt : std::optional(trial);
}

ExperimentPtr planExperiment(const CollectiveSpec& spec, uint32_t ranks) {
  return std::make_shared<const Experiment>(Experiment{spec, ranks});
}

ExperimentPtr scheduledExperiment(const CollectiveSpec& spec, uint32_t ranks) {
  if (ranks > kMostDrawnRanks) return planExperiment(spec, ranks);
  const Schedule schedule(spec, ranks);
  Experiment made{schedule.spec(), ranks, Experiment::Source::schedule, schedule.rounds()};
  for (uint32_t index = 0; index < made.rounds; ++index) {
    for (const Transfer& transfer : schedule.round(index)) {
      made.listed.push_back({index + 1, transfer.sender, transfer.receiver, schedule.bytes(transfer)});
      made.total_bytes += made.listed.back().bytes;
    }
  }
  made.messages = made.listed.size();
  return std::make_shared<const Experiment>(std::move(made));
}

ExperimentPtr programExperiment(Recognition found, const QString& title) {
  const bool broadcasts = found.collective == Collective::broadcast;
  Experiment made{
      .spec = {broadcasts ? Collective::broadcast : Collective::allreduce, Algorithm::linear, found.root},
      .ranks = found.ranks,
      .source = Experiment::Source::program,
      .rounds = static_cast<uint32_t>(found.effort.rounds) + (found.cycle.empty() ? 0 : 1),
      .messages = found.effort.messages,
      .total_bytes = found.effort.bytes,
      .own_title = title};
  for (const OrderedMessage& each : found.messages)
    made.listed.push_back({each.round, each.sender, each.receiver, each.bytes, each.sent_s, each.received_s});
  made.own = std::move(found);
  return std::make_shared<const Experiment>(std::move(made));
}

QString formatSigned(int32_t number) { return QString::number(number).replace('-', "−"); }

}  // namespace spikehelm::ui
