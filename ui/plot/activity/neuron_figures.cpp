#include <QFontMetrics>
#include <cmath>

#include "engine/protocol/command.h"
#include "ui/plot/activity/figures.h"
#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/variables.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostSpikes = 50'000;
constexpr double kLeftMargin = 76, kRightMargin = 116;  // the same in both figures, so that they line up
constexpr double kWidestLeftMargin = 144, kBesideNames = 24;
constexpr double kAxisStepMv = 5;

Plot overTime(const History& history, TimeRange range) {
  return {.x = timeAxis(range),
          .marks = commandMarks(history, range),
          .left_margin = kLeftMargin,
          .right_margin = kRightMargin};
}

// In the order in which they were probed, which gives them their colours.
std::vector<ProbedNeuron> shownProbes(const History& history, TimeRange range) {
  std::vector<ProbedNeuron> probes = history.neurons().probed(range);
  if (probes.size() > kMostProbes) probes.resize(kMostProbes);
  std::reverse(probes.begin(), probes.end());
  return probes;
}

QString describeSampling(const PopulationInfo& population) {
  const QString all = formatCount(population.neurons, population.takes_input() ? "neuron" : "spike source");
  if (population.raster_stride == 1) return "All " + all + " are shown.";
  return QString("1 in %1 of %2 is shown.").arg(population.raster_stride).arg(all);
}

constexpr QRgb kUnknown = qRgb(150, 157, 170);

// An empty stretch of a raster would otherwise pass for silence.
void coverUnknown(Plot& plot, const NeuronHistory& neurons, TimeRange past, TimeRange drawn, double dt_ms) {
  const auto cover = [&](double from_ms, double to_ms, const char* words) {
    if (to_ms - from_ms > dt_ms / 2)
      plot.bars.push_back({from_ms, to_ms, 0, plot.y.high, kUnknown, words, words});
  };
  cover(past.from_ms, drawn.from_ms, "Too many spikes: zoom in");
  double known_ms = drawn.from_ms;
  for (const TimeRange part : neurons.covered(drawn)) {
    cover(known_ms, part.from_ms, "Not kept");
    known_ms = part.to_ms;
  }
  cover(known_ms, past.to_ms, "Not kept");
}

// Keeps the lowest and the highest step of each column, so that no reset is lost.
std::vector<QPointF> thinned(const std::vector<PotentialRun>& runs, double dt_ms, double column_ms) {
  std::vector<QPointF> points;
  std::optional<std::pair<QPointF, QPointF>> extremes;
  const auto close_column = [&] {
    if (!extremes) return;
    auto [first, second] = *std::exchange(extremes, std::nullopt);
    if (first.x() > second.x()) std::swap(first, second);
    points.push_back(first);
    if (second.x() > first.x()) points.push_back(second);
  };
  double column_end_ms = 0, expected_ms = runs.empty() ? 0 : runs[0].first_ms;
  for (const PotentialRun& run : runs) {
    if (run.first_ms > expected_ms + dt_ms / 2) {
      close_column();
      points.emplace_back(expected_ms, NAN);
    }
    for (size_t step = 0; step < run.values.size(); ++step) {
      const QPointF point(run.first_ms + step * dt_ms, run.values[step]);
      if (!std::isfinite(point.y())) continue;
      if (!extremes || point.x() >= column_end_ms) {
        close_column();
        extremes = {point, point};
        column_end_ms = (std::floor(point.x() / column_ms) + 1) * column_ms;
      }
      if (point.y() < extremes->first.y()) extremes->first = point;
      if (point.y() > extremes->second.y()) extremes->second = point;
    }
    expected_ms = run.first_ms + run.values.size() * dt_ms;
  }
  close_column();
  return points;
}

Axis axisFor(const RunInfo& run, std::span<const ProbedNeuron> probes, double low, double high) {
  const VariableInfo first = variableOf(run, probes.front());
  if (std::ranges::all_of(probes, [](ProbedNeuron each) { return each.variable == 0; })) {
    return {{"Potential", text(first.unit)},
            kAxisStepMv * std::floor(low / kAxisStepMv),
            kAxisStepMv * (std::floor(high / kAxisStepMv) + 1)};
  }
  QStringList names;
  for (const ProbedNeuron probe : probes) names << text(variableOf(run, probe).name);
  names.removeDuplicates();
  const double step = niceAbove(std::max(high - low, 1e-3 * std::abs(high)) / 4);
  return {{names.join(", "), text(first.unit)},
          step * std::floor(low / step),
          step * (std::floor(high / step) + 1)};
}

// Of those among the probes whose variables have that unit.
CaptionedPlot tracesIn(const std::string& unit, std::span<const ProbedNeuron> probes, const History& history,
                       TimeRange range, int columns) {
  const RunInfo& run = history.run();
  CaptionedPlot figure{"Membrane potentials", {}, overTime(history, range)};
  Plot& plot = figure.plot;
  const double column_ms = niceAbove(range.length() / std::max(columns, 1));
  double low = INFINITY, high = -INFINITY;
  std::vector<ProbedNeuron> drawn;
  for (size_t place = 0; place < probes.size(); ++place) {
    const ProbedNeuron probe = probes[place];
    const VariableInfo variable = variableOf(run, probe);
    if (variable.unit != unit) continue;
    drawn.push_back(probe);
    QString name = text(run.populations[probe.population].name) + ' ' + QString::number(history.idOf(probe));
    if (probe.variable > 0) name += ' ' + text(variable.name);
    plot.lines.push_back({name, seriesColor(place),
                          thinned(history.neurons().potentials(probe, range), run.dt_ms, column_ms)});
    for (const QPointF& point : plot.lines.back().points) {
      low = std::fmin(low, point.y());
      high = std::fmax(high, point.y());
    }
  }
  for (Mark& mark : plot.marks) {
    mark.shades = mark.shades && std::ranges::any_of(drawn, [&](ProbedNeuron probe) {
                    return std::ranges::binary_search(mark.populations, probe.population);
                  });
  }
  if (low > high) {
    plot.note = "No neuron was probed in this time.";
    return figure;
  }
  plot.y = axisFor(run, drawn, low, high);
  figure.explanation = column_ms <= 2 * run.dt_ms
                           ? "Every step."
                           : "The lowest and highest step in each " + formatDuration(column_ms) + '.';
  if (std::ranges::any_of(drawn, [](ProbedNeuron probe) { return probe.variable == 0; }))
    figure.explanation += " A spike shows as a reset.";
  if (std::ranges::any_of(probes, [](ProbedNeuron probe) { return probe.variable > 0; }))
    figure.title = "Probed variables";
  return figure;
}

}  // namespace

CaptionedPlot spikeRaster(const History& history, const Scope& scope, TimeRange range) {
  const RunInfo& run = history.run();
  CaptionedPlot figure{"Spikes in " + scope.name + scope.remark, {}, overTime(history, range)};
  Plot& plot = figure.plot;
  plot.y = Axis::of("Population", scope.names);
  plot.mark_lanes = 1;
  const QFontMetrics metrics(font(Type::tick));
  for (const QString& name : scope.names) {
    plot.left_margin =
        std::clamp(metrics.horizontalAdvance(name) + kBesideNames, plot.left_margin, kWidestLeftMargin);
  }
  const TimeRange past{range.from_ms, std::min(range.to_ms, history.kept().to_ms)};
  const TimeRange drawn = history.neurons().newest(past, scope.populations, kMostSpikes);
  const std::vector<ProbedNeuron> probes = shownProbes(history, range);
  int64_t sampled = 0, neurons = 0;
  for (const uint32_t index : scope.populations) {
    const PopulationInfo& population = run.populations[index];
    RasterBand band{text(population.name), describeSampling(population), seriesColor(plot.raster.size()),
                    sampledNeurons(population), std::max(population.raster_stride, 1U)};
    band.population = index;
    for (const TimedSpike& spike : history.neurons().spikes(index, drawn))
      band.spikes.push_back({spike.time_ms, spike.neuron});
    for (uint32_t row = 0; row < band.rows && !run.raster_ids.empty(); ++row)
      band.ids.push_back(history.idOf({index, row * band.stride}));
    if (const double top = plot.raster.size(); band.rows == 0)
      plot.bars.push_back({past.from_ms, past.to_ms, top, top + 1, kUnknown, "Not recorded", "Not recorded"});
    for (size_t i = 0; i < probes.size(); ++i) {
      // Two tints on one row would hide its spikes.
      if (probes[i].population == index && probes[i].neuron % band.stride == 0 &&
          std::ranges::count(band.highlights, probes[i].neuron, &std::pair<uint32_t, QRgb>::first) == 0)
        band.highlights.emplace_back(probes[i].neuron, seriesColor(i));
    }
    sampled += band.rows;
    neurons += static_cast<int64_t>(population.neurons);
    plot.raster.push_back(std::move(band));
  }
  coverUnknown(plot, history.neurons(), past, drawn, run.dt_ms);
  if (sampled == 0) {
    plot.note = "This recording has no single spikes of " + scope.name + '.';
  } else {
    figure.explanation = sampled == neurons
                             ? "Every spike of all " + formatCount(neurons, "neuron") + '.'
                             : QString("Every spike of %1 of %2, evenly spaced within each population.")
                                   .arg(formatValue(sampled), formatCount(neurons, "neuron"));
  }
  return figure;
}

std::vector<CaptionedPlot> probeTraces(const History& history, TimeRange range, int columns) {
  const std::vector<ProbedNeuron> probes = shownProbes(history, range);
  std::vector<std::string> units;
  for (const ProbedNeuron probe : probes) {
    const std::string unit = variableOf(history.run(), probe).unit;
    if (std::ranges::count(units, unit) == 0) units.insert(unit == "mV" ? units.begin() : units.end(), unit);
  }
  if (units.empty()) units.emplace_back();
  std::vector<CaptionedPlot> figures;
  figures.reserve(units.size());
  for (const std::string& unit : units) figures.push_back(tracesIn(unit, probes, history, range, columns));
  return figures;
}

}  // namespace spikehelm::ui::activity
