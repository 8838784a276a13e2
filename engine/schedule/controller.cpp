#include "engine/schedule/controller.h"

#include "engine/model/distribution.h"
#include "engine/schedule/signals.h"

namespace spikehelm {
namespace {

// Frames come a round late, so a window needs the shorter interval to draw 20 a second.
constexpr double kFrameSeconds = 0.05, kWatchedFrameSeconds = 0.033;
constexpr double kLongestHoldSeconds = 0.04;  // bounds how late a held engine notices a signal
constexpr Patience kThrottled{0, 100e-6, 500e-6};
constexpr Step kNever = ~Step{0};

}  // namespace

Controller::Controller(const Parts& parts, const RunOptions& options, const Timeline& timeline)
    : network_(parts.network),
      world_(parts.world),
      guard_(parts.guard),
      simulator_(parts.simulator),
      monitor_(parts.monitor),
      laboratory_(parts.laboratory),
      options_(options),
      timeline_(timeline),
      channel_(parts.world),
      pacer_(parts.network.window(), parts.network.model().dt_ms),
      balancer_(parts.network, parts.world, parts.guard, parts.simulator, advisor()),
      checkpointer_(parts.network, parts.world, parts.simulator, parts.monitor.outputs(), options, timeline),
      paused_(options.paused),
      agreed_at_(now()) {}

void Controller::resume(const SavedRun& saved) {
  done_before_ = saved.done;
  if (std::optional<Alarm> alarm = Alarm::restore(network_, saved, world_)) alarm_.emplace(std::move(*alarm));
}

std::string Controller::run() {
  catch_stop_signals();
  collect();
  for (;;) {
    if (stepping_ && now() == stepping_until_) finish_stepping();
    if (alarm_ && now() == alarm_->next_check()) check_alarm();
    run_due_script();
    if (ended_by_.empty() && now() == checkpointer_.next_due()) {
      checkpointer_.pass_due();
      checkpoint(kIntervalOrigin);
    }
    if (ended_by_.empty() && now() == timeline_.end) ended_by_ = "duration";
    if (!ended_by_.empty()) break;
    if (paused_ && !options_.listen) set_paused(false);  // a scripted `step` has ended, and nobody can resume
    if (paused_ || now() >= next_agreement_) {
      agree();
    } else {
      advance();
    }
  }
  wind_up();
  return ended_by_;
}

Step Controller::script_step(size_t entry) const {
  return entry < options_.script.size() ? to_steps(options_.script[entry].time_ms, network_.model().dt_ms)
                                        : kNever;
}

// A window is cut short wherever something has to happen at an exact step.
void Controller::advance() {
  MemoryWatch& watch = guard_.watch();
  const Step frame_due = std::min(monitor_.last_frame_step() + watch.longest_frame(),
                                  now() < timeline_.warmup ? timeline_.warmup : kNever);
  const uint32_t stride = watch.checks_windows() ? network_.window() : simulator_.stride();
  const Step until = std::min({now() + stride, next_agreement_, frame_due, checkpointer_.next_due(),
                               script_step(next_scripted_), stepping_ ? stepping_until_ : kNever,
                               timeline_.end.value_or(kNever), alarm_ ? alarm_->next_check() : kNever});
  simulator_.advance(until - now(), !watch.checks_windows());
  if (alarm_) alarm_->count(simulator_.emitted());
  if (now() == frame_due) collect();
  // The last window's spikes are never delivered.
  if (!watch.checks_windows() || now() == timeline_.end) return;
  if (shortage_ = watch.check_window(); !shortage_.empty() && changing_) {
    cancel_change("not enough memory: " + shortage_);
    shortage_ = watch.check_window();
  }
  if (!shortage_.empty()) ended_by_ = "memory";
}

// A running engine posts a message and acts on it one round later. A held one has nothing to do meanwhile, so
// it waits for the message at once.
void Controller::agree() {
  pacer_.observe(now() - std::exchange(agreed_at_, now()), since_agreement_.elapsed());
  const auto post = [&] {
    channel_.post(compose());
    posted_while_changing_ = changing_.has_value();
  };
  if (!channel_.posted()) post();
  act_on(channel_.collect(paused_ ? Patience::idle() : synchronous() ? kThrottled : world_.patience()));
  if (!synchronous() && ended_by_.empty()) post();
  since_agreement_.lap();
}

ControlMessage Controller::compose() {
  ControlMessage message;
  if (world_.is_root()) {
    const double hold_s =
        std::min(paused_ ? kLongestHoldSeconds : pacer_.wait_s(running_seconds()), kLongestHoldSeconds);
    if (relay() != nullptr) {
      in_flight_ = relay()->next_request(hold_s);
      if (paused_ && waiting_.empty() && relay()->is_given_up())  // nobody else can resume
        in_flight_ = Request{std::string(kEngineOrigin), 0, "resume"};
    } else if (hold_s > 0) {
      std::this_thread::sleep_for(std::chrono::duration<double>(hold_s));
    }
    if (!in_flight_ && !paused_ && !stepping_) in_flight_ = advisor()->take_request();
    if (in_flight_) {
      message.has_command = true;
      in_flight_->command.copy(message.command.data(), message.command.size() - 1);
    }
    message.steps = paused_ ? 0 : pacer_.grant(running_seconds(), guard_.watch().longest_round());
    const double interval_s = relay() != nullptr ? kWatchedFrameSeconds : kFrameSeconds;
    message.frame_due = now() > monitor_.last_frame_step() && since_frame_.elapsed() >= interval_s;
    message.checkpoint_due = !paused_ && checkpointer_.overdue();
  }
  message.frame_due = message.frame_due || guard_.watch().needs_frame();
  message.interrupted = stop_signalled() || !guard_.watch().shortage().empty();
  message.checkpoint_signalled = checkpoint_signalled();
  message.preparing = changing_ && simulator_.still_building();
  return message;
}

void Controller::act_on(const ControlMessage& message) {
  next_agreement_ = now() + message.steps;
  if (message.has_command) {
    Request request = std::exchange(in_flight_, std::nullopt).value_or(Request{});
    request.command = message.command.data();
    waiting_.push_back(std::move(request));
  }
  if (message.interrupted && ended_by_.empty()) interrupt();
  if (!ended_by_.empty()) return;
  if (message.frame_due) collect();
  if (message.checkpoint_signalled || message.checkpoint_due)
    checkpoint(message.checkpoint_signalled ? kSignalOrigin : kIntervalOrigin);
  if (changing_ && posted_while_changing_ && !message.preparing) finish_change();
  start_waiting_jobs();
}

// A shortage may have passed since the message was posted, and one that a change has caused passes with it.
void Controller::interrupt() {
  if (world_.sum<uint32_t>(stop_signalled() ? 1 : 0) > 0) {
    ended_by_ = "signal";
    return;
  }
  const std::string shortage = world_.first_text(guard_.watch().shortage());
  if (shortage.empty()) return;
  if (changing_) return cancel_change("not enough memory: " + shortage);
  shortage_ = shortage;
  ended_by_ = "memory";
}

void Controller::cancel_change(const std::string& refusal) {
  simulator_.cancel_change();
  balancer_.finish_change(false, 0);
  answer(*std::exchange(changing_, std::nullopt), refusal);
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
  while (ended_by_.empty() && script_step(next_scripted_) == now()) {
    if (changing_) finish_change();
    const TimedCommand& entry = options_.script[next_scripted_++];
    execute({entry.origin, 0, entry.command});
  }
}

void Controller::wind_up() {
  if (channel_.posted()) act_on(channel_.collect(world_.patience()));
  const std::string refusal = fmt::format("the run ended at {} ms", network_.to_ms(now()));
  if (changing_ && was_interrupted()) cancel_change(refusal);
  if (changing_) finish_change();
  if (stepping_) finish_stepping();
  if (was_interrupted()) checkpoint(ended_by_ == "signal" ? kSignalOrigin : kEngineOrigin);
  // So that the log repeats the run to its last step.
  if (was_interrupted() && world_.is_root())
    monitor_.outputs()->folder.log(log_line(network_.to_ms(now()), {.command = "stop", .applied = true}));

  for (; next_scripted_ < options_.script.size(); ++next_scripted_) {
    const TimedCommand& entry = options_.script[next_scripted_];
    if (script_step(next_scripted_) != now() || !is_stop(entry))
      waiting_.push_back({entry.origin, 0, entry.command});
  }
  while (std::optional<Request> late = relay() != nullptr ? relay()->next_request(0) : std::nullopt) {
    waiting_.push_back(std::move(*late));
  }
  std::vector<Outcome> unserved;
  for (const Request& request : waiting_) {
    if (request.origin == kAutomaticOrigin) continue;
    unserved.push_back(
        {request.origin, request.ticket, request.command, network_.to_ms(now()), false, refusal});
  }
  collect(std::move(unserved), true);
}

double Controller::running_seconds() {
  const double elapsed = clock_.lap();
  return running_s_ += paused_ ? 0 : elapsed;
}

void Controller::set_paused(bool paused) {
  running_seconds();
  paused_ = paused;
}

void Controller::collect(std::vector<Outcome> outcomes, bool finished) {
  Frame frame;
  const double running_s = running_seconds();
  frame.wall_s = running_s - std::exchange(running_at_frame_s_, running_s);
  frame.paused = paused_;
  frame.finished = finished;
  frame.speed_limit = pacer_.limit().value_or(0);
  if (changing_ || stepping_) frame.busy_with = (changing_ ? changing_ : stepping_)->outcome.command;
  frame.outcomes = std::move(outcomes);
  if (alarm_ && world_.is_root()) frame.alarm = to_text(alarm_->setting());
  frame.levels = guard_.levels();
  monitor_.collect(simulator_, std::move(frame));
  since_frame_.lap();
}

}  // namespace spikehelm
