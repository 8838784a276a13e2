#pragma once

#include <deque>

#include "engine/comm/control_channel.h"
#include "engine/teaching/laboratory/laboratory.h"
#include "engine/schedule/alarm.h"
#include "engine/schedule/balancer.h"
#include "engine/schedule/checkpointer.h"
#include "engine/schedule/monitor.h"
#include "engine/simulation/pacer.h"
#include "engine/protocol/details.h"

namespace spikehelm {

// The main loop of a rank. Every rank runs the same loop on the same agreed messages, so all of them act on a
// command at one step. controller.cpp has the loop, and controller_commands.cpp what each command does.
class Controller {
 public:
  struct Parts {
    const Network& network;
    const Communicator& world;
    MemoryGuard& guard;
    Simulator& simulator;
    Monitor& monitor;
    Laboratory& laboratory;
  };

  Controller(const Parts& parts, const RunOptions& options, const Timeline& timeline);

  void resume(const SavedRun& saved);  // before run()

  // Returns why the run ended: "duration", "stop", "signal" or "memory".
  std::string run();

  // Whether a signal or a shortage ended the run, and its checkpoint could not be written.
  bool lost_last_checkpoint() const { return was_interrupted() && checkpoint_failed_; }
  const std::string& shortage() const { return shortage_; }  // of memory, if that ended the run

 private:
  // A command from its arrival to its outcome. Only rank 0 knows who asked.
  struct Job {
    Outcome outcome;
    Step begun = 0;
    Details details;
    double stall_s = 0;
  };

  void advance();
  void agree();
  ControlMessage compose();
  void act_on(const ControlMessage& message);
  void interrupt();
  void cancel_change(const std::string& refusal);
  void run_due_script();
  void start_waiting_jobs();
  void wind_up();
  void collect(std::vector<Outcome> outcomes = {}, bool finished = false);
  double running_seconds();
  void set_paused(bool paused);

  Step now() const { return simulator_.now(); }
  Step script_step(size_t entry) const;
  bool was_interrupted() const { return ended_by_ == "signal" || ended_by_ == "memory"; }
  bool synchronous() const { return paused_ || pacer_.limit().has_value(); }
  RelayFeed* relay() const {
    return monitor_.outputs() != nullptr ? monitor_.outputs()->relay.get() : nullptr;
  }
  Advisor* advisor() const { return monitor_.outputs() != nullptr ? &monitor_.outputs()->advisor : nullptr; }

  // A command that is complete at once leaves its job in place, and execute() answers it. A slow one takes
  // it.
  using Slot = std::optional<Job>;
  void execute(const Request& request);
  void apply(const command::Status&, Slot& job);
  void apply(const command::Pause&, Slot& job);
  void apply(const command::Resume&, Slot& job);
  void apply(const command::Stop&, Slot& job);
  void apply(const command::Step& step, Slot& job);
  void apply(const command::Speed& speed, Slot& job);
  void apply(const command::Stimulate& stimulus, Slot& job);
  void apply(const command::Rebalance& rebalance, Slot& job);
  void apply(const command::Balance& balance, Slot& job);
  void apply(const command::SetCost& cost, Slot& job);
  void apply(const command::SlowRank& slow, Slot& job);
  void apply(const command::Diagnose&, Slot& job);
  void apply(const command::Trace&, Slot& job);
  void apply(const command::SetMemoryLevel& level, Slot& job);
  void apply(const command::SetExchange& exchange, Slot& job);
  void apply(const command::RunCollective& collective, Slot& job);
  void apply(const command::PingPong&, Slot& job);
  void apply(const command::Probe& probe, Slot& job);
  void apply(const command::Alarm& alarm, Slot& job);
  void apply(const command::Checkpoint&, Slot& job);
  void check_alarm();
  void checkpoint(std::string_view origin);
  void begin_change(Plan admitted, Slot& job, const Stopwatch& stall);
  void finish_change();
  void finish_stepping();
  void answer(Job job, const std::string& refusal = "");

  const Network& network_;
  const Communicator& world_;
  MemoryGuard& guard_;
  Simulator& simulator_;
  Monitor& monitor_;
  Laboratory& laboratory_;
  const RunOptions& options_;
  Timeline timeline_;
  ControlChannel channel_;
  Pacer pacer_;
  Balancer balancer_;
  Checkpointer checkpointer_;
  std::optional<Alarm> alarm_;

  std::string ended_by_, shortage_;
  bool paused_;
  bool checkpoint_failed_ = false;  // the last one
  size_t next_scripted_ = 0;
  std::vector<SavedCommand> done_before_;  // the script of the runs that this one resumes
  Step next_agreement_ = 0;
  std::deque<Request> waiting_;
  std::optional<Request> in_flight_;  // rank 0: the request in the posted message

  Slot stepping_, changing_;
  Step stepping_until_ = 0;
  bool posted_while_changing_ = false;  // otherwise the posted message knows nothing of this change

  Stopwatch clock_, since_frame_, since_agreement_;
  Step agreed_at_;
  double running_s_ = 0, running_at_frame_s_ = 0;
};

}  // namespace spikehelm
