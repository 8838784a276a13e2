#pragma once

#include "engine/base/aligned.h"
#include "engine/network/spike_buffers.h"

namespace spikehelm::cpu {

// Its buffers grow to fit and stay grown, so no spike is dropped and a steady run allocates nothing.
class HostSpikeBuffers final : public SpikeBuffers {
 public:
  void set_routing(Routing routing) {
    routing_ = std::move(routing);
    outboxes_.resize(routing_.receivers().size());
    packed_.resize(outboxes_.size());
  }

  // Ends a window with the spikes that the rank emitted in it.
  void end_window(std::span<const Spike> own) {
    own_.assign(own.begin(), own.end());
    arrived_.clear();
    own_taken_ = includes_own_ = false;
  }

  // The rank's own spikes, unless they have been taken already.
  std::span<const Spike> take_own() { return std::exchange(own_taken_, true) ? std::span<Spike>() : own_; }

  // The spikes that have arrived, and the rank's own unless they have been taken.
  std::span<const Spike> take_rest() {
    if (!includes_own_ && !own_taken_) arrived_.insert(arrived_.end(), own_.begin(), own_.end());
    if (includes_own_ && own_taken_)
      std::erase_if(arrived_, [&](Spike spike) { return routing_.is_own(spike); });
    return arrived_;
  }

  uint64_t bytes() const { return bytes_of(own_) + bytes_of(arrived_); }

  const Routing& routing() const override { return routing_; }
  std::span<const Spike> own() override { return own_; }

  void reserve(size_t own, size_t arriving) override {
    own_.reserve(own);
    arrived_.reserve(own + arriving);
    for (std::vector<Spike>& outbox : outboxes_) outbox.reserve(own);
  }

  std::span<const std::span<const Spike>> pack() override {
    for (std::vector<Spike>& outbox : outboxes_) outbox.clear();
    for (const Spike spike : own_)
      routing_.for_each_receiver(spike, [&](uint32_t i) { outboxes_[i].push_back(spike); });
    std::copy(outboxes_.begin(), outboxes_.end(), packed_.begin());
    return packed_;
  }

  std::span<const std::span<const Spike>> pack_together() override {
    size_t total = 0;
    for (const std::span<const Spike> outbox : pack()) total += outbox.size();
    together_.reserve(own_.capacity());
    together_.resize(total);
    Spike* next = together_.data();
    for (std::span<const Spike>& outbox : packed_) {
      std::ranges::copy(outbox, next);
      outbox = {next, outbox.size()};
      next += outbox.size();
    }
    return packed_;
  }

  void take_in(std::span<const Spike> spikes) override {
    std::ranges::copy(spikes, make_room(spikes.size()));
  }

  Spike* make_room(size_t count) override {
    arrived_.resize(arrived_.size() + count);
    return arrived_.data() + arrived_.size() - count;
  }

  Spike* make_room_for_all(size_t count) override {
    includes_own_ = true;
    arrived_.resize(count);
    return arrived_.data();
  }

 private:
  Routing routing_;
  std::vector<Spike> own_, arrived_, together_;
  bool own_taken_ = false, includes_own_ = false;
  std::vector<std::vector<Spike>> outboxes_;
  std::vector<std::span<const Spike>> packed_;
};

}  // namespace spikehelm::cpu
