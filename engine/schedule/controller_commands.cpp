#include "engine/model/distribution.h"
#include "engine/schedule/controller.h"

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
  details.set("load_balance", tally.recent_balance());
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
  const Step steps = to_steps(step.duration_ms, dt_ms);
  if (steps == 0) refuse("{} ms is shorter than one step of {} ms", step.duration_ms, dt_ms);
  if (stepping_) finish_stepping();
  stepping_until_ = now() + steps;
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
  using Mode = command::Rebalance::Mode;
  const Stopwatch stall;
  collect();
  const std::vector<double> costs =
      world_.broadcast(world_.is_root() ? monitor_.outputs()->tally.tile_costs() : std::vector<double>());
  RebalancePlan plan = plan_rebalance(costs, simulator_.plan().placement, world_.size());
  const bool moves = plan.tiles_moved > 0 && (rebalance.mode == Mode::force || plan.worthwhile());

  Details& details = job->details;
  details.set("tiles_moved", uint64_t{moves && rebalance.mode != Mode::preview ? plan.tiles_moved : 0});
  if (rebalance.mode == Mode::preview) details.set("tiles_to_move", uint64_t{plan.tiles_moved});
  details.set("efficiency_before", plan.efficiency_before);
  details.set("efficiency_predicted", plan.efficiency_predicted);
  details.set("stall_s", stall.elapsed());
  if (!moves) details.set("note", std::string("no move would improve the balance enough to be worth it"));
  if (moves && rebalance.mode != Mode::preview) {
    begin_change({std::move(plan.placement), simulator_.plan().level, costs}, job, stall);
  }
}

void Controller::apply(const command::SetMemoryLevel& level, Slot& job) {
  const Stopwatch stall;
  const std::string note = note_on_stored_projections(network_.model());
  if (level.level == MemoryLevel::procedural && !note.empty()) job->details.set("note", note);
  job->details.set("stall_s", 0.0);
  if (level.level == simulator_.plan().level) return;
  Plan next = simulator_.plan();
  next.level = level.level;
  begin_change(std::move(next), job, stall);
}

void Controller::begin_change(Plan next, Slot& job, const Stopwatch& stall) {
  if (const std::string problem = guard_.admit(next); !problem.empty()) throw InputError(problem);
  simulator_.begin_change(std::move(next));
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
  job.details.set("stall_s", std::ranges::max(world_.all_gather_one(job.stall_s + stall.elapsed())));
  answer(std::move(job), refusal);
}

}  // namespace spikehelm
