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

QString oversubscriptionOf(const QJsonObject& details) {
  return details["oversubscribed"].toBool() ? details["note"].toString() + '.' : QString();
}

}  // namespace

QString Experiment::title() const {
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
                  .has_run = true,
                  .rounds = static_cast<uint32_t>(count(details["rounds"])),
                  .messages = count(details["messages"]),
                  .total_bytes = count(details["total_bytes"]),
                  .matches_mpi = details["matches_mpi"].toBool(),
                  .result = first["schedule"].toInt(),
                  .mpi_result = first["mpi"].toInt(),
                  .in_order = first["in_order"].toInt(),
                  .measured_s = seconds(details["measured_s"]),
                  .predicted_s = seconds(details["predicted_s"]),
                  .mpi_s = seconds(details["mpi_s"]),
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
  const double bandwidth = details["bandwidth_bytes_per_s"].toDouble();  // null if size made no difference
  LinkTrial trial{
      {}, {seconds(details["latency_s"]), bandwidth >= 1 ? 1 / bandwidth : 0}, oversubscriptionOf(details)};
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

QString formatSigned(int32_t number) { return QString::number(number).replace('-', "−"); }

}  // namespace spikehelm::ui
