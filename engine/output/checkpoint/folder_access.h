#pragma once

#include <functional>
#include <optional>

#include "engine/comm/shared_failure.h"

namespace spikehelm {

// The hosts of a job need not share a folder. A rank that sees it is direct, and each of the others has a
// direct rank as its proxy, which reads and writes for it. All ranks call every function together, and
// failures are SharedFailure.
class FolderAccess {
 public:
  FolderAccess(const Communicator& world, bool sees_folder);  // rank 0 must see it

  const Communicator& world() const { return world_; }
  bool is_direct() const { return team_.is_root(); }

  // A direct rank, followed by the ranks whose proxy it is.
  const Communicator& team() const { return team_; }

  // `work` gets the direct ranks, and may wait for them.
  void on_direct_ranks(const std::function<void(const Communicator&)>& work) const;

  // Has the proxies call `serve` for one rank after another, and returns the answer. Direct ranks ask
  // nothing.
  using Bytes = std::vector<char>;
  Bytes ask_proxy(const Bytes& request,
                  const std::function<Bytes(uint32_t rank, const Bytes& request)>& serve) const;

 private:
  const Communicator& world_;
  std::vector<uint32_t> proxies_;  // by rank; a direct rank is its own
  Communicator team_;
  std::optional<Communicator> direct_;  // empty if all ranks are direct
};

}  // namespace spikehelm
