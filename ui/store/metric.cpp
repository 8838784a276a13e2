#include "ui/store/metric.h"

namespace spikehelm::ui {
namespace {

// A function, so that the list exists before the first metric of any file is made.
std::vector<const Metric*>& registry() {
  static std::vector<const Metric*> metrics;
  return metrics;
}

}  // namespace

Metric::Metric(QString title, QString units, Statistic kind, Rows per, Sampling sampled, Read reader)
    : name(std::move(title)),
      unit(std::move(units)),
      statistic(kind),
      rows(per),
      sampling(sampled),
      read(std::move(reader)),
      index(registry().size()) {
  registry().push_back(this);
}

Metric::Metric(QString title, QString units, Statistic kind, double (*of_frame)(const RunInfo&, const Frame&))
    : Metric(std::move(title), std::move(units), kind, Rows::one, Sampling::per_frame,
             [of_frame](const RunInfo& run, const Frame& frame, size_t, std::span<double> values) {
               values[0] = of_frame(run, frame);
             }) {}

Metric::Metric(QString title, QString units, Statistic kind, std::function<double(const RankSample&)> of_rank)
    : Metric(std::move(title), std::move(units), kind, Rows::ranks, Sampling::per_frame,
             [of_rank = std::move(of_rank)](const RunInfo&, const Frame& frame, size_t,
                                            std::span<double> values) {
               for (size_t rank = 0; rank < values.size(); ++rank) values[rank] = of_rank(frame.ranks[rank]);
             }) {}

const std::vector<const Metric*>& Metric::all() { return registry(); }

size_t Metric::rowCount(const RunInfo& run) const {
  if (rows == Rows::areas) return run.areas.size();
  if (rows == Rows::populations) return run.populations.size();
  return rows == Rows::ranks ? run.ranks : 1;
}

}  // namespace spikehelm::ui
