#include "app/cli/run/run_rank.h"

#include "app/cli/run/signals.h"
#include "engine/base/memory.h"
#include "engine/comm/shared_failure.h"
#include "engine/commands/actions.h"
#include "engine/formats/load.h"
#include "engine/model/recording_choice.h"
#include "engine/output/relay/relay_feed.h"
#include "engine/output/run/progress.h"
#include "engine/output/run/report.h"
#include "engine/output/run/resumption.h"

namespace spikehelm {
namespace {

constexpr double kDefaultDurationMs = 1000;

Model load_chosen_model(const RunOptions& options, uint32_t ranks, uint32_t ranks_on_host) try {
  std::optional<uint64_t> limit = options.memory_limit;
  // All ranks of a machine read the model at the same time.
  if (!limit && ranks_on_host > 1) limit = resident_bytes() + available_bytes() / ranks_on_host;
  Model model = load_model(options.model, limit, ranks);
  for (Projection& projection : model.projections) projection.record_weights |= options.record_weights;
  if (options.kept_recorded) return model;
  for (const std::string& choice : options.recorded_voltages) record_potentials(model, choice);
  for (const std::string& choice : options.recorded_variables) record_variables(model, choice);
  return model;
} catch (const InputError& error) {
  if (!options.resume) throw;
  refuse("{}. To resume with a model that has moved, give its MODEL or --data too", error.what());
}

// Throws if the run has not ended as the user wanted.
void tell_how_it_ended(const Summary& summary, const std::filesystem::path& folder, bool listened) {
  std::fputs(summarise(summary, folder).c_str(), stdout);
  std::fflush(stdout);
  if (!summary.fault.empty())
    fail("{}. The run's files hold its results up to {} ms", summary.fault, summary.end_ms);
  const std::string resume = "spikehelm run --resume " + shell_word(folder.string());
  const std::string cause =
      summary.shortage.empty() ? "" : fmt::format("not enough memory: {}; ", summary.shortage);
  if (summary.lost_last_checkpoint)
    fail("{}the run's files are whole, but it ended without its checkpoint", cause);
  if (!cause.empty())
    fail("{}the run ended with a checkpoint at {} ms. With more memory, go on with: {}", cause,
         summary.end_ms, resume);
  if (summary.ended_by == "signal")
    fmt::print(stderr, "Go on with: {}{}\n", resume, listened ? " --listen" : "");
}

void run(RunOptions options, const Communicator& world) {
  std::optional<Resumption> resumption;
  if (options.resume) resumption.emplace(options, world);
  const Stopwatch loading;
  const uint32_t ranks_on_host = world.on_this_host().size();
  Model model;
  on_every_rank(world, [&] {
    if (resumption) options = resumption->complete(options);
    if (options.ranks && *options.ranks != world.size())
      refuse("--ranks is {}, but this MPI job has {}", *options.ranks, world.size());
    model = load_chosen_model(options, world.size(), ranks_on_host);
    if (resumption) resumption->fit(model, options);
  });
  const double loading_s = loading.elapsed();
  if (!options.duration_ms && !options.listen && std::ranges::none_of(options.script, is_stop))
    options.duration_ms = model.duration_ms.value_or(kDefaultDurationMs);
  const auto is_rewind = [](const TimedCommand& entry) { return parse_command(entry.command).is("rewind"); };
  if (!options.listen && std::ranges::none_of(options.script, is_rewind)) options.rewind_bytes = 0;
  options.arguments = model_arguments(options);
  options.actions = commands::actions();
  options.interrupts = &signalled();

  Simulation simulation(std::move(model), options, world);
  if (resumption) resumption->restore(simulation, options);
  RunRecorder recorder(simulation, options);
  Progress progress(simulation.info(), options.show_progress);
  std::optional<RelayFeed> relay;
  simulation.attach(recorder);
  simulation.attach(progress);
  on_root(world, [&] {
    if (options.listen || !options.relay_arguments.empty()) {
      simulation.attach(
          relay.emplace(simulation.info(), recorder.folder().connection_file(), options.relay_arguments));
      simulation.listen_to(*relay);
    }
    progress.announce(options.listen ? recorder.folder().path().string() : "");
  });
  if (resumption) {
    for (std::string& frame : resumption->carry_over(simulation, recorder, options)) {
      if (relay) relay->queue(std::move(frame));
    }
  }

  simulation.build();
  catch_stop_signals();
  simulation.run();
  Summary summary = simulation.finish();
  summary.construction.total_s += loading_s;
  recorder.finish(summary);
  on_root(world, [&] {
    progress.clear();
    tell_how_it_ended(summary, recorder.folder().path(), options.listen);
  });
}

}  // namespace

int run_rank(const RunOptions& options) {
  catch_checkpoint_signal();
  const MpiSession session;
  const Communicator world;
  try {
    run(options, world);
    return kExitDone;
  } catch (const SharedFailure& failure) {
    if (world.is_root()) print_error(failure.what());
    return failure.status;
  } catch (const std::exception& error) {
    report_error(error);
    world.abort(kExitFailure);
  }
}

}  // namespace spikehelm
