#pragma once

#include <deque>
#include <filesystem>

#include "engine/base/clock.h"
#include "engine/output/relay/relay_process.h"
#include "engine/protocol/message.h"
#include "engine/simulation/observer.h"

namespace spikehelm {

// Rank 0's end of the socket to its relay, which it starts, and starts again if it dies. Nothing here waits
// for the relay, so a slow, frozen or dead one costs the run nothing.
class RelayFeed final : public Observer, public RequestSource {
 public:
  RelayFeed(const RunInfo& run, std::filesystem::path connection_file, std::vector<std::string> command);
  RelayFeed(const RelayFeed&) = delete;
  RelayFeed& operator=(const RelayFeed&) = delete;
  ~RelayFeed() override { close(); }

  void close();  // lets a working relay take the last frames and finalise its scripts

  // Frames wait until the relay takes them. Once very many wait, only the last and those with
  // outcomes are added. A new relay gets the description of the run again, and the last few frames.
  void on_frame(const Frame& frame, const std::string& encoded) override;

  void queue(std::string message);  // an encoded frame from before a resume

  // Waits up to `patience_s` if there is none. It also restarts a dead relay, so call it often.
  std::optional<Request> next_request(double patience_s) override;

  bool is_gone() const override { return state_ == State::given_up; }

 private:
  enum class State { running, exiting, awaiting_restart, given_up };

  void start();
  void restart_if_due();
  void handle_exit(const std::string& how, bool is_final);
  void enter(State state);
  bool flush();
  void remove_files() const;

  std::filesystem::path connection_file_;
  std::vector<std::string> command_;    // the relay's program and its options
  std::optional<SocketPair> handover_;  // keeps the listening socket and the tokens from relay to relay
  std::optional<RelayProcess> relay_;
  State state_ = State::running;
  Stopwatch in_state_;
  unsigned restarts_ = 0, exits_in_a_row_ = 0;

  const std::string run_;  // the first message
  std::deque<std::string> sent_, unsent_;
  size_t sent_bytes_ = 0, unsent_bytes_ = 0, sent_of_first_ = 0;
  bool dropping_ = false;
  MessageReader reader_;
};

}  // namespace spikehelm
