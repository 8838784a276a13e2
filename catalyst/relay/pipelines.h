// The relay's Catalyst pipelines. Each script, and the link to a stock ParaView, runs in a child
// process, so that one which hangs or crashes harms neither the viewers nor the others.
#pragma once

#include <list>
#include <optional>

#include "catalyst/relay/relay.h"
#include "engine/protocol/columns.h"

namespace spikehelm {

class Pipelines {
 public:
  explicit Pipelines(const RelayOptions& options);
  ~Pipelines();  // waits, for a limited time, until the scripts have finalised

  // Neither waits.
  void publish_run(const Columns& run);
  void publish_frame(const Columns& frame, uint64_t sequence);

 private:
  class Feeder;

  std::list<Feeder> feeders_;
  std::optional<uint64_t> next_step_;
};

}  // namespace spikehelm
