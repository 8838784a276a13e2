// The newest frames of a run, within a limit of bytes.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "engine/protocol/columns.h"

namespace spikehelm {

class History {
 public:
  // Frames are kept in the engine's compact encoding, so a relay with no peer never pays for VTK's.
  struct Entry {
    uint64_t index = 0;
    double begin_ms = 0;
    std::string packed;
    std::string extract;  // shared by the peers while the frame is recent
  };

  explicit History(size_t max_bytes) : max_bytes_(max_bytes) {}

  // The newest frame is kept whatever its size.
  std::shared_ptr<Entry> add(const Columns& frame, double begin_ms = 0);

  // Drops the frames that begin at or after that time, which a rewind has abandoned. Call add() next.
  void drop_from(double time_ms);

  // It holds the indices from first() up to, but not including, end(), less those that it has dropped.
  uint64_t first() const { return entries_.empty() ? end_ : entries_.front()->index; }
  uint64_t end() const { return end_; }
  uint64_t newest() const { return end_ == 0 ? 0 : end_ - 1; }
  Entry& at(uint64_t index);  // or the next that it holds

  bool is_recent(uint64_t index) const { return index >= first_recent_; }  // its extract is made only once

  // The frame as a Catalyst extract. The entry may have left the history.
  std::string extract(Entry& entry) const;

 private:
  void retire_oldest_recent();

  size_t max_bytes_;
  size_t bytes_ = 0, recent_bytes_ = 0;
  uint64_t end_ = 0, first_recent_ = 0;
  std::deque<std::shared_ptr<Entry>> entries_;
};

}  // namespace spikehelm
