#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/spike.h"
#include "engine/protocol/frame.h"
#include "engine/simulation/executor.h"

namespace spikehelm {

// Keeps the instructions of a few windows, and the times of a sample of all windows, for the next frame.
class Tracer {
 public:
  // All ranks make it together, which sets their clocks. Those of one machine agree exactly, and machines as
  // well as a barrier does.
  explicit Tracer(const Communicator& world);

  void trace_next_windows() { windows_to_trace_ = kWindows; }

  // Rank 0 is late just after a frame, so a few windows pass first.
  void trace_soon() { windows_to_trace_ = windows_to_trace_ > 0 ? windows_to_trace_ : 2 * kWindows; }
  void add_window(const Executor& executor, Step step);
  void add_change(const Executor& executor, Step step, double build_begin_s, double build_end_s);

  // From now on it keeps every window's instructions, until newer ones need the room.
  void keep_recent() { recent_.reserve(kRecentBytes / sizeof(Span)); }
  // All ranks call it. It gives the next frame the windows from that step on, if all ranks still have them.
  bool recall(Step step);

  // The same on every rank.
  static bool samples(Step step);
  void add_sample(Step step, double cpu_s) { samples_.push_back({step, static_cast<float>(cpu_s)}); }
  double sampled_seconds() const;  // since the last frame

  // All ranks call it together. On rank 0 it fills in a frame that has its ranks.
  void gather(Step begin, Step end, Frame& frame);

 private:
  static constexpr uint32_t kWindows = 6;
  static constexpr size_t kRecentBytes = 8 << 20;

  struct Span {
    uint32_t rank, peer;
    Step step;
    InstructionKind kind;
    bool changes_plan;
    Executor::Timing timing;
  };
  struct Edge {
    uint32_t rank;
    Dependency within_rank;
  };
  struct Sample {
    Step step;
    float cpu_s;
  };

  bool add(const Executor& executor, Step step, bool changes_plan);
  void remember(const Executor& executor, Step step);
  void gather_spans(Frame& frame);
  void reduce_samples(Step begin, Step end, Frame& frame);

  const Communicator& world_;
  double origin_s_ = 0;
  size_t most_spans_;
  uint32_t windows_to_trace_ = 0;
  std::vector<Span> spans_;
  std::vector<Span> recent_;  // a ring
  size_t next_recent_ = 0;
  bool has_recalled_ = false;
  std::vector<Edge> edges_;
  std::vector<uint32_t> places_, last_window_;
  std::vector<Sample> samples_;
};

}  // namespace spikehelm
