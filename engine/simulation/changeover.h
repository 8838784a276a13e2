#pragma once

#include "engine/simulation/executor.h"
#include "engine/simulation/own_tiles.h"
#include "engine/simulation/plan.h"

namespace spikehelm {

// All ranks call it. Gives each the spikes that may still be due in its tiles `needy`, and those of so many
// steps before.
std::vector<Spike> share_recent_spikes(const Network& network, const Communicator& world,
                                       const Placement& placement, OwnTiles& own,
                                       std::span<const uint32_t> needy, Step now, uint32_t earlier_steps = 0);

// Performs the program of compile_change(), once.
class Changeover final : public Performer {
 public:
  struct Parts {
    const Network& network;
    const Communicator& world;
    Backend& backend;
    const Stimuli& stimuli;
    OwnTiles& tiles;
    const Placement &present, &next;  // the first is empty if nothing has been built yet
  };

  Changeover(const Parts& parts, std::unique_ptr<Backend::Prepared> built, BufferSizes sizes, Step now)
      : parts_(parts), built_(std::move(built)), sizes_(sizes), now_(now) {}

  Completion perform(const Instruction& instruction, bool starting) override;

 private:
  struct Arrival {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void save_leaving_tiles();
  Completion send_tile(uint32_t tile, uint32_t receiver);
  Completion receive_tile(Arrival& arrival, uint32_t sender);
  Completion share_spikes_in_flight();

  Parts parts_;
  std::unique_ptr<Backend::Prepared> built_;
  BufferSizes sizes_;
  Step now_;
  std::map<uint32_t, std::string> leaving_;  // encoded snapshots
  std::vector<MPI_Request> sends_;
  std::map<uint32_t, Arrival> arrivals_;
  std::map<uint32_t, TileState> arrived_;
  std::vector<Spike> in_flight_;
};

}  // namespace spikehelm
