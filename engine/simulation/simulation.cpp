#include "engine/simulation/simulation.h"

#include "engine/base/memory.h"
#include "engine/comm/host.h"
#include "engine/comm/shared_failure.h"
#include "engine/model/parameters.h"
#include "engine/model/variables.h"
#include "engine/network/parrots.h"
#include "engine/simulation/run_info.h"

namespace spikehelm {
namespace {

void check_names(const Model& model, const Command& command) {
  for (const auto& [name, value] : command.values()) {
    const Argument::Type type = command.verb().argument(name).type;
    if (type == Argument::Type::target) find_targets(model, value);
    if (type == Argument::Type::source) find_targets(model, value, SpikeSources::included);
    if (type == Argument::Type::population) find_probed_populations(model, value);
    if (type == Argument::Type::command) check_names(model, parse_command(value));
  }
  if (!command.is("set")) return;
  for (const uint32_t p : find_set_targets(model, command)) {
    for (const command::Assignment& each : assignments_of(command))
      if (!find_settable_variable(model.populations[p], each.parameter))
        find_settable(model.populations[p], each.parameter);
  }
}

}  // namespace

Simulation::Simulation(Model model, Config config, const Communicator& ranks)
    : config_(std::move(config)), world_(ranks.duplicate()), host_(world_.on_this_host()) {
  const uint32_t cores = count_cores(host_);
  const uint32_t threads = config_.threads.value_or(default_threads(cores, host_.size()));
  world_.set_patience(host_.size() * threads > cores ? Patience::shared_core() : Patience::own_core());
  on_every_rank(world_, [&] {
    const uint32_t largest_tile = config_.largest_tile.value_or(largest_tile_for(model, world_.size()));
    network_.emplace(std::move(model), config_.seed, kernel::select_kernels(config_.simd), largest_tile);
    check_script();
    if (const double every_ms = config_.checkpoint_every_ms, dt_ms = network_->model().dt_ms;
        every_ms > 0 && every_ms < dt_ms)
      refuse("--checkpoint-every: {} ms is shorter than one step of {} ms", every_ms, dt_ms);
  });

  // CUDA takes up to seconds to start, whatever the model, so that is no part of the construction.
  const Stopwatch backend_start;
  std::unique_ptr<Backend> backend;
  std::vector<std::string> backend_notes;
  backend_choice_ = {config_.backend, config_.build_on_host, threads,        world_.patience(),
                     host_.rank(),    host_.size(),          mpi_reads_gpu()};
  on_every_rank(world_, [&] { backend = make_backend(*network_, backend_choice_, backend_notes); });
  summary_.backend_start_s = backend_start.elapsed();
  edits_in_place_ = world_.sum<uint32_t>(backend->edits_in_place() ? 0 : 1) == 0;

  on_every_rank(world_, [&] {
    const Placement placement = first_placement(*network_, config_.placement, world_.size());
    first_plan_ = {with_pins(*network_, placement, config_.pins, world_.size()), config_.memory_level,
                   expected_costs(*network_)};
  });
  experiment_.emplace(*network_);
  snapshots_.emplace(*network_, world_);
  set_up_runner(std::move(backend), config_.exchange, first_plan_);

  summary_.run = describe_run(*network_, config_, first_plan_, threads, world_.size());
  if (world_.is_root()) describe_fixed_weights(*network_, summary_.run);
  describe_nodes(world_, host_, cores, summary_.run);
  describe_backends(runner_->backend(), backend_notes, world_, summary_);
  if (world_.is_root()) advisor_.emplace(*network_, summary_.run, config_.balance);
  set_up_monitor();
  balancer_.emplace(*network_, world_, *memory_, *runner_, advisor());
  controller_.emplace(*this);
}

Simulation::~Simulation() = default;

void Simulation::expect_live_commands() {
  config_.listen = true;
  runner_->tracer().keep_recent();
}

void Simulation::set_up_runner(std::unique_ptr<Backend> backend, ExchangeKind exchange, const Plan& plan) {
  runner_.emplace(*network_, experiment_->stimuli(), world_, std::move(backend), exchange, config_.executor);
  if (config_.listen) runner_->tracer().keep_recent();
  memory_.emplace(*network_, world_, host_, *runner_, backend_choice_.threads, config_.memory_limit);
  if (const std::string shortage = memory_->admit(plan); !shortage.empty())
    throw SharedFailure(kExitBadInput, explain_shortage(shortage, plan.level));
}

void Simulation::set_up_monitor() {
  monitor_.emplace(*network_, world_, *runner_, advisor(), observers_,
                   to_steps(config_.warmup_ms, network_->model().dt_ms));
}

bool Simulation::is_asked_to_return() const {
  return config_.interrupts != nullptr && config_.interrupts->wants_return &&
         config_.interrupts->wants_return();
}

Laboratory& Simulation::laboratory() {
  if (!mpi_is_running()) refuse("this simulation runs without MPI; start its program with mpirun");
  return laboratory_ ? *laboratory_ : laboratory_.emplace(world_, host_);
}

// A misspelt area should not cost the user a whole run.
void Simulation::check_script() const {
  for (const TimedCommand& entry : config_.script) {
    try {
      const Command command = parse_command(entry.command);
      check_names(network_->model(), command);
      if (command.has("variable"))
        find_probe(*network_, command.text("population"), command.whole_number("id"),
                   command.text("variable"));
    } catch (const InputError& error) {
      refuse("{}: {}", entry.place, error.what());
    }
  }
}

// Tells the observers how many synapses all ranks have drawn, a few times a second, until all have built
// their shares. Returns the shortage of memory that has stopped them, if there is one.
std::string Simulation::wait_for_build() {
  constexpr double kProgressSeconds = 0.2;
  std::string shortage;
  const auto tell = [&](uint64_t drawn) {
    monitor_->tell([&](Observer& observer) { observer.on_construction({drawn, summary_.run.synapses}); });
  };
  tell(0);
  bool returning = false;
  for (bool building = true; building && shortage.empty() && !returning;) {
    for (const Stopwatch watch; runner_->still_building() && watch.elapsed() < kProgressSeconds;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      if (shortage = memory_->watch().shortage_in_construction(); !shortage.empty()) runner_->cancel_change();
    }
    building = world_.sum<uint32_t>(runner_->still_building() ? 1 : 0) > 0;
    tell(world_.sum(runner_->backend().drawn_synapses()));
    shortage = world_.first_text(shortage);
    returning = building && world_.sum<uint32_t>(is_asked_to_return() ? 1 : 0) > 0;
  }
  monitor_->tell([](Observer& observer) { observer.on_built(); });
  if (returning) {
    runner_->cancel_change();
    throw Interrupted();
  }
  return shortage;
}

void Simulation::build() {
  if (built_) return;
  runner_->begin_change(first_plan_);
  if (const std::string shortage = wait_for_build(); !shortage.empty())
    throw SharedFailure(kExitBadInput, explain_shortage(shortage, first_plan_.level));
  BuildTimes times;
  on_every_rank(world_, [&] { times = runner_->finish_change(); });
  built_ = true;

  // The phases are those of the rank that took longest.
  const std::vector<Construction> all =
      world_.all_gather_one(Construction{since_start_.elapsed() - summary_.backend_start_s, times.neurons_s,
                                         times.local_synapses_s, times.remote_synapses_s});
  summary_.construction = std::ranges::max(all, {}, &Construction::drawing_s);
  summary_.construction.total_s = std::ranges::max(all, {}, &Construction::total_s).total_s;
  summary_.run.synapses = world_.sum(runner_->backend().synapses());
  memory_->refresh();
  if (advisor_) advisor_->set_construction(summary_.construction.drawing_s());
  controller_->start();
}

bool Simulation::run(std::optional<double> duration_ms) {
  if (duration_ms && !(*duration_ms >= 0 && *duration_ms <= 1e12))
    refuse("the duration must be from 0 to 1e12 ms, not {}", *duration_ms);
  build();
  return controller_->run_until(duration_ms ? now() + to_steps(*duration_ms, network_->model().dt_ms)
                                            : kNever);
}

void Simulation::catch_up() {
  if (now() > monitor_->last_frame_step()) controller_->send_frame();
}

std::vector<Potential> Simulation::read_late_variables() {
  build();
  prepare_edit();
  return monitor_->fault() ? std::vector<Potential>() : runner_->read_next_step();
}

Outcome Simulation::apply(const std::string& command) {
  build();
  return controller_->complete({std::string(kProgramOrigin), 0, command});
}

void Simulation::replan(Plan plan) {
  build();
  const size_t tiles = network_->tiles().size();
  if (plan.placement.size() != tiles || plan.costs.size() != tiles ||
      std::ranges::any_of(plan.placement, [&](uint32_t rank) { return rank >= world_.size(); }))
    refuse("a plan needs a cost and a rank below {} for each of the {} tiles", world_.size(), tiles);
  controller_->complete_change();
  if (monitor_->fault()) refuse("no tile can move after a fault: {}", monitor_->fault()->text);
  if (const std::string shortage = memory_->admit(plan); !shortage.empty()) throw InputError(shortage);
  runner_->begin_change(std::move(plan));
  runner_->finish_change();
  memory_->refresh();
}

Summary Simulation::finish() {
  build();
  controller_->finish(summary_);
  return summarise();
}

Summary Simulation::summarise() {
  summary_.branches = branches_;
  summary_.peaks = world_.all_gather_one(peak_resident_bytes());
  summary_.levels = memory_->levels();
  summary_.memory_level = name_of(plan().level);
  summary_.exchange = name_of(runner_->exchange_kind());
  summary_.simd = network_->kernels().name;
  summary_.totals = monitor_->summarise();
  return summary_;
}

Snapshot Simulation::snapshot() {
  Snapshot whole{save_run()};
  save_tiles([&](TileSnapshot tile) { whole.tiles[tile.tile] = std::move(tile); });
  return whole;
}

SavedRun Simulation::save_run() {
  build();
  controller_->send_frame();  // so that every spike so far has been counted
  if (monitor_->fault()) refuse("the state cannot be saved after a fault: {}", monitor_->fault()->text);
  SavedRun run{.step = now(), .time_ms = time_ms(), .spikes = spikes(), .digest = digest()};
  run.populations = network_->model().populations.size();
  run.tiles = network_->tiles().size();
  run.seed = network_->seed();
  run.warmup_ms = config_.warmup_ms;
  run.memory_level = name_of(plan().level);
  run.exchange = name_of(runner_->exchange_kind());
  run.balance = world_.first_text(advisor_ ? to_text(advisor_->balance()) : "");
  run.checkpoint_every_ms = config_.checkpoint_every_ms;
  run.checkpoint_minutes = config_.checkpoint_minutes;
  run.experiment = experiment_->log();
  run.known_since = experiment_->known_since();
  run.has_experiment = true;
  controller_->save(run);
  return run;
}

void Simulation::save_tiles(const std::function<void(TileSnapshot)>& take) {
  runner_->tiles().save(tiles_owned(plan().placement, world_.rank()), runner_->backend(), now(), take);
}

void Simulation::restore(const SavedRun& run, const std::function<TileSnapshot(uint32_t tile)>& fetch) {
  on_every_rank(world_, [&] {
    if (built_) fail("a snapshot can be restored only before the network is built");
    if (run.tiles != network_->tiles().size() || run.seed != network_->seed() ||
        run.warmup_ms != config_.warmup_ms)
      refuse("the snapshot is of another model, seed or warm-up");
    controller_->check_resumable(run);
    *experiment_ = Experiment(*network_, run.known_since);
    experiment_->replay(run.experiment, run.step);
    memory_->wait_for_predictions();
    network_->edit(experiment_->edits());
    runner_->set_step(run.step);
    for (const uint32_t tile : tiles_owned(first_plan_.placement, world_.rank()))
      runner_->tiles().take_in(fetch(tile), run.step);
  });
  monitor_->restore(run);
  controller_->restore(run);
  summary_.resumed_from_ms = run.time_ms;
}

}  // namespace spikehelm
