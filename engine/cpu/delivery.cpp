#include "engine/cpu/delivery.h"

#include <bit>

#include "engine/base/aligned.h"

namespace spikehelm::cpu {
namespace {

const std::byte* add_piece(const std::byte* entry, uint32_t count, const int32_t* weights, int32_t* sums) {
  const std::byte* const end = entry + size_t{count} * entry_bytes(RowForm::pieces);
  for (; entry != end; entry += entry_bytes(RowForm::pieces)) {
    sums[read_at<uint16_t>(entry)] += weights[read_at<uint8_t>(entry + 2)];
  }
  return end;
}

const std::byte* add_uniform_piece(const std::byte* entry, uint32_t count, int32_t weight, int32_t* sums) {
  const std::byte* const end = entry + size_t{count} * entry_bytes(RowForm::uniform_pieces);
#pragma GCC unroll 4
  for (; entry != end; entry += entry_bytes(RowForm::uniform_pieces))
    sums[read_at<uint16_t>(entry)] += weight;
  return end;
}

}  // namespace

Delivery::Delivery(const Network& network, const Wiring& wiring)
    : network_(network),
      wiring_(wiring),
      cursors_(std::bit_ceil(wiring.longest_piece_delay() + 1)),
      queue_(wiring.longest_event_delay()),
      event_counts_(wiring.bundles().size()) {
  uint32_t longest = 0;
  for (const Bundle& bundle : wiring.bundles()) longest = std::max(longest, bundle.lengths.longest());
  drawn_row_.resize(size_t{longest} + RowDrawer::kOverrun);
}

// Finding a row takes two cache misses in a row, so each stage prefetches for the next.
void Delivery::receive(std::span<const Spike> spikes, Step now) {
  constexpr size_t kBatch = 64;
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
        queue_drawn(arrival, now);
      } else if (bundle.plan.form == RowForm::events) {
        queue_stored(arrival, now);
      } else if (arrival.row.bytes > 0) {
        start_pieces(arrival, now);
      }
    }
  }
}

void Delivery::start_pieces(const Arrival& arrival, Step now) {
  const Bundle& bundle = wiring_.bundles()[arrival.bundle];
  const std::byte* at = bundle.rows->data() + arrival.row.start;
  PieceHeader header = arrival.row.first.entries > 0 ? arrival.row.first : read_at<PieceHeader>(at);
  for (Step due = arrival.step; header.entries > 0; header = read_at<PieceHeader>(at)) {
    due += header.wait;
    at += sizeof header;
    if (due > now) return cursors_due(due).push_back({at, header.entries, arrival.bundle});
    at += size_t{header.entries} * entry_bytes(bundle.plan.form);
  }
}

void Delivery::queue_stored(const Arrival& arrival, Step now) {
  const std::byte* at = wiring_.bundles()[arrival.bundle].rows->data() + arrival.row.start;
  const std::byte* const end = at + arrival.row.bytes;
  const EventQueue::Writer queue(queue_);
  const Step emitted = arrival.step;
  for (; at != end; at += sizeof(StoredEvent)) {
    const auto event = read_at<StoredEvent>(at);
    const Step due = emitted + event.delay();
    if (due > now) queue.push(due, event.slot(), event.weight());
  }
  event_counts_[arrival.bundle] += arrival.row.bytes / sizeof(StoredEvent);
}

void Delivery::queue_drawn(const Arrival& arrival, Step now) {
  const Bundle& bundle = wiring_.bundles()[arrival.bundle];
  const std::byte* const lengths = bundle.lengths.of_source(arrival.source);
  const EventQueue::Writer queue(queue_);
  const Step emitted = arrival.step;
  for (size_t b = 0; b < bundle.drawn.size(); ++b) {
    const uint32_t length = bundle.lengths.at(lengths, b);
    if (length == 0) continue;
    bundle.drawn[b].drawer.draw(arrival.source, length, drawn_row_.data());
    const BlockDecoder decoder = bundle.drawn[b].decoder;
    for (const uint32_t synapse : std::span(drawn_row_.data(), length)) {
      const Step due = emitted + decoder.delay(synapse);
      if (due > now) queue.push(due, decoder.slot(synapse), decoder.weight(synapse));
    }
    event_counts_[arrival.bundle] += length;
  }
}

void Delivery::deliver_pieces(Step step, int32_t* sums) {
  constexpr size_t kAhead = 4, kLinesAhead = 4;
  std::vector<Cursor>& due = cursors_due(step);
  for (size_t i = 0; i < due.size(); ++i) {  // the rest of an overlong piece is appended to this same list
    if (i + kAhead < due.size()) {
      for (size_t line = 0; line < kLinesAhead; ++line)
        __builtin_prefetch(due[i + kAhead].entries + line * kCacheLine);
    }
    const Cursor cursor = due[i];
    const Bundle& bundle = wiring_.bundles()[cursor.bundle];
    const std::byte* const end =
        bundle.plan.form == RowForm::pieces
            ? add_piece(cursor.entries, cursor.count, bundle.weights, sums)
            : add_uniform_piece(cursor.entries, cursor.count, bundle.weights[0], sums);
    event_counts_[cursor.bundle] += cursor.count;
    if (const auto next = read_at<PieceHeader>(end); next.entries > 0) {
      cursors_due(step + next.wait).push_back({end + sizeof next, next.entries, cursor.bundle});
    }
  }
  due.clear();
}

void Delivery::deliver(Step step, int32_t* sums) {
  queue_.drain(step, sums);
  deliver_pieces(step, sums);
}

uint64_t Delivery::bytes() const {
  uint64_t total = queue_.bytes() + bytes_of(cursors_) + bytes_of(drawn_row_);
  for (const std::vector<Cursor>& due : cursors_) total += bytes_of(due);
  return total;
}

}  // namespace spikehelm::cpu
