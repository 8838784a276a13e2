#include "engine/model/distribution.h"
#include "engine/schedule/controller.h"
#include "engine/schedule/signals.h"

namespace spikehelm {
// A refusal is an InputError, thrown alike on all ranks before anything has changed.
void Controller::execute(const Request& request) {
  Slot job = Job{{request.origin, request.ticket, std::string(trim(request.command))}, now()};
  std::string refusal;
  try {
    std::visit([&](const auto& command) { apply(command, job); }, parse_command(request.command));
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if (job) answer(std::move(*job), refusal);
}

void Controller::answer(Job job, const std::string& refusal) {
  job.outcome.time_ms = network_.to_ms(now());
  job.outcome.applied = refusal.empty();
  job.outcome.reason = refusal;
  if (job.outcome.applied) job.outcome.details = job.details.to_json();
  if (monitor_.outputs() != nullptr)
    monitor_.outputs()->folder.log(log_line(network_.to_ms(job.begun), job.outcome));
  collect({std::move(job.outcome)});
}

void Controller::apply(const command::Status& /*status*/, Slot& job) {
  collect();
  if (!world_.is_root()) return;
  const Tally& tally = monitor_.outputs()->tally;
  Details& details = job->details;
  details.set("paused", paused_);
  details.set("spikes", tally.spikes());
  details.set("spike_digest", format_digest(tally.digest()));
  details.set("rss_bytes", tally.rss_bytes());
  details.set("ranks", uint64_t{world_.size()});
  details.set("memory_level", name_of(simulator_.plan().level));
  details.set("exchange", name_of(simulator_.exchange_kind()));
  advisor()->describe_status(details);
}

void Controller::apply(const command::Pause& /*pause*/, Slot& /*job*/) {
  bool can_go_on = options_.listen;
  for (size_t entry = next_scripted_; script_step(entry) == now(); ++entry) {
    const Command next = parse_command(options_.script[entry].command);
    can_go_on = can_go_on || std::holds_alternative<command::Resume>(next) ||
                std::holds_alternative<command::Step>(next) || std::holds_alternative<command::Stop>(next);
  }
  if (!can_go_on) refuse("nothing could resume the run; start it with --listen");
  if (stepping_) finish_stepping();
  set_paused(true);
}

void Controller::apply(const command::Resume& /*resume*/, Slot& /*job*/) {
  if (stepping_) finish_stepping();
  set_paused(false);
}

void Controller::apply(const command::Stop& /*stop*/, Slot& /*job*/) {
  if (stepping_) finish_stepping();
  ended_by_ = "stop";
}

void Controller::apply(const command::Step& step, Slot& job) {
  const double dt_ms = network_.model().dt_ms;
  if (nearest_steps(step.duration_ms, dt_ms) == 0)
    refuse("{} ms is shorter than one step of {} ms", step.duration_ms, dt_ms);
  if (stepping_) finish_stepping();
  stepping_until_ = now() + to_steps(step.duration_ms, dt_ms);
  stepping_.swap(job);
  set_paused(false);
}

void Controller::finish_stepping() {
  set_paused(true);
  answer(*std::exchange(stepping_, std::nullopt));
}

void Controller::apply(const command::Speed& speed, Slot& /*job*/) {
  pacer_.set_limit(speed.factor, running_seconds());
  next_agreement_ = now();
}

void Controller::apply(const command::Stimulate& stimulus, Slot& /*job*/) { simulator_.stimulate(stimulus); }

void Controller::apply(const command::SetExchange& exchange, Slot& /*job*/) {
  collect();  // so that no frame mixes the traffic of two exchanges
  simulator_.set_exchange(exchange.kind);
}

void Controller::apply(const command::Rebalance& rebalance, Slot& job) {
  const Stopwatch stall;
  collect();
  std::optional<Plan> next = balancer_.plan(rebalance, job->details);
  job->details.set("stall_s", stall.elapsed());
  if (next) begin_change(std::move(*next), job, stall);
}

void Controller::apply(const command::Balance& balance, Slot& /*job*/) {
  if (world_.is_root()) advisor()->set_balance(balance);
}

void Controller::apply(const command::SetCost& cost, Slot& /*job*/) {
  collect();  // so that no frame mixes two sources
  simulator_.measure_by(cost.source);
  if (world_.is_root()) advisor()->set_source(cost.source);
}

void Controller::apply(const command::SlowRank& slow, Slot& /*job*/) {
  if (slow.rank >= world_.size()) refuse("there is no rank {}; the last is {}", slow.rank, world_.size() - 1);
  collect();
  if (slow.rank == world_.rank()) simulator_.set_slowdown(slow.factor);
}

void Controller::apply(const command::Diagnose& /*diagnose*/, Slot& job) {
  collect();
  if (world_.is_root()) advisor()->describe_load(job->details);
}

void Controller::apply(const command::Trace& /*trace*/, Slot& /*job*/) {
  simulator_.tracer().trace_next_windows();
}

void Controller::apply(const command::Probe& probe, Slot& /*job*/) {
  collect();  // so that no frame mixes two sets of probes
  simulator_.watch(monitor_.probes().apply(probe));
}

void Controller::apply(const command::Alarm& alarm, Slot& /*job*/) {
  if (alarm.rate_hz == 0) return alarm_.reset();
  if (alarm.action == AlarmAction::pause && !options_.listen)
    refuse("nothing could resume the run; start it with --listen, or choose action=stop");
  alarm_.emplace(Alarm(network_, alarm, now()));
}

// It needs no turn: a change that is being built, or a `step` that is under way, leaves the state as it is.
void Controller::checkpoint(std::string_view origin) {
  execute({std::string(origin), 0, to_text(command::Checkpoint{})});
  // mpirun signals the ranks one after another, and this checkpoint serves them all.
  if (origin == kSignalOrigin) forget_checkpoint_signal();
}

// Its time counts as a pause.
void Controller::apply(const command::Checkpoint& /*checkpoint*/, Slot& job) {
  collect();
  SavedRun run{.done = done_before_};
  for (size_t index = 0; index < options_.script.size(); ++index) {
    const TimedCommand& entry = options_.script[index];
    // "Checkpoint, then stop" must not end the resumed run before its first step.
    const bool done = index < next_scripted_ || (script_step(index) == now() && is_stop(entry));
    (done ? run.done : run.pending).push_back({entry.time_ms, entry.command, entry.origin});
  }
  if (alarm_) alarm_->save(run, world_);
  checkpoint_failed_ = true;
  checkpointer_.save(std::move(run), job->outcome, job->details);
  checkpoint_failed_ = false;
  clock_.lap();
}

void Controller::check_alarm() {
  const std::optional<Alarm::Finding> finding = alarm_->check(world_);
  if (!finding) return;
  const command::Alarm& setting = alarm_->setting();
  const std::string& area = network_.areas()[finding->area];
  Details details;
  details.set("area", area);
  details.set("rate_hz", finding->rate_hz);
  details.set("action", name_of(setting.action));
  const std::string note = fmt::format("{} fires at {:.1f} spikes/s, above the limit of {:g}",
                                       in_quotes(area), finding->rate_hz, setting.rate_hz);
  details.set("note", note);
  const double time_ms = network_.to_ms(now());
  if (world_.is_root()) monitor_.outputs()->progress.warn(fmt::format("alarm at {} ms: {}", time_ms, note));
  collect({{std::string(kEngineOrigin), 0, std::string(kAlarmRaised), time_ms, true, "", details.to_json()}});
  if (setting.action != AlarmAction::mark) execute({std::string(kAlarmOrigin), 0, name_of(setting.action)});
}

// The time of an experiment counts as a pause.
void Controller::apply(const command::RunCollective& collective, Slot& job) {
  running_seconds();
  laboratory_.run_collective(collective.spec, job->details);
  clock_.lap();
}

void Controller::apply(const command::PingPong& /*ping_pong*/, Slot& job) {
  running_seconds();
  laboratory_.run_ping_pong(job->details);
  clock_.lap();
}

void Controller::apply(const command::SetMemoryLevel& level, Slot& job) {
  const Stopwatch stall;
  const std::string note = note_on_stored_projections(network_.model());
  if (level.level == MemoryLevel::procedural && !note.empty()) job->details.set("note", note);
  job->details.set("stall_s", 0.0);
  if (level.level == simulator_.plan().level) return;
  Plan next = simulator_.plan();
  next.level = level.level;
  if (const std::string problem = guard_.admit(next); !problem.empty()) throw InputError(problem);
  begin_change(std::move(next), job, stall);
}

void Controller::begin_change(Plan admitted, Slot& job, const Stopwatch& stall) {
  simulator_.begin_change(std::move(admitted));
  job->stall_s = stall.elapsed();
  changing_.swap(job);
  posted_while_changing_ = false;
}

void Controller::finish_change() {
  const Stopwatch stall;
  collect();  // the old plan's measurements would be lost with its groups
  Job job = *std::exchange(changing_, std::nullopt);
  std::string refusal;
  try {
    simulator_.finish_change();
    guard_.refresh();
  } catch (const InputError& error) {
    refusal = error.what();
  }
  const double stall_s = std::ranges::max(world_.all_gather_one(job.stall_s + stall.elapsed()));
  job.details.set("stall_s", stall_s);
  balancer_.finish_change(refusal.empty(), stall_s);
  answer(std::move(job), refusal);
}

}  // namespace spikehelm
