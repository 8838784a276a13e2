#include "engine/backends/cuda/build/lengths.h"

#include "engine/network/row_lengths.h"

namespace spikehelm::cuda {
namespace {

void add_thrown(const Site& site, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  const Tiling& tiles = site.network.tiles();
  std::vector<std::vector<Throws>> planned(jobs.size());
  site.in_parallel(jobs.size(), [&](size_t j) {
    planned[j] = plan_throws(site.network, jobs[j].projection, jobs[j].tile, jobs[j].sources);
  });
  std::vector<ThrowJob> throws;
  for (size_t j = 0; j < jobs.size(); ++j) {
    for (const Throws& each : planned[j]) {
      const Tile& sources = tiles[each.source_tile];
      throws.push_back({each.sequence, each.count,
                        jobs[j].first_length + (sources.first - tiles[jobs[j].sources.begin].first),
                        sources.size});
    }
  }
  const Array<ThrowJob> uploaded = site.queue.upload(throws);
  site.queue.launch(ThrowLengths{uploaded.span(), lengths}, throws.size() * kBlockThreads);
  site.queue->wait();
}

void add_looked_up(const Site& site, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  const Tiling& tiles = site.network.tiles();
  std::vector<std::vector<uint32_t>> drawn(jobs.size());
  site.in_parallel(jobs.size(), [&](size_t j) {
    const TileRange sources = jobs[j].sources;
    drawn[j].resize(tiles[sources.end - 1].first + tiles[sources.end - 1].size - tiles[sources.begin].first);
    draw_row_lengths(site.network, jobs[j].projection, jobs[j].tile, sources, drawn[j]);
  });
  for (size_t j = 0; j < jobs.size(); ++j) {
    const Array<uint32_t> added = site.queue.upload(drawn[j]);
    site.queue.launch(AddLengths{added.span(), lengths.part(jobs[j].first_length, added.size())},
                      added.size());
    site.queue->wait();
  }
}

// Bounds what the host holds at once.
template <class Use>
void in_batches(const Site& site, std::span<const LengthJob> jobs, size_t size, Use use) {
  for (size_t first = 0; first < jobs.size() && !site.stop.stop_requested(); first += size)
    use(jobs.subspan(first, std::min(size, jobs.size() - first)));
}

}  // namespace

void add_row_lengths(const Site& site, std::span<const LengthJob> jobs, Span<uint32_t> lengths) {
  constexpr size_t kThrownAtOnce = 1024;
  std::vector<LengthJob> thrown, looked_up;
  for (const LengthJob& job : jobs)
    (is_thrown(site.network.model().projections[job.projection]) ? thrown : looked_up).push_back(job);
  in_batches(site, thrown, kThrownAtOnce, [&](auto batch) { add_thrown(site, batch, lengths); });
  in_batches(site, looked_up, site.settings.threads,
             [&](auto batch) { add_looked_up(site, batch, lengths); });
}

}  // namespace spikehelm::cuda
