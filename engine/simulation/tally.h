#pragma once

#include <span>

#include "engine/network/network.h"
#include "engine/protocol/frame.h"
#include "engine/simulation/spike_statistics.h"

namespace spikehelm {

// All but `spikes` and `digest` cover the time after the warm-up.
struct Totals {
  uint64_t spikes = 0, digest = 0;
  double warmup_ms = 0, duration_ms = 0, wall_s = 0;
  std::vector<RankSample> ranks;  // work summed, and memory as at the end
  std::vector<PopulationSummary> populations;
  double timed_ms = 0;   // what `wall_s` and `ranks` cover: less than the duration in a resumed run
  double busiest_s = 0;  // the useful time of each frame's busiest rank, summed
};

// Samples about 4,096 neurons in all, as many from each population, evenly spaced.
uint32_t raster_stride(const Model& model, uint32_t population);

// Rank 0's running account of a run: the digest, the statistics and the ranks' work.
class Tally {
 public:
  Tally(const Network& network, uint32_t ranks, Step warmup);

  // Takes the spikes of steps (begin, end] and a frame with the ranks' samples, and completes the frame.
  // Returns the simulated neurons' spikes in order of time and then neuron, valid until the next call.
  std::span<const RecordedSpike> add(std::span<const Spike> spikes, Step begin, Step end, Frame& frame);

  uint64_t spikes() const { return totals_.spikes; }
  uint64_t digest() const { return totals_.digest; }
  uint64_t rss_bytes() const;

  Totals totals();

  // For checkpoints. A resumed run goes on from the counts of its first `steps` steps.
  SpikeStatistics& statistics(size_t population);
  void resume(Step steps, uint64_t spikes, uint64_t digest);

 private:
  void sort_spikes(std::span<const Spike> spikes, Step begin, Step end);
  void count_spikes(Step begin, Step end, Frame& frame) const;
  void update_statistics();
  void add_work(const Frame& frame, bool measured);

  const Network& network_;
  Step warmup_, bin_steps_, resumed_at_ = 0, now_ = 0;
  Totals totals_;
  std::vector<SpikeStatistics> statistics_;
  std::vector<uint32_t> raster_strides_;
  std::vector<std::vector<RecordedSpike>> uncounted_;  // by population
  size_t uncounted_spikes_ = 0;
  std::vector<RecordedSpike> sorted_;
};

}  // namespace spikehelm
