#pragma once

#include <span>

#include "engine/backends/cpu/event_queue.h"
#include "engine/backends/cpu/weight_scaling.h"

namespace spikehelm::cpu {

// The input on its way to one group: turns arriving spikes into sums, each in the step in which it is due.
class Delivery {
 public:
  // The next piece of a row that is being delivered.
  struct Cursor {
    const std::byte* entries;
    uint32_t count;
    uint32_t bundle;
  };

  Delivery(const Network& network, const Wiring& wiring, std::span<const uint32_t> tiles);

  // Drops all input that is on its way, and takes the network's present factors for the weights.
  void reset(std::span<const uint32_t> tiles);

  // The spikes may be of any age; what was due up to step `now` is passed over. `sums` are those of the next
  // step.
  void receive(std::span<const Spike> spikes, Step now, int32_t* sums);

  void deliver(Step step, int32_t* sums);

  // About how many rows' worth of work is already due in the `steps` after `now`.
  uint64_t rows_due(Step now, uint32_t steps) const;

  // By bundle, since the caller last cleared them.
  std::vector<uint64_t>& event_counts() { return event_counts_; }

  uint64_t bytes() const;

 private:
  struct Arrival {
    uint32_t bundle, source;
    Step step;
    RowIndex::Row row;
  };

  void start_pieces(const Arrival& arrival, Step now, int32_t* sums);
  void add_rest_of_piece(Cursor piece, uint32_t steps_passed, int32_t* sums) const;
  template <class Use>
  void with_writer(const Arrival& arrival, Use use);
  template <class Event, class Writer>
  void queue_stored(const Arrival& arrival, Step now, Writer writer);
  template <class Writer>
  void queue_drawn(const Arrival& arrival, Step now, Writer queue);
  template <class Writer>
  void queue_wide_row(const Arrival& arrival, size_t block, std::span<const uint32_t> row, Step now,
                      Writer queue);
  void deliver_pieces(Step step, int32_t* sums);
  std::vector<Cursor>& cursors_due(Step step) { return cursors_[step & (cursors_.size() - 1)]; }

  const Network& network_;
  const Wiring& wiring_;
  WeightScaling scaling_;
  std::vector<std::vector<Cursor>> cursors_;
  size_t cursor_room_ = 0;
  EventQueue queue_, wide_queue_, coded_queue_;
  std::vector<Arrival> arrivals_;
  std::vector<uint32_t> drawn_row_;
  std::vector<int32_t> wide_weights_;
  std::vector<uint64_t> event_counts_;
};

}  // namespace spikehelm::cpu
