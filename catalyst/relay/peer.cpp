#include "catalyst/relay/peer.h"

#include <sys/socket.h>

#include <algorithm>

#include "catalyst/relay/live_encoder.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/protocol/message.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

// docs/security.md lists these limits.
constexpr auto kTimeToGreet = 5s;
constexpr auto kTimeToReply = 60s;
constexpr auto kTimeToLeave = 2s;
constexpr auto kSilenceAtEnd = 4s;
constexpr auto kHeartbeat = 500ms;
constexpr auto kTimePerRequest = 10ms;  // a command makes two requests: for an update, and for itself
constexpr auto kBurstAllowance = 1s;
constexpr size_t kMaxAdmitted = 64;  // for each role, so that watchers cannot lock the steering user out
constexpr size_t kMaxOpenCommands = 256;
constexpr size_t kMaxUnsentToEngine = size_t{1} << 20;

// A round is one update with its frames. These limit how long one peer can keep the relay's thread.
constexpr int kFramesPerRound = 16;
constexpr size_t kBytesPerRound = size_t{256} << 10;

}  // namespace

Peer::Peer(Descriptor socket, RelayState& relay, Time now)
    : relay_(relay),
      channel_(std::move(socket)),
      deadline_(now + kTimeToGreet),
      last_round_(now),
      last_activity_(now),
      rate_clock_(now) {}

Peer::~Peer() { enter(Stage::gone, {}); }

void Peer::enter(Stage stage, Time deadline) {
  if (stage_ == Stage::live) --admitted_with_same_role();
  if (stage == Stage::live) ++admitted_with_same_role();
  stage_ = stage;
  deadline_ = deadline;
}

void Peer::serve(bool readable, Time now) {
  try {
    if (readable) read(now);
  } catch (const InputError& error) {
    if (is_admitted()) {
      close_link({false, fmt::format("the relay closed the link: {}", error.what())}, now);
    } else {
      enter(Stage::gone, now);
    }
  }
  if (now >= due()) {
    if (!is_admitted()) {
      enter(Stage::gone, now);
    } else if (is_ready()) {
      if (!is_behind() || relay_.catching_up == this) start_round(now);
    } else if (relay_.ending) {
      skip_to_end(now);
    } else {
      close_link({false, fmt::format("the relay closed the link: no reply for {} s", kTimeToReply.count())},
                 now);
    }
  }
  const size_t unsent = channel_.unsent();
  channel_.flush();
  if (channel_.unsent() < unsent) {
    last_activity_ = now;
    if (stage_ == Stage::leaving) deadline_ = now + kTimeToLeave;
  }
  // Closing with unread input would reset the connection, and the closing message could be lost.
  if (stage_ == Stage::leaving && channel_.unsent() == 0) shutdown(channel_.descriptor(), SHUT_WR);
}

Peer::Time Peer::due() const {
  if (!is_admitted()) return deadline_;
  if (!is_ready()) return relay_.ending ? last_activity_ + kSilenceAtEnd : deadline_;
  if (relay_.ending) return last_round_;
  return std::max(has_more_to_send() ? last_round_ : last_round_ + kHeartbeat, rate_clock_ - kBurstAllowance);
}

bool Peer::is_behind() const {
  return next_frame_ < relay_.history.end() && !relay_.history.is_recent(next_frame_);
}

bool Peer::waits_to_catch_up(Time now) const {
  return is_admitted() && is_ready() && is_behind() && now >= due();
}

bool Peer::has_more_to_send() const {
  return wants_update_ || (!has_run_ && !relay_.run_extract.empty()) || next_frame_ < relay_.history.end();
}

void Peer::read(Time now) {
  const std::optional<std::string> bytes = channel_.read();
  if (!bytes) return enter(Stage::gone, now);
  if (stage_ == Stage::leaving) return;
  last_activity_ = now;
  reader_.feed(*bytes);
  while (stage_ != Stage::leaving) {
    const std::optional<Tagged> message = reader_.next(kMaxPeerMessageBytes);
    if (!message) break;
    if (stage_ == Stage::greeting) {
      greet(decode_hello(*message), now);
      continue;
    }
    PeerInput::Event event = input_.take(*message);
    if (event.wants_update || event.request) rate_clock_ = std::max(rate_clock_, now) + kTimePerRequest;
    wants_update_ = wants_update_ || event.wants_update;
    if (event.request) forward(std::move(*event.request));
  }
}

void Peer::greet(const Hello& hello, Time now) {
  const AccessToken* token = nullptr;
  for (const AccessToken& candidate : relay_.tokens) {
    if (token_matches(hello.token, candidate.token)) token = &candidate;
  }
  if (token == nullptr) return reject({.refusal = "the token is wrong; it may belong to another run"}, now);
  if (hello.version != link_version()) {
    return reject({.refusal = fmt::format("the versions differ: the engine has {}, and this program has {}",
                                          in_quotes(link_version()), in_quotes(hello.version))},
                  now);
  }
  role_ = token->role;
  if (admitted_with_same_role() >= kMaxAdmitted) {
    return reject(
        {"", fmt::format("the engine already has {} viewers with this token, its limit", kMaxAdmitted), true},
        now);
  }
  origin_ = make_origin(hello.name, ++relay_.ever_admitted, relay_.restarts);
  next_frame_ = hello.wants_history ? relay_.history.first() : relay_.history.newest();
  channel_.queue(
      encode_welcome({.origin = origin_, .watch_only = role_ != Role::steer, .frames = relay_.frames}));
  channel_.queue(live::opening());
  enter(Stage::live, now + kTimeToReply);
}

void Peer::forward(Request request) {
  if (role_ != Role::steer) refuse("{}", kWatchOnlyRefusal);
  if (open_commands_ >= kMaxOpenCommands)
    refuse("{} commands already await their outcomes", kMaxOpenCommands);
  if (relay_.feed.unsent() > kMaxUnsentToEngine) refuse("the engine is not taking commands");
  if (relay_.ending) return;  // the closing extract says why no outcome comes
  ++open_commands_;
  request.origin = origin_;
  relay_.feed.queue(encode_message(request));
}

void Peer::keep_outcome_frame(std::shared_ptr<History::Entry> frame) {
  if (outcome_frames_.size() < open_commands_) outcome_frames_.push_back(std::move(frame));
}

// The reply to the update paces the peer: the next round waits for it.
void Peer::start_round(Time now) {
  channel_.queue(live::update());
  input_.expect_reply();
  wants_update_ = false;
  last_round_ = now;
  deadline_ = now + kTimeToReply;
  if (has_more_to_send()) {
    channel_.queue(live::delivery_head());
    if (!has_run_) channel_.queue(relay_.run_extract);
    has_run_ = !relay_.run_extract.empty();
    for (int count = 0; count < kFramesPerRound && channel_.unsent() < kBytesPerRound; ++count) {
      if (!queue_next_frame()) break;
    }
    channel_.queue(live::delivery_tail());
  }
  if (relay_.ending && !has_more_to_send()) close_link(*relay_.ending, now);
}

bool Peer::queue_next_frame() {
  History& history = relay_.history;
  if (next_frame_ < history.end()) next_frame_ = history.at(next_frame_).index;
  const bool outcome_first = !outcome_frames_.empty() && outcome_frames_.front()->index < next_frame_;
  if (!outcome_first && next_frame_ == history.end()) return false;
  History::Entry& frame = outcome_first ? *outcome_frames_.front() : history.at(next_frame_++);
  channel_.queue(history.extract(frame));
  for (const uint64_t index = frame.index;
       !outcome_frames_.empty() && outcome_frames_.front()->index == index;) {
    outcome_frames_.pop_front();
    --open_commands_;
  }
  return true;
}

void Peer::skip_to_end(Time now) {
  if (!is_admitted() || !relay_.ending) return;
  next_frame_ = std::max(next_frame_, relay_.history.newest());
  channel_.queue(live::delivery_head());
  if (!has_run_) channel_.queue(relay_.run_extract);
  while (queue_next_frame()) continue;
  channel_.queue(live::delivery_tail());
  close_link(*relay_.ending, now);
}

void Peer::close_link(const Closing& closing, Time now) {
  channel_.queue(live::delivery_head());
  channel_.queue(live::extract(kClosingExtract, to_columns(closing)));
  channel_.queue(live::delivery_tail());
  enter(Stage::leaving, now + kTimeToLeave);
}

void Peer::reject(const Welcome& refusal, Time now) {
  channel_.queue(encode_welcome(refusal));
  enter(Stage::leaving, now + kTimeToLeave);
}

}  // namespace spikehelm
