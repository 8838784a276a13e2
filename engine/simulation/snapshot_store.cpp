#include "engine/simulation/snapshot_store.h"

#include "engine/base/aligned.h"
#include "engine/base/clock.h"
#include "engine/protocol/columns.h"
#include "engine/simulation/correlation.h"

namespace spikehelm {
namespace {

constexpr uint64_t kMostSnapshots = 64;

uint64_t bytes_of_tile(const TileSnapshot& tile) {
  uint64_t bytes = sizeof tile;
  TileSnapshot::fields(tile, [&](const char*, const auto& member) {
    if constexpr (std::ranges::range<decltype(member)>) bytes += member.capacity() * sizeof member[0];
  });
  return bytes;
}

// An upper bound, for deciding how many fit before one is taken.
uint64_t predict_bytes(const Network& network, std::span<const uint32_t> tiles, size_t spikes) {
  constexpr uint64_t kStatistics = 4 * sizeof(uint64_t);
  uint64_t bytes = 1 + 2 * spikes * sizeof(Spike);
  for (const uint32_t tile : tiles) {
    const Tile& span = network.tiles()[tile];
    const uint64_t correlated =
        span.first == 0
            ? std::min<uint64_t>(network.model().populations[span.population].size, Correlation::kNeurons)
            : 0;
    bytes += sizeof(TileSnapshot) + packed_state_bytes(network, tile) + kStatistics * span.size +
             sizeof(uint64_t) * correlated * (correlated + 9) / 2;
  }
  return bytes;
}

}  // namespace

// The newest quarter stays whole, so that a short rewind is always quick. So does the oldest one, which may
// be all that a resumed run has of its start.
size_t least_needed(std::span<const Step> steps, Step now) {
  size_t least = 0;
  double smallest = std::numeric_limits<double>::infinity();
  for (size_t i = 1; i + 1 + steps.size() / 4 < steps.size(); ++i) {
    const double gap = static_cast<double>(steps[i + 1] - steps[i - 1]) / static_cast<double>(now - steps[i]);
    if (gap < smallest) std::tie(least, smallest) = std::pair(i, gap);
  }
  return least;
}

void SnapshotStore::thin_out(size_t most, Step now) {
  while (kept_.size() > most) {
    std::vector<Step> steps;
    std::ranges::transform(kept_, std::back_inserter(steps), &Kept::step);
    kept_.erase(kept_.begin() + static_cast<ptrdiff_t>(least_needed(steps, now)));
  }
}

void SnapshotStore::take(RankRunner& runner, const Totals& totals, uint64_t budget) {
  const Step now = runner.now();
  if (!kept_.empty() && kept_.back().step == now) return;
  const double begin_s = thread_seconds();
  const std::vector<uint32_t> own = tiles_owned(runner.plan().placement, world_.rank());
  const uint64_t next = predict_bytes(network_, own, runner.tiles().in_flight(now).size());
  // Older ones may be larger, if this rank had more tiles or more spikes then.
  const uint64_t each = kept_.empty() ? next : std::max(next, bytes() / kept_.size());
  const uint64_t most = std::ranges::min(world_.all_gather_one(std::min(budget / each, kMostSnapshots)));
  if (most == 0) return clear();
  thin_out(most - 1, now);
  Kept& kept = kept_.emplace_back(Kept{now, totals});
  kept.tiles.reserve(own.size());
  runner.tiles().save(own, runner.backend(), now,
                      [&](TileSnapshot tile) { kept.tiles.push_back(std::move(tile)); });
  spent_s_ += thread_seconds() - begin_s;
}

const SnapshotStore::Kept* SnapshotStore::last_until(Step step) const {
  const auto after = std::ranges::upper_bound(kept_, step, {}, &Kept::step);
  return after == kept_.begin() ? nullptr : &*std::prev(after);
}

void SnapshotStore::return_to(const Kept& kept, const Placement& placement, OwnTiles& tiles) {
  std::vector<std::vector<char>> leaving(world_.size());
  std::vector<std::vector<uint64_t>> sizes(world_.size());
  for (const TileSnapshot& tile : kept.tiles) {
    const uint32_t owner = placement[tile.tile];
    if (owner == world_.rank()) {
      tiles.take_in(tile, kept.step);
      continue;
    }
    const std::string encoded = encode_columns(to_columns(tile));
    leaving[owner].insert(leaving[owner].end(), encoded.begin(), encoded.end());
    sizes[owner].push_back(encoded.size());
  }
  const std::vector<char> arrived = world_.all_to_all(leaving);
  const char* next = arrived.data();
  for (const uint64_t size : world_.all_to_all(sizes))
    tiles.take_in(from_columns<TileSnapshot>(decode_columns({std::exchange(next, next + size), size})),
                  kept.step);
  while (&kept_.back() != &kept) kept_.pop_back();
}

uint64_t SnapshotStore::bytes() const {
  uint64_t total = 0;
  for (const Kept& kept : kept_) {
    total += bytes_of(kept.totals.ranks);
    for (const TileSnapshot& tile : kept.tiles) total += bytes_of_tile(tile);
  }
  return total;
}

}  // namespace spikehelm
