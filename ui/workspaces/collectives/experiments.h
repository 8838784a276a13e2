// The laboratory's results, as read from the engine's outcomes.
#pragma once

#include <QJsonObject>
#include <QString>
#include <memory>
#include <optional>

#include "engine/protocol/collective/link_model.h"
#include "engine/protocol/collective/recognition.h"
#include "engine/protocol/outcome.h"

namespace spikehelm::ui {

constexpr uint32_t kMostDrawnRanks = kMostTracedRanks;

struct RecordedMessage {
  uint32_t round = 0;  // from 1
  uint32_t sender = 0, receiver = 0;
  uint64_t bytes = 0;
  double sent_s = 0, received_s = 0;
};

// One collective, carried out by one algorithm.
struct Experiment {
  CollectiveSpec spec;
  uint32_t ranks = 1;

  // A plan has nothing below, and only a run has results and times.
  enum class Source { plan, schedule, run, program } source = Source::plan;

  uint32_t rounds = 0;
  uint64_t messages = 0, total_bytes = 0;
  std::vector<RecordedMessage> listed;  // by round; the engine lists only so many
  bool matches_mpi = false;
  int32_t result = 0, mpi_result = 0, in_order = 0;  // of a reduction's first numbers
  double measured_s = 0, mpi_s = 0;
  LinkModel link;            // as the engine had fitted it by then
  QString oversubscription;  // a sentence, if ranks outnumber cores

  // Of a program, whose last round is its deadlock if it has one.
  std::optional<Recognition> own;
  QString own_title;

  QString title() const;  // allgather by ring
};

using ExperimentPtr = std::shared_ptr<const Experiment>;

struct LinkTrial {
  std::vector<PingPong> samples;  // ascending in size, and never empty
  LinkModel fit;
  QString oversubscription;
};

// Each is empty for any other outcome, and for one that does not fit the run, as a damaged recording's might.
ExperimentPtr readExperiment(const Outcome& outcome, uint32_t ranks);
std::optional<LinkTrial> readLinkTrial(const Outcome& outcome);

ExperimentPtr planExperiment(const CollectiveSpec& spec, uint32_t ranks);
ExperimentPtr scheduledExperiment(const CollectiveSpec& spec,
                                  uint32_t ranks);  // a plan, past kMostDrawnRanks
ExperimentPtr programExperiment(Recognition found, const QString& title);

LinkModel linkOf(const QJsonObject& details);
QString oversubscriptionOf(const QJsonObject& details);  // a sentence, or empty

QString formatSigned(int32_t number);  // with a true minus sign

}  // namespace spikehelm::ui
