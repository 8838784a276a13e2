#pragma once

#include "engine/output/relay/relay_feed.h"
#include "engine/simulation/observer.h"

namespace spikehelm {

// Hands rank 0's frames to a relay, and takes the viewers' commands from it.
class RelayLink final : public Observer, public RequestSource {
 public:
  RelayLink(const RunInfo& run, std::filesystem::path connection_file, std::vector<std::string> arguments)
      : feed_(std::move(connection_file), std::move(arguments)) {
    feed_.send(encode_message(run), true);
  }

  void on_frame(const Frame& frame, const std::string& encoded) override {
    feed_.send(encoded, frame.sequence == 0 || frame.finished || !frame.outcomes.empty());
  }

  std::optional<Request> next_request(double longest_wait_s) override {
    return feed_.next_request(longest_wait_s);
  }
  bool is_gone() const override { return feed_.is_given_up(); }

 private:
  RelayFeed feed_;
};

}  // namespace spikehelm
