// The exchanges that are the MPI library's own collectives. Each takes two: the counts, then the spikes. The
// library chooses their paths, so the traffic is counted as if each message went directly.
#include "engine/comm/exchange.h"

namespace spikehelm {
namespace {

using Kind = InstructionKind;

class LibraryExchange : public Exchange {
 public:
  using Exchange::Exchange;

  void compile(const Routing& routing, uint32_t update, Program& program) override {
    members_ = routing.group();
    sizes_.resize(members_.size());
    offsets_.resize(members_.size());
    if (members_.size() == 1) return;
    program.add({Kind::receive, {program.add({Kind::send, {program.add({Kind::pack, {update}})}})}});
  }

  void connect() override {
    traffic_.set_carriers({});
    group_ = &world_;
    if (members_.size() == world_.size()) return;
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Comm_split(world_.handle(), static_cast<int>(members_[0]), 0, &handle);
    group_ = &subgroup_.emplace(handle);
  }

  Completion perform(const Instruction& instruction, bool starting, SpikeBuffers& buffers) override {
    if (instruction.kind == Kind::pack) {
      pack(buffers);
      return kFinished;
    }
    if (starting && instruction.kind == Kind::send) {
      bytes_ = share_counts();
      count_traffic(sizeof(int), [](size_t /*member*/) { return 0; });
    }
    if (starting && instruction.kind == Kind::receive) {
      const int total = Communicator::byte_count(std::accumulate(sizes_.begin(), sizes_.end(), size_t{0}));
      std::exclusive_scan(sizes_.begin(), sizes_.end(), offsets_.begin(), 0);
      bytes_ = total - sizes_[group_->rank()];
      share_spikes(buffers, total / sizeof(Spike));
    }
    return Communicator::have_finished({&request_, 1}) ? Completion(bytes_) : std::nullopt;
  }

 protected:
  virtual void pack(SpikeBuffers& buffers) = 0;
  virtual uint64_t share_counts() = 0;  // into sizes_; returns the bytes of the spikes that will leave
  virtual void share_spikes(SpikeBuffers& buffers, size_t arriving) = 0;

  // Counts one message to each other member, of `header_bytes` and `spike_bytes(member)`.
  template <class Bytes>
  void count_traffic(uint64_t header_bytes, Bytes spike_bytes) {
    for (size_t member = 0; member < members_.size(); ++member) {
      const uint64_t bytes = spike_bytes(member);
      if (member != group_->rank())
        traffic_.count(members_[member], header_bytes + bytes, bytes / sizeof(Spike));
    }
  }

  std::vector<uint32_t> members_;
  std::optional<Communicator> subgroup_;
  const Communicator* group_ = nullptr;  // the subgroup, or else all ranks
  std::vector<int> sizes_, offsets_;     // of what arrives, by member
  MPI_Request request_ = MPI_REQUEST_NULL;
  uint64_t bytes_ = 0;
};

// Every member gets every spike.
class AllGather final : public LibraryExchange {
 public:
  using LibraryExchange::LibraryExchange;

 private:
  void pack(SpikeBuffers& buffers) override {
    traffic_.count_needed(buffers);
    own_bytes_ = Communicator::byte_count(buffers.own().size_bytes());
  }

  uint64_t share_counts() override {
    MPI_Iallgather(&own_bytes_, 1, MPI_INT, sizes_.data(), 1, MPI_INT, group_->handle(), &request_);
    return own_bytes_;
  }

  void share_spikes(SpikeBuffers& buffers, size_t arriving) override {
    Spike* const all = buffers.make_room_for_all(arriving);
    if (arriving == 0) return;
    MPI_Iallgatherv(buffers.own().data(), own_bytes_, MPI_BYTE, all, sizes_.data(), offsets_.data(), MPI_BYTE,
                    group_->handle(), &request_);
    count_traffic(0, [&](size_t /*member*/) { return own_bytes_; });
  }

  int own_bytes_ = 0;
};

// Every member gets the spikes that it needs.
class AllToAll final : public LibraryExchange {
 public:
  using LibraryExchange::LibraryExchange;

 private:
  void pack(SpikeBuffers& buffers) override {
    leaving_sizes_.assign(members_.size(), 0);
    leaving_offsets_.assign(members_.size(), 0);
    const std::span<const std::span<const Spike>> outboxes = buffers.pack_together();
    leaving_ = outboxes.empty() ? nullptr : outboxes[0].data();
    for (size_t i = 0; i < outboxes.size(); ++i) {
      const uint32_t receiver = buffers.routing().receivers()[i];
      const size_t member = std::ranges::lower_bound(members_, receiver) - members_.begin();
      leaving_sizes_[member] = Communicator::byte_count(outboxes[i].size_bytes());
      leaving_offsets_[member] = Communicator::byte_count((outboxes[i].data() - leaving_) * sizeof(Spike));
      traffic_.count_needed(receiver, outboxes[i].size());
    }
  }

  uint64_t share_counts() override {
    MPI_Ialltoall(leaving_sizes_.data(), 1, MPI_INT, sizes_.data(), 1, MPI_INT, group_->handle(), &request_);
    return std::accumulate(leaving_sizes_.begin(), leaving_sizes_.end(), uint64_t{0});
  }

  // Open MPI takes two equal addresses, even null ones, for an exchange in place.
  void share_spikes(SpikeBuffers& buffers, size_t arriving) override {
    void* const room = arriving > 0 ? static_cast<void*>(buffers.make_room(arriving)) : this;
    MPI_Ialltoallv(leaving_, leaving_sizes_.data(), leaving_offsets_.data(), MPI_BYTE, room, sizes_.data(),
                   offsets_.data(), MPI_BYTE, group_->handle(), &request_);
    count_traffic(0, [&](size_t member) { return leaving_sizes_[member]; });
  }

  const Spike* leaving_ = nullptr;
  std::vector<int> leaving_sizes_, leaving_offsets_;
};

}  // namespace

std::unique_ptr<Exchange> make_library_exchange(ExchangeKind kind, const Communicator& world,
                                                TrafficCounter& traffic) {
  if (kind == ExchangeKind::allgather) return std::make_unique<AllGather>(world, traffic);
  return std::make_unique<AllToAll>(world, traffic);
}

}  // namespace spikehelm
