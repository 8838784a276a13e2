#pragma once

#include <deque>
#include <set>

#include "engine/base/clock.h"
#include "engine/comm/control_channel.h"
#include "engine/simulation/alarm.h"
#include "engine/simulation/config.h"
#include "engine/simulation/observer.h"
#include "engine/simulation/pacer.h"
#include "engine/simulation/plan.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// The main loop of a rank. Every rank runs the same loop on the same agreed messages, so all of them act on a
// command at one step.
class Controller {
 public:
  explicit Controller(Simulation& simulation);

  // For the Simulation.
  void listen_to(RequestSource& source) { source_ = &source; }
  void start();
  bool run_until(Step until);  // false if the program has asked for an early return
  void serve_while_idle();
  void take_new_model();
  Outcome complete(const Request& request);
  void complete_change();
  void finish(Summary& summary);
  void save(SavedRun& run);
  void check_resumable(const SavedRun& run) const;  // local; throws InputError
  void restore(const SavedRun& run);

  // After a return to an earlier step, runs to `until` and gives the commands of that time again.
  void repeat(std::span<const GivenCommand> log, Step until);

  // For the verbs. A frame first keeps the measurements from before a change apart from those after it.
  void send_frame(std::vector<Outcome> outcomes = {}, bool finished = false, uint32_t next_steps = 0);
  bool paused() const { return paused_; }
  bool is_idle() const { return idle_; }
  const std::string& ended_by() const { return ended_by_; }  // as in a Summary; empty until then
  const std::string& shortage() const { return shortage_; }
  bool can_be_resumed() const;
  void set_paused(bool paused);  // this and the next two end a `step` that is under way
  void stop();
  void step_for(Step steps, Job& job);
  void set_speed_limit(std::optional<double> factor);
  void set_alarm(const command::Alarm& setting);
  // Builds an admitted plan beside the simulation. `stall` has run since the job began to hold that up.
  void begin_change(Plan plan, Job& job, const Stopwatch& stall);

  // Runs work whose wall time is not to count as the simulation's.
  template <class Work>
  void off_the_clock(Work work) {
    running_seconds();
    work();
    clock_.lap();
  }

 private:
  // Frames come a round late, so a viewer needs the shorter interval to draw 30 a second.
  static constexpr double kFrameSeconds = 0.05, kWatchedFrameSeconds = 0.024;

  void advance(Step until);
  Step frame_due_after(Step last_frame) const;
  Step next_stop(Step until, Step last_frame) const;
  void send_frame_and_go_on(Step until);
  void agree(Step until);
  ControlMessage compose();
  void act_on(const ControlMessage& message, Step until);
  void interrupt();
  void run_due_script();
  void run_due_trials();
  void give(const GivenCommand& given);
  bool is_snapshot_due();
  void take_snapshot();
  bool drop_snapshots();
  void restart_clocks();
  void start_waiting_jobs();
  void execute(const Request& request);
  void answer(Job job, const std::string& refusal = "");
  void checkpoint(std::string_view origin);
  bool defers_frames() const;
  bool is_sound();
  void check_sound_for(const Command& command);
  void act_on_fault();
  bool has_fault() const;
  void check_alarm();
  void finish_stepping();
  void cancel_change(const std::string& refusal);
  double running_seconds();

  Step now() const;
  Step script_step(size_t entry) const;
  bool stop_requested() const { return config_.interrupts != nullptr && config_.interrupts->stop; }
  bool synchronous() const { return paused_ || pacer_.limit().has_value(); }

  Simulation& simulation_;
  const Config& config_;
  const Network& network_;
  const Communicator& world_;
  RequestSource* source_ = nullptr;
  ControlChannel channel_;
  Pacer pacer_;
  std::optional<Alarm> alarm_;
  Step warmup_, end_;

  std::string ended_by_, shortage_;
  bool paused_;
  bool idle_ = false, returning_ = false;
  size_t next_scripted_ = 0;
  std::vector<SavedCommand> done_before_;  // the script of the runs that this one resumes
  Step next_agreement_ = 0, agreed_at_ = 0;
  std::deque<Request> waiting_;
  std::optional<Request> posted_request_;  // on rank 0, the request in the posted message
  Outcome program_outcome_;                // the last one of kProgramOrigin
  std::vector<Outcome> deferred_outcomes_;
  bool last_was_applied_ = false;

  std::optional<Job> stepping_, changing_;
  Step stepping_until_ = 0;
  bool posted_while_changing_ = false;  // otherwise the posted message knows nothing of this change

  std::set<Step> saved_steps_;  // a frame ends at each, even after a rewind, so a resume can cut there
  bool repeating_ = false, snapshot_wanted_ = false;
  double snapshot_at_s_ = 0, snapshot_cost_s_ = 0;  // in running time

  Step checkpoint_steps_, next_checkpoint_ = kNever;
  Stopwatch clock_, since_frame_, since_agreement_, since_checkpoint_;
  double running_s_ = 0, running_at_frame_s_ = 0;
};

}  // namespace spikehelm
