#include "catalyst/relay/history.h"

#include "catalyst/relay/live_encoder.h"
#include "catalyst/wire/protocol.h"

namespace spikehelm {
namespace {

// The newest 16 frames count as recent, or more if they fit in a sixteenth of the history.
constexpr uint64_t kLeastRecentFrames = 16, kRecentPart = 16;

}  // namespace

std::shared_ptr<History::Entry> History::add(const Columns& frame) {
  auto entry = std::make_shared<Entry>(Entry{end_++, encode_columns(frame)});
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

void History::retire_oldest_recent() {
  Entry& entry = at(first_recent_++);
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
