#include "ui/workspaces/calls/call_sums.h"

#include <numeric>

#include "engine/base/knapsack.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kMostRows = 100;

std::vector<QVariantList> longestFirst(std::vector<QVariantList> rows, int column) {
  std::ranges::stable_sort(rows, std::greater(),
                           [&](const QVariantList& row) { return row[column].toDouble(); });
  rows.resize(std::min(rows.size(), kMostRows));
  return rows;
}

}  // namespace

void CallSums::add(const RunInfo& run, const Frame& frame, double share) {
  for (const CallSample& calls : frame.calls) {
    Site& site = sites_[{calls.function, calls.place}];
    site.count += share * static_cast<double>(calls.count);
    site.bytes += share * static_cast<double>(calls.bytes);
    site.seconds += share * calls.seconds;
    site.wait_s += share * calls.wait_s;
    calls_ += share * static_cast<double>(calls.count);
  }
  for (const PhaseSample& sample : frame.phases) {
    Phase& phase = phases_[frame.phase_names[sample.phase]];
    phase.wall_s += share * sample.wall_s;
    phase.useful_s.resize(run.ranks);
    phase.useful_s[sample.rank] += share * sample.useful_s;
  }
  all_s_ += share * frame.wall_s * run.ranks;
  dropped_ += share * static_cast<double>(frame.dropped_calls);
}

std::vector<QVariantList> CallSums::siteRows() const {
  std::vector<QVariantList> rows;
  for (const auto& [names, site] : sites_) {
    const auto mean = [&](double sum) {
      return site.count > 0 && sum > 0 ? QVariant(sum / site.count) : QVariant();
    };
    // A call that has not returned has waited already.
    rows.push_back({text(names.first), names.second.empty() ? "all other places" : text(names.second),
                    100 * std::max(site.seconds, site.wait_s) / all_s_, 100 * site.wait_s / all_s_,
                    std::round(site.count), mean(1e6 * site.seconds), mean(site.bytes)});
  }
  return longestFirst(std::move(rows), 2);
}

std::vector<QVariantList> CallSums::phaseRows() const {
  std::vector<QVariantList> rows;
  for (const auto& [name, phase] : phases_) {
    const std::vector<double>& useful = phase.useful_s;
    rows.push_back({text(name), 100 * phase.wall_s / all_s_,
                    100 * std::max(1 - std::reduce(useful.begin(), useful.end()) / phase.wall_s, 0.0),
                    100 * efficiency(useful),
                    QString::number(std::ranges::max_element(useful) - useful.begin())});
  }
  return longestFirst(std::move(rows), 1);
}

}  // namespace spikehelm::ui
