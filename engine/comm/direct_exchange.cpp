#include "engine/comm/exchange_kinds.h"

namespace spikehelm {
namespace {

using Kind = InstructionKind;

// One message to each receiver in every window, empty if need be: that is how a rank learns that none is
// late.
class PointToPoint final : public Exchange {
 public:
  PointToPoint(const Communicator& world, TrafficCounter& traffic) : world_(world), traffic_(traffic) {}

  void compile(const Routing& routing, uint32_t update, Program& program) override {
    sends_.resize(routing.receivers().size());
    std::vector<uint32_t> sends(sends_.size());
    const uint32_t pack = sends.empty() ? update : program.add({Kind::pack, {update}});
    for (uint32_t i = 0; i < sends.size(); ++i)
      sends[i] = program.add({Kind::send, {pack}, routing.receivers()[i], i});
    for (const uint32_t sender : routing.senders()) program.add({Kind::receive, {update}, sender});
    if (!sends.empty()) program.add({Kind::free, sends});  // the outboxes, for the next window
  }

  void connect() override { traffic_.set_carriers({}); }

  Completion perform(const Instruction& instruction, bool /*starting*/, SpikeBuffers& post) override {
    if (instruction.kind == Kind::send) return send(instruction.peer, instruction.item);
    if (instruction.kind == Kind::receive) return receive(instruction.peer, post);
    if (instruction.kind == Kind::free) return Communicator::have_finished(sends_) ? kFinished : std::nullopt;
    outboxes_ = post.pack();
    return kFinished;
  }

 private:
  Completion send(uint32_t receiver, uint32_t outbox) {
    const std::span<const Spike> spikes = outboxes_[outbox];
    const int bytes = Communicator::byte_count(spikes.size_bytes());
    MPI_Isend(spikes.data(), bytes, MPI_BYTE, static_cast<int>(receiver), kSpikeTag, world_.handle(),
              &sends_[outbox]);
    traffic_.count(receiver, bytes, spikes.size());
    traffic_.count_needed(receiver, spikes.size());
    return bytes;
  }

  Completion receive(uint32_t sender, SpikeBuffers& post) const {
    return try_receive(world_, sender, [&](size_t spikes) { return post.make_room(spikes); });
  }

  const Communicator& world_;
  TrafficCounter& traffic_;
  std::span<const std::span<const Spike>> outboxes_;
  std::vector<MPI_Request> sends_;
};

}  // namespace

std::unique_ptr<Exchange> make_direct_exchange(const Communicator& world, TrafficCounter& traffic) {
  return std::make_unique<PointToPoint>(world, traffic);
}

}  // namespace spikehelm
