// One connection to the relay. Nothing here waits, so no peer can hold up another.
#pragma once

#include <deque>
#include <vector>

#include "catalyst/relay/history.h"
#include "catalyst/relay/peer_input.h"

namespace spikehelm {

enum class Role { watch, steer };

struct AccessToken {
  std::string token;
  Role role = Role::watch;
};

class Peer;

// What the relay shares with all its peers.
struct RelayState {
  Channel feed;
  std::vector<AccessToken> tokens;
  History history;
  uint64_t restarts = 0;              // of the relay, in this run
  std::string run_extract;            // empty until the engine has described the run
  std::optional<Closing> ending;      // set once the feed has ended
  size_t watching = 0, steering = 0;  // the peers that are admitted now, by their role
  uint64_t ever_admitted = 0;
  uint64_t frames = 0;                // of the run so far, with those that came before this relay
  const Peer* catching_up = nullptr;  // the only peer that may be sent old frames in this pass
};

class Peer {
 public:
  using Time = LinkClock::time_point;

  Peer(Descriptor socket, RelayState& relay, Time now);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  // Call it when the channel is ready, the relay's state has changed, or due() has come.
  void serve(bool readable, Time now);
  Time due() const;  // when serve() has work even if the peer sends nothing
  bool waits_to_catch_up(Time now) const;
  Time last_round() const { return last_round_; }
  uint64_t next_frame() const { return next_frame_; }

  // The frame holds an outcome for this peer, so it gets the frame however far it falls behind.
  void keep_outcome_frame(std::shared_ptr<History::Entry> frame);

  // Time is up for the ending run: sends only the frames with this peer's outcomes, and the last one.
  void skip_to_end(Time now);

  const Channel& channel() const { return channel_; }
  const std::string& origin() const { return origin_; }
  bool is_admitted() const { return stage_ == Stage::live; }
  bool is_gone() const { return stage_ == Stage::gone; }

 private:
  enum class Stage { greeting, live, leaving, gone };

  void read(Time now);
  void greet(const Hello& hello, Time now);
  void forward(Request request);
  bool is_ready() const { return input_.is_idle() && channel_.unsent() == 0; }
  bool has_more_to_send() const;
  bool is_behind() const;
  size_t& admitted_with_same_role() const { return role_ == Role::steer ? relay_.steering : relay_.watching; }
  void start_round(Time now);
  bool queue_next_frame();
  void close_link(const Closing& closing, Time now);
  void reject(const Welcome& refusal, Time now);
  void enter(Stage stage, Time deadline);

  RelayState& relay_;
  Channel channel_;
  TaggedReader reader_;
  PeerInput input_;
  Stage stage_ = Stage::greeting;
  Time deadline_;  // for the greeting, the reply or the leaving

  Role role_ = Role::watch;
  std::string origin_;
  bool has_run_ = false;
  uint64_t next_frame_ = 0;
  std::deque<std::shared_ptr<History::Entry>> outcome_frames_;  // one for each outcome not yet sent
  size_t open_commands_ = 0;                                    // forwarded, with the outcome not yet sent

  bool wants_update_ = false;
  Time last_round_;
  Time last_activity_;  // when it last sent or took a byte
  Time rate_clock_;     // each request moves it on; the peer waits once it is too far ahead of the present
};

}  // namespace spikehelm
