#include "engine/backends/cuda/run/meter.h"

#include <numeric>

#include "engine/base/clock.h"

namespace spikehelm::cuda {

WorkMeter::WorkMeter(const Queue& queue, const Network& network, const DeviceTiles& device_tiles)
    : queue_(queue),
      network_(network),
      device_tiles_(device_tiles),
      before_(queue.download(device_tiles.run_state().clock)[0]),
      host_clock_(queue.device(), 1, Memory::pinned),
      host_counts_(queue.device(), device_tiles.counts().size, Memory::pinned) {}

std::span<const uint64_t> WorkMeter::reported(Span<uint64_t> part) const {
  return {host_counts_.address() + (part.address - device_tiles_.counts().address), part.size};
}

Work WorkMeter::take(Profiler* profiler, PlasticSynapses* plastic) {
  queue_.launch(ReportCounts{device_tiles_.run_state().clock, host_clock_.span(), device_tiles_.counts(),
                             host_counts_.span()},
                host_counts_.size());
  queue_->wait();
  const Stopwatch watch;
  const PhaseClock clock = *host_clock_.address();
  const auto seconds = [&](Phase phase) {
    return 1e-9 * static_cast<double>(clock.spent_ns[phase] - before_.spent_ns[phase]);
  };
  const std::span<const uint64_t> events = reported(device_tiles_.events());

  Work work;
  work.sample.update_s = seconds(kUpdating) + seconds(kPacking);
  work.sample.deliver_s = seconds(kDelivering) + seconds(kDeliveringPlastic);
  const double plastic_part =
      work.sample.deliver_s > 0 ? seconds(kDeliveringPlastic) / work.sample.deliver_s : 0;
  work.sample.events = std::accumulate(events.begin(), events.end(), uint64_t{0});
  before_ = clock;

  if (profiler != nullptr) {
    const KernelTimes times = profiler->take();
    work.sample.update_s = times.update_s;
    work.sample.deliver_s = times.deliver_s;
  }

  const std::span<const uint64_t> cycles = reported(device_tiles_.tile_cycles());
  std::vector<double> updating(cycles.begin(), cycles.end());
  if (std::ranges::all_of(cycles, [](uint64_t count) { return count == 0; })) {
    for (size_t member = 0; member < updating.size(); ++member)
      updating[member] = state_size(network_, device_tiles_.tiles()[member]);
  }
  work.tile_events = events_by_tile(events);
  work.tile_costs.resize(updating.size());
  share_out(work.sample.update_s, updating, work.tile_costs);
  share_out(work.sample.deliver_s * (1 - plastic_part), work.tile_events, work.tile_costs);
  if (plastic != nullptr) plastic->add_work(queue_, work.sample.deliver_s * plastic_part, work);

  const std::span<const uint64_t> faults = reported(device_tiles_.faults());
  for (size_t member = 0; member < faults.size(); ++member) {
    if (faults[member] == 0) continue;
    const auto [step, index, cause] = TileFault::from(faults[member]);
    work.neuron_faults.push_back({step, device_tiles_.tiles()[member], index, cause});
  }
  work.sample.timing_s = watch.elapsed();
  return work;
}

// A row spans tiles, so its events are shared among them by their expected parts of it.
std::vector<double> WorkMeter::events_by_tile(std::span<const uint64_t> by_source) const {
  const auto for_each_block = [&](auto use) {
    for (size_t member = 0; member < device_tiles_.tiles().size(); ++member) {
      const uint32_t tile = device_tiles_.tiles()[member];
      for (const uint32_t p : network_.population(network_.tiles()[tile].population).static_incoming)
        use(member, network_.model().projections[p].source, network_.mean_row_length(p, tile));
    }
  };
  std::vector<double> row_length(by_source.size()), events(device_tiles_.tiles().size());
  for_each_block([&](size_t, uint32_t source, double length) { row_length[source] += length; });
  for_each_block([&](size_t member, uint32_t source, double length) {
    events[member] += static_cast<double>(by_source[source]) * length / row_length[source];
  });
  return events;
}

}  // namespace spikehelm::cuda
