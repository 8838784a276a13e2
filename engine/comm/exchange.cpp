#include "engine/comm/exchange.h"

#include <utility>

namespace spikehelm {
namespace {

// One message to each receiver in every window, empty if need be: that is how a rank learns that none is
// late.
class PointToPoint final : public Exchange {
 public:
  PointToPoint(const Communicator& world, TrafficCounter& traffic) : world_(world), traffic_(traffic) {}

  void exchange(SpikePost& post) override {
    const std::vector<uint32_t>& receivers = post.routing().receivers();
    const std::span<const std::span<const Spike>> outboxes = post.pack();
    sends_.resize(receivers.size());
    for (size_t i = 0; i < receivers.size(); ++i) {
      const int bytes = Communicator::byte_count(outboxes[i].size_bytes());
      MPI_Isend(outboxes[i].data(), bytes, MPI_BYTE, static_cast<int>(receivers[i]), kSpikeTag,
                world_.handle(), &sends_[i]);
      traffic_.count(receivers[i], bytes, outboxes[i].size());
    }
    for (const uint32_t sender : post.routing().senders()) receive(sender, post);
    if (!sends_.empty()) world_.wait(sends_);
  }

 private:
  void receive(uint32_t sender, SpikePost& post) const {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    const auto arrived = [&] {
      int flag = 0;
      MPI_Improbe(static_cast<int>(sender), kSpikeTag, world_.handle(), &flag, &message, &status);
      return flag != 0;
    };
    Communicator::poll(arrived, world_.patience());
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Imrecv(post.make_room(bytes / sizeof(Spike)), bytes, MPI_BYTE, &message, &request);
    world_.wait({&request, 1});
  }

  const Communicator& world_;
  TrafficCounter& traffic_;
  std::vector<MPI_Request> sends_;
};

// Every rank gets every spike: first the counts, then the spikes.
class AllGather final : public Exchange {
 public:
  AllGather(const Communicator& world, TrafficCounter& traffic)
      : world_(world), traffic_(traffic), sizes_(world.size()), offsets_(world.size()) {}

  void exchange(SpikePost& post) override {
    const std::span<const Spike> own = post.own();
    const int bytes = Communicator::byte_count(own.size_bytes());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&bytes, 1, MPI_INT, sizes_.data(), 1, MPI_INT, world_.handle(), &request);
    count(sizeof bytes, 0);
    world_.wait({&request, 1});

    const int total = Communicator::byte_count(std::accumulate(sizes_.begin(), sizes_.end(), size_t{0}));
    Spike* const all = post.make_room_for_all(total / sizeof(Spike));
    if (total == 0) return;
    std::exclusive_scan(sizes_.begin(), sizes_.end(), offsets_.begin(), 0);
    MPI_Iallgatherv(own.data(), bytes, MPI_BYTE, all, sizes_.data(), offsets_.data(), MPI_BYTE,
                    world_.handle(), &request);
    count(bytes, own.size());
    world_.wait({&request, 1});
  }

 private:
  void count(uint64_t bytes, uint64_t spikes) {
    for (uint32_t other = 0; other < world_.size(); ++other) {
      if (other != world_.rank()) traffic_.count(other, bytes, spikes);
    }
  }

  const Communicator& world_;
  TrafficCounter& traffic_;
  std::vector<int> sizes_, offsets_;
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
