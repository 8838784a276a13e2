#pragma once

#include <deque>
#include <filesystem>

#include "engine/base/clock.h"
#include "engine/protocol/message.h"
#include "engine/output/relay/relay_process.h"

namespace spikehelm {

// Rank 0's end of the socket to its relay, which it starts, and starts again if it dies. Nothing here waits
// for the relay, so a slow, frozen or dead one costs the run nothing.
class RelayFeed {
 public:
  explicit RelayFeed(std::filesystem::path connection_file, std::vector<std::string> arguments = {});
  RelayFeed(const RelayFeed&) = delete;
  RelayFeed& operator=(const RelayFeed&) = delete;
  ~RelayFeed();  // lets a living relay take the last frames and finalise its scripts

  // Messages wait until the relay takes them. Once very many wait, only the essential ones are added.
  // The first must be the RunInfo. A new relay gets that again, and the last few after it.
  void send(std::string message, bool essential);

  // Waits up to `patience_s` if there is none. It also looks after a dead relay, so call it often.
  std::optional<Request> next_request(double patience_s);

  bool is_given_up() const { return state_ == State::given_up; }

 private:
  enum class State { running, dying, waiting, given_up };

  void start();
  void revive();
  void mourn(const RelayProcess::Death& death);
  void enter(State state);
  bool flush();
  void remove_files() const;

  std::filesystem::path connection_file_;
  std::vector<std::string> arguments_;  // for the relay
  std::optional<SocketPair> locker_;    // in it the first relay leaves its listening socket and its tokens
  std::optional<RelayProcess> relay_;
  State state_ = State::running;
  Stopwatch in_state_;
  unsigned restarts_ = 0, early_deaths_ = 0;  // the second counts those in a row

  std::string run_;
  std::deque<std::string> sent_, unsent_;
  size_t sent_bytes_ = 0, unsent_bytes_ = 0, sent_of_first_ = 0;
  bool dropping_ = false;
  MessageReader reader_;
};

}  // namespace spikehelm
