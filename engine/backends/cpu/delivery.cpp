#include "engine/backends/cpu/delivery.h"

#include <bit>

#include "engine/base/aligned.h"
#include "engine/model/distribution.h"

namespace spikehelm::cpu {
namespace {

constexpr size_t kBatch = 64;  // of rows that are looked up together

constexpr uint64_t kEventsPerRow = 64;  // queued events that cost about as much as finding a row

// The first lines of a piece are prefetched a few pieces ahead, and the rest from within it.
constexpr size_t kBurst = 8, kPiecesAhead = 4, kLinesAhead = 4;

template <RowForm kForm>
const std::byte* add_piece(const std::byte* entry, uint32_t count, const int32_t* weights, int32_t* sums) {
  constexpr size_t kEntry = entry_bytes(kForm), kUnrolled = 8;
  const int32_t uniform = weights[0];
  // A header follows every piece, so the word of its last entry can be read too.
  const auto weight = [&](uint32_t word) {
    return kForm == RowForm::pieces ? weights[word >> 16 & 0xFF] : uniform;
  };
  // One load for each entry, and all of them before the first store, keeps more sums on their way.
  const auto load = [](const std::byte* first) __attribute__((always_inline)) {
    std::array<uint32_t, kUnrolled> words;
#pragma GCC unroll 8
    for (size_t i = 0; i < kUnrolled; ++i) words[i] = read_at<uint32_t>(first + i * kEntry);
    return words;
  };
  const std::byte* const end = entry + size_t{count} * kEntry;
  if (count < kUnrolled) {
    for (; entry != end; entry += kEntry) sums[read_at<uint16_t>(entry)] += weight(read_at<uint32_t>(entry));
    return end;
  }
  // The odd entries come first, with a weight of 0 for the others, as the end of one more loop is hard to
  // predict.
  static constexpr int32_t kMasks[2 * kUnrolled] = {-1, -1, -1, -1, -1, -1, -1, -1};
  const size_t rest = count % kUnrolled;
  const int32_t* const masks = kMasks + kUnrolled - rest;
  const auto first = load(entry);
#pragma GCC unroll 8
  for (size_t i = 0; i < kUnrolled - 1; ++i) sums[first[i] & 0xFFFF] += weight(first[i]) & masks[i];
  for (entry += rest * kEntry; entry != end; entry += kUnrolled * kEntry) {
    __builtin_prefetch(entry + kLinesAhead * kCacheLine, 0, 3);
    const auto words = load(entry);
#pragma GCC unroll 8
    for (const uint32_t word : words) sums[word & 0xFFFF] += weight(word);
  }
  return end;
}

uint32_t code_at(const std::byte* entry, RowForm form) {
  return form == RowForm::pieces ? read_at<uint8_t>(entry + 2) : 0;
}

// Like add_piece() above, for a row whose targets have been scaled by different factors.
const std::byte* add_piece(const std::byte* entry, uint32_t count, RowForm form,
                           WeightScaling::Lookup scaling, int32_t* sums) {
  for (; count > 0; --count, entry += entry_bytes(form)) {
    const auto slot = read_at<uint16_t>(entry);
    sums[slot] += scaling.tables[scaling.target_of(slot) * kWeightQuantiles + code_at(entry, form)];
  }
  return entry;
}

struct ScalingWriter {
  EventQueue::Writer queue;
  WeightScaling::Lookup scaling;
  bool wide;

  void push(Step due, uint32_t slot, int32_t weight) const {
    queue.push(due, slot, kernel::scaled_weight(weight, scaling.factors[scaling.target_of(slot)], wide));
  }
};

// The usual row is all still to come and goes to one channel, which spares two tests for each synapse. The
// copies can stay in registers.
template <bool kUsual, class Writer>
__attribute__((noinline)) void queue_row(std::span<const uint32_t> row, const BlockDecoder& given,
                                         Step emitted, Step now, const Writer& writer) {
  const BlockDecoder decoder = given;
  const Writer queue = writer;
  for (const uint32_t synapse : row) {
    const Step due = emitted + decoder.delay(synapse);
    if (kUsual || due > now)
      queue.push(due, kUsual ? decoder.slot_in_one_channel(synapse) : decoder.slot(synapse),
                 decoder.weight(synapse));
  }
}

// The usual row again, with weights as the model gives them.
__attribute__((noinline)) void queue_coded_row(std::span<const uint32_t> row, const DrawnBlock& block,
                                               Step emitted, EventQueue& queue) {
  const BlockDecoder decoder = block.decoder;
  const uint32_t first = decoder.slot_in_one_channel(0) | uint32_t{*block.first_weight} << 16;
  const EventQueue::Writer writer(queue);
  writer.push_all<EventQueue::kCodedEventBytes>(
      row.size(), [&](size_t i) { return emitted + decoder.delay(row[i]); },
      [&](size_t i, std::byte* place) {
        write_at(place, first + kernel::target_of(row[i]) + (kernel::weight_code_of(row[i]) << 16));
      });
}

uint32_t longest_coded_delay(const Wiring& wiring) {
  return wiring.drawn_weights().empty() ? 0 : wiring.longest_event_delay();
}

}  // namespace

Delivery::Delivery(const Network& network, const Wiring& wiring, std::span<const uint32_t> tiles)
    : network_(network),
      wiring_(wiring),
      scaling_(network, wiring, tiles),
      cursors_(std::bit_ceil(wiring.longest_piece_delay() + 1)),
      queue_(wiring.longest_event_delay(), EventQueue::kEventBytes),
      wide_queue_(wiring.longest_wide_delay(), EventQueue::kEventBytes),
      coded_queue_(longest_coded_delay(wiring), EventQueue::kCodedEventBytes),
      event_counts_(wiring.bundles().size()) {
  arrivals_.reserve(2 * kBatch);
  uint32_t longest = 0;
  for (const Bundle& bundle : wiring.bundles()) longest = std::max(longest, bundle.lengths.longest());
  drawn_row_.resize(size_t{longest} + RowDrawer::kOverrun);
  if (wiring.longest_wide_delay() > 0) wide_weights_.resize(drawn_row_.size());
}

void Delivery::reset(std::span<const uint32_t> tiles) {
  scaling_ = WeightScaling(network_, wiring_, tiles);
  for (std::vector<Cursor>& due : cursors_) due.clear();
  queue_ = EventQueue(wiring_.longest_event_delay(), EventQueue::kEventBytes);
  wide_queue_ = EventQueue(wiring_.longest_wide_delay(), EventQueue::kEventBytes);
  coded_queue_ = EventQueue(longest_coded_delay(wiring_), EventQueue::kCodedEventBytes);
}

template <class Use>
void Delivery::with_writer(const Arrival& arrival, Use use) {
  const bool wide = wiring_.bundles()[arrival.bundle].plan.form == RowForm::wide_events;
  const EventQueue::Writer writer(wide ? wide_queue_ : queue_);
  if (!scaling_.is_edited() || scaling_.of_bundle(arrival.bundle).factors == nullptr) return use(writer);
  use(ScalingWriter{writer, scaling_.of_bundle(arrival.bundle), wide});
}

// Finding a row takes two cache misses, one after the other, so each stage prefetches for the next.
void Delivery::receive(std::span<const Spike> spikes, Step now, int32_t* sums) {
  const std::vector<Bundle>& bundles = wiring_.bundles();
  for (auto spike = spikes.begin(); spike != spikes.end(); arrivals_.clear()) {
    for (; spike != spikes.end() && arrivals_.size() < kBatch; ++spike) {
      const Tile& tile = network_.tiles()[spike->tile()];
      const uint32_t source = tile.first + spike->index();
      for (auto [b, end] = wiring_.bundles_of(tile.population); b < end; ++b) {
        if (bundles[b].rows != nullptr) {
          bundles[b].index.prefetch(source);
        } else {
          __builtin_prefetch(bundles[b].lengths.of_source(source));
        }
        arrivals_.push_back({b, source, spike->step(now)});
      }
    }
    for (Arrival& arrival : arrivals_) {
      const Bundle& bundle = bundles[arrival.bundle];
      if (bundle.rows == nullptr) continue;
      arrival.row = bundle.index.find(arrival.source);
      __builtin_prefetch(bundle.rows->data() + arrival.row.start);
    }
    for (const Arrival& arrival : arrivals_) {
      const Bundle& bundle = bundles[arrival.bundle];
      if (bundle.rows == nullptr) {
        with_writer(arrival, [&](auto writer) { queue_drawn(arrival, now, writer); });
      } else if (bundle.plan.form == RowForm::events) {
        with_writer(arrival, [&](auto writer) { queue_stored<StoredEvent>(arrival, now, writer); });
      } else if (bundle.plan.form == RowForm::wide_events) {
        with_writer(arrival, [&](auto writer) { queue_stored<WideEvent>(arrival, now, writer); });
      } else if (arrival.row.bytes > 0) {
        start_pieces(arrival, now, sums);
      }
    }
  }
}

void Delivery::start_pieces(const Arrival& arrival, Step now, int32_t* sums) {
  const Bundle& bundle = wiring_.bundles()[arrival.bundle];
  const std::byte* at = bundle.rows->data() + arrival.row.start;
  PieceHeader header = arrival.row.first.entries > 0 ? arrival.row.first : read_at<PieceHeader>(at);
  for (Step due = arrival.step; header.entries > 0; header = read_at<PieceHeader>(at)) {
    due += header.wait;
    at += sizeof header;
    const Cursor piece{at, header.entries, arrival.bundle};
    if (due > now) return cursors_due(due).push_back(piece);
    if (now + 1 - due < bundle.plan.steps_per_piece) add_rest_of_piece(piece, now + 1 - due, sums);
    at += size_t{header.entries} * entry_bytes(bundle.plan.form);
  }
}

// For a spike that is given again, after a move or an edit, while one of its pieces is partly in the past.
void Delivery::add_rest_of_piece(Cursor piece, uint32_t steps_passed, int32_t* sums) const {
  const Bundle& bundle = wiring_.bundles()[piece.bundle];
  const WeightScaling::Lookup scaling = scaling_.is_edited()
                                            ? scaling_.of_bundle(piece.bundle)
                                            : WeightScaling::Lookup{.tables = bundle.weights};
  const uint32_t passed = steps_passed * bundle.plan.group_sums;
  for (; piece.count > 0; --piece.count, piece.entries += entry_bytes(bundle.plan.form)) {
    const auto slot = read_at<uint16_t>(piece.entries);
    const uint32_t table = scaling.alike ? 0 : scaling.target_of(slot);
    if (slot >= passed)
      sums[slot - passed] +=
          scaling.tables[table * kWeightQuantiles + code_at(piece.entries, bundle.plan.form)];
  }
}

template <class Event, class Writer>
void Delivery::queue_stored(const Arrival& arrival, Step now, const Writer writer) {
  const std::byte* at = wiring_.bundles()[arrival.bundle].rows->data() + arrival.row.start;
  const std::byte* const end = at + arrival.row.bytes;
  const Step emitted = arrival.step;
  event_counts_[arrival.bundle] += arrival.row.bytes / sizeof(Event);
  if constexpr (std::is_same_v<Writer, EventQueue::Writer>) {
    if (emitted + network_.window() > now) {  // no delay is shorter than a window, so all events are to come
      const auto event = [at](size_t i) { return read_at<Event>(at + i * sizeof(Event)); };
      return writer.template push_all<EventQueue::kEventBytes>(
          arrival.row.bytes / sizeof(Event), [&](size_t i) { return emitted + event(i).delay(); },
          [&](size_t i, std::byte* place) {
            EventQueue::write_event(place, event(i).slot(), event(i).weight());
          });
    }
  }
  for (; at != end; at += sizeof(Event)) {
    const auto event = read_at<Event>(at);
    const Step due = emitted + event.delay();
    if (due > now) writer.push(due, event.slot(), event.weight());
  }
}

template <class Writer>
void Delivery::queue_wide_row(const Arrival& arrival, size_t block, std::span<const uint32_t> row, Step now,
                              const Writer queue) {
  const Bundle& bundle = wiring_.bundles()[arrival.bundle];
  const Block& planned = bundle.plan.blocks[block];
  for (size_t i = 0; i < row.size(); ++i) {
    const Step due = arrival.step + bundle.drawn[block].decoder.delay(row[i]);
    if (due > now)
      queue.push(due, planned.sums.of(kernel::target_of(row[i]), wide_weights_[i], true), wide_weights_[i]);
  }
}

template <class Writer>
void Delivery::queue_drawn(const Arrival& arrival, Step now, const Writer queue) {
  const Bundle& bundle = wiring_.bundles()[arrival.bundle];
  const std::byte* const lengths = bundle.lengths.of_source(arrival.source);
  const Step emitted = arrival.step;
  int32_t* const wide_weights = bundle.plan.form == RowForm::wide_events ? wide_weights_.data() : nullptr;
  for (size_t b = 0; b < bundle.drawn.size(); ++b) {
    uint32_t length = bundle.lengths.at(lengths, b);
    if (length == 0) continue;
    const RowDrawer& drawer = bundle.drawn[b].drawer;
    drawer.draw(arrival.source, length, drawn_row_.data());
    if (wide_weights != nullptr) {
      const Block& block = bundle.plan.blocks[b];
      draw_wide_weights(network_, block.projection, block.tile, arrival.source, length, wide_weights);
    }
    if (drawer.is_split()) length = drawer.keep_own(length, drawn_row_.data(), wide_weights);
    const BlockDecoder& decoder = bundle.drawn[b].decoder;
    const std::span row(drawn_row_.data(), length);
    if (wide_weights != nullptr) {
      queue_wide_row(arrival, b, row, now, queue);
    } else if (decoder.one_channel() && emitted + decoder.shortest_delay() > now) {
      const bool is_coded = std::is_same_v<Writer, EventQueue::Writer> && bundle.drawn[b].first_weight;
      is_coded ? queue_coded_row(row, bundle.drawn[b], emitted, coded_queue_)
               : queue_row<true>(row, decoder, emitted, now, queue);
    } else {
      queue_row<false>(row, decoder, emitted, now, queue);
    }
    event_counts_[arrival.bundle] += length;
  }
}

void Delivery::deliver_pieces(Step step, int32_t* sums) {
  std::vector<Cursor>& due = cursors_due(step);
  const bool scaled = scaling_.is_edited();
  for (size_t i = 0; i < due.size(); ++i) {  // the rest of an overlong piece is appended to this same list
    if (i % kBurst == 0) {
      for (size_t j = i + kBurst; j < std::min(i + 2 * kBurst, due.size()); ++j)
        __builtin_prefetch(due[j].entries, 0, 2);
    }
    if (i + kPiecesAhead < due.size()) {
      for (size_t line = 1; line < kLinesAhead; ++line)
        __builtin_prefetch(due[i + kPiecesAhead].entries + line * kCacheLine, 0, 3);
    }
    const Cursor cursor = due[i];
    const Bundle& bundle = wiring_.bundles()[cursor.bundle];
    const WeightScaling::Lookup* const scaling = scaled ? &scaling_.of_bundle(cursor.bundle) : nullptr;
    const int32_t* const weights = scaled ? scaling->tables : bundle.weights;
    const std::byte* const end =
        scaled && !scaling->alike ? add_piece(cursor.entries, cursor.count, bundle.plan.form, *scaling, sums)
        : bundle.plan.form == RowForm::pieces
            ? add_piece<RowForm::pieces>(cursor.entries, cursor.count, weights, sums)
            : add_piece<RowForm::uniform_pieces>(cursor.entries, cursor.count, weights, sums);
    event_counts_[cursor.bundle] += cursor.count;
    if (const auto next = read_at<PieceHeader>(end); next.entries > 0) {
      cursors_due(step + next.wait).push_back({end + sizeof next, next.entries, cursor.bundle});
    }
  }
  // Every step's list takes the room of the largest, so that none grows again until a step has more than any
  // before.
  cursor_room_ = std::max(cursor_room_, due.capacity());
  due.clear();
  due.reserve(cursor_room_);
}

void Delivery::deliver(Step step, int32_t* sums) {
  queue_.drain(step, sums);
  if (wiring_.longest_wide_delay() > 0) wide_queue_.drain_wide(step, sums);
  if (!wiring_.drawn_weights().empty()) coded_queue_.drain_coded(step, wiring_.drawn_weights().data(), sums);
  deliver_pieces(step, sums);
}

uint64_t Delivery::rows_due(Step now, uint32_t steps) const {
  uint64_t pieces = 0;
  for (Step step = now + 1; step <= now + std::min<Step>(steps, cursors_.size()); ++step)
    pieces += cursors_[step & (cursors_.size() - 1)].size();
  return pieces + (queue_.about_due(now, steps) + wide_queue_.about_due(now, steps) +
                   coded_queue_.about_due(now, steps)) /
                      kEventsPerRow;
}

uint64_t Delivery::bytes() const {
  uint64_t total = queue_.bytes() + wide_queue_.bytes() + coded_queue_.bytes() + bytes_of(cursors_) +
                   bytes_of(drawn_row_) + bytes_of(wide_weights_) + scaling_.bytes();
  for (const std::vector<Cursor>& due : cursors_) total += bytes_of(due);
  return total;
}

}  // namespace spikehelm::cpu
