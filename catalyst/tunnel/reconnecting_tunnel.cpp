#include "catalyst/tunnel/reconnecting_tunnel.h"

#include "catalyst/tunnel/ssh_session.h"
#include "engine/base/error.h"

namespace spikehelm {

ReconnectingTunnel::ReconnectingTunnel(SshOptions options, std::string place)
    : options_(std::move(options)),
      place_(std::move(place)),
      tunnel_(std::make_unique<Tunnel>(options_, place_)) {}

std::optional<Connection> ReconnectingTunnel::connection() {
  const std::lock_guard lock(mutex_);
  if (failure_) {
    print_error("the tunnel cannot be made again: " + *failure_);
    fail("{}", *failure_);
  }
  if (tunnel_ && tunnel_->is_open()) {
    if (std::exchange(is_broken_, false)) print_error("the tunnel is back");
    return tunnel_->connection();
  }
  if (!std::exchange(is_broken_, true))
    print_error(fmt::format("the tunnel broke; logging in again as soon as {} answers", options_.host));
  if (!logins_.joinable())
    logins_ = std::jthread([this](const std::stop_token& stop) { log_in_when_asked(stop); });
  wants_login_ = true;
  asked_.notify_one();
  return std::nullopt;
}

void ReconnectingTunnel::log_in_when_asked(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (asked_.wait(lock, stop, [this] { return wants_login_; }) && !stop.stop_requested()) {
    std::unique_ptr<Tunnel> tunnel = std::exchange(tunnel_, nullptr);
    std::optional<std::string> failure;
    lock.unlock();
    tunnel.reset();
    try {
      tunnel = std::make_unique<Tunnel>(options_, place_, stop);
    } catch (const HostUnreachable&) {
      // Only this is worth another try: repeating a login that was refused could get the account locked.
    } catch (const std::exception& error) {
      failure = error_text(error);
    }
    lock.lock();
    tunnel_ = std::move(tunnel);
    failure_ = std::move(failure);
    wants_login_ = false;
  }
}

}  // namespace spikehelm
