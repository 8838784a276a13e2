// ParaView Catalyst, on a thread of its own so that neither its start nor a script delays a peer.
//
// The channels are the tables of to_row_tables(): run, run_areas, frame, frame_ranks and so on.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/telemetry/columns.h"

namespace spikehelm {

class CatalystHost {
 public:
  // Once in a process.
  explicit CatalystHost(std::vector<std::string> scripts);
  ~CatalystHost();  // publishes the last frame and finalises the scripts

  void publish_run(Columns run);

  // Replaces a frame that Catalyst has not taken yet.
  void publish_frame(Columns frame, uint64_t sequence, double time_ms);

 private:
  struct Step {
    Columns frame;
    uint64_t sequence = 0;
    double time_ms = 0;
  };

  void run();
  std::optional<Step> wait_for_step(Columns& run);

  const std::vector<std::string> scripts_;
  std::mutex mutex_;
  std::condition_variable frame_or_stop_, stop_;
  Columns run_;
  std::optional<Step> step_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace spikehelm
