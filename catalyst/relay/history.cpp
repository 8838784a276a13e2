#include "catalyst/relay/history.h"

#include <algorithm>

#include "catalyst/relay/live_encoder.h"
#include "catalyst/wire/protocol.h"

namespace spikehelm {
namespace {

// The newest 16 frames count as recent, or more if they fit in a sixteenth of the history.
constexpr uint64_t kLeastRecentFrames = 16, kRecentPart = 16;

}  // namespace

std::shared_ptr<History::Entry> History::add(const Columns& frame, double begin_ms) {
  auto entry = std::make_shared<Entry>(Entry{end_++, begin_ms, encode_columns(frame)});
  entry->packed.shrink_to_fit();
  bytes_ += entry->packed.size();
  recent_bytes_ += entry->packed.size();
  entries_.push_back(entry);
  while (end_ - first_recent_ > kLeastRecentFrames && recent_bytes_ > max_bytes_ / kRecentPart) {
    retire_oldest_recent();
  }
  for (; bytes_ > max_bytes_ && entries_.size() > 1; entries_.pop_front()) {
    if (is_recent(first())) retire_oldest_recent();
    bytes_ -= entries_.front()->packed.size();
  }
  return entry;
}

void History::drop_from(double time_ms) {
  for (; !entries_.empty() && entries_.back()->begin_ms >= time_ms; entries_.pop_back()) {
    const Entry& entry = *entries_.back();
    bytes_ -= entry.packed.size();
    if (is_recent(entry.index)) recent_bytes_ -= entry.packed.size();
  }
}

History::Entry& History::at(uint64_t index) {
  const auto found = std::ranges::lower_bound(entries_, index, {}, &Entry::index);
  return *entries_.at(found - entries_.begin());
}

void History::retire_oldest_recent() {
  Entry& entry = at(first_recent_);
  first_recent_ = entry.index + 1;
  recent_bytes_ -= entry.packed.size();
  std::string().swap(entry.extract);
}

std::string History::extract(Entry& entry) const {
  if (!entry.extract.empty()) return entry.extract;
  std::string bytes = live::extract(kFrameExtract, decode_columns(entry.packed));
  if (is_recent(entry.index)) entry.extract = bytes;
  return bytes;
}

}  // namespace spikehelm
