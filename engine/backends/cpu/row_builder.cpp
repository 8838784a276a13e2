#include "engine/backends/cpu/row_builder.h"

#include <limits>

#include "engine/base/aligned.h"
#include "engine/model/distribution.h"
#include "engine/network/row_reader.h"

namespace spikehelm::cpu {
namespace {

constexpr uint64_t kSynapsesPerCount = 1 << 18;  // so that threads seldom contend for the counter

class RowBuilder {
 public:
  RowBuilder(const Network& network, const BundlePlan& plan, ListedSynapses& listed)
      : network_(network), plan_(plan) {
    readers_.reserve(plan.blocks.size());
    for (const Block& block : plan.blocks)
      readers_.emplace_back(network, block.projection, block.tile, listed.take(block.projection, block.tile));
    if (in_pieces(plan.form)) {
      const DelayTable& delays = network.delays(network.projection(plan.blocks[0].projection).delays);
      number_delays(delays);
    }
  }

  BuiltRows build(const std::stop_token& stop, std::atomic<uint64_t>& progress) {
    BuiltRows built;
    uint64_t most_rows = 0;
    for (const RowReader& reader : readers_) {
      built.synapses += reader.synapses();
      most_rows += reader.rows();
    }
    most_rows = std::min<uint64_t>(most_rows, network_.model().populations[plan_.source].size);
    built.data = Buffer(most_bytes(built.synapses, most_rows));
    built.rows.reserve(most_rows);

    std::byte* end = built.data.data();
    uint64_t counted = 0;
    for (uint32_t source = next_source(); source != RowReader::kEnd && !stop.stop_requested();
         source = next_source()) {
      std::byte* const start = end;
      end = write_row(source, start);
      if (end - start > std::numeric_limits<uint32_t>::max()) {
        refuse("a neuron of {} has more than 4 GiB of synapses",
               in_quotes(network_.model().populations[plan_.source].name));
      }
      built.rows.push_back({source, static_cast<uint32_t>(end - start)});
      if (drawn_ - counted < kSynapsesPerCount) continue;
      progress += drawn_ - counted;
      counted = drawn_;
    }
    progress += built.synapses - counted;  // with those from lists
    if (!built.rows.empty()) built.data.shrink(end - built.data.data() + kCacheLine);
    return built;
  }

 private:
  // Numbers the distinct delays, so that sorting a row takes no longer for delays that lie far apart.
  void number_delays(const DelayTable& delays) {
    piece_of_code_.resize(kDelayQuantiles);
    for (uint32_t code = 0; code < kDelayQuantiles; ++code) {
      const uint32_t delay = delays.steps[code & delays.mask()];
      if (delays_.empty() || delays_.back() != delay) delays_.push_back(delay);
      piece_of_code_[code] = static_cast<uint16_t>(delays_.size() - 1);
    }
    counts_.resize(delays_.size());
    ends_.resize(delays_.size());
  }

  uint64_t most_bytes(uint64_t synapses, uint64_t rows) const {
    if (synapses == 0) return 0;
    if (!in_pieces(plan_.form)) return synapses * event_bytes(plan_.form) + kCacheLine;
    const uint64_t headers =
        std::min(synapses, rows * delays_.size()) + synapses / PieceHeader::kLargest + rows;
    return synapses * entry_bytes(plan_.form) + headers * sizeof(PieceHeader) + kCacheLine;
  }

  uint32_t next_source() const {
    uint32_t source = RowReader::kEnd;
    for (const RowReader& reader : readers_) source = std::min(source, reader.source());
    return source;
  }

  // Draws a reader's row behind the first `used` words of the scratch space.
  uint32_t* draw(RowReader& reader, size_t used) {
    const size_t needed = used + reader.length() + RowDrawer::kOverrun;
    if (words_.size() < needed) words_.resize(2 * needed);
    drawn_ += reader.length();
    reader.take_drawn(&words_[used]);
    return &words_[used];
  }

  std::byte* write_row(uint32_t source, std::byte* out) {
    switch (plan_.form) {
      case RowForm::pieces:
        return write_pieces<RowForm::pieces>(source, out);
      case RowForm::uniform_pieces:
        return write_pieces<RowForm::uniform_pieces>(source, out);
      case RowForm::wide_events:
        return write_events<WideEvent>(source, out);
      default:
        return write_events<StoredEvent>(source, out);
    }
  }

  template <class Event>
  std::byte* write_events(uint32_t source, std::byte* out) {
    constexpr bool kWide = std::is_same_v<Event, WideEvent>;
    const auto emit = [&](Event event) {
      write_at(out, event);
      out += sizeof event;
    };
    for (size_t b = 0; b < readers_.size(); ++b) {
      if (readers_[b].source() != source) continue;
      const Block& block = plan_.blocks[b];
      if (network_.model().projections[block.projection].is_listed()) {
        for (const ListedSynapse& synapse : readers_[b].take_listed()) {
          const int32_t weight = network_.encode_weight(block.projection, synapse.weight);
          emit({block.sums.of(synapse.target - network_.tiles()[block.tile].first, weight, kWide),
                network_.delay_steps(block.projection, synapse.delay_ms), weight});
        }
        continue;
      }
      const BlockDecoder decoder(network_, block);
      const uint32_t length = readers_[b].length();
      const std::span row(draw(readers_[b], 0), length);
      if constexpr (kWide) {
        wide_weights_.resize(words_.size());
        draw_wide_weights(network_, block.projection, block.tile, source, length, wide_weights_.data());
        for (uint32_t i = 0; i < length; ++i) {
          emit({block.sums.of(kernel::target_of(row[i]), wide_weights_[i], true), decoder.delay(row[i]),
                wide_weights_[i]});
        }
      } else {
        for (const uint32_t synapse : row)
          emit({decoder.slot(synapse), decoder.delay(synapse), decoder.weight(synapse)});
      }
    }
    return out;
  }

  // Draws the row into words_ as finished entries, notes each one's piece, and counts the pieces' entries.
  size_t draw_entries(uint32_t source) {
    size_t length = 0;
    for (size_t b = 0; b < readers_.size(); ++b) {
      if (readers_[b].source() != source) continue;
      const BlockDecoder decoder(network_, plan_.blocks[b]);
      const uint32_t count = readers_[b].length();
      uint32_t* const words = draw(readers_[b], length);
      pieces_.resize(words_.size());
      uint16_t* const pieces = &pieces_[length];
      const uint16_t* const piece_of_code = piece_of_code_.data();
      uint32_t* const counts = counts_.data();
      const bool sorts = delays_.size() > 1;
      for (uint32_t i = 0; i < count; ++i) {
        const uint32_t synapse = words[i];
        words[i] = decoder.slot(synapse) | kernel::weight_code_of(synapse) << 16;
        if (sorts) ++counts[pieces[i] = piece_of_code[kernel::delay_code_of(synapse)]];
      }
      if (!sorts) counts[0] += count;
      length += count;
    }
    return length;
  }

  template <RowForm kForm>
  std::byte* write_pieces(uint32_t source, std::byte* out) {
    constexpr size_t kEntry = entry_bytes(kForm);
    const size_t length = draw_entries(source);
    uint32_t previous_delay = 0;
    for (size_t piece = 0; piece < delays_.size(); ++piece) {
      if (counts_[piece] == 0) continue;
      write_at(out, PieceHeader{static_cast<uint16_t>(std::min(counts_[piece], PieceHeader::kLargest)),
                                static_cast<uint16_t>(delays_[piece] - previous_delay)});
      previous_delay = delays_[piece];
      ends_[piece] = out + sizeof(PieceHeader);
      out +=
          counts_[piece] * kEntry + ((counts_[piece] - 1) / PieceHeader::kLargest + 1) * sizeof(PieceHeader);
    }
    write_at(out, PieceHeader{});

    const uint32_t* const words = words_.data();
    const uint16_t* const pieces = pieces_.data();
    std::byte** const ends = ends_.data();
    if (delays_.size() == 1) {
      std::byte* const first = ends[0];
      for (size_t i = 0; i < length; ++i) std::memcpy(first + i * kEntry, &words[i], kEntry);
      ends[0] += length * kEntry;
    } else {
      for (size_t i = 0; i < length; ++i) {
        std::byte* const entry = std::exchange(ends[pieces[i]], ends[pieces[i]] + kEntry);
        std::memcpy(entry, &words[i], kEntry);
      }
    }
    for (size_t piece = 0; piece < delays_.size(); ++piece) {
      const uint32_t count = std::exchange(counts_[piece], 0);
      if (count > PieceHeader::kLargest) split_piece(ends[piece] - count * kEntry, count, kEntry);
    }
    return out + sizeof(PieceHeader);
  }

  // Spreads an overlong piece over the room that was left for its extra headers.
  static void split_piece(std::byte* entries, uint32_t count, size_t entry) {
    constexpr uint32_t kFull = PieceHeader::kLargest;
    for (uint32_t part = (count - 1) / kFull; part > 0; --part) {
      const uint32_t size = std::min(kFull, count - part * kFull);
      std::byte* const from = entries + part * entry * kFull;
      std::byte* const to = from + part * sizeof(PieceHeader);
      std::memmove(to, from, size * entry);
      write_at(to - sizeof(PieceHeader), PieceHeader{static_cast<uint16_t>(size), 0});
    }
  }

  const Network& network_;
  const BundlePlan& plan_;
  std::vector<RowReader> readers_;
  std::vector<uint32_t> delays_;  // by piece
  std::vector<uint16_t> piece_of_code_;
  std::vector<uint32_t> words_, counts_;
  std::vector<int32_t> wide_weights_;
  std::vector<uint16_t> pieces_;
  std::vector<std::byte*> ends_;
  uint64_t drawn_ = 0;
};

}  // namespace

BuiltRows build_rows(const Network& network, const BundlePlan& plan, ListedSynapses& listed,
                     const std::stop_token& stop, std::atomic<uint64_t>& drawn) {
  return RowBuilder(network, plan, listed).build(stop, drawn);
}

}  // namespace spikehelm::cpu
