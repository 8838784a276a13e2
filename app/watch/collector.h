// Makes frames from the reports of a watched program's ranks. It opens no socket, and is told the time.
#pragma once

#include "app/watch/counts.h"
#include "app/watch/places.h"
#include "app/watch/rank_times.h"
#include "engine/protocol/diagnosis.h"

namespace spikehelm::watch {

class Collector {
 public:
  explicit Collector(std::string description) : description_(std::move(description)) {}

  // Returns false for a rank of another job, or of one that is too large.
  bool join(const tap::Hello& hello, Nanoseconds now);
  // Returns false, and takes nothing, if the report is not one that a tap would send.
  bool add(uint32_t rank, tap::Report report, Nanoseconds now);
  void part(uint32_t rank) { program_.ranks[rank].is_connected = false; }

  // Null until all ranks have joined, or have had their time to do so.
  const RunInfo* begin(Nanoseconds now, bool is_over);

  // Empty until the next frame's time has been reported.
  std::optional<Frame> next_frame(Nanoseconds now);

  // A frame of no length, with the present state.
  Frame standing_frame();

  // Carries out a steering command, and returns the frame that has its outcome.
  Frame answer(const Request& request);

  // These are of the whole run so far.
  const RunInfo& run() const { return *run_; }
  const ProgramState& program() const { return program_; }
  const Counts& totals() const { return totals_; }
  const SpanLoad& load() const { return whole_; }
  std::vector<std::string> notes() const;

 private:
  struct Link {
    tap::Hello hello;
    std::vector<std::optional<uint16_t>> sites;  // the program's, by the rank's own numbers
    Nanoseconds heard_at = 0;
    RankTimes times;
    double unplaced_wait_s = 0;
  };

  // The least by which a clock's reports have come late, in this stretch and the one before.
  struct Clock {
    Nanoseconds since = 0, least = INT64_MAX, earlier = INT64_MAX;
  };

  Nanoseconds offset_of(const tap::Hello& hello, Nanoseconds sent, Nanoseconds now);
  bool translate(Link& link, tap::Report& report);
  uint16_t site_of(const tap::SiteName& name);
  void take_events(RankLog& log, const tap::Report& report, Nanoseconds offset) const;
  void describe_nodes();
  std::optional<Nanoseconds> end_of_next_frame(Nanoseconds now) const;
  void add_ranks(Nanoseconds end, Nanoseconds now, Frame& frame);
  void add_trace(Nanoseconds end, Frame& frame);
  void add_diagnosis(Frame& frame);
  void recall(double time_ms, Frame& frame);
  uint32_t ranks_per_block() const;
  size_t missing_ranks() const;

  std::string description_, own_clock_{tap::name_clock().view()};
  ProgramState program_;
  std::vector<Link> links_;  // by rank
  std::string job_;
  std::map<std::string, Clock, std::less<>> clocks_;
  std::map<std::pair<std::string, std::string>, uint16_t> site_numbers_;
  Places places_;
  uint32_t refused_ranks_ = 0;

  Nanoseconds last_joined_ = 0, origin_ = 0, framed_until_ = 0;
  std::optional<RunInfo> run_;
  Frame last_;  // only its state
  Counts pending_, totals_;
  SpanLoad recent_, whole_;
  double trace_credit_ = 0;
};

}  // namespace spikehelm::watch
