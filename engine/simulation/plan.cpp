#include "engine/simulation/plan.h"

namespace spikehelm {

using Kind = InstructionKind;

Share share_of(const Plan& plan, uint32_t rank, uint32_t ranks) {
  Share share{tiles_owned(plan.placement, rank), {}, plan.level, plan.placement, rank, ranks};
  for (const uint32_t tile : share.tiles) share.costs.push_back(plan.costs[tile]);
  return share;
}

BufferSizes buffer_sizes(const Network& network, const Placement& placement, uint32_t rank) {
  constexpr double kBurst = 16, kFewest = 256, kMost = 1 << 20, kUsualFrameSteps = 2000;
  double own = 0, others = 0;  // expected in a step
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    const Tile& span = network.tiles()[tile];
    const double rate_hz = network.model().populations[span.population].expected_rate_hz;
    (placement[tile] == rank ? own : others) += span.size * rate_hz * network.model().dt_ms / 1000;
  }
  const auto room = [&](double spikes) { return static_cast<size_t>(std::clamp(spikes, kFewest, kMost)); };
  return {room(kBurst * own * network.window()), room(kBurst * others * network.window()),
          room(own * (2.0 * network.kept_steps() + kUsualFrameSteps))};
}

Program compile_window(Exchange& exchange, const Routing& routing) {
  Program program;
  const uint32_t update = program.add({Kind::update});
  exchange.compile(routing, update, program);
  if (program.instructions.size() > 1)
    program.add({.kind = Kind::deliver, .after = {update}, .filler = true});
  program.add({Kind::record, {update}});
  return program;
}

Program compile_change(const Placement& present, const Placement& next, uint32_t rank) {
  Program program;
  const uint32_t build = program.add({Kind::build});
  // Tiles that stay take in the last window as usual; the others find it among the spikes in flight.
  const uint32_t deliver = program.add({Kind::deliver, {build}});
  std::vector<uint32_t> sends = {deliver}, arrivals = {deliver};
  for (uint32_t tile = 0; tile < present.size(); ++tile) {
    if (present[tile] == rank && next[tile] != rank)
      sends.push_back(program.add({Kind::send, {deliver}, next[tile], tile}));
  }
  // Both ends go through the tiles in order, and MPI keeps the order of messages between two ranks.
  std::map<uint32_t, uint32_t> last_from;  // by sender
  for (uint32_t tile = 0; tile < present.size(); ++tile) {
    if (present[tile] == rank || next[tile] != rank) continue;
    uint32_t& last = last_from.try_emplace(present[tile], deliver).first->second;
    arrivals.push_back(last = program.add({Kind::receive, {last}, present[tile], tile}));
  }
  // A tile brings its own spikes in flight, which its new owner then shares.
  const uint32_t share = program.add({Kind::receive, arrivals});
  // The old tiles must last until their state has left.
  const uint32_t sent = program.add({Kind::await_send, sends});
  const uint32_t copy = program.add({Kind::copy, {share, sent}});
  program.add({Kind::allocate, {copy}});
  program.add({Kind::free, {copy}});
  return program;
}

}  // namespace spikehelm
