#include "engine/comm/exchange.h"

#include <utility>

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

  Completion perform(const Instruction& instruction, bool /*starting*/, SpikePost& post) override {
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
    return bytes;
  }

  Completion receive(uint32_t sender, SpikePost& post) const {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int arrived = 0, bytes = 0;
    MPI_Improbe(static_cast<int>(sender), kSpikeTag, world_.handle(), &arrived, &message, &status);
    if (arrived == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Imrecv(post.make_room(bytes / sizeof(Spike)), bytes, MPI_BYTE, &message, &request);
    world_.wait({&request, 1});
    return bytes;
  }

  const Communicator& world_;
  TrafficCounter& traffic_;
  std::span<const std::span<const Spike>> outboxes_;
  std::vector<MPI_Request> sends_;
};

// Every rank gets every spike: first the counts, then the spikes.
class AllGather final : public Exchange {
 public:
  AllGather(const Communicator& world, TrafficCounter& traffic)
      : world_(world), traffic_(traffic), sizes_(world.size()), offsets_(world.size()) {}

  void compile(const Routing& /*routing*/, uint32_t update, Program& program) override {
    if (world_.size() > 1) program.add({Kind::receive, {program.add({Kind::send, {update}})}});
  }

  Completion perform(const Instruction& instruction, bool starting, SpikePost& post) override {
    const bool counting = instruction.kind == Kind::send;
    if (starting) counting ? share_counts(post) : share_spikes(post);
    if (!Communicator::have_finished({&request_, 1})) return std::nullopt;
    return counting ? own_bytes_ : total_bytes_ - own_bytes_;
  }

 private:
  void share_counts(SpikePost& post) {
    own_bytes_ = Communicator::byte_count(post.own().size_bytes());
    MPI_Iallgather(&own_bytes_, 1, MPI_INT, sizes_.data(), 1, MPI_INT, world_.handle(), &request_);
    count(sizeof own_bytes_, 0);
  }

  void share_spikes(SpikePost& post) {
    total_bytes_ = Communicator::byte_count(std::accumulate(sizes_.begin(), sizes_.end(), size_t{0}));
    Spike* const all = post.make_room_for_all(total_bytes_ / sizeof(Spike));
    if (total_bytes_ == 0) return;
    std::exclusive_scan(sizes_.begin(), sizes_.end(), offsets_.begin(), 0);
    MPI_Iallgatherv(post.own().data(), own_bytes_, MPI_BYTE, all, sizes_.data(), offsets_.data(), MPI_BYTE,
                    world_.handle(), &request_);
    count(own_bytes_, post.own().size());
  }

  void count(uint64_t bytes, uint64_t spikes) {
    for (uint32_t other = 0; other < world_.size(); ++other) {
      if (other != world_.rank()) traffic_.count(other, bytes, spikes);
    }
  }

  const Communicator& world_;
  TrafficCounter& traffic_;
  std::vector<int> sizes_, offsets_;
  int own_bytes_ = 0, total_bytes_ = 0;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace

std::vector<Traffic> TrafficCounter::take() {
  std::vector<Traffic> counted;
  for (uint32_t receiver = 0; receiver < to_.size(); ++receiver) {
    const Traffic sent = std::exchange(to_[receiver], {});
    if (sent.messages > 0) counted.push_back({rank_, receiver, sent.messages, sent.bytes, sent.spikes});
  }
  return counted;
}

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const Communicator& world,
                                        TrafficCounter& traffic) {
  if (kind == ExchangeKind::allgather) return std::make_unique<AllGather>(world, traffic);
  return std::make_unique<PointToPoint>(world, traffic);
}

}  // namespace spikehelm
