#include "engine/network/row_lengths.h"

#include <algorithm>

#include "engine/model/counts.h"
#include "engine/network/random.h"

namespace spikehelm {
namespace {

// Shares an exact total among a range of tiles by a tree of keyed splits, walking only the wanted branches.
// capacity(range) is the number of distinct synapses that a range could hold. The keys count tiles from
// `origin`.
template <class Capacity, class Leaf>
void split_total(uint64_t total, TileRange range, TileRange wanted, bool multapses, uint64_t key,
                 uint32_t origin, const Capacity& capacity, const Leaf& leaf) {
  if (total == 0 || range.end <= wanted.begin || range.begin >= wanted.end) return;
  if (range.size() == 1) return leaf(range.begin, total);
  const TileRange left{range.begin, range.begin + range.size() / 2};
  const TileRange right{left.end, range.end};
  const uint64_t in_left = capacity(left), in_right = capacity(right);
  const CountDistribution share =
      multapses ? CountDistribution::binomial(
                      total, static_cast<double>(in_left) / static_cast<double>(in_left + in_right))
                : CountDistribution::hypergeometric(total, in_left, in_right);
  const uint64_t to_left =
      share.quantile(RandomStream({key, range.begin - origin, range.end - origin}).uniform());
  split_total(to_left, left, wanted, multapses, key, origin, capacity, leaf);
  split_total(total - to_left, right, wanted, multapses, key, origin, capacity, leaf);
}

// It counts in whole tiles.
class LengthDraw {
 public:
  LengthDraw(const Network& network, uint32_t projection, uint32_t tile)
      : network_(network),
        tiles_(network.whole_tiles()),
        id_(projection),
        projection_(network.model().projections[projection]),
        tile_(network.tiles().origin(tile).whole),
        excludes_self_(skips_self(projection_)) {}

  void draw(TileRange sources, std::span<uint32_t> lengths) const {
    std::ranges::fill(lengths, 0);
    const auto part = [&](uint32_t source_tile) {
      return lengths.subspan(tiles_[source_tile].first - tiles_[sources.begin].first,
                             tiles_[source_tile].size);
    };
    if (projection_.rule != Rule::fixed_total_number) {
      for (uint32_t s = sources.begin; s < sources.end; ++s) draw_each(s, part(s));
      return;
    }
    split(sources, [&](uint32_t s, uint64_t total) { scatter(total, s, part(s)); });
  }

  kernel::Sequence sequence_of(uint32_t source_tile) const {
    return {key(Purpose::row_length), in_draws(source_tile), in_draws(tile_)};
  }

  // Calls leaf(source tile, its part of a fixed total).
  template <class Leaf>
  void split(TileRange sources, const Leaf& leaf) const {
    const TileRange all_sources = tiles_.of_population(projection_.source);
    const uint64_t per_target = neurons_in(all_sources) - (excludes_self_ ? 1 : 0);
    const uint64_t in_tile = share_of_tile(projection_.count, key(Purpose::target_split),
                                           [&](TileRange range) { return neurons_in(range) * per_target; });
    const auto capacity = [&](TileRange range) {
      return (neurons_in(range) - (excludes_self_ && range.contains(tile_) ? 1 : 0)) * tiles_[tile_].size;
    };
    split_total(in_tile, all_sources, sources, projection_.allow_multapses,
                key(Purpose::source_split, in_draws(tile_)), origin_of(all_sources.begin), capacity, leaf);
  }

 private:
  template <class... Ids>
  uint64_t key(Purpose purpose, Ids... ids) const {
    const uint64_t whole = network_.draw_key(id_, purpose);
    if constexpr (sizeof...(ids) == 0) return whole;
    return hash_words((whole + ... + ids));
  }

  uint32_t in_draws(uint32_t tile) const { return network_.tile_in_draws(id_, tile); }
  uint32_t origin_of(uint32_t tile) const { return tile - in_draws(tile); }

  // The targets in the tile that a source of `source_tile` may choose from.
  uint32_t candidate_targets(uint32_t source_tile) const {
    return tiles_[tile_].size - (source_tile == tile_ && excludes_self_ ? 1 : 0);
  }

  uint64_t neurons_in(TileRange range) const {
    return tiles_[range.end - 1].first + tiles_[range.end - 1].size - tiles_[range.begin].first;
  }

  template <class Capacity>
  uint64_t share_of_tile(uint64_t total, uint64_t tree, const Capacity& capacity) const {
    uint64_t share = 0;
    split_total(total, tiles_.of_population(projection_.target), {tile_, tile_ + 1},
                projection_.allow_multapses, tree, origin_of(tile_), capacity,
                [&](uint32_t, uint64_t count) { share = count; });
    return share;
  }

  // Gives each of `total` synapses to a random source of one tile.
  void scatter(uint64_t total, uint32_t source_tile, std::span<uint32_t> lengths) const {
    const auto sources = static_cast<uint32_t>(lengths.size());
    const kernel::Sequence sequence = sequence_of(source_tile);
    if (!projection_.allow_multapses) {
      const uint32_t places = candidate_targets(source_tile);
      for (RandomStream random(sequence); total > 0;) {
        uint32_t& length = lengths[random.below(sources)];
        if (random.below(places) < length) continue;  // that place is taken
        ++length;
        --total;
      }
      return;
    }
    std::array<uint32_t, kernel::kScatterBatch> words;
    for (kernel::Sequence batch = sequence; total > 0; ++batch.c) {
      const auto count = static_cast<uint32_t>(std::min<uint64_t>(total, words.size()));
      network_.kernels().draw_words(batch, count, words.data());
#pragma GCC unroll 4
      for (uint32_t i = 0; i < count; ++i) ++lengths[uint64_t{words[i]} * sources >> 32];
      total -= count;
    }
  }

  // For the rules in which each source's row is independent of the others.
  void draw_each(uint32_t source_tile, std::span<uint32_t> lengths) const {
    const uint32_t places = candidate_targets(source_tile);
    const uint32_t first = tiles_[source_tile].first;
    if (projection_.rule == Rule::all_to_all) {
      std::ranges::fill(lengths, places);
    } else if (projection_.rule == Rule::one_to_one) {
      // The two populations may have tiles of different sizes.
      const Tile& span = tiles_[tile_];
      const uint64_t end = std::min<uint64_t>(first + lengths.size(), uint64_t{span.first} + span.size);
      for (uint64_t i = std::max(first, span.first); i < end && !excludes_self_; ++i) lengths[i - first] = 1;
    } else if (projection_.rule == Rule::pairwise_bernoulli) {
      const CountDistribution length = CountDistribution::binomial(places, projection_.probability);
      RandomStream random(sequence_of(source_tile));
      for (uint32_t& each : lengths) each = length.quantile(random.uniform());
    } else {
      const auto capacity = [&](TileRange range) {
        return neurons_in(range) - (excludes_self_ && range.contains(source_tile) ? 1 : 0);
      };
      for (uint32_t i = 0; i < lengths.size(); ++i) {
        lengths[i] = share_of_tile(projection_.count, key(Purpose::target_split, first + i), capacity);
      }
    }
  }

  const Network& network_;
  const Tiling& tiles_;
  uint32_t id_;
  const Projection& projection_;
  uint32_t tile_;
  bool excludes_self_;
};

}  // namespace

void draw_row_lengths(const Network& network, uint32_t projection, uint32_t tile, TileRange sources,
                      std::span<uint32_t> lengths) {
  if (sources.size() == 0) return;
  const Tiling& tiles = network.tiles();
  const TileRange wholes{tiles.origin(sources.begin).whole, tiles.origin(sources.end - 1).whole + 1};
  const Tile& last = network.whole_tiles()[wholes.end - 1];
  const size_t neurons = last.first + last.size - network.whole_tiles()[wholes.begin].first;
  const LengthDraw draw(network, projection, tile);
  if (neurons <= lengths.size()) return draw.draw(wholes, lengths);
  std::vector<uint32_t> of_wholes(neurons);
  draw.draw(wholes, of_wholes);
  std::copy_n(of_wholes.begin() + tiles.origin(sources.begin).offset, lengths.size(), lengths.begin());
}

uint64_t share_of_synapses(const Network& network, uint32_t tile, uint64_t of_whole) {
  const uint64_t first = network.tiles().origin(tile).offset, whole = network.whole_of(tile).size;
  return of_whole * (first + network.tiles()[tile].size) / whole - of_whole * first / whole;
}

std::vector<Scatter> plan_scatters(const Network& network, uint32_t projection, uint32_t tile,
                                   TileRange sources) {
  std::vector<Scatter> planned;
  const LengthDraw draw(network, projection, tile);
  draw.split(sources, [&](uint32_t s, uint64_t total) {
    planned.push_back({draw.sequence_of(s), s, total});
  });
  return planned;
}

}  // namespace spikehelm
