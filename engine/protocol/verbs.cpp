#include "engine/protocol/verbs.h"

#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

using Type = Argument::Type;

constexpr double kMostAmplitude = 1e9, kMostRateHz = 1e7, kLastRank = 1e6, kLastId = 0x1p64;
constexpr double kLargestFactor = 1e6, kFarthest = 1e15, kLastPort = 1e6;

Argument keyword(const char* name) { return {name}; }
Argument target() { return {"target", Type::target, "TARGET"}; }
Argument source(const char* name, const char* placeholder) { return {name, Type::source, placeholder}; }
Argument population() { return {"population", Type::population, "POPULATION"}; }
Argument variable() { return {"variable", Type::name, "NAME"}; }

Argument number(const char* name, const char* placeholder, double low, double high) {
  return {name, Type::number, placeholder, low, high};
}

Argument whole_number(const char* name, const char* placeholder, double low, double high) {
  return {name, Type::whole_number, placeholder, low, high};
}

Argument milliseconds(const char* name) { return number(name, "MS", 1e-6, 1e12); }

template <class Enum>
Argument choice(const char* name) {
  const auto& all = Names<Enum>::all;
  return {name, Type::choice, std::string(Names<Enum>::what), 0, 0, {all.begin(), all.end()}};
}

Argument keyed(Argument argument) {
  argument.keyed = true;
  return argument;
}

Argument optional(Argument argument, const std::string& default_value = "") {
  argument.optional = true;
  argument.default_value = default_value;
  return argument;
}

Argument option(Argument argument, auto default_value) {
  if constexpr (std::is_enum_v<decltype(default_value)>) {
    return optional(keyed(std::move(argument)), name_of(default_value));
  } else {
    return optional(keyed(std::move(argument)), fmt::format("{}", default_value));
  }
}

void check_trial(const Command& trials) {
  const Command each = parse_command(trials.text("command"));
  if (!changes_spikes(each) || each.is("trials") || each.is("cancel"))
    refuse("a trial is one of stimulate, set, scale, drive and silence, not {}", each.verb().name);
}

std::vector<Verb> make_verbs() {
  const command::Alarm alarm;
  const command::Balance balance;
  const CollectiveSpec collective;
  const Argument bytes = option(whole_number("bytes", "B", 1, kMostBlockBytes), collective.bytes);
  const Argument segments = option(whole_number("segments", "S", 1, kMostSegments), collective.segments);
  const Argument strategy = optional(choice<Strategy>("strategy"), name_of(balance.strategy));
  const Argument duration = option(milliseconds("duration"), command::Stimulate().duration_ms);
  const Argument current = keyed(number("current", "PA", -kMostAmplitude, kMostAmplitude));
  const Argument frequency = optional(keyed(number("frequency", "HZ", 1e-6, kMostRateHz)));
  const Argument factor = number("factor", "FACTOR", 0, kLargestFactor);
  return {
      {"status",
       "Gives the state of the run",
       {{}},
       {"paused", "spikes", "spike_digest", "rss_bytes", "ranks", "memory_level", "exchange", "load_balance",
        "balancing", "cost_source", "snapshots", "snapshot_bytes", "snapshot_s"}},
      {"pause", "Holds the simulation"},
      {"resume", "Lets a paused simulation go on"},
      {"stop", "Ends the run"},
      {"checkpoint", "Writes a checkpoint", {{}}, {"file", "bytes", "stall_s"}},
      {"step", "Runs that long, then pauses", {{milliseconds("duration")}}},
      {"speed",
       "Limits model time per wall time; 1 is real time",
       {{number("factor", "FACTOR", 1e-4, 1e9)}, {keyword("max")}}},
      {"stimulate",
       "Gives each neuron of an area, a population or a spot a current, a sine, or a Poisson train of its "
       "own",
       {{target(), current, duration, frequency},
        {target(), keyed(number("rate", "HZ", 0, kMostRateHz)),
         keyed(number("weight", "W", -kMostAmplitude, kMostAmplitude)), duration,
         optional(keyed(whole_number("receptor_type", "PORT", 0, kLastPort)))},
        {target(), current, duration, frequency, keyed(number("x", "X", -kFarthest, kFarthest)),
         keyed(number("y", "Y", -kFarthest, kFarthest)),
         keyed(number("radius", "R", 1 / kFarthest, kFarthest))}}},
      {"set",
       "Gives parameters or state variables of the neurons a value, or with 'model' the model's again",
       {{target(), {"values", Type::assignments, "PARAM=VALUE ..."}}},
       {"stall_s"}},
      {"scale",
       "Makes the weights from the source to the target so many times the model's",
       {{source("source", "SOURCE"), target(), factor}},
       {"stall_s"}},
      {"drive",
       "Makes the rates of the target's Poisson input so many times the model's",
       {{target(), factor}},
       {"stall_s"}},
      {"silence",
       "Keeps the neurons from emitting spikes, for that long or until 'off'",
       {{source("target", "TARGET"), optional(keyed(milliseconds("duration")))},
        {source("target", "TARGET"), keyword("off")}}},
      {"cancel",
       "Ends running stimuli, and the trials still to come",
       {{optional(source("target", "TARGET"))}},
       {"stimuli", "trials"}},
      {"trials",
       "Gives a command so many times, the first at once",
       {{whole_number("count", "N", 1, kMostTrials),
         keyed(milliseconds("every")),
         {"command", Type::command, "COMMAND"}}},
       {"trial_set"},
       check_trial},
      {"rewind",
       "Returns to that model time, and keeps what came after as a branch",
       {{number("time", "MS", 0, 1e12)}},
       {"branch", "folder", "from_ms", "undone", "stall_s"}},
      {"probe",
       "Starts or stops sending a neuron's membrane potential, or another of its variables, to the viewers",
       {{population(), whole_number("id", "ID", 0, kLastId), optional(keyed(variable())),
         optional(keyword("off"))},
        {keyword("off")}}},
      {"alarm",
       "Acts when an area fires faster than the given rate",
       {{keyed(number("rate", "HZ", 1e-3, kMostRateHz)), option(choice<AlarmAction>("action"), alarm.action),
         option(milliseconds("window"), alarm.window_ms)},
        {keyword("off")}}},
      {"rebalance",
       "Moves tiles from busy ranks to idle ones, or back",
       {{strategy, optional({"mode", Type::choice, "mode", 0, 0, {"preview", "force"}})}, {keyword("undo")}},
       {"strategy", "tiles_moved", "tiles_to_move", "bytes_to_move", "efficiency_before",
        "efficiency_predicted", "speedup_ceiling", "speedup_predicted", "break_even_s", "stall_s"}},
      {"balance",
       "Rebalances whenever that pays",
       {{keyword("auto"), strategy, option(milliseconds("interval"), balance.interval_ms),
         option(number("threshold", "X", 1, 1000), balance.threshold)},
        {keyword("off")}}},
      {"diagnose",
       "Says what limits the run, now or between two times",
       {{optional(keyed(number("from", "MS", 0, 1e12))), optional(keyed(number("to", "MS", 0, 1e12)))}},
       {"diagnosis", "cause", "rebalancing_helps", "load_balance", "communication_efficiency",
        "serialisation_efficiency", "transfer_efficiency", "speedup_predicted", "late_senders", "off_cpu",
        "parallel_efficiency", "steadiness", "slowest_rank", "areas", "all_areas", "wall_s", "ranks",
        "cost_source", "cost_sources"}},
      {"cost", "Chooses how the tiles' costs are measured", {{choice<CostSource>("source")}}},
      {"slow-rank",
       "Makes a rank's work take so many times as long",
       {{whole_number("rank", "RANK", 0, kLastRank), number("factor", "FACTOR", 1, 100)}}},
      {"trace",
       "Shows the instructions of the next few exchanges of spikes, or those of a recent time",
       {{optional(keyed(number("at", "MS", 0, 1e12)))}}},
      {"memory-level", "Switches the memory level", {{choice<MemoryLevel>("level")}}, {"stall_s"}},
      {"exchange", "Switches the way in which ranks exchange spikes", {{choice<ExchangeKind>("kind")}}},
      {"collective",
       "Runs a collective on the engine's ranks, while the simulation waits",
       {{choice<Collective>("name"), keyed(choice<Algorithm>("algorithm")),
         option(whole_number("root", "R", 0, kLastRank), collective.root), bytes,
         option(choice<Operator>("operator"), collective.op), segments}},
       {"collective",      "algorithm",
        "ranks",           "root",
        "bytes",           "operator",
        "segments",        "matches_mpi",
        "first_element",   "rounds",
        "messages",        "total_bytes",
        "message_list",    "measured_s",
        "mpi_s",           "predicted_s",
        "latency_s",       "bandwidth_bytes_per_s",
        "crossover_bytes", "oversubscribed"},
       [](const Command& command) { check_algorithm(collective_of(command)); }},
      {"ping-pong",
       "Measures what a message costs",
       {{}},
       {"latency_s", "bandwidth_bytes_per_s", "crossover_bytes", "oversubscribed", "samples"}},
      {"crossover",
       "Times all algorithms of a collective against the size and the number of ranks",
       {{choice<Collective>("name"), bytes, segments}},
       {"collective", "ranks", "bytes", "by_bytes", "by_ranks", "latency_s", "bandwidth_bytes_per_s",
        "crossover_bytes", "oversubscribed"}},
      {"send-first",
       "Finds out whether a ring in which all ranks send before they receive would deadlock",
       {{bytes}},
       {"ranks", "bytes", "completed", "deadlocks", "eager_limit_bytes"}},
      {"speedup",
       "Times a job with a serial part on more and more ranks, at a fixed size and a growing one",
       {{option(number("serial", "FRACTION", 0, 1), 0.2)}},
       {"ranks", "serial", "fixed", "scaled", "amdahl", "gustafson", "samples"}},
  };
}

std::string describe(const Argument& argument) {
  std::string text = argument.type == Type::keyword  ? argument.name
                     : argument.type == Type::choice ? join(argument.choices, "|")
                                                     : argument.placeholder;
  if (argument.keyed) text = fmt::format("{}={}", argument.name, text);
  return argument.optional ? fmt::format("[{}]", text) : text;
}

}  // namespace

std::vector<std::string> Verb::usage() const {
  std::vector<std::string> lines;
  for (const Form& form : forms) {
    std::string& line = lines.emplace_back(name);
    for (const Argument& argument : form) line += fmt::format(" {}", describe(argument));
  }
  return lines;
}

const Argument& Verb::argument(std::string_view argument_name) const {
  for (const Form& form : forms) {
    const auto found = std::ranges::find(form, argument_name, &Argument::name);
    if (found != form.end()) return *found;
  }
  fail("the command {} has no argument {}", name, argument_name);
}

const std::vector<Verb>& verbs() {
  static const std::vector<Verb> kVerbs = make_verbs();
  return kVerbs;
}

const Verb& find_verb(std::string_view name) {
  const auto found = std::ranges::find(verbs(), to_lower(name), &Verb::name);
  if (found != verbs().end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(verbs(), std::back_inserter(names), &Verb::name);
  refuse("unknown command {}; {}", in_quotes(name), suggest(name, names));
}

}  // namespace spikehelm
