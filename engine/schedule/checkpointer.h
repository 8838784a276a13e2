#pragma once

#include <deque>

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/schedule/monitor.h"
#include "engine/protocol/details.h"

namespace spikehelm {

// Knows when a checkpoint is due, and writes it. Only rank 0 touches the disk.
class Checkpointer {
 public:
  // `outputs` is null except on rank 0.
  Checkpointer(const Network& network, const Communicator& world, Simulator& simulator,
               Monitor::Outputs* outputs, const RunOptions& options, const Timeline& timeline);

  // Of the interval in model time. It moves on when that one is taken.
  Step next_due() const { return next_due_; }
  void pass_due() { next_due_ += interval_; }
  bool overdue() const;  // by the wall clock

  // All ranks call it, right after a frame. `run` brings what only the controller knows, and `outcome` is the
  // checkpoint's own. Throws InputError on all ranks if it cannot be written, and then leaves nothing behind.
  void save(SavedRun run, Outcome outcome, Details& details);

 private:
  void describe(SavedRun& run);
  void update_past();
  std::vector<Spike> gather_in_flight();
  void write_in_flight(std::span<const Spike> spikes, results::SectionWriter& sections) const;
  void write_tiles(TileRange batch, std::optional<CheckpointWriter>& writer);
  void prune(bool by_interval);

  const Network& network_;
  const Communicator& world_;
  Simulator& simulator_;
  Monitor::Outputs* outputs_;
  const RunOptions& options_;
  Timeline timeline_;
  Step interval_, next_due_;
  Stopwatch since_last_;
  std::optional<uint64_t> fingerprint_;
  std::optional<Step> last_asked_;  // of the last one that somebody asked for
  std::deque<Step> by_interval_;

  // The commands so far, without the interval's own, which would make each checkpoint larger than the last.
  SavedPast past_;
  size_t outcomes_seen_ = 0, log_bytes_seen_ = 0;
  bool last_by_interval_ = false;
};

// Throws InputError if the interval is shorter than a step. It is 0 if there is none.
Step checkpoint_interval(const RunOptions& options, const Model& model);

}  // namespace spikehelm
