#include "engine/simulation/rank_runner.h"

#include "engine/backends/prediction.h"
#include "engine/base/memory.h"
#include "engine/model/distribution.h"
#include "engine/simulation/changeover.h"

namespace spikehelm {

RankRunner::RankRunner(const Network& network, const Stimuli& stimuli, const Communicator& world,
                       std::unique_ptr<Backend> backend, ExchangeKind exchange, ExecutorKind executor)
    : network_(network),
      world_(world),
      backend_(std::move(backend)),
      tracer_(world),
      stimuli_(stimuli),
      traffic_(world),
      exchange_kind_(exchange),
      executor_kind_(executor),
      tiles_(network),
      waited_for_s_(world.size()) {
  if (world.size() > 1) off_cpu_.emplace();
}

RankRunner::Window RankRunner::compile(const Placement& placement) {
  std::unique_ptr<Exchange> exchange = make_exchange(exchange_kind_, world_, traffic_);
  Program program =
      compile_window(*exchange, Routing::between_ranks(network_, placement, world_.rank(), world_.size()));
  const bool alone = !exchanges_spikes(program);
  return {std::move(exchange), {std::move(program), executor_kind_}, alone};
}

void RankRunner::advance(uint32_t steps, bool works_ahead) {
  steps_ = steps;
  works_ahead_ = works_ahead;
  const Executor::Overhead spent = window_.executor.run(*this, world_.patience());
  overhead_.transfer_s += spent.transfer_s;
  overhead_.wait_s += spent.wait_s;
  if (spent.last_peer != kNoPeer) waited_for_s_[spent.last_peer] += spent.wait_s;
  tracer_.add_window(window_.executor, std::exchange(now_, now_ + steps));
}

Completion RankRunner::perform(const Instruction& instruction, bool starting) {
  switch (instruction.kind) {
    case InstructionKind::update:
      emitted_.clear();
      compute(now_, [&] { backend_->advance(now_, steps_, stimuli_, emitted_); });
      if (sampled_s_ > 0) tracer_.add_sample(now_, std::exchange(sampled_s_, 0));
      return kFinished;
    case InstructionKind::deliver:
      if (works_ahead_) compute(now_ + steps_, [&] { backend_->work_ahead(now_ + steps_); });
      return kFinished;
    case InstructionKind::record:
      tiles_.add_spikes(emitted_);
      return kFinished;
    default:
      return window_.exchange->perform(instruction, starting, backend_->spike_buffers());
  }
}

// `window` is the step before the window that the work belongs to.
template <class Work>
void RankRunner::compute(Step window, Work work) {
  const bool sampled = !window_.alone && Tracer::samples(window);
  if (!sampled && slowdown_ == 1) return work();
  const double begin_s = thread_seconds();
  work();
  const double worked_s = thread_seconds() - begin_s;
  double spent_s = worked_s;
  while (spent_s < worked_s * slowdown_) spent_s = thread_seconds() - begin_s;
  if (sampled) sampled_s_ += spent_s;
  if (slowdown_ == 1) return;
  computed_s_ += worked_s;
  added_delay_s_ += spent_s - worked_s;
}

void RankRunner::reload(std::map<uint32_t, TileState> states) {
  const std::vector<uint32_t> own = tiles_owned(plan_.placement, world_.rank());
  backend_->reload(std::move(states),
                   share_recent_spikes(network_, world_, plan_.placement, tiles_, own, now_), now_);
  tiles_.restore_synapses(*backend_);
  if (!watched_.empty()) backend_->watch(watched_);
}

void RankRunner::reload_neurons(std::span<const uint32_t> tiles, std::map<uint32_t, TileState> states) {
  backend_->reload_neurons(tiles, states);
  if (!watched_.empty()) backend_->watch(watched_);
}

std::vector<Potential> RankRunner::read_next_step() {
  const std::vector<uint32_t> own = tiles_owned(plan_.placement, world_.rank());
  std::map<uint32_t, TileState> states;
  for (const uint32_t tile : own) states[tile] = backend_->state_of(tile);
  tiles_.hand_over_synapses(own, *backend_, now_);
  std::vector<Spike> dropped;
  backend_->advance(now_, 1, stimuli_, dropped);
  std::vector<Potential> readings = backend_->take_work().potentials;
  reload(std::move(states));
  return readings;
}

void RankRunner::rebuild(std::map<uint32_t, TileState> states,
                         const std::function<std::unique_ptr<Backend>()>& make) {
  backend_.reset();
  release_free_memory();
  backend_ = make();
  tiles_.hand_over(std::move(states));
  begin_change(std::exchange(plan_, {}));
  finish_change();
  backend_->measure_by(cost_source_);
}

void RankRunner::set_exchange(ExchangeKind kind) {
  exchange_kind_ = kind;
  window_ = compile(plan_.placement);
  window_.exchange->connect();
  tracer_.trace_next_windows();
}

void RankRunner::measure_by(CostSource source) {
  std::string problem = backend_->measure_by(source);
  if (!problem.empty())
    problem = fmt::format("rank {} cannot measure by {}: {}", world_.rank(), name_of(source), problem);
  if (problem = world_.first_text(problem); !problem.empty()) {
    backend_->measure_by(cost_source_);
    throw InputError(problem);
  }
  cost_source_ = source;
}

Footprint RankRunner::predict(const Plan& next) const {
  return backend_->predict(share_of(next, world_.rank(), world_.size()));
}

void RankRunner::begin_change(Plan next) {
  next_plan_ = std::move(next);
  std::packaged_task<Scheduled(const std::stop_token&)> task(
      [this](const std::stop_token& stop) { return schedule(stop); });
  scheduled_ = task.get_future();
  scheduler_ = std::jthread(std::move(task));
}

RankRunner::Scheduled RankRunner::schedule(const std::stop_token& stop) {
  const double begin_s = wall_seconds();
  return {compile(next_plan_.placement),
          {compile_change(plan_.placement, next_plan_.placement, world_.rank()), executor_kind_},
          buffer_sizes(network_, next_plan_.placement, world_.rank()),
          backend_->prepare(share_of(next_plan_, world_.rank(), world_.size()), stop),
          begin_s,
          wall_seconds()};
}

bool RankRunner::still_building() const {
  return scheduled_.valid() && scheduled_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void RankRunner::cancel_change() {
  scheduler_ = {};
  scheduled_ = {};
  release_free_memory();
}

BuildTimes RankRunner::finish_change() {
  Scheduled next;
  std::string problem;
  try {
    next = scheduled_.get();
  } catch (const std::bad_alloc&) {
    problem = fmt::format("rank {} ran out of memory", world_.rank());
  } catch (const InputError& error) {
    problem = error.what();
  }
  if (problem = world_.first_text(problem); !problem.empty()) throw InputError(problem);
  const BuildTimes times = next.built->times;

  if (plan_.placement.empty()) {
    for (const uint32_t tile : tiles_owned(next_plan_.placement, world_.rank())) tiles_.start_afresh(tile);
  }
  Changeover changeover(
      {network_, world_, *backend_, stimuli_, tiles_, plan_.placement, next_plan_.placement},
      std::move(next.built), next.buffer_sizes, now_);
  next.change.run(changeover, world_.patience());
  if (!watched_.empty()) backend_->watch(watched_);
  emitted_.reserve(next.buffer_sizes.own);
  tracer_.add_change(next.change, now_, next.begin_s, next.end_s);
  tracer_.trace_next_windows();
  window_ = std::move(next.window);
  window_.exchange->connect();
  plan_ = std::move(next_plan_);
  return times;
}

Activity RankRunner::take_activity() {
  Activity activity{backend_->take_work(), traffic_.take(), tiles_.take_unreported(now_)};
  RankSample& sample = activity.sample;
  if (computed_s_ > 0) {
    const double factor = 1 + std::exchange(added_delay_s_, 0) / std::exchange(computed_s_, 0);
    sample.update_s *= factor;
    sample.deliver_s *= factor;
    for (double& cost : activity.tile_costs) cost *= factor;
  }
  sample.spikes = activity.spikes.size();
  sample.sampled_s = tracer_.sampled_seconds();
  sample.wait_s = overhead_.wait_s;
  sample.exchange_s = overhead_.wait_s + overhead_.transfer_s;
  overhead_ = {};
  sample.late_rank = std::ranges::max_element(waited_for_s_) - waited_for_s_.begin();
  sample.late_s = waited_for_s_[sample.late_rank];
  std::ranges::fill(waited_for_s_, 0);
  const OffCpu off = off_cpu_ ? off_cpu_->lap() : OffCpu();
  std::tie(sample.queued_s, sample.stopped_s, sample.asleep_s) =
      std::tie(off.queued_s, off.stopped_s, off.asleep_s);
  sample.buffer_bytes += tiles_.spike_bytes();
  sample.rss_bytes = resident_bytes();
  held_on_device_ = planning::device_bytes(sample).total();
  return activity;
}

}  // namespace spikehelm
