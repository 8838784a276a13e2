// The steering grammar, shared by the window, `steer`, `--at` and commands.log.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "engine/protocol/collective/spec.h"
#include "engine/protocol/settings.h"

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

constexpr size_t kMostProbes = 8;

enum class AlarmAction { mark, pause, stop };

template <>
struct Names<AlarmAction> {
  static constexpr std::string_view what = "action";
  static constexpr std::array all = {"mark", "pause", "stop"};
};

namespace command {

struct Status {};
struct Pause {};
struct Resume {};
struct Stop {};
struct Diagnose {};
struct Trace {};
struct PingPong {};
struct Checkpoint {};

struct RunCollective {
  CollectiveSpec spec;
};

struct Step {
  double duration_ms = 0;
};

// The most model time per wall time: 1 is real time. Empty means as fast as possible.
struct Speed {
  std::optional<double> factor;
};

// Either a current, or Poisson spikes of one weight, into every neuron of an area or a population.
struct Stimulate {
  std::string target;
  double duration_ms = 0;
  double current_pa = 0;
  double rate_hz = 0;
  double weight = 0;
};

struct Rebalance {
  enum class Mode { if_worthwhile, force, preview, undo };
  Strategy strategy = Strategy::knapsack;
  Mode mode = Mode::if_worthwhile;
};

struct Balance {
  bool automatic = false;
  Strategy strategy = Strategy::knapsack;
  double interval_ms = 50;  // of model time, between checks
  double threshold = 1.1;   // the factor by which a move must shorten the busiest rank's time
};

// Starts or stops sending one neuron's membrane potential to the viewers. With no population, it stops all.
struct Probe {
  std::string population;
  uint64_t id = 0;  // as in the model's own files
  bool on = false;
};

struct Alarm {
  double rate_hz = 0;  // of any one area; 0 switches the alarm off
  AlarmAction action = AlarmAction::mark;
  double window_ms = 20;
};

struct SetCost {
  CostSource source = CostSource::timer;
};

struct SlowRank {
  uint32_t rank = 0;
  double factor = 1;
};

struct SetMemoryLevel {
  MemoryLevel level = MemoryLevel::starts;
};

struct SetExchange {
  ExchangeKind kind = ExchangeKind::p2p;
};

}  // namespace command

using Command = std::variant<command::Status, command::Pause, command::Resume, command::Stop, command::Step,
                             command::Speed, command::Stimulate, command::Rebalance, command::SetMemoryLevel,
                             command::SetExchange, command::Balance, command::SetCost, command::SlowRank,
                             command::Diagnose, command::Trace, command::RunCollective, command::PingPong,
                             command::Probe, command::Alarm, command::Checkpoint>;

// Throws InputError. Whether a target exists is for the engine to say.
Command parse_command(std::string_view text);

// The text that parses back to this command.
std::string to_text(const Command& command);

// Puts a word in double quotes if the grammar would otherwise split or change it.
std::string quote_word(std::string_view word);

}  // namespace spikehelm
