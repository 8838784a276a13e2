#pragma once

#include <cstdint>
#include <string>

#include "engine/base/fields.h"

namespace spikehelm {

// Command text on its way to the engine.
struct Request {
  std::string origin;   // who asks; the relay makes it unique for each peer
  uint64_t ticket = 0;  // the sender's own number, returned in the outcome
  std::string command;

  SPIKEHELM_FIELDS(origin, ticket, command)
};

// The engine's answer to one command.
struct Outcome {
  std::string origin;
  uint64_t ticket = 0;
  std::string command;
  double time_ms = 0;  // the model time at which all ranks acted
  bool applied = false;
  std::string reason;          // why it was refused
  std::string details = "{}";  // a JSON object with what this kind of command adds (docs/steering.md)

  SPIKEHELM_FIELDS(origin, ticket, command, time_ms, applied, reason, details)
};

// One JSON object on one line, as `steer` prints it and the report lists it.
std::string to_json(const Outcome& outcome);

}  // namespace spikehelm
