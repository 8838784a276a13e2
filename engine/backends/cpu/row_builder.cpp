#include "engine/backends/cpu/row_builder.h"

#include <limits>

#include "engine/base/aligned.h"
#include "engine/model/distribution.h"
#include "engine/network/row_reader.h"

namespace spikehelm::cpu {
namespace {

constexpr uint64_t kSynapsesPerCount = 1 << 18;  // so that threads seldom contend for the counter

// The entries of one delay in the row that is being built. It stays in the first-level cache.
class Piece {
 public:
  bool is_full() const { return end_ >= limit_; }

  // There is room for a whole word, of which the next entry overwrites what is too much.
  std::byte* claim(size_t bytes) { return std::exchange(end_, end_ + bytes); }

  std::span<std::byte> take() { return {room_.data(), std::exchange(end_, room_.data())}; }

  void grow() {
    const ptrdiff_t used = end_ - room_.data();
    room_.resize(2 * room_.size() + kCacheLine);
    end_ = room_.data() + used;
    limit_ = room_.data() + room_.size() - sizeof(uint32_t);
  }

 private:
  std::byte *end_ = nullptr, *limit_ = nullptr;
  std::vector<std::byte> room_;
};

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
      for (const Block& block : plan.blocks) decoders_.emplace_back(network, block);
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
    pieces_.resize(delays_.size());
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

  uint32_t* draw(RowReader& reader, bool wide = false) {
    const size_t needed = size_t{reader.length()} + RowDrawer::kOverrun;
    if (words_.size() < needed) words_.resize(2 * needed);
    drawn_ += reader.length();
    if (wide) wide_weights_.resize(words_.size());
    reader.take_drawn(words_.data(), wide ? wide_weights_.data() : nullptr);
    return words_.data();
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
      const std::span row(draw(readers_[b], kWide), length);
      if constexpr (kWide) {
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

  template <size_t kEntry>
  __attribute__((noinline)) void sort_into_pieces(const uint32_t* words, uint32_t count,
                                                  const BlockDecoder& given) {
    constexpr uint32_t kAtOnce = 512;
    const BlockDecoder decoder = given;  // these are copies, which no store can alias
    const uint16_t* const piece_of_code = piece_of_code_.data();
    Piece* const pieces = pieces_.data();
    const auto piece_of = [&](uint32_t word) -> Piece& {
      return pieces[piece_of_code[kernel::delay_code_of(word)]];
    };
    // A store to a place that has only just been loaded would hold up the next load, so places come first.
    std::array<std::byte*, kAtOnce> places;
    std::array<uint32_t, kAtOnce> entries;
    while (count > 0) {
      if (piece_of(words[0]).is_full()) piece_of(words[0]).grow();
      const uint32_t most = std::min(count, kAtOnce);
      uint32_t claimed = 0;
#pragma GCC unroll 4
      for (; claimed < most; ++claimed) {
        Piece& piece = piece_of(words[claimed]);
        if (piece.is_full()) [[unlikely]]
          break;
        places[claimed] = piece.claim(kEntry);
      }
      for (uint32_t first = 0; first < claimed; first += 8) {
        for (uint32_t i = 0; i < 8; ++i) {
          const uint32_t word = (words + first)[i];
          (entries.data() + first)[i] = decoder.slot(word) | kernel::weight_code_of(word) << 16;
        }
      }
#pragma GCC unroll 4
      for (uint32_t i = 0; i < claimed; ++i) write_at(places[i], entries[i]);
      words += claimed;
      count -= claimed;
    }
  }

  template <RowForm kForm>
  std::byte* write_pieces(uint32_t source, std::byte* out) {
    constexpr size_t kEntry = entry_bytes(kForm);
    for (size_t b = 0; b < readers_.size(); ++b) {
      if (readers_[b].source() != source) continue;
      const uint32_t count = readers_[b].length();
      sort_into_pieces<kEntry>(draw(readers_[b]), count, decoders_[b]);
    }
    uint32_t piece_delay = 0;
    PieceHeader header;
    std::byte* header_place = nullptr;
    for (size_t d = 0; d < delays_.size(); ++d) {
      for (std::span<std::byte> rest = pieces_[d].take(); !rest.empty();) {
        const uint32_t later = delays_[d] - piece_delay;
        if (header_place == nullptr || later >= plan_.steps_per_piece ||
            header.entries == PieceHeader::kLargest) {
          header = {0, static_cast<uint16_t>(later)};
          header_place = std::exchange(out, out + sizeof header);
          piece_delay = delays_[d];
        }
        const size_t bytes = std::min(rest.size(), (PieceHeader::kLargest - header.entries) * kEntry);
        std::byte* const first = std::exchange(out, std::copy_n(rest.data(), bytes, out));
        if (const uint32_t shift = (delays_[d] - piece_delay) * plan_.group_sums; shift > 0) {
          for (size_t at = 0; at < bytes; at += kEntry)
            write_at(first + at, static_cast<uint16_t>(read_at<uint16_t>(&rest[at]) + shift));
        }
        header.entries += bytes / kEntry;
        write_at(header_place, header);
        rest = rest.subspan(bytes);
      }
    }
    write_at(out, PieceHeader{});
    return out + sizeof(PieceHeader);
  }

  const Network& network_;
  const BundlePlan& plan_;
  std::vector<RowReader> readers_;
  std::vector<uint32_t> delays_;  // by piece
  std::vector<uint16_t> piece_of_code_;
  std::vector<uint32_t> words_;
  std::vector<int32_t> wide_weights_;
  std::vector<BlockDecoder> decoders_;  // by block, for rows of pieces
  std::vector<Piece> pieces_;
  uint64_t drawn_ = 0;
};

}  // namespace

BuiltRows build_rows(const Network& network, const BundlePlan& plan, ListedSynapses& listed,
                     const std::stop_token& stop, std::atomic<uint64_t>& drawn) {
  return RowBuilder(network, plan, listed).build(stop, drawn);
}

}  // namespace spikehelm::cpu
