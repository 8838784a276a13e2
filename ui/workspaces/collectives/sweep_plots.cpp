#include "ui/workspaces/collectives/sweep_plots.h"

#include <QJsonArray>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/cost_plots.h"

namespace spikehelm::ui {
namespace {

QJsonObject sweepOf(const QJsonObject& details, Varied varied, const QString& basis) {
  return details[varied == Varied::bytes ? "by_bytes" : "by_ranks"][basis].toObject();
}

// Without what a logarithmic axis could not show.
std::vector<QPointF> pointsOf(const QJsonObject& sweep, const QString& name) {
  const QJsonArray at = sweep["at"].toArray(), seconds = sweep["seconds"][name].toArray();
  std::vector<QPointF> points;
  for (qsizetype i = 0; i < std::min(at.size(), seconds.size()); ++i) {
    const QPointF point(at[i].toDouble(), 1e6 * seconds[i].toDouble());
    if (std::min(point.x(), point.y()) > 1e-6 && std::max(point.x(), point.y()) < 1e12)
      points.push_back(point);
  }
  return points;
}

QString placeOf(const QJsonValue& crossover, Varied varied) {
  const qint64 at = std::max<qint64>(crossover["at"].toInteger(), 0);
  return varied == Varied::bytes ? formatBytes(at) : formatCount(at, "rank");
}

QString sentenceOf(const QJsonValue& crossover, Varied varied) {
  return QString("At %1, %2 overtakes %3.")
      .arg(placeOf(crossover, varied), crossover["to"].toString(), crossover["from"].toString());
}

void fitAxes(Plot& plot, Varied varied) {
  QPointF least(HUGE_VAL, HUGE_VAL), most;
  for (const Line& line : plot.lines) {
    for (const QPointF& point : line.points) {
      least = {std::min(least.x(), point.x()), std::min(least.y(), point.y())};
      most = {std::max(most.x(), point.x()), std::max(most.y(), point.y())};
    }
  }
  if (most.isNull()) {
    plot = {.note = "Its messages are empty, so they have no size to vary."};
    return;
  }
  const double spare = varied == Varied::bytes ? 1.6 : 1.2;
  plot.x = {.quantity = varied == Varied::bytes ? Quantity{"Block size", "bytes"} : Quantity{"Ranks"},
            .low = least.x() / spare,
            .high = most.x() * spare,
            .logarithmic = true};
  plot.y = decadesAround({"Time", "µs"}, least.y(), most.y());
  if (varied == Varied::bytes) plot.x.ticks = decadeTicks(plot.x.low, plot.x.high, 4);
  for (uint64_t ranks = 2; varied == Varied::ranks && ranks < plot.x.high; ranks *= 2)
    plot.x.ticks.push_back(ranks);
}

}  // namespace

QString leadingBasis(const QJsonObject& details) {
  return details["oversubscribed"].toBool() ? "modelled" : "measured";
}

CaptionedPlot crossoverPlot(const QJsonObject& details, Varied varied) {
  constexpr std::array<uint32_t, 6> kColors = {0, 1, 2, 5, 6, 3};
  const bool model_leads = leadingBasis(details) == "modelled";
  const QJsonObject measured = sweepOf(details, varied, "measured"),
                    modelled = sweepOf(details, varied, "modelled");
  Plot plot{.mark_lanes = 2, .left_margin = 82, .right_margin = 120};
  const auto addDots = [&](const QString& key, const QString& name, QRgb color, bool named) {
    plot.lines.push_back({.name = name,
                          .color = color,
                          .points = pointsOf(measured, key),
                          .markers = true,
                          .stroke = Qt::NoPen,
                          .hollow = model_leads,
                          .named = named});
  };
  for (size_t i = 0; const QString& name : modelled["seconds"].toObject().keys()) {
    const QRgb color = rankColor(kColors.at(i++ % kColors.size()), 8).rgb();
    const std::vector<QPointF> points = pointsOf(modelled, name);
    const bool covers_another = std::ranges::count(plot.lines, points, &Line::points) > 0;
    plot.lines.push_back({.name = name,
                          .color = color,
                          .points = points,
                          .stroke = covers_another ? Qt::DotLine
                                    : model_leads  ? Qt::SolidLine
                                                   : Qt::DashLine});
    addDots(name, name + ", measured", color, false);
  }
  addDots("mpi", "MPI's own", theme().text.rgb(), true);
  for (const QJsonValue each : (model_leads ? modelled : measured)["crossovers"].toArray())
    plot.marks.push_back({each["at"].toDouble(), placeOf(each, varied),
                          sentenceOf(each, varied) + " It is " + leadingBasis(details) + '.'});
  fitAxes(plot, varied);
  const QString name = details["collective"].toString();
  return {varied == Varied::bytes
              ? name + " on " + formatCount(details["ranks"].toInteger(), "rank")
              : name + " of " + formatBytes(std::max<qint64>(details["bytes"].toInteger(), 0)) + " blocks",
          model_leads ? "Lines are modelled, and circles measured on shared cores."
                      : "Dots are measured, and dashed lines modelled.",
          std::move(plot)};
}

QString describeCrossovers(const QJsonObject& details, Varied varied) {
  const QJsonObject sweep = sweepOf(details, varied, leadingBasis(details));
  if (sweep["at"].toArray().empty()) return {};
  QStringList sentences;
  for (const QJsonValue each : sweep["crossovers"].toArray()) sentences << sentenceOf(each, varied);
  return (leadingBasis(details) == "modelled" ? "Modelled: " : "Measured: ") +
         (sentences.empty() ? "The quickest algorithm stays the same." : sentences.join(' '));
}

CaptionedPlot speedupPlot(const QJsonObject& details) {
  const double ranks = std::clamp(details["ranks"].toDouble(), 2.0, 1e6);
  Plot plot{.x = {{"Ranks"}, 0, 1.04 * ranks},
            .y = {{"Speed-up"}, 0, 1.04 * ranks},
            .left_margin = 48,
            .right_margin = 84};
  for (double tick = 0; tick <= ranks; tick += std::ceil(ranks / 8)) plot.x.ticks.push_back(tick);
  const auto add = [&](const char* key, const char* name, const QColor& color, bool measured) {
    Line& line = plot.lines.emplace_back(Line{.name = name,
                                              .color = color.rgb(),
                                              .markers = measured,
                                              .stroke = measured ? Qt::NoPen : Qt::DashLine});
    for (const QJsonValue sample : details["samples"].toArray())
      line.points.emplace_back(sample["ranks"].toDouble(), sample[key].toDouble());
  };
  add("gustafson", "Gustafson", theme().good, false);
  add("scaled", "scaled job", theme().good, true);
  add("amdahl", "Amdahl", theme().warning, false);
  add("fixed", "fixed job", theme().warning, true);
  return {"A job whose serial part is " + formatPercent(details["serial"].toDouble()),
          "Dots are measured on ranks that sleep through their work. Lines are the laws.", std::move(plot)};
}

}  // namespace spikehelm::ui
