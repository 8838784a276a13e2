#include "ui/workspaces/collectives/cost_plots.h"

#include <cmath>

#include "ui/plot/theme.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

std::optional<double> crossoverOf(const LinkModel& fit) {
  const double bytes = fit.crossover_bytes();
  return bytes >= 1 && bytes < 1e15 ? std::optional(bytes) : std::nullopt;
}

}  // namespace

Axis decadesAround(const Quantity& quantity, double least, double most) {
  return {.quantity = quantity,
          .low = std::pow(10.0, std::floor(std::log10(least))),
          .high = std::pow(10.0, std::floor(std::log10(most)) + 1),
          .logarithmic = true};
}

Plot pingPongPlot(const LinkTrial& trial) {
  const LinkModel& fit = trial.fit;
  Line measured{.name = "measured", .color = theme().accent.rgb(), .markers = true, .stroke = Qt::NoPen};
  Line fitted{.name = "fit", .color = theme().text.rgb()};
  Line latency{.name = "latency", .color = theme().good.rgb(), .stroke = Qt::DashLine};
  Line transfer{.name = "size term", .color = theme().warning.rgb(), .stroke = Qt::DashLine};
  for (const PingPong& sample : trial.samples)
    measured.points.emplace_back(static_cast<double>(sample.bytes), 1e6 * sample.one_way_s);
  const double low = 0.6 * measured.points.front().x(), high = 1.7 * measured.points.back().x();
  for (int power = -1; std::exp2(power - 1) < high; ++power) {
    const double bytes = std::exp2(power);
    fitted.points.emplace_back(bytes, 1e6 * fit.seconds(bytes));
    latency.points.emplace_back(bytes, 1e6 * fit.latency_s);
    transfer.points.emplace_back(bytes, 1e6 * fit.s_per_byte * bytes);
  }
  const auto [fastest, slowest] = std::ranges::minmax(trial.samples, {}, &PingPong::one_way_s);
  Plot plot{.x = {.quantity = {"Message size", "bytes"}, .low = low, .high = high, .logarithmic = true},
            .y = decadesAround({"One way", "µs"}, 0.7e6 * fastest.one_way_s, 1e6 * slowest.one_way_s),
            .mark_lanes = 1,
            .left_margin = 62,
            .lines = {latency, transfer, fitted, measured}};
  plot.x.ticks = decadeTicks(low, high, 4);
  if (const auto bytes = crossoverOf(fit)) {
    plot.marks.push_back({*bytes, "Equal at " + formatBytes(std::llround(*bytes)),
                          "The two terms are equal at " + formatValue(*bytes) + " bytes"});
  }
  return plot;
}

QString describeFit(const LinkModel& fit) {
  const QString latency = "Fit: " + formatSeconds(fit.latency_s);
  if (!(fit.s_per_byte > 0)) return latency + ", whatever the size.";
  const QString words = latency + " + size / " + formatValue(fit.bytes_per_s() / 1e9) + " GB/s.";
  const auto bytes = crossoverOf(fit);
  return bytes ? words + " The terms are equal at " + formatBytes(std::llround(*bytes)) + '.' : words;
}

Plot timesPlot(const std::map<Algorithm, ExperimentPtr>& timings, const LinkModel& fit) {
  Plot plot{.left_margin = 134,
            .key = {{"modelled from the fit", rankColor(0, 2).rgb()}, {"measured", rankColor(1, 2).rgb()}},
            .right_margin = 24};
  QStringList names;
  double least = HUGE_VAL, most = 0;
  const auto add = [&](double seconds, double top, const KeyEntry& kind) {
    if (!(seconds > 0)) return;
    const double row = names.size() - 1;
    plot.bars.push_back({0, 1e6 * seconds, row + top, row + top + 0.36, kind.color, formatSeconds(seconds),
                         QString("%1: %2, %3").arg(names.last(), formatSeconds(seconds), kind.name)});
    least = std::min(least, 1e6 * seconds);
    most = std::max(most, 1e6 * seconds);
  };
  for (const auto& [algorithm, run] : timings) {
    names << text(name_of(algorithm));
    add(predicted_seconds({run->spec, run->ranks}, fit), 0.12, plot.key[0]);
    add(run->measured_s, 0.52, plot.key[1]);
  }
  names << "MPI's own";
  if (!timings.empty()) add(timings.rbegin()->second->mpi_s, 0.32, plot.key[1]);
  if (plot.bars.empty()) return {.note = "No collective has been timed yet."};
  plot.x = decadesAround({"Time, on a logarithmic scale", "µs"}, least / 8, most);
  plot.y = Axis::of({}, names);
  return plot;
}

}  // namespace spikehelm::ui
