#include "engine/teaching/machine/profile.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/protocol/recording.h"

namespace spikehelm {
namespace {

// A recording's times are not checked when it is read, so impossible ones count as 0 here.
double usable(double seconds) { return std::isfinite(seconds) && seconds > 0 ? seconds : 0; }

}  // namespace

RunProfile::RunProfile(RunInfo info)
    : run(std::move(info)),
      tile_s(run.tiles.size()),
      owners(run.tiles.size()),
      spikes(run.populations.size()) {}

void RunProfile::add(const Frame& frame) {
  if (frame.end_ms <= frame.begin_ms || frame.ranks.empty()) return;
  if (frame.exchange != exchange || !std::ranges::equal(frame.tiles, owners, {}, &TileSample::owner)) {
    exchange = frame.exchange;
    traffic.clear();
    traffic_ms = needed_spikes = 0;
  }
  model_ms += frame.end_ms - frame.begin_ms;
  traffic_ms += frame.end_ms - frame.begin_ms;
  wall_s += usable(frame.wall_s);
  // In version 0.1 rank 0 collected every spike, so all of its telemetry was serial.
  serial_s += usable(frame.serial_s > 0 ? frame.serial_s : frame.ranks[0].telemetry_s);
  for (size_t tile = 0; tile < tile_s.size(); ++tile) {
    tile_s[tile] += usable(frame.tiles[tile].cost_s);
    owners[tile] = frame.tiles[tile].owner;
  }
  for (size_t i = 0; !spikes.empty() && i < frame.spike_counts.size(); ++i)
    spikes[i % spikes.size()] += frame.spike_counts[i];
  for (const Traffic& pair : frame.traffic) {
    needed_spikes += pair.needed_spikes;
    if (pair.messages == 0) continue;
    Sent& sent = traffic[{pair.sender, pair.receiver}];
    sent.messages += pair.messages;
    sent.bytes += pair.bytes;
  }
}

double RunProfile::useful_s() const { return std::accumulate(tile_s.begin(), tile_s.end(), 0.0); }

std::optional<LinkCosts> measured_costs(const Outcome& outcome, LinkCosts assumed) {
  if (!outcome.applied || to_lower(trim(outcome.command)) != "ping-pong") return std::nullopt;
  auto details = nlohmann::json::parse(outcome.details, nullptr, false);
  if (!details.is_object() || !details["latency_s"].is_number() ||
      !details["bandwidth_bytes_per_s"].is_number())
    return std::nullopt;
  assumed.latency_s =
      std::clamp(details["latency_s"].get<double>(), kLeastLinkCosts.latency_s, kMostLinkCosts.latency_s);
  assumed.bytes_per_s = std::clamp(details["bandwidth_bytes_per_s"].get<double>(),
                                   kLeastLinkCosts.bytes_per_s, kMostLinkCosts.bytes_per_s);
  return assumed;
}

RecordedProfile read_profile(const std::filesystem::path& recording, double warmup_ms) {
  RecordingReader reader(recording);
  RecordedProfile recorded{RunProfile(reader.run())};
  while (const std::optional<Frame> frame = reader.next()) {
    if (frame->ranks.empty()) continue;  // another job ran it, before a resume
    if (frame->end_ms > warmup_ms) recorded.profile.add(*frame);
    for (const Outcome& outcome : frame->outcomes) {
      if (const std::optional<LinkCosts> costs = measured_costs(outcome)) recorded.ping_pong = costs;
    }
  }
  if (recorded.profile.model_ms == 0)
    refuse("{}: no step was recorded after the warm-up", recording.string());
  return recorded;
}

}  // namespace spikehelm
