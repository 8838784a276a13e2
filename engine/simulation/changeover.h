#pragma once

#include "engine/simulation/executor.h"
#include "engine/simulation/plan.h"
#include "engine/simulation/spike_history.h"

namespace spikehelm {

// Performs the program of compile_change(), once.
class Changeover final : public Performer {
 public:
  struct Parts {
    const Network& network;
    const Communicator& world;
    Backend& backend;
    const Stimuli& stimuli;
    SpikeHistory& history;
  };

  // `restored` is the state of tiles that come from a checkpoint.
  Changeover(const Parts& parts, std::unique_ptr<Backend::Prepared> built, Lookahead lookahead, Step now,
             std::map<uint32_t, TileState> restored = {})
      : parts_(parts),
        built_(std::move(built)),
        lookahead_(lookahead),
        now_(now),
        arriving_(std::move(restored)) {}

  Completion perform(const Instruction& instruction, bool starting) override;

 private:
  Completion send_tile(uint32_t tile, uint32_t receiver);
  Completion receive_tile(uint32_t tile, uint32_t sender, bool starting);

  Parts parts_;
  std::unique_ptr<Backend::Prepared> built_;
  Lookahead lookahead_;
  Step now_;
  std::map<uint32_t, TileState> leaving_, arriving_;
  std::vector<MPI_Request> sends_;
  std::map<uint32_t, MPI_Request> receives_;
  std::vector<Spike> in_flight_;
};

}  // namespace spikehelm
