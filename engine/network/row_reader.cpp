#include "engine/network/row_reader.h"

#include <algorithm>
#include <numeric>

#include "engine/model/counts.h"
#include "engine/network/random.h"
#include "engine/network/row_lengths.h"

namespace spikehelm {
namespace {

class ColumnDrawer {
 public:
  ColumnDrawer(const Network& network, uint32_t projection)
      : network_(network),
        rule_(make_column_rule(network, projection)),
        sources_(size_t{rule_.indegree} + kernel::kBatchWords),
        taken_(rule_.distinct ? rule_.choices : 0) {}

  std::span<const uint32_t> draw(uint32_t target) {
    const kernel::ColumnRule rule = rule_;  // a copy, which no store can alias
    const std::span<uint32_t> column(sources_.data(), rule.indegree);
    if (rule.scales_words()) {
      network_.kernels().draw_words({rule.key, target}, column.size(), column.data());
      for (uint32_t& source : column) source = rule.scale(source);
    } else {
      const auto is_new = [&](uint32_t choice) {
        const bool was_taken = taken_[choice];
        taken_[choice] = true;
        return !was_taken;
      };
      rule.draw_in_order(target, is_new, [&](uint32_t i, uint32_t choice) { column[i] = choice; });
    }
    if (rule.distinct) {
      for (const uint32_t choice : column) taken_[choice] = false;
    }
    if (rule.skips_self) {
      for (uint32_t& source : column) source = rule.source_of(source, target);
    }
    return column;
  }

 private:
  const Network& network_;
  kernel::ColumnRule rule_;
  std::vector<uint32_t> sources_;
  std::vector<bool> taken_;
};

}  // namespace

kernel::ColumnRule make_column_rule(const Network& network, uint32_t projection) {
  const Projection& rule = network.model().projections[projection];
  return {network.draw_key(projection, Purpose::column), static_cast<uint32_t>(rule.count),
          network.model().populations[rule.source].size - (skips_self(rule) ? 1 : 0), !rule.allow_multapses,
          skips_self(rule)};
}

RowReader::RowReader(const Network& network, uint32_t projection, uint32_t tile,
                     std::vector<ListedSynapse> listed)
    : network_(&network),
      projection_(projection),
      tile_(tile),
      drawer_(network, projection, tile),
      listed_(std::move(listed)) {
  const Projection& rule = network.model().projections[projection];
  if (rule.is_listed()) {
    std::ranges::sort(listed_, {}, &ListedSynapse::source);
    for (const ListedSynapse& synapse : listed_) extend_rows(synapse.source);
  } else if (rule.rule == Rule::fixed_indegree) {
    transpose_columns();
  } else {
    std::vector<uint32_t> lengths(network.model().populations[rule.source].size);
    draw_row_lengths(network, projection, tile, network.tiles().of_population(rule.source), lengths);
    add_rows(lengths);
  }
  if (!rule.is_listed() && drawer_.is_split()) count_own_synapses();
}

// Drawing every row twice spares the memory to keep them.
void RowReader::count_own_synapses() {
  whole_rows_ = std::exchange(rows_, {});
  synapses_ = 0;
  for (const Row row : whole_rows_) {
    whole_row_.resize(std::max(whole_row_.size(), size_t{row.length} + RowDrawer::kOverrun));
    draw_row(row, whole_row_.data(), nullptr);
    const uint32_t own = drawer_.keep_own(row.length, whole_row_.data());
    if (own > 0) rows_.push_back({row.source, own});
    synapses_ += own;
  }
  taken_ = 0;
  if (network_->projection(projection_).wide) whole_weights_.resize(whole_row_.size());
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

void RowReader::transpose_columns() {
  const Projection& rule = network_->model().projections[projection_];
  const Tile& span = network_->whole_of(tile_);
  const uint32_t sources = network_->model().populations[rule.source].size;
  ColumnDrawer columns(*network_, projection_);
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

void RowReader::draw_row(Row row, uint32_t* synapses, int32_t* wide_weights) {
  drawer_.draw(row.source, row.length, synapses);
  if (wide_weights != nullptr)
    draw_wide_weights(*network_, projection_, tile_, row.source, row.length, wide_weights);
  if (!targets_.empty()) {
    const uint16_t* targets = &targets_[taken_];
    for (uint32_t i = 0; i < row.length; ++i) synapses[i] = kernel::with_target(synapses[i], targets[i]);
  }
  taken_ += row.length;
}

void RowReader::take_drawn(uint32_t* synapses, int32_t* wide_weights) {
  const Row row = rows_[next_++];
  if (!drawer_.is_split()) return draw_row(row, synapses, wide_weights);
  while (whole_rows_[next_whole_].source != row.source) taken_ += whole_rows_[next_whole_++].length;
  const Row whole = whole_rows_[next_whole_++];
  int32_t* const weights = wide_weights != nullptr ? whole_weights_.data() : nullptr;
  draw_row(whole, whole_row_.data(), weights);
  drawer_.keep_own(whole.length, whole_row_.data(), weights);
  std::copy_n(whole_row_.begin(), row.length, synapses);
  if (weights != nullptr) std::copy_n(weights, row.length, wide_weights);
}

std::span<const ListedSynapse> RowReader::take_listed() {
  const uint32_t length = rows_[next_++].length;
  return std::span(listed_).subspan(std::exchange(taken_, taken_ + length), length);
}

}  // namespace spikehelm
