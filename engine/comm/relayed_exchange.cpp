// Our own allgathers of spikes, made of point-to-point messages so that their rounds can be seen.
#include <bit>

#include "engine/protocol/collective/schedule.h"
#include "engine/comm/exchange_kinds.h"

namespace spikehelm {
namespace {

using Kind = InstructionKind;

// A message holds the spikes of one or more ranks. It starts with the lengths of all those blocks but the
// last, each in the room of one spike.
class Relayed final : public Exchange {
 public:
  Relayed(Algorithm algorithm, const Communicator& world, TrafficCounter& traffic)
      : algorithm_(algorithm), world_(world), traffic_(traffic) {}

  void compile(const Routing& routing, uint32_t update, Program& program) override {
    const std::vector<uint32_t>& members = routing.group();
    if (members.size() == 1) return;
    own_ = std::ranges::lower_bound(members, world_.rank()) - members.begin();
    blocks_.resize(members.size());
    carriers_.resize(world_.size());

    // Each instruction waits for the last receive, which keeps the messages from one sender in order too.
    uint32_t latest = program.add({Kind::pack, {update}});
    std::vector<uint32_t> sends;
    const Schedule schedule({Collective::allgather, algorithm_}, members.size());
    for (uint32_t index = 0; index < schedule.rounds(); ++index) {
      const Round round = schedule.round(index);
      for (const Transfer& transfer : round) {
        if ((own_ + members.size() - transfer.blocks.first) % members.size() < transfer.blocks.count)
          carriers_[members[transfer.receiver]] = members[transfer.sender];
        if (transfer.sender == own_)
          sends.push_back(program.add({Kind::send, {latest}, members[transfer.receiver], add_leg(transfer)}));
      }
      const auto arrival = std::ranges::find(round, own_, &Transfer::receiver);
      if (arrival != round.end())
        latest = program.add({Kind::receive, {latest}, members[arrival->sender], add_leg(*arrival)});
    }
    program.add({Kind::free, sends});
    requests_.assign(legs_.size(), MPI_REQUEST_NULL);
  }

  void connect() override { traffic_.set_carriers(carriers_); }

  Completion perform(const Instruction& instruction, bool /*starting*/, SpikeBuffers& post) override {
    if (instruction.kind == Kind::send) return send(instruction.peer, instruction.item);
    if (instruction.kind == Kind::receive) return receive(instruction.peer, legs_[instruction.item], post);
    if (instruction.kind == Kind::free)
      return Communicator::have_finished(requests_) ? kFinished : std::nullopt;
    traffic_.count_needed(post);
    blocks_[own_] = post.own();
    return kFinished;
  }

 private:
  // One of this rank's messages in a window.
  struct Leg {
    Slots blocks;
    std::vector<Spike> wire;
  };

  uint32_t add_leg(const Transfer& transfer) {
    constexpr size_t kFirstRoom = 256;
    legs_.push_back({transfer.blocks});
    legs_.back().wire.reserve(kFirstRoom * transfer.blocks.count);
    return legs_.size() - 1;
  }

  Completion send(uint32_t receiver, uint32_t item) {
    Leg& leg = legs_[item];
    const size_t header = leg.blocks.count - 1;
    leg.wire.resize(header);
    size_t place = 0;
    leg.blocks.for_each(blocks_.size(), [&](uint32_t slot) {
      if (place < header) leg.wire[place++] = std::bit_cast<Spike>(uint64_t{blocks_[slot].size()});
      leg.wire.insert(leg.wire.end(), blocks_[slot].begin(), blocks_[slot].end());
    });
    const int bytes = Communicator::byte_count(leg.wire.size() * sizeof(Spike));
    MPI_Isend(leg.wire.data(), bytes, MPI_BYTE, static_cast<int>(receiver), kSpikeTag, world_.handle(),
              &requests_[item]);
    traffic_.count(receiver, bytes, leg.wire.size() - header);
    return bytes;
  }

  Completion receive(uint32_t sender, Leg& leg, SpikeBuffers& post) {
    const Completion bytes = try_receive(world_, sender, [&](size_t count) {
      leg.wire.resize(count);
      return leg.wire.data();
    });
    if (!bytes) return bytes;
    const size_t header = leg.blocks.count - 1;
    std::span<const Spike> rest = std::span(leg.wire).subspan(header);
    post.take_in(rest);
    size_t place = 0;
    leg.blocks.for_each(blocks_.size(), [&](uint32_t slot) {
      blocks_[slot] = rest.first(place < header ? std::bit_cast<uint64_t>(leg.wire[place++]) : rest.size());
      rest = rest.subspan(blocks_[slot].size());
    });
    return bytes;
  }

  Algorithm algorithm_;
  const Communicator& world_;
  TrafficCounter& traffic_;
  uint32_t own_ = 0;  // this rank's place in its group
  std::vector<uint32_t> carriers_;
  std::vector<Leg> legs_;
  std::vector<MPI_Request> requests_;           // by leg
  std::vector<std::span<const Spike>> blocks_;  // by member, as far as they have come in this window
};

}  // namespace

std::unique_ptr<Exchange> make_relayed_exchange(Algorithm algorithm, const Communicator& world,
                                                TrafficCounter& traffic) {
  return std::make_unique<Relayed>(algorithm, world, traffic);
}

}  // namespace spikehelm
