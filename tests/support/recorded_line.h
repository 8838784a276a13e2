// What a sequence of frames says of the network, in a form that does not depend on where the frames end.
#pragma once

#include <QStringList>
#include <map>
#include <set>

#include "engine/protocol/recording.h"

namespace spikehelm::test {

struct RecordedLine {
  std::map<uint64_t, uint64_t> counts;                       // by bin and population, without the empty ones
  std::set<std::tuple<int64_t, uint32_t, uint32_t>> raster;  // step, population and neuron
  QStringList commands;                                      // each as "MS:COMMAND"
  Frame last;
  size_t frames = 0;

  // Throws, which fails the test, unless the frames follow on from time 0.
  void add(const Frame& frame, const RunInfo& run) {
    if (frame.begin_ms != last.end_ms || (frames++ > 0 && frame.sequence <= last.sequence) || last.finished)
      throw std::runtime_error("the frames do not follow on");
    for (size_t i = 0; i < frame.spike_counts.size(); ++i) {
      if (frame.spike_counts[i] > 0)
        counts[frame.first_bin * run.populations.size() + i] += frame.spike_counts[i];
    }
    for (const SampledSpike& spike : frame.raster)
      raster.emplace(std::llround(frame.begin_ms / run.dt_ms) + spike.steps, spike.population, spike.neuron);
    for (const Outcome& outcome : frame.outcomes)
      commands << QString("%1:%2").arg(outcome.time_ms).arg(QString::fromStdString(outcome.command));
    last = frame;
  }

  bool has_the_spikes_of(const RecordedLine& other) const {
    return !counts.empty() && counts == other.counts && raster == other.raster &&
           last.spike_digest == other.last.spike_digest && last.end_ms == other.last.end_ms;
  }
};

inline RecordedLine recorded_line(const QString& folder) {
  RecordedLine line;
  RecordingReader reader((folder + "/telemetry.rec").toStdString());
  while (const std::optional<Frame> frame = reader.next()) line.add(*frame, reader.run());
  return line;
}

}  // namespace spikehelm::test
