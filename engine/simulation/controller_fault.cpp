// The part of the Controller that holds a run at a fault. Only a rewind leads on from there.
#include "engine/simulation/simulation.h"

namespace spikehelm {

bool Controller::has_fault() const { return simulation_.monitor().fault().has_value(); }

// Faults are found with a frame, so this sends one if steps have run since the last.
bool Controller::is_sound() {
  const Monitor& monitor = simulation_.monitor();
  if (monitor.watches_faults() && now() > monitor.last_frame_step() &&
      (!defers_frames() || world_.sum<uint32_t>(simulation_.backend().may_have_fault() ? 1 : 0) > 0))
    send_frame();
  return !has_fault();
}

void Controller::check_sound_for(const Command& command) {
  if (is_sound() || command.is("status") || command.is("stop") || command.is("pause")) return;
  if (!ended_by_.empty()) refuse("the run ended at {} ms", simulation_.time_ms());
  if (command.is("rewind")) return;
  refuse("the run cannot go on: {}. Rewind it or stop it", simulation_.monitor().fault()->text);
}

void Controller::act_on_fault() {
  const std::string text = simulation_.monitor().fault()->text;
  restart_clocks();
  snapshot_wanted_ = false;
  if (config_.listen && ended_by_.empty()) {
    running_seconds();
    paused_ = true;
    simulation_.monitor().tell(
        [&](Observer& observer) { observer.on_warning(text + ". The run is paused: rewind it or stop it"); });
  } else {
    ended_by_ = "fault";
  }
  if (changing_) cancel_change(text);
  if (stepping_) answer(*std::exchange(stepping_, std::nullopt), text);
  send_frame(
      {{std::string(kEngineOrigin), 0, std::string(kFaultCommand), simulation_.time_ms(), false, text}});
}

}  // namespace spikehelm
