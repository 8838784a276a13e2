#include "engine/simulation/alarm.h"

#include "engine/simulation/config.h"

namespace spikehelm {

Alarm::Alarm(const Network& network, const command::Alarm& setting, Step now)
    : network_(network),
      setting_(setting),
      period_(steps_for(setting.window_ms, network.model().dt_ms)),
      next_check_(now + period_),
      neurons_(network.areas().size()),
      spikes_(neurons_.size()) {
  const Model& model = network.model();
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    if (model.populations[p].simulated()) neurons_[network.population(p).area] += model.populations[p].size;
  }
}

void Alarm::count(std::span<const Spike> own) {
  for (const Spike spike : own) {
    const uint32_t population = network_.tiles()[spike.tile()].population;
    if (network_.model().populations[population].simulated()) ++spikes_[network_.population(population).area];
  }
}

std::optional<Alarm::Finding> Alarm::check(const Communicator& world) {
  world.add_up(spikes_);
  next_check_ += period_;
  Finding highest;
  for (uint32_t area = 0; area < spikes_.size(); ++area) {
    const auto spikes = static_cast<double>(std::exchange(spikes_[area], 0));
    if (spikes == 0) continue;
    const double rate_hz = 1000 * spikes / static_cast<double>(neurons_[area]) / network_.to_ms(period_);
    if (rate_hz > highest.rate_hz) highest = {area, rate_hz};
  }
  const bool was_raised = std::exchange(raised_, highest.rate_hz > setting_.rate_hz);
  return raised_ && !was_raised ? std::optional(highest) : std::nullopt;
}

void Alarm::save(SavedRun& run, const Communicator& world) const {
  run.alarm = to_text(setting_);
  run.alarm_check = next_check_;
  run.alarm_raised = raised_;
  world.add_up(run.alarm_spikes = spikes_);
}

std::optional<Alarm> Alarm::restore(const Network& network, const SavedRun& run, const Communicator& world) {
  if (run.alarm.empty()) return std::nullopt;
  Alarm alarm(network, alarm_of(parse_command(run.alarm)), run.step);
  alarm.next_check_ = std::max(run.alarm_check, run.step);
  alarm.raised_ = run.alarm_raised;
  if (world.is_root() && run.alarm_spikes.size() == alarm.spikes_.size()) alarm.spikes_ = run.alarm_spikes;
  return alarm;
}

}  // namespace spikehelm
