#pragma once

#include "engine/simulation/advisor.h"
#include "engine/simulation/fault.h"
#include "engine/simulation/observer.h"
#include "engine/simulation/probes.h"
#include "engine/simulation/rank_runner.h"
#include "engine/simulation/sheet_counter.h"
#include "engine/simulation/weight_summaries.h"

namespace spikehelm {

// Samples about 4,096 neurons in all, as many from each population, evenly spaced.
uint32_t raster_stride(const Model& model, uint32_t population);

// Makes the frames. Each rank counts its own spikes and shows them to its observers, and rank 0 gets only
// sums and a bounded sample.
class Monitor {
 public:
  // Only rank 0 has an advisor.
  Monitor(const Network& network, const Communicator& world, RankRunner& runner, Advisor* advisor,
          const std::vector<Observer*>& observers, Step warmup);

  // What outlasts a change of the model, for the monitor of the new one.
  struct Past {
    uint64_t frames = 0;
    Step last_step = 0, resumed_at = 0;
    Totals totals;
    std::vector<ProbedNeuron> probed;
  };
  Past past() const { return {frames_, last_step_, resumed_at_, totals_, probes_.picked()}; }
  void go_on_from(Past past);

  void restore(const SavedRun& run);
  void number_frames_from(uint64_t first) { frames_ = first; }  // the same on all ranks
  void return_to(Step step, const Totals& totals);              // as totals() gave them at that step

  // All ranks call it together. The caller fills in the frame's steering state, wall time and outcomes.
  // If the next advance is certain, a device runs its `next_steps` while the frame's spikes are handled.
  void send(Frame frame, uint32_t next_steps = 0);

  // Calls the function for each of rank 0's observers, and does nothing on other ranks.
  void tell(const std::function<void(Observer&)>& call) const;

  // A frame that finds a fault ends before it, and the rank's time goes back to there. The back end is then
  // ahead of that time, and of no use until return_to().
  bool watches_faults() const { return can_fault_; }
  const std::optional<Fault>& fault() const { return fault_; }

  Probes& probes() { return probes_; }
  Step last_frame_step() const { return last_step_; }

  // All ranks know the spikes and the digest, and only rank 0 the work.
  const Totals& totals() const { return totals_; }
  Totals summarise();  // all ranks call it; it adds the times and the populations' statistics

 private:
  // What counting a spike needs to know of its tile, close together.
  struct TileFacts {
    uint64_t first_of_population = 0;   // among the simulated neurons
    const uint32_t* neurons = nullptr;  // by place, for a sheet
    uint32_t first = 0, population = 0, area = 0, raster_stride = 1;
    bool simulated = false;
  };

  std::span<const RecordedSpike> count_spikes(const Activity& own, Step begin, Frame& frame);
  void end_at_fault(Activity& own);
  void gather_work(const Activity& own, Frame& frame);
  void add_work(const Frame& frame);

  const Network& network_;
  const Communicator& world_;
  RankRunner& runner_;
  Advisor* advisor_;
  const std::vector<Observer*>& observers_;
  Probes probes_;
  WeightSample weights_;
  SheetCounter sheets_;
  TrafficMatrix traffic_;
  std::vector<TileFacts> tiles_;
  Step warmup_, bin_steps_, last_step_ = 0, resumed_at_ = 0;
  uint64_t frames_ = 0;
  double last_cost_s_ = 0, last_serial_s_ = 0;
  Totals totals_;
  bool can_fault_ = can_fault(network_.model());
  std::optional<Fault> fault_;
  std::vector<Spike> before_fault_;
  // Kept from frame to frame only for their room.
  std::vector<RecordedSpike> spikes_;
  std::vector<SampledSpike> sampled_;
  std::vector<uint64_t> sums_;
};

}  // namespace spikehelm
