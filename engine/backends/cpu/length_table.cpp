#include "engine/backends/cpu/length_table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "engine/base/arithmetic.h"
#include "engine/network/row_lengths.h"

namespace spikehelm::cpu {

LengthTable::LengthTable(const Network& network, const BundlePlan& plan) {
  const size_t sources = network.model().populations[plan.source].size;
  std::vector<uint32_t> lengths(sources * plan.blocks.size());
  fields_.reserve(plan.blocks.size());
  uint32_t bits = 0;
  for (const Block& block : plan.blocks) {
    const std::span of_block = std::span(lengths).subspan(fields_.size() * sources, sources);
    draw_row_lengths(network, block.projection, block.tile, network.tiles().of_population(plan.source),
                     of_block);
    synapses_ +=
        share_of_synapses(network, block.tile, std::reduce(of_block.begin(), of_block.end(), uint64_t{0}));
    const uint32_t longest = std::ranges::max(of_block), width = std::bit_width(longest);
    longest_ = std::max(longest_, longest);
    fields_.push_back({bits, static_cast<uint32_t>((uint64_t{1} << width) - 1)});
    bits += width;
  }
  bytes_of_source_ = divide_up(bits, 8);
  data_.resize(sources * bytes_of_source_ + sizeof(uint64_t));
  for (size_t source = 0; source < sources; ++source) {
    // Each write spills zeros into the bytes that are written after it.
    std::byte* const out = data_.data() + source * bytes_of_source_;
    uint64_t word = 0;
    for (size_t b = 0, byte = 0; b < fields_.size(); ++b) {
      const uint32_t first_bit = fields_[b].first_bit;
      word >>= 8 * (first_bit / 8 - std::exchange(byte, first_bit / 8));
      word |= uint64_t{lengths[b * sources + source]} << first_bit % 8;
      write_at(out + byte, word);
    }
  }
}

double LengthTable::predict_bytes(const Network& network, const BundlePlan& plan) {
  uint64_t bits = 0;
  for (const Block& block : plan.blocks) {
    // The longest row lies some deviations above the mean.
    const double mean =
        block.mean_length * network.whole_of(block.tile).size / network.tiles()[block.tile].size;
    bits += std::bit_width(static_cast<uint64_t>(mean + 4 * std::sqrt(mean) + 2));
  }
  return static_cast<double>(divide_up(bits, 8) * network.model().populations[plan.source].size +
                             plan.blocks.size() * sizeof(Field));
}

}  // namespace spikehelm::cpu
