// Says what limits a run of the engine or of a watched program, from its frames alone.
#pragma once

#include <cmath>
#include <filesystem>

#include "engine/base/names.h"
#include "engine/protocol/command.h"
#include "engine/protocol/details.h"
#include "engine/protocol/span_load.h"

namespace spikehelm {

// A running engine knows why its load is uneven, and names one of the three causes after `imbalance` instead.
enum class Cause {
  unknown,
  none,
  imbalance,
  hot_area,
  slow_rank,
  placement,
  alternating,
  late_sender,
  communication,
  descheduled,
  oversubscribed,
  deadlock
};

template <>
struct Names<Cause> {
  static constexpr std::string_view what = "cause";
  static constexpr std::array all = {"unknown",       "none",        "imbalance",      "hot-area",
                                     "slow-rank",     "placement",   "alternating",    "late-sender",
                                     "communication", "descheduled", "oversubscribed", "deadlock"};
};

struct Diagnosis {
  Cause cause = Cause::unknown;
  std::string sentence;
  Efficiency efficiency;
  uint32_t slowest_rank = 0;  // the one that the cause names, or else the busiest
  double speedup = NAN;       // that an even load would give, if that can be predicted
};

Diagnosis diagnose(const RunInfo& run, const SpanLoad& load);

// The frames between two times of a run folder's recording. Throws InputError.
SpanLoad read_load(const std::filesystem::path& folder, double from_ms, double to_ms, RunInfo& run);

// Throws InputError if `diagnose` has times, which only the reader of a recording can serve.
void refuse_span(const Command& diagnose);

// As in "the machine is oversubscribed, with 32 ranks on 2 cores". It is empty if every node has a core for
// each of its threads.
std::string describe_oversubscription(const RunInfo& run);

std::string percent(double share);

// The keys of `diagnose` that all runs have.
void describe(const Diagnosis& found, const SpanLoad& load, Details& details);

// Puts the diagnosis into a frame.
void describe(const Diagnosis& found, Frame& frame);

}  // namespace spikehelm
