#include "engine/simulation/changeover.h"

#include "engine/base/memory.h"
#include "engine/protocol/columns.h"

namespace spikehelm {
namespace {

// One rank's need for a population's spikes that are younger than so many steps.
struct Need {
  uint32_t population = 0, rank = 0, steps = 0;
};

// Returns all ranks' needs for the populations of which this rank has a tile.
std::vector<Need> share_needs(const Network& network, const Communicator& world, const Placement& placement,
                              std::span<const uint32_t> needy, uint32_t earlier_steps) {
  std::map<uint32_t, uint32_t> longest_delays;  // by source population
  for (const uint32_t tile : needy) {
    for (const uint32_t p : network.population(network.tiles()[tile].population).incoming) {
      uint32_t& longest = longest_delays[network.model().projections[p].source];
      longest = std::max(longest, network.projection(p).longest_delay);
    }
  }
  std::vector<std::vector<Need>> asked(world.size());
  for (const auto& [population, steps] : longest_delays) {
    const TileRange tiles = network.tiles().of_population(population);
    for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
      std::vector<Need>& of_owner = asked[placement[tile]];
      if (of_owner.empty() || of_owner.back().population != population)
        of_owner.push_back({population, world.rank(), steps + earlier_steps});
    }
  }
  return world.all_to_all(asked);
}

}  // namespace

std::vector<Spike> share_recent_spikes(const Network& network, const Communicator& world,
                                       const Placement& placement, OwnTiles& own,
                                       std::span<const uint32_t> needy, Step now, uint32_t earlier_steps) {
  std::vector<std::vector<Need>> needs(network.model().populations.size());
  for (const Need& need : share_needs(network, world, placement, needy, earlier_steps))
    needs[need.population].push_back(need);
  std::vector<std::vector<Spike>> leaving(world.size());
  for (const Spike spike : own.in_flight(now)) {
    for (const Need& need : needs[network.tiles()[spike.tile()].population]) {
      if (now - spike.step(now) < need.steps) leaving[need.rank].push_back(spike);
    }
  }
  return world.all_to_all(leaving);
}

Completion Changeover::perform(const Instruction& instruction, bool /*starting*/) {
  std::vector<Spike> none;
  switch (instruction.kind) {
    case InstructionKind::deliver:
      parts_.backend.advance(now_, 0, parts_.stimuli, none);
      save_leaving_tiles();
      break;
    case InstructionKind::send:
      return send_tile(instruction.item, instruction.peer);
    case InstructionKind::receive:
      if (instruction.peer == kNoPeer) return share_spikes_in_flight();
      return receive_tile(arrivals_[instruction.item], instruction.peer);
    case InstructionKind::copy:
      parts_.backend.install(std::move(built_), std::move(arrived_), in_flight_, now_);
      parts_.tiles.restore_synapses(parts_.backend);
      break;
    case InstructionKind::allocate:
      parts_.backend.spike_buffers().reserve(sizes_.own, sizes_.arriving);
      parts_.tiles.reserve(sizes_.history);
      break;
    case InstructionKind::await_send:
      return Communicator::have_finished(sends_) ? kFinished : std::nullopt;
    case InstructionKind::free:
      release_free_memory();
      break;
    default:  // the build has run on the scheduler's thread
      break;
  }
  return kFinished;
}

void Changeover::save_leaving_tiles() {
  std::vector<uint32_t> tiles = tiles_owned(parts_.present, parts_.world.rank());
  std::erase_if(tiles, [&](uint32_t tile) { return parts_.next[tile] == parts_.world.rank(); });
  parts_.tiles.save(tiles, parts_.backend, now_, [&](const TileSnapshot& snapshot) {
    leaving_[snapshot.tile] = encode_columns(to_columns(snapshot));
  });
}

Completion Changeover::send_tile(uint32_t tile, uint32_t receiver) {
  const std::string& bytes = leaving_.at(tile);
  MPI_Isend(bytes.data(), Communicator::byte_count(bytes.size()), MPI_BYTE, static_cast<int>(receiver),
            kTileTag, parts_.world.handle(), &sends_.emplace_back());
  return bytes.size();
}

Completion Changeover::receive_tile(Arrival& arrival, uint32_t sender) {
  if (arrival.bytes.empty()) {
    int found = 0, size = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(static_cast<int>(sender), kTileTag, parts_.world.handle(), &found, &message, &status);
    if (found == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &size);
    arrival.bytes.resize(size);
    MPI_Imrecv(arrival.bytes.data(), size, MPI_BYTE, &message, &arrival.request);
  }
  if (!Communicator::have_finished({&arrival.request, 1})) return std::nullopt;
  const std::string bytes = std::move(arrival.bytes);
  parts_.tiles.take_in(from_columns<TileSnapshot>(decode_columns(bytes)), now_);
  return bytes.size();
}

// Only tiles whose synapses were rebuilt have lost their pending input.
Completion Changeover::share_spikes_in_flight() {
  arrived_ = parts_.tiles.keep_only(parts_.next, parts_.world.rank(), now_);
  in_flight_ = share_recent_spikes(parts_.network, parts_.world, parts_.next, parts_.tiles,
                                   built_->rebuilt_tiles, now_);
  return in_flight_.size() * sizeof(Spike);
}

}  // namespace spikehelm
