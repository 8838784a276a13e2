#include "app/cli/run/run_rank.h"

#include "app/cli/run/signals.h"
#include "engine/comm/shared_failure.h"
#include "engine/output/run/progress.h"
#include "engine/output/run/report.h"
#include "engine/output/session/run_session.h"

namespace spikehelm {
namespace {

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
  options.interrupts = &signalled();
  RunSession session(options, world, RunSession::Caller::command_line);
  Simulation& simulation = session.simulation();
  Progress progress(simulation.info(), options.show_progress);
  simulation.attach(progress);
  on_root(world, [&] { progress.announce(session.listening_in()); });

  simulation.build();
  catch_stop_signals();
  simulation.run();
  const Summary summary = session.finish();
  on_root(world, [&] {
    progress.clear();
    tell_how_it_ended(summary, session.recorder()->folder().path(), options.listen);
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
