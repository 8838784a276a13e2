#include "catalyst/history.h"

#include "catalyst/live_encoder.h"
#include "catalyst/protocol.h"

namespace spikehelm {
namespace {

constexpr uint64_t kRecentFrames = 16;

void forget_extract(History::Entry& entry) { std::string().swap(entry.extract); }

}  // namespace

std::shared_ptr<History::Entry> History::add(const Columns& frame) {
  auto entry = std::make_shared<Entry>(Entry{end_++, encode_columns(frame)});
  entry->packed.shrink_to_fit();
  bytes_ += entry->packed.size();
  entries_.push_back(entry);
  if (entries_.size() > kRecentFrames) forget_extract(at(newest() - kRecentFrames));
  for (; bytes_ > max_bytes_ && entries_.size() > 1; entries_.pop_front()) {
    bytes_ -= entries_.front()->packed.size();
    forget_extract(*entries_.front());
  }
  return entry;
}

std::string History::extract(Entry& entry) const {
  if (!entry.extract.empty()) return entry.extract;
  std::string bytes = live::extract(kFrameExtract, decode_columns(entry.packed));
  if (entry.index >= first() && entry.index + kRecentFrames >= end_) entry.extract = bytes;
  return bytes;
}

}  // namespace spikehelm
