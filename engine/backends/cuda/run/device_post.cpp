#include "engine/backends/cuda/run/device_post.h"

namespace spikehelm::cuda {

DevicePost::DevicePost(const Queue& queue, const Holding& holding, const Wiring& wiring, const Routes& routes,
                       bool mpi_reads_device, std::function<void()> on_move)
    : queue_(queue),
      holding_(holding),
      wiring_(wiring),
      routes_(routes),
      wire_memory_(mpi_reads_device && !RowIndex::on_host(wiring.level()) ? Memory::device : Memory::pinned),
      on_move_(std::move(on_move)),
      sample_(queue.device(), kFirstRoom, Memory::pinned),
      outboxes_(queue.device(), routes.ranks.receivers().size() * kFirstRoom, wire_memory_),
      counts_(queue.device(), routes.ranks.receivers().size()),
      reported_counts_(queue.device(), counts_.size(), Memory::pinned),
      packed_(counts_.size()) {
  grow_arrivals(kFirstRoom);
}

void DevicePost::grow_arrivals(uint64_t size) {
  Array<Spike> larger(queue_.device(), size, wire_memory_);
  queue_->copy(larger.address(), arrived_.address(), arrivals_ * sizeof(Spike));
  arrived_ = std::move(larger);
  inbox_ = {queue_.device(), size};
  for (size_t set = 0; set < wiring_.stored().size() && RowIndex::on_host(wiring_.level()); ++set)
    jobs_[set] = {queue_.device(), size, Memory::pinned};
}

void DevicePost::reserve(size_t own, size_t arriving) {
  // `own` is for a burst in one window. A rank that is alone runs many windows at once, over which bursts
  // even out.
  constexpr uint64_t kWindowsPerBurst = 8, kLargestSample = 1 << 20;
  const RunState run = holding_.run_state();
  const uint64_t windows = routing().group().size() == 1 ? kLongestAdvance / run.window : 1;
  const uint64_t sampled = std::min({own * windows / kWindowsPerBurst, run.log.size, kLargestSample});
  grow_arrivals(std::max<uint64_t>(own + arriving, arrived_.size()));
  sample_ = {queue_.device(), std::max<uint64_t>({own, sampled, sample_.size()}), Memory::pinned};
  room_ = std::max<uint64_t>(own, room_);
  outboxes_ = {queue_.device(), counts_.size() * room_, wire_memory_};
  on_move_();
}

Spike* DevicePost::make_room(size_t count) {
  const uint32_t needed = countable(arrivals_ + count, "arriving spikes");
  if (needed > arrived_.size()) {
    grow_arrivals(2 * uint64_t{needed});
    on_move_();
  }
  return arrived_.address() + std::exchange(arrivals_, needed);
}

Spike* DevicePost::make_room_for_all(size_t count) {
  arrivals_ = 0;
  move_to_host();
  return make_room(count);
}

void DevicePost::move_to_host() {
  if (std::exchange(wire_memory_, Memory::pinned) == Memory::pinned) return;
  grow_arrivals(arrived_.size());
  pack_again();
}

void DevicePost::take_in(std::span<const Spike> spikes) {
  queue_->copy(make_room(spikes.size()), spikes.data(), spikes.size_bytes());
}

void DevicePost::hand_over(Orders& orders) {
  orders.arrivals = std::exchange(arrivals_, 0);
  if (!RowIndex::on_host(wiring_.level())) return;
  for (const Spike spike : std::span(arrived_.address(), orders.arrivals)) {
    if (holding_.holds(spike.tile())) continue;
    for (size_t set = 0; set < wiring_.stored().size(); ++set) {
      const RowSpan row = wiring_.stored()[set].index.find_on_host(spike);
      if (row.length > 0) jobs_[set].address()[orders.row_jobs[set]++] = {row, spike};
    }
  }
}

void DevicePost::settle(uint32_t spikes) {
  emitted_ = spikes;
  if (spikes > sample_.size()) {
    sample_ = {queue_.device(), 2 * uint64_t{spikes}, Memory::pinned};
    queue_->copy(sample_.address(), holding_.run_state().log.address, spikes * sizeof(Spike));
    on_move_();
  }
  const std::span counts(reported_counts_.address(), reported_counts_.size());
  if (counts.empty() || std::ranges::max(counts) <= room_) return;
  room_ = 2 * std::ranges::max(counts);
  pack_again();
}

// Into new outboxes. The log still holds the window's spikes.
void DevicePost::pack_again() {
  outboxes_ = {queue_.device(), counts_.size() * room_, wire_memory_};
  if (counts_.size() > 0 && emitted_ > 0) {
    queue_->zero(counts_.address(), counts_.bytes());
    queue_.launch(packing(), emitted_);
    queue_.launch(StopClock{holding_.run_state()}, 1);
    queue_->wait();
  }
  on_move_();
}

std::span<const std::span<const Spike>> DevicePost::pack_together() {
  move_to_host();
  return pack();
}

std::span<const std::span<const Spike>> DevicePost::pack() {
  for (size_t i = 0; i < packed_.size(); ++i)
    packed_[i] = {outboxes_.address() + i * room_, reported_counts_.address()[i]};
  return packed_;
}

Begin DevicePost::begin(Span<Orders> given) const {
  return {holding_.run_state(), given, arrived_.span(), inbox_.span(), counts_.span()};
}

Pack DevicePost::packing() const {
  return {holding_.run_state(),  holding_.sources(), routes_.first_route.span(), routes_.routes.span(),
          routes_.needed.span(), counts_.span(),     outboxes_.span(),           room_};
}

Finish DevicePost::finish(uint32_t windows, Span<Results> results) const {
  return {holding_.run_state(), windows, results, sample_.span(), counts_.span(), reported_counts_.span()};
}

void DevicePost::add_bytes(Footprint& held) const {
  (wire_memory_ == Memory::device ? held.device : held.host).buffers += arrived_.bytes() + outboxes_.bytes();
  held.device.buffers += inbox_.bytes() + counts_.bytes();
  held.host.buffers += sample_.bytes() + reported_counts_.bytes();
  for (const Array<RowJob>& jobs : jobs_) held.host.buffers += jobs.bytes();
}

}  // namespace spikehelm::cuda
