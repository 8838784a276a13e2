#include "app/cli/commands.h"
#include "app/cli/launcher.h"
#include "app/cli/run/dry_run.h"
#include "app/cli/run/run_rank.h"
#include "engine/base/arguments/options.h"
#include "engine/base/files.h"
#include "engine/output/session/run_arguments.h"

namespace spikehelm::cli {

int run_command(Words words) {
  RunOptions options;
  options.relay_program = sibling_program("spikehelm-relay");
  RelayChoices relay;
  Usage usage = run_usage(options, relay, words);
  bool dry = false, as_json = false;
  usage.add({flag("--dry-run", "Builds and measures one rank's share of the job, and runs no step", dry),
             flag("--json", "Prints a dry run's results as JSON", as_json)});
  if (!parse_arguments(usage, words)) return kExitDone;
  complete_run_options(options, relay, dry);
  if (as_json && !dry) refuse("--json is for --dry-run; a run writes report.json in its folder");
  if (dry) {
    if (options.listen || options.paused || !options.script.empty())
      refuse("--dry-run runs no step, so it takes no --listen, --paused, --at or --commands");
    if (options.resume) refuse("--dry-run takes a MODEL, and no --resume");
    if (!options.pins.empty()) refuse("--dry-run takes a --placement, but no --place");
    dry_run(options, as_json);
    return kExitDone;
  }

  options.show_progress = started_on_terminal();
  if (!inside_mpi_job()) {
    if (options.ranks.value_or(1) > 1) return launch_ranks(*options.ranks, "run", words);
    prepare_lone_rank();
  }
  return run_rank(options);
}

}  // namespace spikehelm::cli
