#include "engine/simulation/snapshot_store.h"

#include "engine/base/aligned.h"
#include "engine/base/clock.h"
#include "engine/network/plastic_block.h"
#include "engine/protocol/columns.h"

namespace spikehelm {
namespace {

constexpr uint64_t kMostSnapshots = 48;

uint64_t bytes_of_snapshot(const SnapshotStore::Kept& kept) {
  uint64_t bytes = sizeof kept + bytes_of(kept.totals.ranks) + bytes_of(kept.tiles);
  for (const SnapshotStore::KeptTile& tile : kept.tiles) {
    bytes += tile.products.capacity();
    for (const SavedSynapses& each : tile.rest.plastic)
      bytes += each.weights.size() + each.last_steps.size() + each.variables.size() + each.spikes.size();
    TileSnapshot::fields(tile.rest, [&](const char*, const auto& member) {
      if constexpr (std::ranges::range<decltype(member)>) bytes += member.capacity() * sizeof member[0];
    });
  }
  return bytes;
}

// Enough to tell whether one snapshot is worth taking.
uint64_t rough_bytes(const Network& network, std::span<const uint32_t> tiles) {
  constexpr uint64_t kStatistics = 4 * sizeof(uint64_t);
  uint64_t bytes = 0;
  for (const uint32_t tile : tiles)
    bytes += packed_state_bytes(network, tile) + kStatistics * network.tiles()[tile].size +
             predict_plastic_state(network, tile);
  return bytes;
}

SnapshotStore::KeptTile pack(TileSnapshot tile) {
  Columns columns;
  columns["products"] = std::exchange(tile.products, {});
  SnapshotStore::KeptTile kept{std::move(tile), encode_columns(columns)};
  kept.products.shrink_to_fit();
  return kept;
}

TileSnapshot unpack(const SnapshotStore::KeptTile& kept) {
  TileSnapshot tile = kept.rest;
  tile.products = from_columns<TileSnapshot>(decode_columns(kept.products)).products;
  return tile;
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
  if (world_.sum<uint32_t>(rough_bytes(network_, own) > budget ? 1 : 0) > 0) return clear();
  Kept& kept = kept_.emplace_back(Kept{now, totals});
  kept.tiles.reserve(own.size());
  runner.tiles().save(own, runner.backend(), now,
                      [&](TileSnapshot tile) { kept.tiles.push_back(pack(std::move(tile))); });
  // Older ones may be larger, if this rank had more tiles or more spikes then.
  uint64_t largest = 1;
  for (const Kept& each : kept_) largest = std::max(largest, bytes_of_snapshot(each));
  thin_out(std::ranges::min(world_.all_gather_one(std::min(budget / largest, kMostSnapshots))), now);
  spent_s_ += thread_seconds() - begin_s;
}

const SnapshotStore::Kept* SnapshotStore::last_until(Step step) const {
  const auto after = std::ranges::upper_bound(kept_, step, {}, &Kept::step);
  return after == kept_.begin() ? nullptr : &*std::prev(after);
}

void SnapshotStore::return_to(const Kept& kept, const Placement& placement, OwnTiles& tiles) {
  std::vector<std::vector<char>> leaving(world_.size());
  std::vector<std::vector<uint64_t>> sizes(world_.size());
  for (const KeptTile& tile : kept.tiles) {
    const uint32_t owner = placement[tile.rest.tile];
    if (owner == world_.rank()) {
      tiles.take_in(unpack(tile), kept.step);
      continue;
    }
    const std::string bytes = encode_columns(to_columns(unpack(tile)));
    leaving[owner].insert(leaving[owner].end(), bytes.begin(), bytes.end());
    sizes[owner].push_back(bytes.size());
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
  for (const Kept& kept : kept_) total += bytes_of_snapshot(kept);
  return total;
}

}  // namespace spikehelm
