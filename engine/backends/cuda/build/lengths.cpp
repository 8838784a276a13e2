#include "engine/backends/cuda/build/lengths.h"

#include "engine/network/row_lengths.h"

namespace spikehelm::cuda {
namespace {

void add_scattered(const BuildContext& context, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  const Tiling& tiles = context.network.tiles();
  std::vector<std::vector<Scatter>> planned(jobs.size());
  context.in_parallel(jobs.size(), [&](size_t j) {
    planned[j] = plan_scatters(context.network, jobs[j].projection, jobs[j].tile, jobs[j].sources);
  });
  std::vector<ScatterJob> scatters;
  for (size_t j = 0; j < jobs.size(); ++j) {
    for (const Scatter& each : planned[j]) {
      const Tile& sources = tiles[each.source_tile];
      scatters.push_back({each.sequence, each.count,
                          jobs[j].first_length + (sources.first - tiles[jobs[j].sources.begin].first),
                          sources.size});
    }
  }
  const Array<ScatterJob> uploaded = context.queue.upload(scatters);
  context.queue.launch(ScatterLengths{uploaded.span(), lengths}, scatters.size() * kBlockThreads);
  context.queue->wait();
}

void add_looked_up(const BuildContext& context, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  const Tiling& tiles = context.network.tiles();
  std::vector<std::vector<uint32_t>> drawn(jobs.size());
  context.in_parallel(jobs.size(), [&](size_t j) {
    const TileRange sources = jobs[j].sources;
    drawn[j].resize(tiles[sources.end - 1].first + tiles[sources.end - 1].size - tiles[sources.begin].first);
    draw_row_lengths(context.network, jobs[j].projection, jobs[j].tile, sources, drawn[j]);
  });
  for (size_t j = 0; j < jobs.size(); ++j) {
    const Array<uint32_t> added = context.queue.upload(drawn[j]);
    context.queue.launch(AddLengths{added.span(), lengths.part(jobs[j].first_length, added.size())},
                         added.size());
    context.queue->wait();
  }
}

// Calls add() for `size` jobs at a time, which bounds what the host holds at once.
void in_batches(decltype(add_scattered) add, size_t size, const BuildContext& context,
                std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  for (size_t first = 0; first < jobs.size() && !context.stop.stop_requested(); first += size)
    add(context, jobs.subspan(first, std::min(size, jobs.size() - first)), lengths);
}

}  // namespace

void add_row_lengths(const BuildContext& context, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  constexpr size_t kScatteredAtOnce = 1024;
  std::vector<LengthJob> scattered, looked_up;
  for (const LengthJob& job : jobs) {
    const bool scatters = !context.network.has_split_tiles() &&
                          is_scattered(context.network.model().projections[job.projection]);
    (scatters ? scattered : looked_up).push_back(job);
  }
  in_batches(add_scattered, kScatteredAtOnce, context, scattered, lengths);
  in_batches(add_looked_up, context.settings.threads, context, looked_up, lengths);
}

}  // namespace spikehelm::cuda
