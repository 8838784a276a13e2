#pragma once

#include <deque>

#include "engine/balance/pace.h"
#include "engine/balance/policy.h"
#include "engine/protocol/command.h"
#include "engine/protocol/details.h"

namespace spikehelm {

// Rank 0's view of the load. It reads every frame, diagnoses, prices moves and checks them afterwards, and
// asks for automatic ones. It calls no MPI.
class Advisor {
 public:
  Advisor(const Network& network, RunInfo run, const command::Balance& balance);

  // Also fills in the frame's part on balancing.
  void observe(Frame& frame);

  void set_construction(double drawing_s) { rebuild_s_ = drawing_s; }
  void set_source(CostSource source) { costs_.choose(source); }
  void set_balance(const command::Balance& balance);
  const command::Balance& balance() const { return balance_; }

  // An automatic rebalance is an ordinary command, so it is agreed on, logged and repeated like any other.
  std::optional<Request> take_request() { return std::exchange(request_, std::nullopt); }

  Workload workload() const;
  void describe_move(const Assessment& move, Details& details) const;
  void show_preview(Placement owners) { preview_ = std::move(owners); }
  void begin_move(const Assessment& move);
  void finish_move(bool done, double stall_s);

  void describe_status(Details& details) const;
  void describe_load(Details& details) const;

 private:
  // A move, from its start until its gain has been measured.
  struct MeasuredMove {
    Assessment move;
    double speedup_predicted = 1;
    Placement left;
    CountWeights weights;
    Pace before, during, after;
    std::optional<double> moved_at_ms;
  };

  double load_balance(double by_costs) const;
  double work_s_per_ms(std::span<const double> rank_times) const;
  const SpanLoad& load_to_judge() const;
  void note_overhead(const Frame& frame);
  double speedup_of_rebalance(const Workload& work) const;
  Explanation examine(const Workload& work, const std::function<double()>& predict_speedup) const;
  double saving_s_per_ms(const Assessment& move) const;
  double predicted_speedup(const Assessment& move) const;
  double rebuilt_share(const Assessment& move) const;
  double move_cost_s(const Assessment& move) const { return stall_s_ + rebuild_s_ * rebuilt_share(move); }
  void report_gain();
  void check(const Workload& work);

  const Network& network_;
  RunInfo run_;
  CostModel costs_;
  SpanLoad recent_;
  SpanLoad lasting_;              // of some seconds, as a rank that is stopped answers only while it runs
  Pace pace_;                     // with a shorter memory, and without the time of moves
  std::deque<double> overheads_;  // wall seconds beyond the work for each model ms, in the last frames
  Explanation diagnosis_;
  double speedup_ = 1, speedup_expires_s_ = 0;  // for the frames, which come too often to plan for each
  double now_ms_ = 0;
  Placement preview_;

  std::optional<MeasuredMove> measured_;
  std::vector<Outcome> results_;
  double stall_s_ = 0, rebuild_s_ = 0;  // what a move takes from the simulation, if every row is redrawn

  command::Balance balance_;
  PolicyState policy_;
  double checked_at_ms_ = 0, unchecked_s_ = 0;
  std::optional<Request> request_;
  bool awaiting_answer_ = false;
};

}  // namespace spikehelm
