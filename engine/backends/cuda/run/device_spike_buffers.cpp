#include "engine/backends/cuda/run/device_spike_buffers.h"

namespace spikehelm::cuda {

DeviceSpikeBuffers::DeviceSpikeBuffers(const Queue& queue, const DeviceTiles& device_tiles,
                                       const Wiring& wiring, const Routes& routes, bool mpi_reads_device,
                                       std::function<void()> on_move)
    : queue_(queue),
      device_tiles_(device_tiles),
      wiring_(wiring),
      routes_(routes),
      mpi_memory_(mpi_reads_device && !RowIndex::on_host(wiring.level()) ? Memory::device : Memory::pinned),
      on_move_(std::move(on_move)),
      host_spikes_(queue.device(), kFirstCapacity, Memory::pinned),
      outboxes_(queue.device(), routes.ranks.receivers().size() * kFirstCapacity, mpi_memory_),
      counts_(queue.device(), routes.ranks.receivers().size()),
      reported_counts_(queue.device(), counts_.size(), Memory::pinned),
      logged_(queue.device(), 1),
      packed_(counts_.size()) {
  grow_arrivals(kFirstCapacity);
}

void DeviceSpikeBuffers::grow_arrivals(uint64_t size) {
  Array<Spike> larger(queue_.device(), size, mpi_memory_);
  queue_->copy(larger.address(), arrived_.address(), arrivals_ * sizeof(Spike));
  arrived_ = std::move(larger);
  inbox_ = {queue_.device(), size};
  for (size_t set = 0; set < wiring_.stored().size() && RowIndex::on_host(wiring_.level()); ++set)
    jobs_[set] = {queue_.device(), size, Memory::pinned};
}

void DeviceSpikeBuffers::reserve(size_t own, size_t arriving) {
  // `own` is for a burst in one window. A rank that is alone runs many windows at once, over which bursts
  // even out.
  constexpr uint64_t kWindowsPerBurst = 8, kMostHostSpikes = 1 << 20;
  const RunState run = device_tiles_.run_state();
  const uint64_t windows = routing().group().size() == 1 ? kLongestAdvance / run.window_steps : 1;
  const uint64_t expected = std::min({own * windows / kWindowsPerBurst, run.log.size, kMostHostSpikes});
  grow_arrivals(std::max<uint64_t>(own + arriving, arrived_.size()));
  host_spikes_ = {queue_.device(), std::max<uint64_t>({own, expected, host_spikes_.size()}), Memory::pinned};
  room_ = std::max<uint64_t>(own, room_);
  outboxes_ = {queue_.device(), counts_.size() * room_, mpi_memory_};
  on_move_();
}

Spike* DeviceSpikeBuffers::make_room(size_t count) {
  const uint32_t needed = countable(arrivals_ + count, "arriving spikes");
  if (needed > arrived_.size()) {
    grow_arrivals(2 * uint64_t{needed});
    on_move_();
  }
  return arrived_.address() + std::exchange(arrivals_, needed);
}

Spike* DeviceSpikeBuffers::make_room_for_all(size_t count) {
  arrivals_ = 0;
  move_to_host();
  return make_room(count);
}

void DeviceSpikeBuffers::move_to_host() {
  if (std::exchange(mpi_memory_, Memory::pinned) == Memory::pinned) return;
  grow_arrivals(arrived_.size());
  pack_again();
}

// A copy by the device would wait for the delivery of the rank's own spikes, which reads no arrival.
void DeviceSpikeBuffers::take_in(std::span<const Spike> spikes) {
  Spike* const room = make_room(spikes.size());
  if (mpi_memory_ == Memory::pinned) {
    std::ranges::copy(spikes, room);
  } else {
    queue_->copy(room, spikes.data(), spikes.size_bytes());
  }
}

void DeviceSpikeBuffers::pass_arrivals(GraphInput& graph_input) {
  graph_input.arrivals = std::exchange(arrivals_, 0);
  if (!RowIndex::on_host(wiring_.level())) return;
  for (const Spike spike : std::span(arrived_.address(), graph_input.arrivals)) {
    if (device_tiles_.holds(spike.tile())) continue;
    for (size_t set = 0; set < wiring_.stored().size(); ++set) {
      const RowSpan row = wiring_.stored()[set].index.find_on_host(spike);
      if (row.length > 0) jobs_[set].address()[graph_input.row_jobs[set]++] = {row, spike};
    }
  }
}

void DeviceSpikeBuffers::collect_spikes(uint32_t spikes) {
  emitted_ = spikes;
  if (spikes > host_spikes_.size()) {
    host_spikes_ = {queue_.device(), 2 * uint64_t{spikes}, Memory::pinned};
    queue_->copy(host_spikes_.address(), device_tiles_.run_state().log.address, spikes * sizeof(Spike));
    on_move_();
  }
  const std::span counts(reported_counts_.address(), reported_counts_.size());
  if (counts.empty() || std::ranges::max(counts) <= room_) return;
  room_ = 2 * std::ranges::max(counts);
  pack_again();
}

// Packs into new outboxes, which it can because the log still holds the window's spikes.
void DeviceSpikeBuffers::pack_again() {
  outboxes_ = {queue_.device(), counts_.size() * room_, mpi_memory_};
  if (counts_.size() > 0 && emitted_ > 0) {
    queue_->zero(counts_.address(), counts_.bytes());
    queue_.launch(packing(), emitted_);
    queue_.launch(StopClock{device_tiles_.run_state()}, 1);
    queue_->wait();
  }
  on_move_();
}

std::span<const std::span<const Spike>> DeviceSpikeBuffers::pack_together() {
  move_to_host();
  return pack();
}

std::span<const std::span<const Spike>> DeviceSpikeBuffers::pack() {
  for (size_t i = 0; i < packed_.size(); ++i)
    packed_[i] = {outboxes_.address() + i * room_, reported_counts_.address()[i]};
  return packed_;
}

Begin DeviceSpikeBuffers::begin(Span<GraphInput> given) const {
  return {device_tiles_.run_state(), given, arrived_.span(), inbox_.span(), counts_.span(), logged_.span()};
}

Pack DeviceSpikeBuffers::packing() const {
  return {
      device_tiles_.run_state(), device_tiles_.sources(), routes_.first_route.span(), routes_.routes.span(),
      routes_.needed.span(),     counts_.span(),          outboxes_.span(),           room_};
}

Finish DeviceSpikeBuffers::finish(uint32_t windows, Span<GraphOutput> output) const {
  return {device_tiles_.run_state(), windows,       output, host_spikes_.span(), counts_.span(),
          reported_counts_.span(),   logged_.span()};
}

void DeviceSpikeBuffers::add_bytes(Footprint& held) const {
  (mpi_memory_ == Memory::device ? held.device : held.host).buffers += arrived_.bytes() + outboxes_.bytes();
  held.device.buffers += inbox_.bytes() + counts_.bytes() + logged_.bytes();
  held.host.buffers += host_spikes_.bytes() + reported_counts_.bytes();
  for (const Array<RowJob>& jobs : jobs_) held.host.buffers += jobs.bytes();
}

}  // namespace spikehelm::cuda
