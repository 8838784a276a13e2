#include "app/view/reconnecting_link.h"

#include <QScopeGuard>

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

constexpr int kFirstRetryMs = 250, kLongestRetryMs = 4000;

Connection firstAddress(const Route& route, const std::filesystem::path& place) {
  std::optional<Connection> address = route();
  if (!address) fail("{}: the way there broke before the window could use it", place.string());
  return std::move(*address);
}

}  // namespace

ReconnectingLink::ReconnectingLink(std::filesystem::path place, Route route, Handlers handlers)
    : place_(std::move(place)),
      route_(std::move(route)),
      address_(route_ ? firstAddress(route_, place_) : read_connection(place_)),
      handlers_(std::move(handlers)) {
  retry_.setSingleShot(true);
  connect(&retry_, &QTimer::timeout, this, &ReconnectingLink::retry);
}

ReconnectingLink::~ReconnectingLink() {
  if (connecting_.valid()) connecting_.wait();
}

void ReconnectingLink::startConnecting() {
  connecting_ = std::async(std::launch::async, [this, address = address_] {
    // Whether this succeeds or throws, the GUI thread must wake up to fetch the result.
    const auto wake = qScopeGuard([this] { post([] {}); });
    return makeLink(address);
  });
}

void ReconnectingLink::connectAndWait() {
  link_ = makeLink(address_);
  handlers_.on_up(false);
}

void ReconnectingLink::send(std::string command) {
  if (link_) link_->send(std::move(command));
}

bool ReconnectingLink::hasCaughtUp() const {
  return link_ && last_sequence_ && *last_sequence_ + 1 >= link_->frames_at_joining();
}

void ReconnectingLink::stop() {
  stopped_ = true;
  retry_.stop();
}

std::unique_ptr<ViewerLink> ReconnectingLink::makeLink(const Connection& address) {
  // The link calls its handlers on its own thread.
  const auto posted = [this](auto handler) {
    return [this, handler](const auto&... values) { post(std::bind_front(handler, values...)); };
  };
  ViewerLink::Handlers handlers;
  handlers.on_run = posted([this](const RunInfo& run) {
    if (!std::exchange(has_run_, true)) handlers_.on_run(run);
  });
  // The relay sends a new link all its history, and with it the frames that were missed.
  handlers.on_frame = posted([this](const std::shared_ptr<const Frame>& frame) {
    if (last_sequence_ && frame->sequence <= *last_sequence_) return;
    last_sequence_ = frame->sequence;
    handlers_.on_frame(frame);
  });
  handlers.on_outcome = posted(handlers_.on_outcome);
  handlers.on_close = posted(std::bind_front(&ReconnectingLink::handleClose, this));
  return std::make_unique<ViewerLink>(
      ViewerLink::Options{.connection = place_, .name = "window", .address = address}, std::move(handlers));
}

// A link may call a handler just before its constructor has returned, so each call first takes the new link
// over.
void ReconnectingLink::post(std::function<void()> work) {
  queue_.post([this, work = std::move(work)] {
    if (isConnecting()) finishConnecting();
    if (!stopped_) work();
  });
}

void ReconnectingLink::finishConnecting() {
  try {
    link_ = connecting_.get();
  } catch (const std::exception& error) {
    if (stopped_) return;
    if (loss_.empty()) return handlers_.on_down(std::current_exception(), false);
    if (exit_status(error) == kExitBadInput) return giveUp(error.what());
    return retryLater();
  }
  if (!stopped_) handlers_.on_up(!loss_.empty());
}

void ReconnectingLink::handleClose(bool finished, const std::string& why) {
  link_.reset();
  if (finished) return handlers_.on_finish();
  loss_ = "the link to the engine was lost: " + why;
  retry_.start(kFirstRetryMs);
  handlers_.on_down(std::make_exception_ptr(std::runtime_error(loss_)), true);
}

// The file is read again, as a new tunnel may have another port. Another token means another run.
void ReconnectingLink::retry() {
  try {
    const std::optional<Connection> now = route_ ? route_() : read_connection(place_);
    if (!now) return retryLater();
    if (now->token != address_.token) return giveUp(place_.string() + " now belongs to another run");
    address_ = *now;
  } catch (const InputError&) {
    // A copy may be gone or half written. The address that worked is still worth trying.
  } catch (const std::runtime_error& error) {
    return giveUp(error.what());
  }
  startConnecting();
}

void ReconnectingLink::retryLater() { retry_.start(std::min(2 * retry_.interval(), kLongestRetryMs)); }

void ReconnectingLink::giveUp(const std::string& reason) {
  handlers_.on_down(std::make_exception_ptr(std::runtime_error(loss_ + ". It cannot be restored: " + reason)),
                    false);
}

}  // namespace spikehelm::view
