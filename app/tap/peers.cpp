#include "app/tap/peers.h"

namespace spikehelm::tap {

void Peers::report(Report& report) {
  for (uint32_t rank = 0; rank < peers_.size(); ++rank) {
    Peer& peer = peers_[rank];
    const PeerTotals totals{rank, peer.messages.take(), peer.bytes.take(), peer.library_messages.take(),
                            peer.library_bytes.take()};
    if (totals.messages + totals.bytes + totals.library_messages + totals.library_bytes > 0)
      report.peers.push_back(totals);
  }
  for (size_t size = 0; size < kSizeClasses; ++size) report.head.sizes[size] = sizes_[size].take();
}

}  // namespace spikehelm::tap
