#include "engine/network/row_reader.h"

#include <algorithm>
#include <numeric>

#include "engine/model/counts.h"
#include "engine/network/random.h"
#include "engine/network/row_lengths.h"

namespace spikehelm {
namespace {

// The sources of each target neuron under a fixed in-degree, keyed on that neuron.
class ColumnDrawer {
 public:
  ColumnDrawer(const Network& network, uint32_t projection)
      : network_(network),
        projection_(network.model().projections[projection]),
        key_(key_for(network.seed(), Purpose::column, projection)),
        skips_self_(skips_self(projection_)),
        choices_(network.model().populations[projection_.source].size - (skips_self_ ? 1 : 0)),
        sources_(projection_.count + kernel::kBatchWords) {}

  std::span<const uint32_t> draw(uint32_t target) {
    const std::span<uint32_t> column(sources_.data(), projection_.count);
    if (!projection_.allow_multapses) {
      draw_distinct(target, column);
    } else if (choices_ > kLargestScaled) {
      RandomStream random({key_, target});
      for (uint32_t& source : column) source = random.below(choices_);
    } else {
      network_.kernels().draw_words({key_, target}, column.size(), column.data());
      for (uint32_t& source : column) source = uint64_t{source} * choices_ >> 32;
    }
    if (skips_self_) {
      for (uint32_t& source : column) source += source >= target ? 1 : 0;
    }
    return column;
  }

 private:
  // Scaling a 32-bit word favours some sources by up to choices / 2^32.
  static constexpr uint32_t kLargestScaled = 1 << 20;

  void draw_distinct(uint32_t target, std::span<uint32_t> column) {
    RandomStream random({key_, target});
    taken_.resize(choices_);
    uint32_t top = choices_ - column.size();
    for (uint32_t& source : column) {
      const uint32_t drawn = random.below(top + 1);
      source = taken_[drawn] ? top : drawn;
      taken_[source] = true;
      ++top;
    }
    for (const uint32_t source : column) taken_[source] = false;
  }

  const Network& network_;
  const Projection& projection_;
  uint64_t key_;
  bool skips_self_;
  uint32_t choices_;
  std::vector<uint32_t> sources_;
  std::vector<bool> taken_;
};

}  // namespace

RowReader::RowReader(const Network& network, uint32_t projection, uint32_t tile)
    : drawer_(network, projection, tile) {
  const Projection& rule = network.model().projections[projection];
  if (rule.rule == Rule::fixed_indegree) {
    transpose_columns(network, projection, tile);
  } else if (rule.rule == Rule::from_file) {
    const Tile& span = network.tiles()[tile];
    std::ranges::copy_if(*rule.listed, std::back_inserter(listed_), [&](const ListedSynapse& synapse) {
      return synapse.target - span.first < span.size;
    });
    std::ranges::sort(listed_, {}, &ListedSynapse::source);
    for (const ListedSynapse& synapse : listed_) extend_rows(synapse.source);
  } else {
    std::vector<uint32_t> lengths(network.model().populations[rule.source].size);
    draw_row_lengths(network, projection, tile, network.tiles().of_population(rule.source), lengths);
    add_rows(lengths);
  }
}

void RowReader::add_rows(std::span<const uint32_t> lengths) {
  rows_.reserve(lengths.size() - std::ranges::count(lengths, 0));
  for (uint32_t source = 0; source < lengths.size(); ++source) {
    if (lengths[source] > 0) rows_.push_back({source, lengths[source]});
    synapses_ += lengths[source];
  }
}

void RowReader::extend_rows(uint32_t source) {
  if (rows_.empty() || rows_.back().source != source) rows_.push_back({source, 0});
  ++rows_.back().length;
  ++synapses_;
}

void RowReader::transpose_columns(const Network& network, uint32_t projection, uint32_t tile) {
  const Projection& rule = network.model().projections[projection];
  const Tile& span = network.tiles()[tile];
  const uint32_t sources = network.model().populations[rule.source].size;
  ColumnDrawer columns(network, projection);
  const auto for_each_synapse = [&](auto use) {
    for (uint32_t i = 0; i < span.size; ++i) {
      for (const uint32_t source : columns.draw(span.first + i)) use(source, static_cast<uint16_t>(i));
    }
  };
  targets_.resize(rule.count * span.size);

  if (targets_.size() < sources / 4) {  // most sources are unused, so a counter for each would be wasted
    std::vector<uint64_t> pairs;
    pairs.reserve(targets_.size());
    for_each_synapse([&](uint64_t source, uint16_t target) { pairs.push_back(source << 16 | target); });
    std::ranges::sort(pairs);
    for (size_t i = 0; i < pairs.size(); ++i) {
      extend_rows(pairs[i] >> 16);
      targets_[i] = static_cast<uint16_t>(pairs[i]);
    }
    return;
  }
  std::vector<uint32_t> lengths(sources);
  for_each_synapse([&](uint32_t source, uint16_t) { ++lengths[source]; });
  add_rows(lengths);
  std::vector<uint64_t> positions(sources);
  std::exclusive_scan(lengths.begin(), lengths.end(), positions.begin(), uint64_t{0});
  for_each_synapse([&](uint32_t source, uint16_t target) { targets_[positions[source]++] = target; });
}

void RowReader::take_drawn(uint32_t* synapses) {
  const Row row = rows_[next_++];
  drawer_.draw(row.source, row.length, synapses);
  if (!targets_.empty()) {
    const uint16_t* targets = &targets_[taken_];
    for (uint32_t i = 0; i < row.length; ++i) synapses[i] = kernel::with_target(synapses[i], targets[i]);
  }
  taken_ += row.length;
}

std::span<const ListedSynapse> RowReader::take_listed() {
  const uint32_t length = rows_[next_++].length;
  return std::span(listed_).subspan(std::exchange(taken_, taken_ + length), length);
}

}  // namespace spikehelm
