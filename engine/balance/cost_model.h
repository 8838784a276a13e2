#pragma once

#include "engine/balance/workload.h"
#include "engine/network/network.h"
#include "engine/protocol/frame.h"
#include "engine/protocol/settings.h"

namespace spikehelm {

// One rank's counted work, and the time that it took.
struct CountedWork {
  // An update is one step of one state variable. Dearer neurons and plastic synapses count several times.
  double updates = 0, events = 0;
  double update_s = 0, deliver_s = 0;
};

// A rank is slow if both kinds of work take it longer than they take the median rank. A hot spot only gives
// it more events. A rank with next to no work keeps its value in `before`.
std::vector<double> infer_slowness(std::span<const CountedWork> ranks, std::vector<double> before);

struct CountWeights {
  double update_s = 0, event_s = 0;
};

// The seconds for one update and one event at the usual speed, by least squares over the ranks.
CountWeights fit_weights(std::span<const CountedWork> ranks, std::span<const double> slowness);

// What each tile has cost lately, and how fast each rank is, from frames alone.
class CostModel {
 public:
  // Each is NaN until it has been measured.
  struct Quality {
    double overhead;  // time spent measuring, over useful time
    double error;     // in predicting the ranks' useful times in the next frame, over those times
  };

  CostModel(const Network& network, uint32_t ranks);

  void add(const Frame& frame);

  CostSource source() const { return source_; }
  void choose(CostSource source) { source_ = source; }

  // Costs in seconds and spikes, both for each ms of model time. Until a step has run, both are as expected
  // from the model, and the costs have no unit.
  Workload workload() const { return workload(source_); }
  bool has_measured() const { return span_ms_ > 0; }

  CountWeights weights() const { return weights_; }
  std::vector<double> updates_per_ms() const;  // by tile
  Quality quality(CostSource source) const;

 private:
  struct Score {
    double timing_s = 0, timed_s = 0, error_s = 0, useful_s = 0;
  };

  Workload workload(CostSource source) const;
  void follow_owners(const Frame& frame);
  void measure_memory(const Frame& frame);
  void score(const Frame& frame);
  void decay(double kept);

  const Network& network_;
  CostSource source_ = CostSource::timer;
  Placement owners_;
  std::vector<double> variables_, synapses_;  // by tile, as are the next; only the static synapses
  std::vector<double> updates_, event_costs_, plastic_bytes_;
  double bytes_per_synapse_ = 0;

  // Sums in which older frames count less.
  double span_ms_ = 0;
  std::vector<double> seconds_, events_;  // by tile
  std::vector<double> spikes_;            // by population
  std::vector<CountedWork> ranks_;

  std::vector<double> slowness_;
  CountWeights weights_;
  std::array<Score, Names<CostSource>::all.size()> scores_;
};

}  // namespace spikehelm
