#include "ui/shell/replay/player.h"

#include "ui/store/session.h"

namespace spikehelm::ui {
namespace {

constexpr int kTickMs = 25;
constexpr double kLongestTickS = 0.5;  // a window that stalled must not skip what the user wants to see
constexpr double kRealTime = 1000;     // model ms per second, for frames that claim to have taken no time

}  // namespace

Player::Player(Session& session) : session_(session) {
  ticks_.setInterval(kTickMs);
  connect(&ticks_, &QTimer::timeout, this,
          [this] { advance(std::min(static_cast<double>(since_tick_.restart()) / 1000, kLongestTickS)); });
}

bool Player::isPlaying() const {
  return session_.focus().cursor_ms ? ticks_.isActive() : session_.link() == LinkState::live;
}

void Player::play() {
  if (session_.latest() == nullptr) return;
  if (session_.cursorMs() >= session_.latestMs()) {
    if (session_.link() == LinkState::live) return session_.backToNow();
    session_.seek(0);
  }
  since_tick_.start();
  ticks_.start();
}

void Player::pause() {
  ticks_.stop();
  session_.seek(session_.cursorMs());
}

void Player::advance(double wall_s) {
  if (!session_.focus().cursor_ms) return ticks_.stop();
  const double next_ms = session_.cursorMs() + speed_ * wall_s * pace();
  session_.seek(next_ms);
  if (next_ms < session_.latestMs()) return;
  ticks_.stop();
  if (session_.link() == LinkState::live) session_.backToNow();
}

double Player::pace() const {
  const History& history = *session_.history();
  const Work work = history.work(session_.recent());
  if (work.wall_s > 0 && work.model_ms > 0) return work.model_ms / work.wall_s;
  return history.pace() > 0 ? history.pace() : kRealTime;
}

}  // namespace spikehelm::ui
