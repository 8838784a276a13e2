#include "engine/output/run/progress.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {

void Progress::draw(const std::string& line) const {
  if (on_terminal_) fmt::print(stderr, "\r{}\x1b[K", line);
}

void Progress::announce(const std::string& listening_in) const {
  for (const std::string& note : run_.notes) fmt::print(stderr, "note: {}\n", note);
  if (!listening_in.empty()) fmt::print(stderr, "Watch with: spikehelm view {}\n", shell_word(listening_in));
}

void Progress::on_warning(const std::string& text) {
  clear();
  fmt::print(stderr, "{}\n", text);
}

void Progress::on_frame(const Frame& frame, const std::string& /*encoded*/) {
  for (const Outcome& outcome : frame.outcomes) {
    if (!outcome.applied)
      on_warning(fmt::format("refused {} at {} ms: {}", in_quotes(outcome.command), outcome.time_ms,
                             outcome.reason));
  }
  // A resume and a rewind each start from another time and count.
  if (std::exchange(branches_, frame.branches.size()) != frame.branches.size()) {
    wall_s_ = 0;
    drawn_ms_ = frame.end_ms;
    drawn_spikes_ = frame.spikes;
  }
  wall_s_ += frame.wall_s;
  if (!on_terminal_ || (since_drawn_.elapsed() < 0.25 && frame.outcomes.empty())) return;
  since_drawn_.lap();

  std::string line = fmt::format("{:.1f} ms", frame.end_ms);
  if (run_.end_ms > 0) line += fmt::format(" of {} ({:.0f}%)", run_.end_ms, 100 * frame.end_ms / run_.end_ms);
  const double model_s = (frame.end_ms - drawn_ms_) / 1000;
  if (frame.repeated && frame.end_ms < frame.branches.back().fork_ms) {
    line += fmt::format(", rewinding to {} ms", frame.branches.back().fork_ms);
  } else if (frame.paused) {
    line += ", paused";
  } else if (model_s > 0 && run_.neurons > 0) {
    const double rate_hz =
        static_cast<double>(frame.spikes - drawn_spikes_) / static_cast<double>(run_.neurons) / model_s;
    line += fmt::format(", {:.2f} spikes/s, real-time factor {:.3g}", rate_hz, wall_s_ / model_s);
  }
  draw(line);
  drawn_ms_ = frame.end_ms;
  drawn_spikes_ = frame.spikes;
  wall_s_ = 0;
}

}  // namespace spikehelm
