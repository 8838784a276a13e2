// The exchanges that are made of our own point-to-point messages, so that each message can be seen.
#include "engine/comm/exchange.h"

#include <bit>

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {
namespace {

using Kind = InstructionKind;

class PointToPoint : public Exchange {
 public:
  using Exchange::Exchange;

  void connect() override { traffic_.set_carriers(carriers_); }

  Completion perform(const Instruction& instruction, bool /*starting*/, SpikeBuffers& buffers) override {
    if (instruction.kind == Kind::send) return send(instruction.peer, instruction.item);
    if (instruction.kind == Kind::receive) return receive(instruction.peer, instruction.item, buffers);
    if (instruction.kind == Kind::await_send)
      return Communicator::have_finished(sends_) ? kFinished : std::nullopt;
    pack(buffers);
    return kFinished;
  }

 protected:
  virtual void pack(SpikeBuffers& buffers) = 0;
  virtual Completion send(uint32_t receiver, uint32_t item) = 0;
  virtual Completion receive(uint32_t sender, uint32_t item, SpikeBuffers& buffers) = 0;

  // The first `header` entries of the message are not counted as spikes.
  Completion start_send(uint32_t receiver, uint32_t item, std::span<const Spike> message, size_t header = 0) {
    const int bytes = Communicator::byte_count(message.size_bytes());
    MPI_Isend(message.data(), bytes, MPI_BYTE, static_cast<int>(receiver), kSpikeTag, world_.handle(),
              &sends_[item]);
    traffic_.count(receiver, bytes, message.size() - header);
    return bytes;
  }

  // If a message of spikes has come, receives it where `room_for(count)` says.
  template <class Room>
  Completion try_receive(uint32_t sender, Room room_for) const {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int arrived = 0, bytes = 0;
    MPI_Improbe(static_cast<int>(sender), kSpikeTag, world_.handle(), &arrived, &message, &status);
    if (arrived == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Imrecv(room_for(bytes / sizeof(Spike)), bytes, MPI_BYTE, &message, &request);
    world_.wait({&request, 1});
    return bytes;
  }

  std::vector<MPI_Request> sends_;  // by Instruction::item
  std::vector<uint32_t> carriers_;
};

// Each receiver gets one message in every window, even an empty one, so that it knows when it has all spikes.
class Direct final : public PointToPoint {
 public:
  using PointToPoint::PointToPoint;

  void compile(const Routing& routing, uint32_t update, Program& program) override {
    sends_.resize(routing.receivers().size());
    std::vector<uint32_t> sends(sends_.size());
    const uint32_t packed = sends.empty() ? update : program.add({Kind::pack, {update}});
    for (uint32_t i = 0; i < sends.size(); ++i)
      sends[i] = program.add({Kind::send, {packed}, routing.receivers()[i], i});
    for (const uint32_t sender : routing.senders()) program.add({Kind::receive, {update}, sender});
    if (!sends.empty()) program.add({Kind::await_send, sends});  // the outboxes, for the next window
  }

 private:
  void pack(SpikeBuffers& buffers) override { outboxes_ = buffers.pack(); }

  Completion send(uint32_t receiver, uint32_t item) override {
    traffic_.count_needed(receiver, outboxes_[item].size());
    return start_send(receiver, item, outboxes_[item]);
  }

  Completion receive(uint32_t sender, uint32_t /*item*/, SpikeBuffers& buffers) override {
    return try_receive(sender, [&](size_t spikes) { return buffers.make_room(spikes); });
  }

  std::span<const std::span<const Spike>> outboxes_;
};

// An allgather in rounds, in which ranks forward the spikes of others. A message holds a block of spikes from
// each of one or more ranks. It starts with the lengths of all blocks but the last, each as wide as a spike.
class Relayed final : public PointToPoint {
 public:
  Relayed(Algorithm algorithm, const Communicator& world, TrafficCounter& traffic)
      : PointToPoint(world, traffic), algorithm_(algorithm) {}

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
          sends.push_back(
              program.add({Kind::send, {latest}, members[transfer.receiver], add_message(transfer)}));
      }
      const auto arrival = std::ranges::find(round, own_, &Transfer::receiver);
      if (arrival != round.end())
        latest = program.add({Kind::receive, {latest}, members[arrival->sender], add_message(*arrival)});
    }
    program.add({Kind::await_send, sends});
    sends_.assign(messages_.size(), MPI_REQUEST_NULL);
  }

 private:
  // One of this rank's messages in a window.
  struct Message {
    Slots blocks;
    std::vector<Spike> data;
  };

  uint32_t add_message(const Transfer& transfer) {
    constexpr size_t kFirstCapacity = 256;
    messages_.push_back({transfer.blocks});
    messages_.back().data.reserve(kFirstCapacity * transfer.blocks.count);
    return messages_.size() - 1;
  }

  void pack(SpikeBuffers& buffers) override {
    traffic_.count_needed(buffers);
    blocks_[own_] = buffers.own();
  }

  Completion send(uint32_t receiver, uint32_t item) override {
    Message& message = messages_[item];
    const size_t header = message.blocks.count - 1;
    message.data.resize(header);
    size_t place = 0;
    message.blocks.for_each(blocks_.size(), [&](uint32_t slot) {
      if (place < header) message.data[place++] = std::bit_cast<Spike>(uint64_t{blocks_[slot].size()});
      message.data.insert(message.data.end(), blocks_[slot].begin(), blocks_[slot].end());
    });
    return start_send(receiver, item, message.data, header);
  }

  Completion receive(uint32_t sender, uint32_t item, SpikeBuffers& buffers) override {
    Message& message = messages_[item];
    const Completion bytes = try_receive(sender, [&](size_t count) {
      message.data.resize(count);
      return message.data.data();
    });
    if (!bytes) return bytes;
    const size_t header = message.blocks.count - 1;
    std::span<const Spike> rest = std::span(message.data).subspan(header);
    buffers.take_in(rest);
    size_t place = 0;
    message.blocks.for_each(blocks_.size(), [&](uint32_t slot) {
      blocks_[slot] =
          rest.first(place < header ? std::bit_cast<uint64_t>(message.data[place++]) : rest.size());
      rest = rest.subspan(blocks_[slot].size());
    });
    return bytes;
  }

  Algorithm algorithm_;
  uint32_t own_ = 0;  // this rank's place in its group
  std::vector<Message> messages_;
  std::vector<std::span<const Spike>> blocks_;  // by member, as far as they have come in this window
};

}  // namespace

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const Communicator& world,
                                        TrafficCounter& traffic) {
  switch (kind) {
    case ExchangeKind::allgather:
    case ExchangeKind::alltoall:
      return make_library_exchange(kind, world, traffic);
    case ExchangeKind::ring:
      return std::make_unique<Relayed>(Algorithm::ring, world, traffic);
    case ExchangeKind::recursive_doubling:
      return std::make_unique<Relayed>(Algorithm::recursive_doubling, world, traffic);
    case ExchangeKind::bruck:
      return std::make_unique<Relayed>(Algorithm::bruck, world, traffic);
    default:
      return std::make_unique<Direct>(world, traffic);
  }
}

}  // namespace spikehelm
