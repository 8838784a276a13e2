#pragma once

#include "engine/base/aligned.h"
#include "engine/network/spike_post.h"

namespace spikehelm::cpu {

// Its buffers grow to fit and stay grown, so no spike is dropped and a steady run allocates nothing.
class HostPost final : public SpikePost {
 public:
  void set_routing(Routing routing) {
    routing_ = std::move(routing);
    outboxes_.resize(routing_.receivers().size());
    packed_.resize(outboxes_.size());
  }

  // Starts the next window's inbox with the rank's own spikes.
  void turn_over(std::span<const Spike> own) {
    own_.assign(own.begin(), own.end());
    inbox_ = own_;
  }

  std::span<const Spike> inbox() const { return inbox_; }
  uint64_t bytes() const { return bytes_of(own_) + bytes_of(inbox_); }

  const Routing& routing() const override { return routing_; }
  std::span<const Spike> own() override { return own_; }

  std::span<const std::span<const Spike>> pack() override {
    for (std::vector<Spike>& outbox : outboxes_) outbox.clear();
    for (const Spike spike : own_)
      routing_.for_each_receiver(spike, [&](uint32_t i) { outboxes_[i].push_back(spike); });
    std::copy(outboxes_.begin(), outboxes_.end(), packed_.begin());
    return packed_;
  }

  Spike* make_room(size_t count) override {
    inbox_.resize(inbox_.size() + count);
    return inbox_.data() + inbox_.size() - count;
  }

  Spike* make_room_for_all(size_t count) override {
    inbox_.resize(count);
    return inbox_.data();
  }

 private:
  Routing routing_;
  std::vector<Spike> own_, inbox_;
  std::vector<std::vector<Spike>> outboxes_;
  std::vector<std::span<const Spike>> packed_;
};

}  // namespace spikehelm::cpu
