// The part of the Controller that takes a command from its start to its answer.
#include "engine/simulation/simulation.h"

namespace spikehelm {

void Controller::execute(const Request& request) {
  Job job{{request.origin, request.ticket, std::string(trim(request.command))}, now()};
  std::string refusal;
  try {
    const Command command = parse_command(request.command);
    const auto action = config_.actions.find(command.verb().name);
    if (action == config_.actions.end())
      refuse("this simulation was given no action for {}", command.verb().name);
    check_sound_for(command);
    if (idle_ && request.origin != kProgramOrigin &&
        (command.is("step") || (command.is("resume") && !paused_)))
      refuse("the program that holds this simulation is not running it now; time goes on at its next run()");
    job.begun = now();
    action->second(simulation_, command, job);
    if (command.is("checkpoint")) since_checkpoint_.lap();
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if (!job.deferred) answer(std::move(job), refusal);
  run_due_trials();
}

// Trials come before all other commands of their step.
void Controller::run_due_trials() {
  const Experiment& experiment = simulation_.experiment();
  const bool due = now() >= std::min(experiment.next_end(), experiment.next_trial());
  if (!ended_by_.empty() || has_fault() || (due && !is_sound())) return;
  simulation_.advance_experiment();
  while (const std::optional<GivenCommand> trial = simulation_.take_trial()) give(*trial);
}

// For a trial, and for a command that a rewind gives again.
void Controller::give(const GivenCommand& given) {
  Job job{.outcome = {given.origin, 0, given.command}, .begun = now(), .logged = false};
  try {
    simulation_.give(given, job);
  } catch (const InputError& error) {
    return answer(std::move(job), error.what());
  }
  answer(std::move(job));
}

void Controller::answer(Job job, const std::string& refusal) {
  constexpr size_t kMostDeferredOutcomes = 1000;
  job.outcome.time_ms = simulation_.time_ms();
  job.outcome.applied = refusal.empty();
  job.outcome.reason = refusal;
  if (job.outcome.applied) job.outcome.details = job.details.to_json();
  const std::string line = log_line(network_.to_ms(std::min(job.begun, now())), job.outcome);
  if (job.logged) simulation_.monitor().tell([&](Observer& observer) { observer.on_log_line(line); });
  last_was_applied_ = job.outcome.applied;
  if (job.outcome.origin == kProgramOrigin) program_outcome_ = job.outcome;
  if (defers_frames() && job.outcome.applied && job.outcome.origin == kProgramOrigin &&
      deferred_outcomes_.size() < kMostDeferredOutcomes)
    return deferred_outcomes_.push_back(std::move(job.outcome));
  send_frame({std::move(job.outcome)});
}

Outcome Controller::complete(const Request& request) {
  clock_.lap();
  if (!ended_by_.empty()) {
    return {request.origin,  request.ticket,
            request.command, simulation_.time_ms(),
            false,           fmt::format("the run ended at {} ms", simulation_.time_ms())};
  }
  complete_change();
  if (stepping_) finish_stepping();  // a viewer's, which the program's last run has cut short
  execute(request);
  complete_change();
  if (stepping_ && stepping_->outcome.origin == request.origin) {
    run_until(stepping_until_);
    if (stepping_) finish_stepping();
  }
  program_outcome_.details = world_.first_text(world_.is_root() ? program_outcome_.details : "");
  return program_outcome_;
}

// It need not wait its turn: a change that is being built, or a `step` under way, leaves the state as it is.
void Controller::checkpoint(std::string_view origin) {
  execute({std::string(origin), 0, "checkpoint"});
  since_checkpoint_.lap();  // also after a failure, which would otherwise be repeated at once
  // mpirun signals the ranks one after another, and this checkpoint serves them all.
  if (origin == kSignalOrigin && config_.interrupts != nullptr) config_.interrupts->checkpoint = false;
}

bool Controller::can_be_resumed() const {
  for (size_t entry = next_scripted_; script_step(entry) == now(); ++entry) {
    const Command next = parse_command(config_.script[entry].command);
    if (next.is("resume") || next.is("step") || next.is("stop")) return true;
  }
  return config_.listen;
}

void Controller::set_paused(bool paused) {
  if (stepping_) finish_stepping();
  running_seconds();
  paused_ = paused;
}

void Controller::stop() {
  if (stepping_) finish_stepping();
  ended_by_ = "stop";
}

void Controller::step_for(Step steps, Job& job) {
  set_paused(false);
  stepping_until_ = now() + steps;
  stepping_ = job;
  job.deferred = true;
}

void Controller::finish_stepping() {
  if (!is_sound()) return;  // a fault has answered it
  Job job = *std::exchange(stepping_, std::nullopt);
  set_paused(true);
  answer(std::move(job));
}

void Controller::set_speed_limit(std::optional<double> factor) {
  pacer_.set_limit(factor, running_seconds());
  next_agreement_ = now();
}

void Controller::set_alarm(const command::Alarm& setting) {
  if (setting.rate_hz == 0) return alarm_.reset();
  alarm_.emplace(Alarm(network_, setting, now()));
}

void Controller::check_alarm() {
  const std::optional<Alarm::Finding> finding = alarm_->check(world_);
  if (!finding || !is_sound()) return;
  const command::Alarm& setting = alarm_->setting();
  const std::string& area = network_.areas()[finding->area];
  const std::string note = fmt::format("{} fires at {:.1f} spikes/s, above the limit of {:g}",
                                       in_quotes(area), finding->rate_hz, setting.rate_hz);
  Details details;
  details.set("area", area);
  details.set("rate_hz", finding->rate_hz);
  details.set("action", name_of(setting.action));
  details.set("note", note);
  const double time_ms = simulation_.time_ms();
  simulation_.monitor().tell(
      [&](Observer& observer) { observer.on_warning(fmt::format("alarm at {} ms: {}", time_ms, note)); });
  send_frame(
      {{std::string(kEngineOrigin), 0, std::string(kAlarmRaised), time_ms, true, "", details.to_json()}});
  if (setting.action != AlarmAction::mark) execute({std::string(kAlarmOrigin), 0, name_of(setting.action)});
}

void Controller::begin_change(Plan plan, Job& job, const Stopwatch& stall) {
  simulation_.runner().begin_change(std::move(plan));
  job.stall_s = stall.elapsed();
  changing_ = job;
  job.deferred = true;
  posted_while_changing_ = false;
}

void Controller::complete_change() {
  if (!changing_) return;
  const Stopwatch stall;
  send_frame();            // the old plan's measurements would be lost with its groups
  if (!changing_) return;  // a fault has cancelled it
  Job job = *std::exchange(changing_, std::nullopt);
  std::string refusal;
  try {
    simulation_.runner().finish_change();
    simulation_.memory().refresh();
  } catch (const InputError& error) {
    refusal = error.what();
  }
  const double stall_s = std::ranges::max(world_.all_gather_one(job.stall_s + stall.elapsed()));
  job.details.set("stall_s", stall_s);
  simulation_.balancer().finish_change(refusal.empty(), stall_s);
  answer(std::move(job), refusal);
}

void Controller::cancel_change(const std::string& refusal) {
  simulation_.runner().cancel_change();
  simulation_.balancer().finish_change(false, 0);
  answer(*std::exchange(changing_, std::nullopt), refusal);
}

}  // namespace spikehelm
