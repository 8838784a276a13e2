#include "engine/schedule/run.h"

#include <set>

#include "engine/base/memory.h"
#include "engine/comm/host.h"
#include "engine/backends/cpu/drawn_count.h"
#include "engine/output/run/report.h"
#include "engine/model/distribution.h"
#include "engine/schedule/controller.h"
#include "engine/schedule/resumption.h"
#include "engine/comm/shared_failure.h"
#include "engine/schedule/signals.h"
#include "engine/model/recording_choice.h"
#include "engine/protocol/construction.h"

namespace spikehelm {
namespace {

constexpr double kDefaultDurationMs = 1000;
constexpr double kProgressSeconds = 0.2;

Timeline make_timeline(const RunOptions& options, const Model& model) {
  Timeline timeline{to_steps(options.warmup_ms, model.dt_ms)};
  if (!options.duration_ms && (options.listen || std::ranges::any_of(options.script, is_stop)))
    return timeline;
  const double duration_ms = options.duration_ms.value_or(model.duration_ms.value_or(kDefaultDurationMs));
  timeline.end = timeline.warmup + to_steps(duration_ms, model.dt_ms);
  return timeline;
}

// A misspelt area should not cost the user a whole run.
void check_script_targets(const std::vector<TimedCommand>& script, const Model& model) {
  for (const TimedCommand& entry : script) {
    const Command command = parse_command(entry.command);
    try {
      if (const auto* stimulus = std::get_if<command::Stimulate>(&command))
        find_targets(model, stimulus->target);
      if (const auto* probe = std::get_if<command::Probe>(&command); probe != nullptr && probe->on)
        find_probed_populations(model, probe->population);
    } catch (const InputError& error) {
      refuse("{}: {}", entry.place, error.what());
    }
  }
}

// All ranks' texts in order of rank, on rank 0.
std::vector<std::string> gather_texts(const std::vector<std::string>& own, const Communicator& world) {
  std::string joined;
  for (const std::string& text : own) joined.append(text.c_str()).push_back('\0');
  const std::vector<char> all = world.gather<char>(joined);
  std::vector<std::string> texts;
  for (size_t at = 0; at < all.size(); at += texts.back().size() + 1) texts.emplace_back(&all[at]);
  return texts;
}

void describe_backends(const Backend& backend, const std::vector<std::string>& notes,
                       const Communicator& world, Report& report) {
  report.backends = gather_texts({backend.name()}, world);
  report.devices = gather_texts({backend.device_name()}, world);
  report.run.backend = backend.name();
  report.run.device = backend.device_name();
  std::set<std::string> seen;
  for (const std::string& note : gather_texts(notes, world)) {
    if (seen.insert(note).second) report.notes.push_back(note);
  }
  std::map<std::string, uint32_t> counts;
  for (const std::string& name : report.backends) ++counts[name];
  if (counts.size() < 2) return;
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} on {}", count, name));
  report.run.backend = "mixed";
  report.notes.push_back("the ranks use different back ends: " + join(parts));
}

// Tells how many synapses all ranks have drawn, a few times a second, until all have built their shares.
// Returns the shortage of memory that has stopped them, if there is one.
template <class Show>
std::string follow_build(Simulator& simulator, MemoryWatch& memory, const Communicator& world,
                         const Show& show) {
  show(0);
  std::string shortage;
  do {
    for (const Stopwatch watch; simulator.still_building() && watch.elapsed() < kProgressSeconds;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      if (shortage = memory.shortage_in_construction(); !shortage.empty()) simulator.cancel_change();
    }
    show(world.sum(cpu::drawn_synapses.load()));
    shortage = world.first_text(shortage);
  } while (shortage.empty() && world.sum<uint32_t>(simulator.still_building() ? 1 : 0) > 0);
  return shortage;
}

// The phases of the rank that took longest.
Construction finish_build(Simulator& simulator, const Communicator& world, const Stopwatch& since_start,
                          double backend_start_s) {
  BuildTimes times;
  on_every_rank(world, [&] { times = simulator.finish_change(); });
  const Construction own{since_start.elapsed() - backend_start_s, times.neurons_s, times.local_synapses_s,
                         times.remote_synapses_s};
  const std::vector<Construction> all = world.all_gather_one(own);
  Construction slowest = std::ranges::max(all, {}, &Construction::drawing_s);
  slowest.total_s = std::ranges::max(all, {}, &Construction::total_s).total_s;
  return slowest;
}

// A resumed run's model may have moved since.
Model load_chosen_model(const RunOptions& options, uint32_t ranks_on_host) try {
  std::optional<uint64_t> limit = options.memory_limit;
  // Every rank reads the whole model, and all at the same time.
  if (!limit && ranks_on_host > 1) limit = resident_bytes() + available_bytes() / ranks_on_host;
  Model model = load_model(options.model, limit);
  if (options.kept_recorded) return model;
  for (const std::string& choice : options.recorded_voltages) record_potentials(model, choice);
  return model;
} catch (const InputError& error) {
  if (!options.resume) throw;
  refuse("{}. To resume with a model that has moved, give its MODEL or --data too", error.what());
}

// `resumption` is null unless the run goes on from a checkpoint.
void run(const RunOptions& options, Communicator& world, Resumption* resumption) {
  const Stopwatch since_start;
  const Communicator host = world.on_this_host();
  const uint32_t cores = count_cores(host);
  const uint32_t threads = options.threads.value_or(default_threads(cores, host.size()));
  world.set_patience(host.size() * threads > cores ? Patience::shared_core() : Patience::own_core());

  Tracer tracer(world);
  std::optional<Network> network;
  std::optional<Simulator> simulator;
  Plan plan;
  Timeline timeline;
  std::vector<std::string> notes;  // on this rank's back end
  on_every_rank(world, [&] {
    if (options.ranks && *options.ranks != world.size()) {
      refuse("--ranks is {}, but this MPI job has {}", *options.ranks, world.size());
    }
    Model model = load_chosen_model(options, host.size());
    if (resumption != nullptr) resumption->fit(model, options);
    network.emplace(std::move(model), options.seed, kernel::select_kernels(options.simd));
    timeline = make_timeline(options, network->model());
    if (resumption != nullptr) resumption->check(*network, options, timeline);
    check_script_targets(options.script, network->model());
    checkpoint_interval(options, network->model());
  });
  // CUDA takes up to seconds to start, whatever the model, so that is no part of the construction.
  const Stopwatch backend_start;
  std::unique_ptr<Backend> backend;
  const BackendChoice choice{options.backend, options.build_on_host, threads,        world.patience(),
                             host.rank(),     host.size(),           mpi_reads_gpu()};
  on_every_rank(world, [&] { backend = make_backend(*network, choice, notes); });
  const double backend_start_s = backend_start.elapsed();
  on_every_rank(world, [&] {
    simulator.emplace(*network, world, std::move(backend), tracer, options.exchange, options.executor);
    plan = {with_pins(*network, first_placement(*network, options.placement, world.size()), options.pins,
                      world.size()),
            options.memory_level, expected_costs(*network)};
  });
  MemoryGuard guard(*network, world, host, *simulator, threads, options.memory_limit);
  if (const std::string shortage = guard.admit(plan); !shortage.empty())
    throw SharedFailure{kExitBadInput, explain_shortage(shortage, plan.level)};

  Report report{describe_run(*network, world.size(), threads, timeline), network->model().notes};
  describe_backends(simulator->backend(), notes, world, report);
  std::ranges::copy(placement_notes(*network, options.placement, plan.placement, world.size()),
                    std::back_inserter(report.notes));
  if (const std::string note = note_on_stored_projections(network->model());
      plan.level == MemoryLevel::procedural && !note.empty()) {
    report.notes.push_back(note);
  }
  report.run.notes = report.notes;
  std::unique_ptr<Monitor::Outputs> outputs;
  on_root(world, [&] {
    outputs = std::make_unique<Monitor::Outputs>(*network, options, timeline, report.run);
    outputs->progress.announce(report.notes, options.listen ? outputs->folder.path().string() : "");
  });

  simulator->begin_change(plan);
  if (resumption != nullptr) {
    resumption->restore(*network, plan.placement, *simulator, outputs.get(), options);
    report.resumed_from_ms = resumption->saved().time_ms;
  }
  const std::string overrun = follow_build(*simulator, guard.watch(), world, [&](uint64_t drawn) {
    if (!outputs) return;
    const ConstructionProgress progress{drawn, report.run.synapses};
    outputs->progress.draw(progress.describe());
    if (options.listen) write_construction(outputs->folder.path(), progress);
  });
  if (outputs) remove_construction(outputs->folder.path());
  if (!overrun.empty()) throw SharedFailure{kExitBadInput, explain_shortage(overrun, plan.level)};
  report.construction = finish_build(*simulator, world, since_start, backend_start_s);
  report.backend_start_s = backend_start_s;
  report.run.synapses = world.sum(simulator->backend().synapses());
  guard.refresh();
  if (outputs) outputs->advisor.set_construction(report.construction.drawing_s());
  Monitor monitor(*network, world, outputs.get(), simulator->now());
  Laboratory laboratory(world, host);
  Controller controller({*network, world, guard, *simulator, monitor, laboratory}, options, timeline);
  if (resumption != nullptr) controller.resume(resumption->saved());
  report.ended_by = controller.run();
  report.peaks = world.all_gather_one(peak_resident_bytes());
  report.levels = guard.levels();

  on_root(world, [&] {
    report.options = options.model;
    report.memory_level = name_of(simulator->plan().level);
    report.exchange = name_of(simulator->exchange_kind());
    report.simd = network->kernels().name;
    report.totals = outputs->tally.totals();
    report.commands = outputs->outcomes;
    outputs->folder.finish(to_json(report));
    outputs->progress.clear();
    std::fputs(summarise(report, outputs->folder.path()).c_str(), stdout);
    std::fflush(stdout);
    const std::string folder = outputs->folder.path().string();
    outputs.reset();
    const std::string cause =
        report.ended_by == "memory" ? fmt::format("not enough memory: {}; ", controller.shortage()) : "";
    if (controller.lost_last_checkpoint())
      fail("{}the run's files are whole, but it ended without its checkpoint", cause);
    if (!cause.empty()) {
      fail(
          "{}the run ended with a checkpoint at {} ms. With more memory, go on with: spikehelm run --resume "
          "{}",
          cause, network->to_ms(simulator->now()), shell_word(folder));
    }
    if (report.ended_by == "signal")
      fmt::print(stderr, "Go on with: spikehelm run --resume {}{}\n", shell_word(folder),
                 options.listen ? " --listen" : "");
  });
}

void run_or_resume(RunOptions options, Communicator& world) {
  if (!options.resume) return run(options, world, nullptr);
  Resumption resumption(options, world);
  on_every_rank(world, [&] { options = resumption.complete(options); });
  run(options, world, &resumption);
}

}  // namespace

int run_rank(const RunOptions& options) {
  catch_checkpoint_signal();
  const MpiSession session;
  Communicator world;
  try {
    run_or_resume(options, world);
    return kExitDone;
  } catch (const SharedFailure& failure) {
    if (world.is_root()) print_error(failure.text);
    return failure.status;
  } catch (const std::exception& error) {
    report_error(error);
    world.abort(kExitFailure);
  }
}

}  // namespace spikehelm
