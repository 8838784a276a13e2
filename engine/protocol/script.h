// Commands with a model time: the value of --at, and the lines of commands.log.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/protocol/outcome.h"

namespace spikehelm {

constexpr std::string_view kCommandLogHeader = "# spikehelm commands 1\n";

struct TimedCommand {
  double time_ms = 0;
  std::string command;
  std::string origin;  // for its outcome
  std::string place;   // where it was written, for messages
};

bool is_stop(const TimedCommand& entry);

// Parses "MS:COMMAND". Throws InputError if either part is malformed.
TimedCommand parse_timed_command(std::string_view text, const std::string& origin, const std::string& place);

// Reads a commands.log, or a file like it written by hand. Lines that start with # are passed over.
std::vector<TimedCommand> read_script(const std::filesystem::path& path);

// A refused command and a rewind are logged as comments, so that repeating the log gives the present line.
std::string log_line(double begun_ms, const Outcome& outcome);

// The lines of a log that come before that time, with those that have no time.
std::string log_before(std::string_view log, double time_ms);

}  // namespace spikehelm
