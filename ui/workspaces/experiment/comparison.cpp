#include "ui/workspaces/experiment/comparison.h"

#include <cmath>

#include "ui/store/lines.h"
#include "ui/store/rounding.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kUsualColumns = 200, kMostColumns = 2500, kMostCells = 300'000;
constexpr double kSlack = 1e-6;  // of a bin, for the rounding of times

Series ratesIn(const History& history, TimeRange range) {
  return history.series(firingRates(Grouping::populations), range);
}

}  // namespace

Comparison::Comparison(const RunInfo& run, const History& shown, const History* reference)
    : run_(run),
      shown_{&shown, matchPopulations(run, shown.run())},
      reference_{reference, reference != nullptr ? matchPopulations(run, reference->run()) : shown_.places} {}

TimeRange Comparison::common() const {
  return hasReference() ? intersection(shown_.history->kept(), reference_.history->kept()) : TimeRange{};
}

TimeRange Comparison::whole() const {
  const TimeRange a = shown_.history->kept(), b = hasReference() ? reference_.history->kept() : a;
  return {std::min(a.from_ms, b.from_ms), std::max(a.to_ms, b.to_ms)};
}

double Comparison::resolution(TimeRange range) const {
  const double own_ms = ratesIn(*shown_.history, range).resolution_ms;
  return hasReference() ? std::max(own_ms, ratesIn(*reference_.history, range).resolution_ms) : own_ms;
}

std::vector<double> Comparison::Side::ratesOf(const Sample& counts) const {
  std::vector<double> rates(places.size(), NAN);
  for (size_t p = 0; p < places.size() && counts.model_ms > 0; ++p) {
    const uint64_t neurons = places[p] ? history->run().populations[*places[p]].neurons : 0;
    if (neurons > 0) rates[p] = counts.values[*places[p]] / neurons * 1000 / counts.model_ms;
  }
  return rates;
}

Comparison::Reader::Reader(const Comparison& comparison, TimeRange range)
    : comparison_(comparison),
      shown_(ratesIn(*comparison.shown_.history, range)),
      reference_(comparison.hasReference() ? ratesIn(*comparison.reference_.history, range) : shown_) {}

std::vector<double> Comparison::Reader::shown(TimeRange part) const {
  return comparison_.shown_.ratesOf(shown_.total(part));
}

std::vector<double> Comparison::Reader::reference(TimeRange part) const {
  return comparison_.reference_.ratesOf(comparison_.hasReference() ? reference_.total(part) : Sample());
}

std::vector<double> Comparison::Reader::difference(TimeRange part) const {
  if (!comparison_.hasReference() || !(part.length() > 0)) return {};
  const Sample own = shown_.total(part);
  Sample other = reference_.total(part);
  if (!(own.model_ms > 0) || std::abs(own.model_ms - other.model_ms) > comparison_.run_.dt_ms / 2) return {};
  other.model_ms = own.model_ms;  // so that equal counts give exactly 0
  std::vector<double> rates = comparison_.shown_.ratesOf(own);
  std::ranges::transform(rates, comparison_.reference_.ratesOf(other), rates.begin(), std::minus());
  return rates;
}

ComparedRates Comparison::rates(TimeRange range, double bin_ms) const {
  const size_t populations = run_.populations.size();
  const double least_ms = resolution(range);
  const double most = bin_ms > 0 ? std::min(kMostColumns, kMostCells / populations) : kUsualColumns;
  ComparedRates rates;
  rates.bin_ms = least_ms * niceAbove(std::max(1.0, std::max(bin_ms, range.length() / most) / least_ms));
  rates.left_ms = std::floor(range.from_ms / rates.bin_ms) * rates.bin_ms;

  // The column in which a line ends is compared as far as both have whole bins.
  const TimeRange both{std::ceil(common().from_ms / least_ms - kSlack) * least_ms,
                       std::floor(common().to_ms / least_ms + kSlack) * least_ms};
  const Reader reader(*this, range);
  for (size_t column = 0; rates.left_ms + (column + kSlack) * rates.bin_ms < range.to_ms; ++column) {
    const TimeRange part{rates.left_ms + column * rates.bin_ms, rates.left_ms + (column + 1) * rates.bin_ms};
    rates.shown.push_back(reader.shown(part));
    rates.reference.push_back(reader.reference(part));
    rates.difference.emplace_back(reader.difference(intersection(part, both))).resize(populations, NAN);
  }
  return rates;
}

double Comparison::meanOf(const std::vector<double>& by_population, const Group& group) const {
  double sum = 0, neurons = 0;
  for (const uint32_t p : group) {
    if (!hasBoth(p) || std::isnan(by_population[p])) continue;
    sum += by_population[p] * run_.populations[p].neurons;
    neurons += run_.populations[p].neurons;
  }
  return neurons > 0 ? sum / neurons : NAN;
}

std::vector<OwnCommand> Comparison::ownCommands() const {
  std::multimap<std::pair<int64_t, std::string_view>, OwnCommand> unmatched;
  for (const Side* side : {&shown_, &reference_}) {
    if (side->history == nullptr) continue;
    for (const auto& [outcome, command] : side->history->commands()) {
      // What was done before both lines are known may have been done in both.
      if (outcome.origin == kTrialsOrigin || outcome.time_ms < common().from_ms) continue;
      const std::pair<int64_t, std::string_view> key(std::llround(outcome.time_ms / run_.dt_ms),
                                                     outcome.command);
      const auto same = unmatched.find(key);
      if (side == &reference_ && same != unmatched.end() && !same->second.in_reference) {
        unmatched.erase(same);
      } else {
        unmatched.emplace(key, OwnCommand{&outcome, side == &reference_});
      }
    }
  }
  std::vector<OwnCommand> own;
  for (const auto& [key, command] : unmatched) own.push_back(command);
  return own;
}

QString Comparison::caveats() const {
  if (!hasReference()) return {};
  const RunInfo &a = shown_.history->run(), &b = reference_.history->run();
  QStringList sentences;
  if (a.model != b.model || a.neurons != b.neurons || a.synapses != b.synapses || a.dt_ms != b.dt_ms) {
    sentences << "The models differ.";
  } else if (a.seed != b.seed) {
    sentences << "The seeds differ, and so does the noise.";
  }
  size_t matched = 0;
  for (uint32_t p = 0; p < run_.populations.size(); ++p) matched += hasBoth(p) ? 1 : 0;
  if (const size_t alone = a.populations.size() + b.populations.size() - 2 * matched; alone > 0)
    sentences << QString("Left out: %1 that only one run has.").arg(formatCount(alone, "population"));
  return sentences.join(' ');
}

void Divergence::follow(const Comparison& comparison, double fork_ms) {
  const TimeRange range{std::max(fork_ms, comparison.common().from_ms), comparison.common().to_ms};
  const double bin_ms = comparison.resolution(range);
  if (bin_ms != resolution_ms_) {
    *this = {};
    resolution_ms_ = bin_ms;
    next_bin_ = std::llround(std::floor(range.from_ms / bin_ms + kSlack));
    first_ms_.resize(comparison.run().populations.size());
    sums_.resize(first_ms_.size());
  }
  const Comparison::Reader reader(comparison, range);
  for (; (next_bin_ + 1 - kSlack) * bin_ms <= range.to_ms; ++next_bin_) {
    const TimeRange bin{next_bin_ * bin_ms, (next_bin_ + 1) * bin_ms};
    const std::vector<double> difference = reader.difference(bin);
    if (!difference.empty()) compared_ms_ += bin_ms;
    for (size_t p = 0; p < difference.size(); ++p) {
      sums_[p] += difference[p] * bin_ms;
      if (!first_ms_[p] && std::abs(difference[p]) > 0) first_ms_[p] = bin.to_ms;
    }
  }
}

std::optional<double> Divergence::firstMs(const Group& group) const {
  std::optional<double> first;
  for (const uint32_t p : group) {
    if (first_ms_[p] && (!first || first_ms_[p] < first)) first = first_ms_[p];
  }
  return first;
}

std::vector<double> Divergence::meanDifference() const {
  std::vector<double> means = sums_;
  for (double& mean : means) mean = compared_ms_ > 0 ? mean / compared_ms_ : NAN;
  return means;
}

}  // namespace spikehelm::ui::experiment
