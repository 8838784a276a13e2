#pragma once

#include <future>
#include <thread>

#include "engine/simulation/off_cpu_meter.h"
#include "engine/simulation/own_tiles.h"
#include "engine/simulation/plan.h"
#include "engine/simulation/tracer.h"

namespace spikehelm {

// What one rank did since it was last asked.
struct Activity : Work {
  std::vector<Traffic> traffic;
  std::span<const Spike> spikes;  // valid until the runner goes on
};

// Runs one rank's tiles and exchanges their spikes. It carries out plans and decides nothing. Unless a
// function says otherwise, all ranks call it at the same step.
class RankRunner final : private Performer {
 public:
  RankRunner(const Network& network, const Stimuli& stimuli, const Communicator& world,
             std::unique_ptr<Backend> backend, ExchangeKind exchange, ExecutorKind executor);

  Step now() const { return now_; }
  const Plan& plan() const { return plan_; }
  ExchangeKind exchange_kind() const { return exchange_kind_; }
  const Backend& backend() const { return *backend_; }
  Tracer& tracer() { return tracer_; }
  OwnTiles& tiles() { return tiles_; }
  const OwnTiles& tiles() const { return tiles_; }

  // The most steps that advance() may run: a window, or many more on a rank that exchanges no spikes.
  uint32_t stride() const { return window_.alone ? kLongestAdvance : network_.window(); }
  // Unless `works_ahead`, no spike of the last window is delivered before the next call.
  void advance(uint32_t steps, bool works_ahead = true);
  // Local: the next advance() is certain to run so many steps. See Backend::begin_advance().
  void begin_advance(uint32_t steps) {
    if (window_.alone) backend_->begin_advance(now_, steps, stimuli_);
  }
  void set_exchange(ExchangeKind kind);

  void watch(std::vector<Watched> neurons) { backend_->watch(watched_ = std::move(neurons)); }
  std::span<const Spike> emitted() const { return emitted_; }  // here, by the last advance()

  // Throws InputError on all ranks if one cannot measure that way.
  void measure_by(CostSource source);

  // Local: this rank's work takes so many times as long, as on a slower machine.
  void set_slowdown(double factor) { slowdown_ = factor; }

  // The scheduler's thread compiles and builds a change of plan, and the first plan too, while the old one
  // runs.
  Footprint predict(const Plan& next) const;
  void begin_change(Plan next);
  bool still_building() const;  // local
  // Waits for the schedulers and switches. If one failed, throws InputError on all ranks and keeps the old
  // plan.
  BuildTimes finish_change();
  void cancel_change();  // local

  // Goes on from these states of all its tiles and from the spikes in tiles(), with the network's present
  // edits.
  void reload(std::map<uint32_t, TileState> states);
  void reload_neurons(std::span<const uint32_t> tiles,
                      std::map<uint32_t, TileState> states);  // local; see Backend::reload_neurons()
  // As reload(), in a new back end, which is made once the old one has gone. Throws as finish_change() does.
  void rebuild(std::map<uint32_t, TileState> states, const std::function<std::unique_ptr<Backend>()>& make);

  // What the next step would read of the recorded variables. The simulation stays where it is.
  std::vector<Potential> read_next_step();

  void restore_plastic_states(uint32_t tile, PlasticStates states) {  // local
    backend_->restore_plastic_states(tile, std::move(states));
  }

  CostSource cost_source() const { return cost_source_; }

  // Local. Then give tiles() their snapshots, before the first change or a reload.
  void set_step(Step step) { now_ = step; }

  Activity take_activity();                                    // local
  uint64_t held_on_device() const { return held_on_device_; }  // as of the last activity

 private:
  struct Window {
    std::unique_ptr<Exchange> exchange;
    Executor executor;
    bool alone = true;
  };

  struct Scheduled {
    Window window;
    Executor change;
    BufferSizes buffer_sizes;
    std::unique_ptr<Backend::Prepared> built;
    double begin_s = 0, end_s = 0;
  };

  Window compile(const Placement& placement);
  Scheduled schedule(const std::stop_token& stop);
  Completion perform(const Instruction& instruction, bool starting) override;
  template <class Work>
  void compute(Step window, Work work);

  const Network& network_;
  const Communicator& world_;
  std::unique_ptr<Backend> backend_;
  Tracer tracer_;
  const Stimuli& stimuli_;
  TrafficCounter traffic_;
  ExchangeKind exchange_kind_;
  ExecutorKind executor_kind_;
  CostSource cost_source_ = CostSource::timer;
  Window window_;
  Plan plan_, next_plan_;

  Step now_ = 0;
  uint32_t steps_ = 0;  // of the window that is running
  bool works_ahead_ = true;
  std::vector<Spike> emitted_;
  std::vector<Watched> watched_;
  OwnTiles tiles_;
  Executor::Overhead overhead_;
  std::vector<double> waited_for_s_;    // by rank
  std::optional<OffCpuMeter> off_cpu_;  // a lone rank holds nobody up
  double slowdown_ = 1, computed_s_ = 0, added_delay_s_ = 0, sampled_s_ = 0;
  uint64_t held_on_device_ = 0;

  std::future<Scheduled> scheduled_;
  std::jthread scheduler_;  // last, so that it ends before what it reads
};

}  // namespace spikehelm
