#include "ui/store/run_metrics.h"

#include "engine/protocol/busiest.h"
#include "ui/store/history.h"

namespace spikehelm::ui {
namespace {

using enum Metric::Rows;
using enum Metric::Sampling;
using enum Metric::Statistic;

void countByArea(const RunInfo& run, const Frame& frame, size_t bin, std::span<double> rows) {
  const uint32_t* counts = &frame.spike_counts[bin * run.populations.size()];
  for (const PopulationInfo& population : run.populations) rows[population.area] += *counts++;
}

void countByPopulation(const RunInfo& /*run*/, const Frame& frame, size_t bin, std::span<double> rows) {
  std::copy_n(&frame.spike_counts[bin * rows.size()], rows.size(), rows.begin());
}

const Metric kAreaRates("Firing rate", "spikes/s", rate_per_neuron, areas, per_bin, countByArea);
const Metric kPopulationRates("Firing rate", "spikes/s", rate_per_neuron, populations, per_bin,
                              countByPopulation);

const Metric kMeanTime("Work of the mean rank", "CPU s/s", rate, [](const RunInfo& run, const Frame& frame) {
  double seconds = 0;
  for (const RankSample& rank : frame.ranks) seconds += rank.useful_s();
  return seconds / run.ranks;
});

const Metric kBusiestTime("Work of the busiest rank", "CPU s/s", rate,
                          [](const RunInfo&, const Frame& frame) { return busiest_seconds(frame); });

// As in the engine's diagnosis, the time for which a speed limit holds the run back is no loss.
const Metric kAvailableTime("Time that a rank's threads could work", "s/s", rate,
                            [](const RunInfo& run, const Frame& frame) {
                              const double threads = run.lanes();
                              if (!(frame.speed_limit > 0)) return threads * frame.wall_s;
                              const RankSample& first =
                                  frame.ranks.front();  // the rank that sleeps for the limit
                              return std::min(
                                  first.useful_s() + threads * (first.exchange_s + first.telemetry_s),
                                  threads * frame.wall_s);
                            });

}  // namespace

const Metric kWallTime("Real-time factor", "s/s", rate,
                       [](const RunInfo&, const Frame& frame) { return frame.wall_s; });
const Metric kUsefulTime("Work", "CPU s/s", rate, &RankSample::useful_s);

const Metric& firingRates(Grouping grouping) {
  return grouping == Grouping::areas ? kAreaRates : kPopulationRates;
}

std::optional<Efficiency> efficiencyOver(const History& history, TimeRange range) {
  const auto seconds = [&](const Metric& metric) {
    return history.series(metric, range).total(range).values[0];
  };
  const double busiest_s = seconds(kBusiestTime), available_s = seconds(kAvailableTime);
  if (!(busiest_s > 0 && available_s > 0)) return std::nullopt;
  // Useful time is scaled up from a sample of the steps, so it can come out above the wall time.
  return Efficiency{seconds(kMeanTime) / busiest_s, std::min(1.0, busiest_s / available_s)};
}

}  // namespace spikehelm::ui
