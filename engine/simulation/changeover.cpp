#include "engine/simulation/changeover.h"

#include "engine/base/memory.h"

namespace spikehelm {

Completion Changeover::perform(const Instruction& instruction, bool starting) {
  std::vector<Spike> none;
  switch (instruction.kind) {
    case InstructionKind::deliver:
      parts_.backend.advance(now_, 0, parts_.stimuli, none);
      break;
    case InstructionKind::send:
      return send_tile(instruction.item, instruction.peer);
    case InstructionKind::receive:
      if (instruction.peer != kNoPeer) return receive_tile(instruction.item, instruction.peer, starting);
      in_flight_ = parts_.world.all_gather(parts_.history.in_flight(now_));
      return in_flight_.size() * sizeof(Spike);
    case InstructionKind::copy:
      parts_.backend.install(std::move(built_), std::move(arriving_), in_flight_, now_);
      break;
    case InstructionKind::allocate:
      parts_.backend.post().reserve(lookahead_.own, lookahead_.arriving);
      parts_.history.reserve(lookahead_.history);
      break;
    case InstructionKind::free:
      if (instruction.item == 0) return Communicator::have_finished(sends_) ? kFinished : std::nullopt;
      release_free_memory();
      break;
    default:  // the build has run on the scheduler's thread
      break;
  }
  return kFinished;
}

Completion Changeover::send_tile(uint32_t tile, uint32_t receiver) {
  const TileState& state = leaving_[tile] = parts_.backend.state_of(tile);
  MPI_Isend(state.data(), static_cast<int>(state.size()), MPI_FLOAT, static_cast<int>(receiver), kTileTag,
            parts_.world.handle(), &sends_.emplace_back());
  return state.size() * sizeof(float);
}

Completion Changeover::receive_tile(uint32_t tile, uint32_t sender, bool starting) {
  TileState& state = arriving_[tile];
  if (starting) {
    state.resize(state_size(parts_.network, tile));
    MPI_Irecv(state.data(), static_cast<int>(state.size()), MPI_FLOAT, static_cast<int>(sender), kTileTag,
              parts_.world.handle(), &receives_[tile]);
  }
  return Communicator::have_finished({&receives_[tile], 1}) ? Completion(state.size() * sizeof(float))
                                                            : std::nullopt;
}

}  // namespace spikehelm
