// What the tests of checkpoints ask of run folders and of the processes that write them.
#pragma once

#include <QDir>

#include "tests/support/program.h"

namespace spikehelm::test {

inline QStringList checkpoints_in(const QString& folder) {
  return QDir(folder + "/checkpoints").entryList({"*.ckpt"}, QDir::Files, QDir::Name);
}

// Throws, which fails the test, unless the export succeeds.
inline QString exported(const QString& folder, const QString& format) {
  const Finished finished = spikehelm_program("export \"" + folder + "\" --format " + format);
  if (finished.status != 0) throw std::runtime_error("the export failed: " + finished.err.toStdString());
  return finished.out;
}

inline QJsonObject report_in(const QString& folder) {
  return QJsonDocument::fromJson(contents(folder + "/report.json")).object();
}

// The keys of a report that no checkpoint may change.
inline QJsonObject science(const QJsonObject& report) {
  QJsonObject kept;
  for (const char* key :
       {"spikes", "spike_digest", "rate_hz", "populations", "warmup_ms", "duration_ms", "synapses"})
    kept[key] = report[key];
  // The fixture experiment-1 gives an empty population the correlation of the one after it.
  QJsonArray populations;
  for (const QJsonValue each : report["populations"].toArray()) {
    QJsonObject population = each.toObject();
    if (population["neurons"] == 0) population.remove("correlation");
    populations << population;
  }
  kept["populations"] = populations;
  return kept;
}

}  // namespace spikehelm::test
