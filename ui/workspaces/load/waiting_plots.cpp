#include "ui/workspaces/load/waiting_plots.h"

#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr QRgb kOffCpuColor = 0xd55e00, kOthersColor = 0xa89984;
constexpr size_t kMostWaiters = 12;
constexpr double kLeastShare = 1e-3;  // of the worst rank's

// Of the time of all ranks together.
double percentOfAll(const SpanLoad& load, double seconds) {
  return 100 * seconds / (load.wall_s * static_cast<double>(load.ranks.size()));
}

}  // namespace

Plot rankTimesPlot(const SpanLoad& load, const Page& ranks) {
  Plot plot{.x = {{"Share of wall time", "%"}, 0, 100},
            .y = Axis::of("Rank", ranks.numbers()),
            .left_margin = 54,
            .key = {{"useful", kUsefulColor},
                    {"waiting", kWaitingColor},
                    {"transfer", kTransferColor},
                    {"kept off CPU", kOffCpuColor}}};
  for (uint32_t row = 0; row < ranks.count(); ++row) {
    const SpanLoad::Rank& rank = load.ranks[ranks.items[row]];
    const auto share = [&](double seconds) { return std::min(seconds / load.wall_s, 1.0); };
    const QString detail = QString(
                               "Rank %1: %2 useful, %3 waiting, %4 transfer\nOff its CPU: %5 queued for a "
                               "core, %6 stopped, %7 asleep")
                               .arg(plot.y.categories[row], formatPercent(share(rank.useful_s)),
                                    formatPercent(share(rank.wait_s)), formatPercent(share(rank.transfer_s)),
                                    formatPercent(share(rank.queued_s)), formatPercent(share(rank.stopped_s)),
                                    formatPercent(share(rank.asleep_s)));
    double end = 0;
    for (const auto& [seconds, color] :
         {std::pair(rank.useful_s, kUsefulColor), std::pair(rank.wait_s, kWaitingColor),
          std::pair(rank.transfer_s, kTransferColor)}) {
      const double begin = std::exchange(end, end + 100 * share(seconds));
      plot.bars.push_back({begin, end, row + 0.08, row + 0.74, color, formatPercent(share(seconds)), detail});
    }
    plot.bars.push_back(
        {0, 100 * share(rank.queued_s + rank.stopped_s), row + 0.76, row + 0.9, kOffCpuColor, {}, detail});
  }
  return plot;
}

std::vector<uint32_t> lateSenders(const SpanLoad& load) {
  std::vector<uint32_t> late;
  if (load.ranks.empty()) return late;
  const double least_s = kLeastShare * std::ranges::max(load.ranks, {}, &SpanLoad::Rank::caused_s).caused_s;
  for (uint32_t rank = 0; rank < load.ranks.size(); ++rank) {
    if (load.ranks[rank].caused_s > least_s) late.push_back(rank);
  }
  std::ranges::stable_sort(late, std::greater(), [&](uint32_t rank) { return load.ranks[rank].caused_s; });
  return late;
}

Plot lateSendersPlot(const SpanLoad& load, const Page& ranks) {
  const double most_s = std::ranges::max(load.ranks, {}, &SpanLoad::Rank::caused_s).caused_s;
  Plot plot{.x = {{"Waiting caused, of all ranks' time", "%"}, 0, steadyTop(0, percentOfAll(load, most_s))},
            .y = Axis::of("Late rank", ranks.numbers()),
            .left_margin = 54,
            .key = {{"by waiting rank", kWaitingColor}, {"the rest", kOthersColor}}};
  for (uint32_t row = 0; row < ranks.count(); ++row) {
    const uint32_t late = ranks.items[row];
    std::vector<std::pair<double, uint32_t>> waits;
    for (auto each = load.late_s.lower_bound({late, 0}); each != load.late_s.lower_bound({late + 1, 0});
         ++each)
      waits.emplace_back(each->second, each->first.second);
    std::ranges::sort(waits, std::greater());
    const double all = percentOfAll(load, load.ranks[late].caused_s);
    double end = 0;
    for (const auto& [seconds, waiter] : std::span(waits).first(std::min(waits.size(), kMostWaiters))) {
      const double begin = std::exchange(end, end + percentOfAll(load, seconds));
      plot.bars.push_back({begin, end, row + 0.1, row + 0.9, kWaitingColor, QString("rank %1").arg(waiter),
                           QString("Rank %1 waited for rank %2 for at least %3 of its time")
                               .arg(waiter)
                               .arg(late)
                               .arg(formatPercent(seconds / load.wall_s))});
    }
    if (all > end * (1 + 1e-6)) {
      plot.bars.push_back(
          {end,
           all,
           row + 0.1,
           row + 0.9,
           kOthersColor,
           {},
           QString("Rank %1 made others wait for %2% of all ranks' time").arg(late).arg(formatValue(all))});
    }
  }
  return plot;
}

}  // namespace spikehelm::ui
