// The steering grammar, shared by the window, `steer`, `--at` and commands.log.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/protocol/collective/spec.h"
#include "engine/protocol/outcome.h"
#include "engine/protocol/settings.h"
#include "engine/protocol/verbs.h"

namespace spikehelm {

constexpr size_t kMaxCommandBytes = 512;

// The origin of the rebalances that `balance auto` asks for.
constexpr std::string_view kAutomaticOrigin = "auto";

// The origin and command of the outcome that gives a move's measured gain. It answers no request.
constexpr std::string_view kEngineOrigin = "engine", kRebalanceResult = "rebalance result";

// The same for the outcome that tells of an alarm, and the origin of the pause or stop that follows.
constexpr std::string_view kAlarmRaised = "alarm raised", kAlarmOrigin = "alarm";

// The origins of the checkpoints that no command asked for.
constexpr std::string_view kIntervalOrigin = "interval", kSignalOrigin = "signal";

// The origin of a command from the program that holds the simulation.
constexpr std::string_view kProgramOrigin = "program";

// The origin of each command that `trials` gives.
constexpr std::string_view kTrialsOrigin = "trials";

constexpr size_t kMostProbes = 8, kMostTrials = 10'000;

enum class AlarmAction { mark, pause, stop };

template <>
struct Names<AlarmAction> {
  static constexpr std::string_view what = "action";
  static constexpr std::array all = {"mark", "pause", "stop"};
};

// A command that fits its verb's schema. Arguments are asked for by name, and defaults are filled in.
class Command {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  Command(const Verb& verb, Values values) : verb_(&verb), values_(std::move(values)) {}

  const Verb& verb() const { return *verb_; }
  bool is(std::string_view verb) const { return verb_->name == verb; }
  const Values& values() const { return values_; }
  bool has(std::string_view name) const { return values_.contains(name); }

  // An argument that is absent reads as empty text, or as 0.
  std::string text(std::string_view name) const { return has(name) ? values_.find(name)->second : ""; }
  double number(std::string_view name) const { return parse_number(text(name)).value_or(0); }
  uint64_t whole_number(std::string_view name) const { return has(name) ? std::stoull(text(name)) : 0; }

  template <class Enum>
  Enum choice(std::string_view name) const {
    return parse_name<Enum>(text(name));
  }

 private:
  const Verb* verb_;
  Values values_;
};

// Throws InputError. Whether a target exists is for the engine to say.
Command parse_command(std::string_view text);

// Empty if it was refused, or if it is not in this version's grammar, as in a later version's recording.
std::optional<Command> applied_command(const Outcome& outcome);

// Whether it is one of the commands that change the spikes, and so a part of the experiment.
bool changes_spikes(const Command& command);

// Puts a word in double quotes if the grammar would otherwise split or change it.
std::string quote_word(std::string_view word);

// The settings that outlast their command, as plain values.
namespace command {

// Either a current, or Poisson spikes of one weight, into every neuron of an area or a population.
struct Stimulate {
  std::string target;
  double duration_ms = 200;
  double current_pa = 0;
  double rate_hz = 0;
  double weight = 0;
  double frequency_hz = 0;          // if it is not 0, the current is a sine of that amplitude
  double x = 0, y = 0, radius = 0;  // if the radius is not 0, the current goes only into that spot of a sheet
  std::optional<uint32_t> receptor;  // the port that takes the train, if it is not the neurons' first
};

// One PARAM=VALUE of `set`.
struct Assignment {
  std::string parameter;
  std::optional<double> value;  // empty for `model`, which gives each neuron the model's value again
};

struct Balance {
  bool automatic = false;
  Strategy strategy = Strategy::knapsack;
  double interval_ms = 50;  // of model time, between checks
  double threshold = 1.1;   // the factor by which a move must shorten the busiest rank's time
};

struct Alarm {
  double rate_hz = 0;  // of any one area; 0 switches the alarm off
  AlarmAction action = AlarmAction::mark;
  double window_ms = 20;
};

}  // namespace command

command::Stimulate stimulus_of(const Command& command);
std::vector<command::Assignment> assignments_of(const Command& command);
command::Balance balance_of(const Command& command);
command::Alarm alarm_of(const Command& command);
CollectiveSpec collective_of(const Command& command);

// The commands that give these values.
std::string to_text(const command::Stimulate& stimulus);
std::string to_text(const command::Balance& balance);
std::string to_text(const command::Alarm& alarm);
std::string to_text(const CollectiveSpec& spec);

}  // namespace spikehelm
