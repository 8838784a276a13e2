#include <unistd.h>

#include <algorithm>
#include <limits>

#include "app/cli/commands.h"
#include "app/cli/launcher.h"
#include "app/cli/model_arguments.h"
#include "app/cli/relay_options.h"
#include "app/cli/run/dry_run.h"
#include "app/cli/run/run_rank.h"
#include "engine/base/files.h"

namespace spikehelm::cli {
namespace {

using Text = const std::string&;

constexpr double kLongestMs = 1e12;

size_t choice_from(Text text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, to_lower(text));
  if (found == choices.end()) refuse("unknown value {}; {}", in_quotes(text), suggest(text, choices));
  return found - choices.begin();
}

Pin pin_from(Text text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) refuse("expected AREA=RANK, as in V1=0, not {}", in_quotes(text));
  return {text.substr(0, equals),
          static_cast<uint32_t>(whole_number_from(text.substr(equals + 1), 0, 1 << 20))};
}

std::vector<Option> engine_arguments(RunOptions& run) {
  return {
      {"--seed", "S", "Sets the connections, the initial state and the noise (default 1)",
       [&](Text text) { run.seed = whole_number_from(text, 0, std::numeric_limits<uint64_t>::max()); }},
      {"--warmup", "MS", "Model time that comes first and is left out of rates and timings",
       [&](Text text) { run.warmup_ms = number_from(text, 0, kLongestMs); }},
      {"--duration", "MS", "Model time after the warm-up (default 1000; with --listen, until 'stop')",
       [&](Text text) { run.duration_ms = number_from(text, 0, kLongestMs); }},
      {"--ranks", "R", "MPI ranks (default 1)",
       [&](Text text) { run.ranks = whole_number_from(text, 1, 1 << 20); }},
      {"--threads", "T", "Threads in each rank (default: the cores, shared among the ranks)",
       [&](Text text) { run.threads = whole_number_from(text, 1, 1024); }},
      {"--backend", "B", "auto (default), cpu or cuda",
       [&](Text text) { run.backend = parse_name<BackendKind>(text); }},
      {"--build-on", "WHERE", "Where a GPU's synapses are drawn: device (default) or, for comparison, host",
       [&](Text text) {
         run.build_on_host = choice_from(text, {"device", "host"}) == 1;
       }},
      {"--simd", "SET", "auto, scalar, sse4 or avx2", [&](Text text) { run.simd = text; }},
      {"--memory-level", "L", "0, 1, 2 (default), 3 or procedural",
       [&](Text text) { run.memory_level = parse_name<MemoryLevel>(text); }},
      {"--memory-limit", "SIZE", "For each rank's host and device, as in 512MiB (default: what is free)",
       [&](Text text) { run.memory_limit = size_from(text); }},
      {"--exchange", "E", "p2p (default), allgather, alltoall, ring, recursive-doubling or bruck",
       [&](Text text) { run.exchange = parse_name<ExchangeKind>(text); }},
      {"--executor", "E", "out-of-order (default), or in-order as a reference",
       [&](Text text) { run.executor = parse_name<ExecutorKind>(text); }},
      {"--placement", "P", "area, round-robin or balanced (default)",
       [&](Text text) { run.placement = parse_name<PlacementKind>(text); }},
      {"--place", "AREA=RANK", "Starts a whole area on that rank instead; repeatable",
       [&](Text text) { run.pins.push_back(pin_from(text)); }, true},
      {"--balance", "B", "off (default), or auto to move tiles whenever that pays",
       [&](Text text) {
         run.balance.automatic = choice_from(text, {"off", "auto"}) == 1;
       }},
  };
}

std::vector<Option> steering_arguments(RunOptions& run) {
  return {
      {"--commands", "FILE", "Repeats the commands.log of an earlier run",
       [&](Text text) { run.script = read_script(text); }},
      {"--at", "MS:COMMAND", "A steering command at a model time; repeatable",
       [&](Text text) { run.script.push_back(parse_timed_command(text, "--at", "--at " + in_quotes(text))); },
       true},
      {"--listen", "", "Lets 'spikehelm view' and 'spikehelm steer' attach",
       [&](Text) { run.listen = true; }},
      {"--paused", "", "Builds the network, then waits for 'resume'", [&](Text) { run.paused = true; }},
  };
}

std::vector<Option> output_arguments(RunOptions& run) {
  return {
      {"--record", "WHAT", "spikes (default) or none",
       [&](Text text) {
         run.record_spikes = choice_from(text, {"spikes", "none"}) == 0;
       }},
      {"--record-voltage", "POPULATION:INDICES", "Writes membrane potentials, as in L4E:0-9,20; repeatable",
       [&](Text text) { run.recorded_voltages.push_back(text); }, true},
      {"--out", "DIR", "The run folder (default: a new one under runs/)", [&](Text text) { run.out = text; }},
      {"--force", "", "Replaces an earlier run in that folder", [&](Text) { run.force = true; }},
  };
}

std::vector<Option> checkpoint_arguments(RunOptions& run) {
  return {
      {"--checkpoint-every", "MS", "Writes a checkpoint at this interval of model time",
       [&](Text text) { run.checkpoint_every_ms = number_from(text, 0, kLongestMs); }},
      {"--checkpoint-minutes", "M", "Writes a checkpoint at this interval of wall time",
       [&](Text text) { run.checkpoint_minutes = number_from(text, 0, 1e6); }},
      {"--resume", "DIR",
       "Goes on from that run's newest checkpoint, or from one given by name; needs no MODEL",
       [&](Text text) { run.resume = text; }},
  };
}

void note_which_are_given(Usage& usage, RunOptions& run) {
  for (Option& option : usage.options) {
    option.take = [&run, name = option.name, take = option.take](Text text) {
      run.given.insert(name);
      take(text);
    };
  }
}

}  // namespace

int run_command(Words words) {
  RunOptions options;
  Usage usage{"run", "Runs a model with no window.", model_arguments(options.model)};
  for (const auto& part : {engine_arguments(options), steering_arguments(options), output_arguments(options),
                           checkpoint_arguments(options)}) {
    usage.options.insert(usage.options.end(), part.begin(), part.end());
  }
  RelayChoices relay;
  relay.add_to(usage.options);
  bool dry = false, as_json = false;
  usage.options.push_back({"--dry-run", "",
                           "Builds and measures one rank's share of the job, and runs no step",
                           [&](Text) { dry = true; }});
  usage.options.push_back(
      {"--json", "", "Prints a dry run's results as JSON", [&](Text) { as_json = true; }});
  usage.options[0].optional =
      std::ranges::any_of(words, [](Text word) { return word.starts_with("--resume"); });
  note_which_are_given(usage, options);
  if (!parse_arguments(usage, words)) return kExitDone;
  options.relay_arguments = relay.arguments(options.listen, dry);
  if (as_json && !dry) refuse("--json is for --dry-run; a run writes report.json in its folder");
  if (dry) {
    if (options.listen || options.paused || !options.script.empty())
      refuse("--dry-run runs no step, so it takes no --listen, --paused, --at or --commands");
    if (options.resume) refuse("--dry-run takes a MODEL, and no --resume");
    if (!options.pins.empty()) refuse("--dry-run takes a --placement, but no --place");
    dry_run(options, as_json);
    return kExitDone;
  }
  std::ranges::stable_sort(options.script, {}, &TimedCommand::time_ms);
  if (options.paused && !options.listen) refuse("--paused needs --listen, or nothing could resume the run");
  if (options.listen && !std::filesystem::exists(sibling_program("spikehelm-relay"))) {
    refuse(
        "--listen needs spikehelm-relay, which is not installed with the engine alone; 'spikehelm doctor' "
        "says how to get it");
  }

  options.show_progress = started_on_terminal();
  if (!inside_mpi_job()) {
    if (options.ranks.value_or(1) > 1) return launch_ranks(*options.ranks, "run", words);
    prepare_lone_rank();
  }
  return run_rank(options);
}

}  // namespace spikehelm::cli
