// The steering grammar, shared by the window, `steer`, `--at` and commands.log.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "engine/steering/settings.h"

namespace spikehelm {

constexpr size_t kMaxCommandBytes = 512;

namespace command {

struct Status {};
struct Pause {};
struct Resume {};
struct Stop {};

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
  enum class Mode { if_worthwhile, force, preview };
  Strategy strategy = Strategy::knapsack;
  Mode mode = Mode::if_worthwhile;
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
                             command::SetExchange>;

// Throws InputError. Whether a target exists is for the engine to say.
Command parse_command(std::string_view text);

// The text that parses back to this command.
std::string to_text(const Command& command);

// Puts a word in double quotes if the grammar would otherwise split or change it.
std::string quote_word(std::string_view word);

}  // namespace spikehelm
