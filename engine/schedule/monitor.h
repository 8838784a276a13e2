#pragma once

#include "engine/output/run/run_folder.h"
#include "engine/simulation/advisor.h"
#include "engine/schedule/options.h"
#include "engine/simulation/probes.h"
#include "engine/schedule/simulator.h"
#include "engine/output/run/progress.h"
#include "engine/output/relay/relay_feed.h"
#include "engine/simulation/tally.h"

namespace spikehelm {

// Brings what the ranks did to rank 0, which makes a frame of it and hands that to the run folder, the relay
// and the terminal. On other ranks it only sends.
class Monitor {
 public:
  // Rank 0's side.
  struct Outputs {
    Outputs(const Network& network, const RunOptions& options, const Timeline& timeline, const RunInfo& run);

    RunFolder folder;
    std::unique_ptr<RelayFeed> relay;
    Progress progress;
    Tally tally;
    Advisor advisor;
    std::vector<Outcome> outcomes;  // of the whole run
  };

  Monitor(const Network& network, const Communicator& world, Outputs* outputs, Step start = 0);

  // All ranks call it together. The caller fills in the frame's steering state, wall time and outcomes.
  void collect(Simulator& simulator, Frame frame);

  Probes& probes() { return probes_; }
  Step last_frame_step() const { return last_step_; }
  Outputs* outputs() const { return outputs_; }  // null except on rank 0

 private:
  void gather_and_publish(Simulator& simulator, Frame frame);

  const Network& network_;
  const Communicator& world_;
  Outputs* outputs_;
  Probes probes_;
  Step last_step_;
  uint64_t frames_ = 0;
  double last_cost_s_ = 0;
};

RunInfo describe_run(const Network& network, uint32_t ranks, uint32_t threads, const Timeline& timeline);

}  // namespace spikehelm
