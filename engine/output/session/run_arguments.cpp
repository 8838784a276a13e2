#include "engine/output/session/run_arguments.h"

#include <bit>

#include "engine/output/session/model_options.h"
#include "engine/protocol/help/steering_help.h"

namespace spikehelm::cli {
namespace {

constexpr double kLongestMs = 1e12;

Pin pin_from(Text text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) refuse("expected AREA=RANK, as in V1=0, not {}", in_quotes(text));
  return {text.substr(0, equals),
          static_cast<uint32_t>(whole_number_from(text.substr(equals + 1), 0, 1 << 20))};
}

std::vector<Option> engine_options(RunOptions& run) {
  return {
      whole_option("--seed", "S", "Sets the connections, the initial state and the noise (default 1)",
                   run.seed, 0, UINT64_MAX),
      number_option("--warmup", "MS", "Model time that comes first and is left out of rates and timings",
                    run.warmup_ms, 0, kLongestMs),
      number_option("--duration", "MS",
                    "Model time after the warm-up (default 1000; with --listen, until 'stop')",
                    run.duration_ms, 0, kLongestMs),
      whole_option("--ranks", "R", "MPI ranks (default 1)", run.ranks, 1, 1 << 20),
      whole_option("--threads", "T", "Threads in each rank (default: the cores, shared among the ranks)",
                   run.threads, 1, 1024),
      listed_option("--backend", "B", "What computes", {"auto", "cpu", "cuda"}, "auto",
                    [&](Text text) { run.backend = parse_name<BackendKind>(text); }),
      choice_option("--build-on", "WHERE", "Where a GPU's synapses are drawn", {"device", "host"}, "device",
                    [&](Text where) { run.build_on_host = where == "host"; }),
      listed_option("--simd", "SET", "The CPU's instructions", {"auto", "scalar", "sse4", "avx2", "avx512"},
                    "auto", [&](Text text) { run.simd = text; }),
      enum_option<MemoryLevel>("--memory-level", "L", "How synapses are stored", run.memory_level,
                               run.memory_level),
      {"--memory-limit", "SIZE", "For each rank's host and device, as in 512MiB (default: what is free)",
       [&](Text text) { run.memory_limit = size_from(text); }},
      enum_option<ExchangeKind>("--exchange", "E", "How spikes travel", run.exchange, run.exchange),
      enum_option<ExecutorKind>("--executor", "E", "The order of a rank's work", run.executor, run.executor),
      enum_option<PlacementKind>("--placement", "P", "Where tiles start", run.placement, run.placement),
      repeated_option("--place", "AREA=RANK", "Starts a whole area on that rank instead",
                      [&](Text text) { run.pins.push_back(pin_from(text)); }),
      largest_tile_option(run.largest_tile),
      choice_option("--balance", "B", "Moves tiles whenever that pays", {"off", "auto"}, "off",
                    [&](Text mode) { run.balance.automatic = mode == "auto"; }),
  };
}

std::vector<Option> steering_options(RunOptions& run) {
  Option at = repeated_option("--at", "MS:COMMAND", "A steering command at a model time", [&](Text text) {
    run.script.push_back(parse_timed_command(text, "--at", "--at " + in_quotes(text)));
  });
  at.complete = complete_timed_command;
  return {
      {"--commands", "FILE", "Repeats the commands.log of an earlier run",
       [&](Text text) { run.script = read_script(text); }},
      at,
      flag("--listen", "Lets 'spikehelm view' and 'spikehelm steer' attach", run.listen),
      {"--rewind-memory", "SIZE", "For each rank's snapshots, which make 'rewind' quick (default 256MiB)",
       [&](Text text) { run.rewind_bytes = text == "0" ? 0 : size_from(text); }},
      flag("--paused", "Builds the network, then waits for 'resume'", run.paused),
  };
}

std::vector<Option> output_options(RunOptions& run) {
  return {
      choice_option("--record", "WHAT", "What is written", {"spikes", "none"}, "spikes",
                    [&](Text what) { run.record_spikes = what == "spikes"; }),
      repeated_option("--record-voltage", "POPULATION:INDICES",
                      "Writes membrane potentials, as in L4E:0-9,20",
                      [&](Text text) { run.recorded_voltages.push_back(text); }),
      repeated_option("--record-variable", "POPULATION:NAMES",
                      "Writes other state variables of those neurons too, as in L4E:I_syn",
                      [&](Text text) { run.recorded_variables.push_back(text); }),
      flag("--record-weights", "Saves the weights of all projections when the run ends", run.record_weights),
      text_option("--out", "DIR", "The run folder (default: a new one under runs/)", run.out),
      flag("--force", "Replaces an earlier run in that folder", run.force),
  };
}

std::vector<Option> checkpoint_options(RunOptions& run) {
  return {
      number_option("--checkpoint-every", "MS", "Writes a checkpoint at this interval of model time",
                    run.checkpoint_every_ms, 0, kLongestMs),
      number_option("--checkpoint-minutes", "M", "Writes a checkpoint at this interval of wall time",
                    run.checkpoint_minutes, 0, 1e6),
      text_option("--resume", "DIR",
                  "Goes on from that run's newest checkpoint, or from one given by name; needs no MODEL",
                  run.resume),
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

Option largest_tile_option(std::optional<uint32_t>& largest) {
  return listed_option("--largest-tile", "N",
                       "Splits tiles to at most this many neurons, which changes no spike",
                       {"auto", "64", "128", "256", "512", "1024", "2048", "4096"}, "auto", [&](Text text) {
                         largest.reset();
                         if (text == "auto") return;
                         largest = whole_number_from(text, kSmallestSplit, kNoSplit);
                         if (!std::has_single_bit(*largest)) refuse("expected a power of two, not {}", text);
                       });
}

Usage run_usage(RunOptions& run, RelayChoices& relay, Words words) {
  Usage usage{"spikehelm run", "Runs a model with no window.", model_options(run.model)};
  for (const auto& part : {engine_options(run), steering_options(run), output_options(run),
                           checkpoint_options(run), relay.options()})
    usage.add(part);
  usage.options[0].optional =
      std::ranges::any_of(words, [](Text word) { return word.starts_with("--resume"); });
  note_which_are_given(usage, run);
  return usage;
}

void complete_run_options(RunOptions& run, const RelayChoices& relay, bool dry_run) {
  run.relay_arguments = relay.arguments(run.listen, dry_run, std::filesystem::exists(run.relay_program));
  if (dry_run) return;
  std::ranges::stable_sort(run.script, {}, &TimedCommand::time_ms);
  if (run.paused && !run.listen) refuse("--paused needs --listen, or nothing could resume the run");
  if (run.listen && !std::filesystem::exists(run.relay_program)) {
    refuse(
        "--listen needs spikehelm-relay, which is not installed with the engine alone; 'spikehelm doctor' "
        "says how to get it");
  }
}

}  // namespace spikehelm::cli
