#include "engine/backends/cpu/length_table.h"

#include <algorithm>
#include <numeric>

#include "engine/network/row_lengths.h"

namespace spikehelm::cpu {

LengthTable::LengthTable(const Network& network, const BundlePlan& plan) : blocks_(plan.blocks.size()) {
  const size_t sources = network.model().populations[plan.source].size;
  std::vector<uint32_t> lengths(sources * blocks_);
  for (size_t b = 0; b < blocks_; ++b) {
    const Block& block = plan.blocks[b];
    const std::span of_block = std::span(lengths).subspan(b * sources, sources);
    draw_row_lengths(network, block.projection, block.tile, network.tiles().of_population(plan.source),
                     of_block);
    synapses_ +=
        share_of_synapses(network, block.tile, std::reduce(of_block.begin(), of_block.end(), uint64_t{0}));
  }
  for (const uint32_t length : lengths) longest_ = std::max(longest_, length);
  width_ = width_for(longest_);
  mask_ = ~0U >> (32 - 8 * width_);
  data_.resize(lengths.size() * width_ + sizeof(uint32_t));
  // Each write spills zeros into the next length, which is written after it.
  std::byte* out = data_.data();
  for (size_t source = 0; source < sources; ++source) {
    for (size_t b = 0; b < blocks_; ++b, out += width_) write_at(out, lengths[b * sources + source]);
  }
}

}  // namespace spikehelm::cpu
