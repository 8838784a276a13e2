// How the world outside sees and steers a simulation, which itself opens no file and prints nothing.
#pragma once

#include <span>

#include "engine/network/backend.h"
#include "engine/protocol/construction.h"
#include "engine/protocol/details.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

class Simulation;

// What one rank's own neurons did in steps (begin, end].
struct RankActivity {
  Step begin = 0, end = 0;
  std::span<const RecordedSpike> spikes;  // of the simulated neurons, in no order
  std::span<const Potential> potentials;  // of the neurons that the model records
  std::span<const Spike> emitted;         // the same spikes by tile, with those of the spike sources
};

// A command from its arrival to its outcome. Only rank 0 knows who asked, and only its details count.
struct Job {
  Outcome outcome;
  Step begun = 0;
  Details details;
  double stall_s = 0;
  bool deferred = false;  // it is answered later, when it is complete
  bool logged = true;     // false for what follows from a line that is in the log already
};

// The present line is about to become a branch. The simulation then starts again at the step `restart`, where
// a frame has ended, and repeats its activity and frames up to the step `fork`. No line of the log is
// repeated. Commands at `fork` itself are undone.
struct Rewind {
  uint32_t number = 0;  // of the branch, counted from 1
  Branch branch;
  Step restart = 0, fork = 0;
  const Summary& abandoned;  // whole on rank 0
};

// A device may be running on during on_activity() and on_frame(), so those must not read the back end's
// state.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual bool reads_frames() const { return true; }

  // These run on every rank, so they may use MPI if all ranks have attached the observer.
  virtual void on_activity(const RankActivity& /*activity*/) {}  // before the frame of the same steps
  // Returns whether it has stored the simulation's snapshot. Throws InputError on all ranks if it cannot.
  virtual bool on_checkpoint(Simulation& /*simulation*/, Job& /*job*/) { return false; }
  // The first observer may refuse it, by throwing InputError on all ranks when it has changed nothing.
  virtual void on_rewind(const Rewind& /*rewind*/, Job& /*job*/) {}

  // These run on rank 0 alone.
  virtual void on_construction(const ConstructionProgress& /*progress*/) {}
  virtual void on_built() {}  // also if the construction has failed
  virtual void on_frame(const Frame& /*frame*/, const std::string& /*encoded*/) {}
  virtual void on_log_line(const std::string& /*line*/) {}  // of commands.log
  virtual void on_warning(const std::string& /*text*/) {}
};

// Where rank 0 gets live commands.
class RequestSource {
 public:
  virtual ~RequestSource() = default;

  virtual std::optional<Request> next_request(double longest_wait_s) = 0;
  virtual bool is_gone() const = 0;  // for good
};

}  // namespace spikehelm
