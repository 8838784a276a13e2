#pragma once

#include <span>

#include "engine/base/backoff.h"
#include "engine/comm/program.h"

namespace spikehelm {

// `in_order` is the reference: it finishes each instruction before it starts the next, and so has no use for
// fillers.
enum class ExecutorKind { out_of_order, in_order };

template <>
struct Names<ExecutorKind> {
  static constexpr std::string_view what = "executor";
  static constexpr std::array all = {"out-of-order", "in-order"};
};

class Performer {
 public:
  virtual ~Performer() = default;

  // Is called for an instruction until it has finished.
  virtual Completion perform(const Instruction& instruction, bool starting) = 0;
};

// Replays one program, without allocating. Of the instructions that are ready, the earliest goes first.
class Executor {
 public:
  struct Timing {
    bool ran = false;
    double begin_s = 0, end_s = 0;  // of wall_seconds()
    uint64_t bytes = 0;
  };

  // Wall time outside local work.
  struct Overhead {
    double transfer_s = 0, wait_s = 0;
    uint32_t last_peer = kNoPeer;  // whose message was waited for longest
  };

  Executor() = default;
  Executor(Program program, ExecutorKind kind);

  Overhead run(Performer& performer, Patience patience);

  const Program& program() const { return program_; }
  std::span<const Timing> timings() const { return timings_; }  // of the last run

 private:
  void run_in_order(Performer& performer, Patience patience);
  void run_out_of_order(Performer& performer, Patience patience);
  bool start_ready(Performer& performer);
  bool poll(Performer& performer);
  bool attempt(Performer& performer, uint32_t place);
  void make_ready(uint32_t place);
  void retire(uint32_t place);
  double lap();

  Program program_;
  ExecutorKind kind_ = ExecutorKind::out_of_order;
  std::vector<std::vector<uint32_t>> successors_;

  std::vector<uint32_t> unmet_, ready_, in_flight_, fillers_;
  std::vector<Timing> timings_;
  Overhead overhead_;
  double clock_s_ = 0;
};

}  // namespace spikehelm
