// How the world outside sees and steers a simulation, which itself opens no file and prints nothing.
#pragma once

#include <span>

#include "engine/network/backend.h"
#include "engine/protocol/construction.h"
#include "engine/protocol/details.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

class Simulation;

// What one rank's own neurons did in steps (begin, end].
struct RankActivity {
  Step begin = 0, end = 0;
  std::span<const RecordedSpike> spikes;  // of the simulated neurons, in no order
  std::span<const Potential> potentials;  // of the neurons that the model records
};

// A command from its arrival to its outcome. Only rank 0 knows who asked, and only its details count.
struct Job {
  Outcome outcome;
  Step begun = 0;
  Details details;
  double stall_s = 0;
  bool deferred = false;  // it is answered later, when it is complete
};

class Observer {
 public:
  virtual ~Observer() = default;

  // These run on every rank, so they may use MPI if all ranks have attached the observer.
  virtual void on_activity(const RankActivity& /*activity*/) {}  // before the frame of the same steps
  // Returns whether it has stored the simulation's snapshot. Throws InputError on all ranks if it cannot.
  virtual bool on_checkpoint(Simulation& /*simulation*/, Job& /*job*/) { return false; }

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
