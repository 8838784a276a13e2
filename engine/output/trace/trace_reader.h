// Lays a telemetry recording out as tracks, slices, links and counters, which every trace format has.
#pragma once

#include <map>

#include "engine/output/results/stored_run.h"
#include "engine/protocol/recording.h"

namespace spikehelm::trace {

// Wall time since the ranks started together.
using Nanoseconds = uint64_t;

constexpr std::string_view kClockNote =
    "The time axis is wall time since the ranks started together. Model time is in the counter 'model time' "
    "and in the values whose names start with 'model_'.";

// The slices of one track come in order of time, and never overlap or touch.
struct Track {
  uint32_t rank = 0;
  std::string name;
};

// Where an instruction lies. It lasts at least 2 ns, so that a link can meet it strictly inside.
struct Slice {
  uint32_t track = 0;
  Nanoseconds begin = 0, end = 0;
};

struct Counter {
  std::string name, unit;
};

// It holds from the beginning of its frame until the next sample.
struct Sample {
  uint32_t rank = 0;  // the number of ranks, for a figure of the whole run
  uint32_t counter = 0;
  double value = 0;
};

struct TraceFrame {
  Frame frame;
  Nanoseconds begin = 0, end = 0;
  std::vector<Slice> slices;    // by place in Frame::instructions
  std::vector<uint32_t> order;  // those places, in order of beginning
  std::vector<Sample> samples;

  const char* name() const { return frame.end_ms > frame.begin_ms ? "running" : "standing still"; }
  bool is_message(const Dependency& link) const {
    return frame.instructions[link.before].rank != frame.instructions[link.after].rank;
  }
};

class TraceReader {
 public:
  // Throws InputError if the run has no recording.
  explicit TraceReader(const results::StoredRun& stored);

  const RunInfo& run() const { return recording_.run(); }
  std::string_view clock_note() const {
    return run().is_program ? "The time axis is wall time since the first rank returned from MPI_Init."
                            : kClockNote;
  }
  const std::vector<Counter>& counters() const { return counters_; }

  // The list grows as frames are read. It starts with each rank's frames, and then each rank's executor.
  const std::vector<Track>& tracks() const { return tracks_; }
  static uint32_t frames_track(uint32_t rank) { return rank; }
  uint32_t executor_track(uint32_t rank) const { return run().ranks + rank; }

  // Empty after the last whole frame. Damage throws InputError.
  std::optional<TraceFrame> next();
  bool finished() const { return finished_; }  // whether the run's last frame has been read

 private:
  // Tracks for one kind of one rank's work: as many as overlap.
  struct Lane {
    uint32_t track;
    Nanoseconds free_from = 0;
  };

  void require(bool holds, std::string_view cause) const;
  Nanoseconds nanoseconds(double seconds) const;
  void place_frame(TraceFrame& traced);
  void place_instructions(TraceFrame& traced);
  uint32_t take_track(uint32_t rank, std::string_view group, const Slice& slice);
  void sample_ranks(TraceFrame& traced) const;
  void sample_run(TraceFrame& traced) const;

  std::filesystem::path path_;
  RecordingReader recording_;
  bool has_report_, finished_ = false;
  std::vector<Counter> counters_;
  std::vector<Track> tracks_;
  std::map<std::pair<uint32_t, std::string_view>, std::vector<Lane>> lanes_;
  std::optional<Nanoseconds> free_from_;  // just after the last frame
  uint64_t frames_ = 0, spikes_ = 0, branches_ = 0;
};

}  // namespace spikehelm::trace
