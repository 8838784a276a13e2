#include "engine/network/plain_rows.h"

#include "engine/kernel/wide_weight.h"
#include "engine/network/row_reader.h"

namespace spikehelm {
namespace {

class RowDecoder {
 public:
  RowDecoder(const Network& network, uint32_t projection, uint32_t tile)
      : network_(network), projection_(projection), tile_(tile) {}

  std::span<const PlainSynapse> take_listed(RowReader& reader) {
    row_.clear();
    for (const ListedSynapse& synapse : reader.take_listed()) {
      row_.push_back({network_.delay_steps(projection_, synapse.delay_ms),
                      synapse.target - network_.tiles()[tile_].first, synapse.weight});
    }
    std::ranges::sort(row_);
    return row_;
  }

  std::span<const PlainSynapse> take_drawn(RowReader& reader) {
    const Projection& projection = network_.model().projections[projection_];
    const DelayTable& delays = network_.delays(network_.projection(projection_).delays);
    const auto* constant = std::get_if<double>(&projection.weight);
    const double weight = constant != nullptr ? *constant * projection.weight_scale : 0;
    const bool has_wide_weights = constant == nullptr && network_.projection(projection_).wide;
    const uint32_t length = reader.length(), mask = delays.mask();
    words_.resize(size_t{length} + RowDrawer::kOverrun);
    if (has_wide_weights) wide_weights_.resize(words_.size());
    reader.take_drawn(words_.data(), has_wide_weights ? wide_weights_.data() : nullptr);
    row_.resize(length);
    for (uint32_t i = 0; i < length; ++i)
      row_[i] = {delays.steps[words_[i] & mask], kernel::target_of(words_[i]), weight};
    if (constant == nullptr) decode_weights();
    if (mask > 0) std::ranges::sort(row_);
    return row_;
  }

 private:
  void decode_weights() {
    const Network::ProjectionFacts& facts = network_.projection(projection_);
    const double unit = network_.weight_unit(projection_);
    if (!facts.wide) {
      const std::vector<int32_t>& table = network_.weights(facts.weights).values;
      for (size_t i = 0; i < row_.size(); ++i)
        row_[i].weight = unit * table[kernel::weight_code_of(words_[i])];
      return;
    }
    for (size_t i = 0; i < row_.size(); ++i) row_[i].weight = unit * std::bit_cast<float>(wide_weights_[i]);
  }

  const Network& network_;
  uint32_t projection_, tile_;
  std::vector<uint32_t> words_;
  std::vector<int32_t> wide_weights_;
  std::vector<PlainSynapse> row_;
};

}  // namespace

void for_each_plain_row(const Network& network, uint32_t projection, uint32_t tile,
                        std::vector<ListedSynapse> listed, const std::stop_token& stop,
                        const std::function<void(uint64_t synapses)>& begin,
                        const std::function<void(uint32_t source, std::span<const PlainSynapse>)>& use) {
  const bool is_listed = network.model().projections[projection].is_listed();
  RowReader reader(network, projection, tile, std::move(listed));
  RowDecoder decoder(network, projection, tile);
  begin(reader.synapses());
  for (uint32_t source = reader.source(); source != RowReader::kEnd && !stop.stop_requested();
       source = reader.source()) {
    use(source, is_listed ? decoder.take_listed(reader) : decoder.take_drawn(reader));
  }
}

}  // namespace spikehelm
