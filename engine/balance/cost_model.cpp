#include "engine/balance/cost_model.h"

#include <cmath>
#include <numeric>

#include "engine/balance/placement.h"
#include "engine/network/event_cost.h"
#include "engine/network/neurons.h"
#include "engine/network/plastic_block.h"
#include "engine/network/update_cost.h"

namespace spikehelm {
namespace {

// Model time over which the weight of a measured cost decays to 1/e.
constexpr double kMemoryMs = 100;

// A move changes what tiles cost, as their rows are merged anew, so earlier frames keep only this weight.
constexpr double kKeptAfterMove = 0.2;

// Caches and neighbours on the machine make equal ranks differ by less than this.
constexpr double kClearlySlower = 1.3, kSomewhatSlower = 1.1;

// A rank with less than this share of the busiest one's work spends its time on what every step costs.
constexpr double kLeastTellingShare = 0.02;

double median_unit_cost(std::span<const CountedWork> ranks, double CountedWork::*seconds,
                        double CountedWork::*count, bool without_dearest = false) {
  std::vector<double> costs;
  for (const CountedWork& rank : ranks) {
    if (rank.*count > 0 && rank.*seconds > 0) costs.push_back(rank.*seconds / rank.*count);
  }
  std::ranges::sort(costs);
  if (without_dearest && costs.size() > 1) costs.pop_back();
  return costs.empty() ? 0 : costs[(costs.size() - 1) / 2];
}

// The mean over the events that a population is expected to get.
double mean_event_cost(const Network& network, uint32_t population) {
  const Model& model = network.model();
  double events = 0, cost = 0;
  for (const uint32_t p : network.population(population).incoming) {
    const double rate =
        network.projection(p).synapses * model.populations[model.projections[p].source].expected_rate_hz;
    events += rate;
    cost += rate * relative_event_cost(model.projections[p]);
  }
  return events > 0 ? cost / events : 1;
}

}  // namespace

std::vector<double> infer_slowness(std::span<const CountedWork> ranks, std::vector<double> before) {
  std::vector<double> work = before;
  for (size_t r = 0; r < ranks.size(); ++r) work[r] *= ranks[r].updates + ranks[r].events;
  const double least = kLeastTellingShare * std::ranges::max(work);
  std::vector<CountedWork> telling(ranks.size());
  for (size_t r = 0; r < ranks.size(); ++r) {
    if (work[r] >= least) telling[r] = ranks[r];
  }
  const double update_s = median_unit_cost(telling, &CountedWork::update_s, &CountedWork::updates);
  const double event_s = median_unit_cost(telling, &CountedWork::deliver_s, &CountedWork::events);
  // Delivery can be so brief that one delay on another rank makes a slow rank the median of three.
  const double undelayed_s = median_unit_cost(telling, &CountedWork::deliver_s, &CountedWork::events, true);
  for (size_t r = 0; r < ranks.size(); ++r) {
    const CountedWork& rank = telling[r];
    if (rank.updates == 0 || rank.update_s == 0) continue;
    const double updating = rank.update_s / (update_s * rank.updates);
    const auto delivering = [&](double usual_s) {
      return usual_s * rank.events > 0 ? rank.deliver_s / (usual_s * rank.events) : updating;
    };
    const double overall =
        (rank.update_s + rank.deliver_s) / (update_s * rank.updates + event_s * rank.events);
    const double factor = std::min(updating, overall);
    const bool slower = factor > kClearlySlower && delivering(undelayed_s) > kSomewhatSlower;
    const double largest = std::max(updating, overall);
    const bool faster = 1 / largest > kClearlySlower && delivering(event_s) < 1 / kSomewhatSlower;
    before[r] = slower ? factor : faster ? largest : 1;
  }
  return before;
}

CountWeights fit_weights(std::span<const CountedWork> ranks, std::span<const double> slowness) {
  const auto slope = [&](double CountedWork::*seconds, double CountedWork::*count) {
    double products = 0, squares = 0;
    for (size_t r = 0; r < ranks.size(); ++r) {
      products += ranks[r].*count * ranks[r].*seconds / slowness[r];
      squares += ranks[r].*count * ranks[r].*count;
    }
    return squares > 0 ? products / squares : 0;
  };
  return {slope(&CountedWork::update_s, &CountedWork::updates),
          slope(&CountedWork::deliver_s, &CountedWork::events)};
}

CostModel::CostModel(const Network& network, uint32_t ranks)
    : network_(network),
      owners_(network.tiles().size()),
      synapses_(owners_.size()),
      seconds_(owners_.size()),
      events_(owners_.size()),
      spikes_(network.model().populations.size()),
      ranks_(ranks),
      slowness_(ranks, 1) {
  for (uint32_t tile = 0; tile < owners_.size(); ++tile) {
    const Tile& span = network.tiles()[tile];
    const Network::PopulationFacts& facts = network.population(span.population);
    variables_.push_back(static_cast<double>(state_size(network, tile)));
    updates_.push_back(relative_update_cost(network, tile));
    event_costs_.push_back(span.first == 0 ? mean_event_cost(network, span.population) : event_costs_.back());
    plastic_bytes_.push_back(0);
    for (const uint32_t p : facts.plastic_incoming) {
      const Bytes held = predict_block(network, p, tile).held;
      plastic_bytes_[tile] += static_cast<double>(held.synapses + held.index);
    }
    for (const uint32_t p : facts.static_incoming) {
      synapses_[tile] +=
          network.projection(p).synapses * span.size / network.model().populations[span.population].size;
    }
  }
}

void CostModel::add(const Frame& frame) {
  follow_owners(frame);
  measure_memory(frame);
  const double span_ms = frame.end_ms - frame.begin_ms;
  if (span_ms <= 0) return;
  if (has_measured()) score(frame);
  decay(std::exp(-span_ms / kMemoryMs));

  span_ms_ += span_ms;
  for (size_t tile = 0; tile < owners_.size(); ++tile) {
    seconds_[tile] += frame.tiles[tile].cost_s;
    events_[tile] += frame.tiles[tile].events * event_costs_[tile];
    ranks_[owners_[tile]].events += frame.tiles[tile].events * (event_costs_[tile] - 1);
    ranks_[owners_[tile]].updates += updates_[tile] * span_ms / network_.model().dt_ms;
  }
  for (size_t r = 0; r < ranks_.size(); ++r) {
    ranks_[r].events += static_cast<double>(frame.ranks[r].events);
    ranks_[r].update_s += frame.ranks[r].update_s;
    ranks_[r].deliver_s += frame.ranks[r].deliver_s;
  }
  for (size_t i = 0; i < frame.spike_counts.size(); ++i) spikes_[i % spikes_.size()] += frame.spike_counts[i];
  slowness_ = infer_slowness(ranks_, std::move(slowness_));
  weights_ = fit_weights(ranks_, slowness_);
}

void CostModel::follow_owners(const Frame& frame) {
  bool moved = false;
  for (size_t tile = 0; tile < owners_.size(); ++tile) {
    const uint32_t owner = frame.tiles[tile].owner;
    if (owner == owners_[tile]) continue;
    seconds_[tile] *= slowness_[owner] / slowness_[std::exchange(owners_[tile], owner)];
    moved = true;
  }
  if (moved) decay(kKeptAfterMove);
}

void CostModel::measure_memory(const Frame& frame) {
  uint64_t bytes = 0;
  for (const RankSample& rank : frame.ranks)
    bytes += rank.synapse_bytes + rank.index_bytes + rank.device_synapse_bytes + rank.device_index_bytes;
  const double synapses = std::accumulate(synapses_.begin(), synapses_.end(), 0.0);
  const double plastic = std::accumulate(plastic_bytes_.begin(), plastic_bytes_.end(), 0.0);
  bytes_per_synapse_ = synapses > 0 ? std::max(static_cast<double>(bytes) - plastic, 0.0) / synapses : 0;
}

// Compares the predicted times with this frame's. Counts are always scored. While they are the chosen source,
// so is the timer, which still runs to give them their weights.
void CostModel::score(const Frame& frame) {
  for (const CostSource source :
       {CostSource::counts, source_ == CostSource::counts ? CostSource::timer : source_}) {
    const std::vector<double> predicted = rank_times(workload(source), owners_);
    Score& sums = scores_.at(static_cast<size_t>(source));
    for (size_t r = 0; r < ranks_.size(); ++r) {
      const RankSample& rank = frame.ranks[r];
      sums.error_s += std::abs(predicted[r] * (frame.end_ms - frame.begin_ms) - rank.useful_s());
      sums.useful_s += rank.useful_s();
      if (source != source_) continue;
      sums.timing_s += rank.timing_s;
      sums.timed_s += rank.useful_s();
    }
  }
}

void CostModel::decay(double kept) {
  span_ms_ *= kept;
  for (std::vector<double>* sums : {&seconds_, &events_, &spikes_}) {
    for (double& sum : *sums) sum *= kept;
  }
  for (CountedWork& rank : ranks_)
    rank = {kept * rank.updates, kept * rank.events, kept * rank.update_s, kept * rank.deliver_s};
}

Workload CostModel::workload(CostSource source) const {
  const Model& model = network_.model();
  Workload work{owners_, has_measured() ? seconds_ : expected_costs(network_), slowness_, synapses_, spikes_};
  for (size_t tile = 0; tile < owners_.size(); ++tile) {
    work.bytes[tile] =
        synapses_[tile] * bytes_per_synapse_ + plastic_bytes_[tile] + variables_[tile] * sizeof(float);
    if (!has_measured()) continue;
    work.costs[tile] = source == CostSource::counts ? weights_.update_s * updates_[tile] / model.dt_ms +
                                                          weights_.event_s * events_[tile] / span_ms_
                                                    : seconds_[tile] / slowness_[owners_[tile]] / span_ms_;
  }
  for (size_t p = 0; p < spikes_.size(); ++p) {
    const Population& population = model.populations[p];
    work.spikes[p] =
        has_measured() ? spikes_[p] / span_ms_ : population.expected_rate_hz * population.size / 1000;
  }
  return work;
}

std::vector<double> CostModel::updates_per_ms() const {
  std::vector<double> updates = updates_;
  for (double& count : updates) count /= network_.model().dt_ms;
  return updates;
}

CostModel::Quality CostModel::quality(CostSource source) const {
  const Score& sums = scores_.at(static_cast<size_t>(source));
  return {sums.timed_s > 0 ? sums.timing_s / sums.timed_s : NAN,
          sums.useful_s > 0 ? sums.error_s / sums.useful_s : NAN};
}

}  // namespace spikehelm
