#pragma once

#include <future>
#include <thread>

#include "engine/comm/exchange.h"
#include "engine/network/backend.h"

namespace spikehelm {

// Where every tile lives, and in what form. All ranks hold the same plan.
struct Plan {
  Placement placement;
  MemoryLevel level = MemoryLevel::starts;
  std::vector<double> costs;  // by tile, for sharing a rank's work among its threads
};

Share share_of(const Plan& plan, uint32_t rank, uint32_t ranks);

// What one rank did since it was last asked.
struct Activity : Work {
  std::vector<Traffic> traffic;
  std::vector<Spike> spikes;
};

// One rank's part of the simulation. It carries out plans and decides nothing. Unless a function says
// otherwise, all ranks call it at the same step.
class Simulator {
 public:
  Simulator(const Network& network, const Communicator& world, std::unique_ptr<Backend> backend,
            ExchangeKind exchange);

  Step now() const { return now_; }
  const Plan& plan() const { return plan_; }
  ExchangeKind exchange_kind() const { return exchange_kind_; }
  const Backend& backend() const { return *backend_; }

  // The most steps that advance() may run: a window, or many more on a rank that exchanges no spikes.
  uint32_t stride() const { return alone() ? kLongestAdvance : network_.window(); }
  void advance(uint32_t steps);
  void stimulate(const command::Stimulate& stimulus) { stimuli_.add(stimulus, now_); }
  void set_exchange(ExchangeKind kind);

  // A change of plan, and the first plan too, is built on another thread while the old one runs.
  Footprint predict(const Plan& next) const;
  void begin_change(Plan next);
  bool still_building() const;  // local
  // Waits for the builders and switches. If one failed, throws InputError on all ranks and keeps the old
  // plan.
  BuildTimes finish_change();
  void cancel_change() { builder_ = {}; }

  Activity take_activity();                                    // local
  uint64_t held_on_device() const { return held_on_device_; }  // as of the last activity

 private:
  using Built = std::unique_ptr<Backend::Prepared>;

  bool alone() const;
  std::map<uint32_t, TileState> move_tiles();
  std::span<const Spike> live_history();

  const Network& network_;
  const Communicator& world_;
  std::unique_ptr<Backend> backend_;
  Stimuli stimuli_;
  TrafficCounter traffic_;
  ExchangeKind exchange_kind_;
  std::unique_ptr<Exchange> exchange_;
  Plan plan_, next_plan_;

  Step now_ = 0;
  std::vector<Spike> history_;  // emitted here, oldest first
  size_t expired_ = 0;          // how many of them can no longer be due anywhere
  size_t reported_ = 0;
  double exchange_s_ = 0;
  uint64_t held_on_device_ = 0;

  std::future<Built> built_;
  std::jthread builder_;  // last, so that it ends before what it reads
};

}  // namespace spikehelm
