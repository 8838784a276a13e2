#include "engine/simulation/controller.h"

#include "engine/simulation/simulation.h"

namespace spikehelm {
namespace {

constexpr double kLongestHoldSeconds = 0.04;  // bounds how late a held engine notices a signal
constexpr Patience kThrottled{0, 100e-6, 500e-6};

}  // namespace

Controller::Controller(Simulation& simulation)
    : simulation_(simulation),
      config_(simulation.config()),
      network_(simulation.network()),
      world_(simulation.world()),
      channel_(world_),
      pacer_(network_.window(), network_.model().dt_ms),
      warmup_(to_steps(config_.warmup_ms, network_.model().dt_ms)),
      end_(last_step(config_, network_.model())),
      paused_(config_.paused),
      checkpoint_steps_(to_steps(config_.checkpoint_every_ms, network_.model().dt_ms)) {}

Step Controller::now() const { return simulation_.now(); }

Step Controller::script_step(size_t entry) const {
  return entry < config_.script.size() ? to_steps(config_.script[entry].time_ms, network_.model().dt_ms)
                                       : kNever;
}

void Controller::restart_clocks() {
  next_agreement_ = agreed_at_ = now();
  if (checkpoint_steps_ > 0) next_checkpoint_ = (now() / checkpoint_steps_ + 1) * checkpoint_steps_;
  since_agreement_.lap();
}

void Controller::start() {
  restart_clocks();
  clock_.lap();
  since_checkpoint_.lap();
  send_frame();
  // A resumed run has no other way back to its checkpoint than from time 0.
  if (now() > 0) simulation_.take_snapshot();
}

// The wall time between two calls is not the simulation's, and no message stays posted through it.
bool Controller::run_until(Step until) {
  clock_.lap();
  since_agreement_.lap();
  if (std::exchange(idle_, false)) send_frame();
  // The program may have taken any time, and a viewer's command may be waiting.
  if (source_ != nullptr && !pacer_.limit()) next_agreement_ = now();
  for (;;) {
    if (stepping_ && now() == stepping_until_) finish_stepping();
    if (alarm_ && now() == alarm_->next_check()) check_alarm();
    run_due_trials();
    run_due_script();
    if (ended_by_.empty() && now() == next_checkpoint_ && is_sound()) {
      next_checkpoint_ += checkpoint_steps_;
      checkpoint(kIntervalOrigin);
    }
    if (ended_by_.empty() && now() == end_ && is_sound()) ended_by_ = "duration";
    if (!ended_by_.empty() || now() == until || returning_) break;
    if (paused_ && !config_.listen) set_paused(false);  // a scripted `step` has ended, and nobody can resume
    if (paused_ || now() >= next_agreement_) {
      agree(until);
    } else {
      advance(until);
    }
  }
  if (channel_.posted()) act_on(channel_.collect(world_.patience()), now());
  if (defers_frames()) {
    is_sound();
    running_seconds();
  } else {
    send_frame();
  }
  return !std::exchange(returning_, false);
}

bool Controller::defers_frames() const { return config_.defers_frames && !config_.listen; }

// Only a lone rank can do this, since the others would be busy with their own programs.
void Controller::serve_while_idle() {
  if (!ended_by_.empty() || source_ == nullptr) return;
  const bool begins = !std::exchange(idle_, true);
  if (begins) send_frame();
  while (std::optional<Request> request = source_->next_request(0)) waiting_.push_back(std::move(*request));
  if (changing_ && !simulation_.runner().still_building()) complete_change();
  start_waiting_jobs();
}

void Controller::take_new_model() {
  pacer_.set_window(network_.window());
  if (alarm_) set_alarm(command::Alarm(alarm_->setting()));
  // A step that has had a command gets no snapshot, so a rewind will need one from just after it.
  const std::vector<GivenCommand>& log = simulation_.experiment().log();
  snapshot_wanted_ = config_.rewind_bytes > 0 && !log.empty() && log.back().step == now();
  restart_clocks();
}

Step Controller::frame_due_after(Step last_frame) const {
  return std::min(last_frame + simulation_.memory().watch().longest_frame(),
                  now() < warmup_ ? warmup_ : kNever);
}

// A window is cut short wherever something has to happen at an exact step.
Step Controller::next_stop(Step until, Step last_frame) const {
  const bool by_windows = simulation_.memory().watch().checks_windows() || snapshot_wanted_;
  const uint32_t stride = by_windows ? network_.window() : simulation_.runner().stride();
  return std::min({until, now() + stride, next_agreement_, frame_due_after(last_frame), next_checkpoint_,
                   script_step(next_scripted_), stepping_ ? stepping_until_ : kNever, end_,
                   alarm_ ? alarm_->next_check() : kNever, simulation_.experiment().next_end(),
                   repeating_ ? kNever : simulation_.experiment().next_trial()});
}

// If nothing but the next advance can follow this frame, a device need not wait for the host to handle it.
void Controller::send_frame_and_go_on(Step until) {
  const bool certain = !paused_ && !returning_ && !repeating_ && !snapshot_wanted_ && !changing_ &&
                       waiting_.empty() && !simulation_.memory().watch().checks_windows();
  send_frame({}, false, certain ? std::max(next_stop(until, now()), now()) - now() : 0);
}

void Controller::advance(Step until) {
  RankRunner& runner = simulation_.runner();
  MemoryWatch& watch = simulation_.memory().watch();
  const Step last_frame = simulation_.monitor().last_frame_step(), frame_due = frame_due_after(last_frame);
  runner.advance(next_stop(until, last_frame) - now(), !watch.checks_windows());
  if (alarm_) alarm_->count(runner.emitted());
  if (now() == frame_due || snapshot_wanted_) send_frame_and_go_on(until);
  if (snapshot_wanted_) take_snapshot();
  // The last window's spikes are never delivered.
  if (!watch.checks_windows() || now() == end_ || has_fault()) return;
  if (shortage_ = watch.check_window(); !shortage_.empty() && drop_snapshots())
    shortage_ = watch.check_window();
  if (!shortage_.empty() && changing_) {
    cancel_change("not enough memory: " + shortage_);
    shortage_ = watch.check_window();
  }
  if (!shortage_.empty()) ended_by_ = "memory";
}

// A running engine posts a message and acts on it one round later. A held one has nothing to do meanwhile, so
// it waits for the message at once.
void Controller::agree(Step until) {
  pacer_.observe(now() - std::exchange(agreed_at_, now()), since_agreement_.elapsed());
  const auto post = [&] {
    channel_.post(compose());
    posted_while_changing_ = changing_.has_value();
  };
  if (!channel_.posted()) post();
  act_on(channel_.collect(paused_         ? Patience::idle()
                          : synchronous() ? kThrottled
                                          : world_.patience()),
         until);
  if (!synchronous() && ended_by_.empty()) post();
  since_agreement_.lap();
}

ControlMessage Controller::compose() {
  ControlMessage message;
  MemoryWatch& watch = simulation_.memory().watch();
  if (world_.is_root()) {
    const double hold_s =
        std::min(paused_ ? kLongestHoldSeconds : pacer_.wait_s(running_seconds()), kLongestHoldSeconds);
    if (source_ != nullptr) {
      posted_request_ = source_->next_request(hold_s);
      if (paused_ && waiting_.empty() && source_->is_gone())  // nobody else can resume
        posted_request_ = Request{std::string(kEngineOrigin), 0, has_fault() ? "stop" : "resume"};
    } else if (hold_s > 0) {
      std::this_thread::sleep_for(std::chrono::duration<double>(hold_s));
    }
    if (!posted_request_ && !paused_ && !stepping_) posted_request_ = simulation_.advisor()->take_request();
    if (posted_request_) {
      message.has_command = true;
      posted_request_->command.copy(message.command.data(), message.command.size() - 1);
    }
    message.steps = paused_ ? 0 : pacer_.grant(running_seconds(), watch.longest_round());
    // Whoever has just changed the network is waiting to see what follows.
    const std::vector<GivenCommand>& log = simulation_.experiment().log();
    const bool awaited =
        !log.empty() && log.back().trial <= 1 && log.back().step == simulation_.monitor().last_frame_step();
    const double interval_s = source_ == nullptr ? kFrameSeconds : awaited ? 0 : kWatchedFrameSeconds;
    message.frame_due = (now() > simulation_.monitor().last_frame_step() || (awaited && !synchronous())) &&
                        since_frame_.elapsed() >= interval_s;
    message.snapshot_due = is_snapshot_due();
    message.checkpoint_due = !paused_ && config_.checkpoint_minutes > 0 &&
                             since_checkpoint_.elapsed() >= 60 * config_.checkpoint_minutes;
  }
  message.frame_due = message.frame_due || watch.needs_frame();
  message.interrupted = stop_requested() || !watch.shortage().empty();
  message.checkpoint_signalled = config_.interrupts != nullptr && config_.interrupts->checkpoint;
  message.returning = simulation_.is_asked_to_return();
  message.preparing = changing_ && simulation_.runner().still_building();
  return message;
}

void Controller::act_on(const ControlMessage& message, Step until) {
  next_agreement_ = now() + message.steps;
  returning_ = returning_ || message.returning;
  if (message.has_command) {
    Request request = std::exchange(posted_request_, std::nullopt).value_or(Request{});
    request.command = message.command.data();
    waiting_.push_back(std::move(request));
  }
  if (message.interrupted && ended_by_.empty()) interrupt();
  if (!ended_by_.empty()) return;
  const bool saves = message.snapshot_due || message.checkpoint_signalled || message.checkpoint_due;
  if (message.frame_due) send_frame_and_go_on(saves ? now() : until);
  if (!ended_by_.empty()) return;
  snapshot_wanted_ = snapshot_wanted_ || (message.snapshot_due && !has_fault());
  if (message.checkpoint_signalled || message.checkpoint_due)
    checkpoint(message.checkpoint_signalled ? kSignalOrigin : kIntervalOrigin);
  if (posted_while_changing_ && !message.preparing) complete_change();
  start_waiting_jobs();
}

// A shortage may have passed since the message was posted, and one that a change has caused passes with it.
void Controller::interrupt() {
  if (world_.sum<uint32_t>(stop_requested() ? 1 : 0) > 0) {
    ended_by_ = "signal";
    return;
  }
  const std::string shortage = world_.first_text(simulation_.memory().watch().shortage());
  if (shortage.empty() || drop_snapshots()) return;
  if (changing_) return cancel_change("not enough memory: " + shortage);
  shortage_ = shortage;
  ended_by_ = "memory";
}

void Controller::start_waiting_jobs() {
  while (!waiting_.empty() && !stepping_ && !changing_ && ended_by_.empty()) {
    const Request request = std::move(waiting_.front());
    waiting_.pop_front();
    execute(request);
  }
}

// A script keeps its times and its order, even if the simulation has to wait for a change to be built.
void Controller::run_due_script() {
  while (ended_by_.empty() && script_step(next_scripted_) == now() && is_sound()) {
    complete_change();
    const TimedCommand& entry = config_.script[next_scripted_++];
    execute({entry.origin, 0, entry.command});
  }
}

void Controller::finish(Summary& summary) {
  if (ended_by_.empty()) ended_by_ = "stop";
  if (!is_sound()) {
    ended_by_ = "fault";
    summary.fault = simulation_.monitor().fault()->text;
  }
  const bool interrupted = ended_by_ == "signal" || ended_by_ == "memory";
  const double time_ms = simulation_.time_ms();
  const std::string refusal = fmt::format("the run ended at {} ms", time_ms);
  if (changing_ && interrupted) cancel_change(refusal);
  complete_change();
  if (stepping_) finish_stepping();
  if (interrupted) {
    checkpoint(ended_by_ == "signal" ? kSignalOrigin : kEngineOrigin);
    summary.lost_last_checkpoint = !last_was_applied_;
    // With this line, the log repeats the run to its last step.
    const std::string line = log_line(time_ms, {.command = "stop", .applied = true});
    simulation_.monitor().tell([&](Observer& observer) { observer.on_log_line(line); });
  }

  for (; next_scripted_ < config_.script.size(); ++next_scripted_) {
    const TimedCommand& entry = config_.script[next_scripted_];
    if (script_step(next_scripted_) != now() || !is_stop(entry))
      waiting_.push_back({entry.origin, 0, entry.command});
  }
  while (std::optional<Request> late = source_ != nullptr ? source_->next_request(0) : std::nullopt)
    waiting_.push_back(std::move(*late));
  std::vector<Outcome> unserved;
  for (const Request& request : std::exchange(waiting_, {})) {
    if (request.origin != kAutomaticOrigin)
      unserved.push_back({request.origin, request.ticket, request.command, time_ms, false, refusal});
  }
  send_frame(std::move(unserved), true);
  summary.end_ms = time_ms;
  summary.ended_by = ended_by_;
  summary.shortage = ended_by_ == "memory" ? shortage_ : "";
}

double Controller::running_seconds() {
  const double elapsed = clock_.lap();
  return running_s_ += (paused_ || idle_) && !repeating_ ? 0 : elapsed;
}

void Controller::send_frame(std::vector<Outcome> outcomes, bool finished, uint32_t next_steps) {
  Frame frame;
  const double running_s = running_seconds();
  frame.wall_s = running_s - std::exchange(running_at_frame_s_, running_s);
  frame.paused = paused_ || idle_;
  frame.finished = finished;
  frame.speed_limit = pacer_.limit().value_or(0);
  if (changing_ || stepping_) frame.busy_with = (changing_ ? changing_ : stepping_)->outcome.command;
  frame.outcomes = std::exchange(deferred_outcomes_, {});
  std::ranges::move(outcomes, std::back_inserter(frame.outcomes));
  if (alarm_) frame.alarm = to_text(alarm_->setting());
  frame.edits = simulation_.edits_in_force();
  frame.trials_to_come = simulation_.experiment().trials_to_come();
  frame.branches = simulation_.branches();
  frame.repeated = repeating_;
  frame.levels = simulation_.memory().levels();
  const bool had_fault = has_fault();
  simulation_.monitor().send(std::move(frame), next_steps);
  since_frame_.lap();
  if (has_fault() && !had_fault) act_on_fault();
}

void Controller::save(SavedRun& run) {
  saved_steps_.insert(now());
  run.has_end = end_ != kNever;
  run.duration_ms = run.has_end ? network_.to_ms(end_ - warmup_) : 0;
  run.done = done_before_;
  for (size_t index = 0; index < config_.script.size(); ++index) {
    const TimedCommand& entry = config_.script[index];
    // "Checkpoint, then stop" must not end the resumed run before its first step.
    const bool done = index < next_scripted_ || (script_step(index) == now() && is_stop(entry));
    (done ? run.done : run.pending).push_back({entry.time_ms, entry.command, entry.origin});
  }
  if (alarm_) alarm_->save(run, world_);
}

void Controller::check_resumable(const SavedRun& run) const {
  if (end_ < run.step)
    refuse("--duration: the run would end at {} ms, before its checkpoint at {} ms", network_.to_ms(end_),
           run.time_ms);
  if (script_step(0) < run.step)
    refuse("{}: this comes before the checkpoint at {} ms", config_.script[0].place, run.time_ms);
}

void Controller::restore(const SavedRun& run) {
  done_before_ = run.done;
  saved_steps_.insert(run.step);
  if (std::optional<Alarm> alarm = Alarm::restore(network_, run, world_)) alarm_.emplace(std::move(*alarm));
}

}  // namespace spikehelm
