#include "engine/backends/cpu/group.h"

#include "engine/base/clock.h"
#include "engine/network/update_cost.h"

namespace spikehelm::cpu {
namespace {

double relative_event_cost(const Bundle& bundle) {
  if (bundle.rows == nullptr) return 3;
  return in_pieces(bundle.plan.form) ? 1 : 2;
}

}  // namespace

Group::Group(const Network& network, const Wiring::Request& request, const PlasticBlocks& earlier,
             const std::stop_token& stop, BuildTimes& times)
    : network_(network),
      tiles_(request.tiles.begin(), request.tiles.end()),
      wiring_(network, request, stop, times),
      delivery_(network, wiring_, tiles_),
      plastic_(network, request, earlier, stop, times),
      events_ahead_(wiring_.bundles().size()),
      sums_(sums_in(network, tiles_), wiring_.steps_per_piece()) {
  const Stopwatch watch;
  runners_.reserve(tiles_.size());
  int32_t* sums = sums_.data();
  for (const uint32_t tile : tiles_) {
    runners_.emplace_back(network, tile, sums);
    sums += sum_count(network, tile);
  }
  times.neurons_s += watch.elapsed();
}

void Group::reload(std::map<uint32_t, TileState>& states) {
  for (TileRunner& runner : runners_) runner.reload(std::move(states.at(runner.tile())));
  delivery_.reset(tiles_);
  plastic_.reset();
  sums_.clear();
  std::ranges::fill(events_ahead_, 0);
  worked_ahead_ = false;
}

void Group::replay(std::span<const Spike> history, Step now) {
  delivery_.receive(history, now, sums_.data());
  plastic_.receive(history, now);
  std::ranges::fill(delivery_.event_counts(), 0);  // these were counted where they first arrived
}

void Group::advance(std::span<const Spike> incoming, Step now, uint32_t steps, const Stimuli& stimuli,
                    Scratch& scratch, std::vector<Spike>& emitted) {
  timer_.start(steps, incoming.size() + delivery_.rows_due(now, steps) + plastic_.rows_due(now, steps));
  if (std::exchange(worked_ahead_, false)) {
    for (size_t b = 0; b < events_ahead_.size(); ++b)
      delivery_.event_counts()[b] += std::exchange(events_ahead_[b], 0);
  }
  delivery_.receive(incoming, now, sums_.data());
  plastic_.receive(incoming, now);
  for (Step step = now + 1; step <= now + steps; ++step) {
    delivery_.deliver(step, sums_.data());
    if (!plastic_.empty()) plastic_.deliver(step, sums_.data());
    timer_.end_phase(PhaseTimer<>::deliver);
    const size_t before = emitted.size();
    for (TileRunner& runner : runners_) runner.update(step, stimuli, scratch, emitted);
    if (!plastic_.empty()) plastic_.note_spikes(std::span(emitted).subspan(before), step);
    if (sums_.slides()) {
      const ptrdiff_t distance = sums_.advance();
      for (TileRunner& runner : runners_) runner.move_sums(distance);
    }
    timer_.end_phase(PhaseTimer<>::update);
  }
  timer_.stop();
}

void Group::work_ahead(std::span<const Spike> own, Step now) {
  timer_.start_ahead(network_.window(), own.size() + delivery_.rows_due(now, 1));
  delivery_.event_counts().swap(events_ahead_);
  delivery_.receive(own, now, sums_.data());
  plastic_.receive(own, now);
  delivery_.deliver(now + 1, sums_.data());
  delivery_.event_counts().swap(events_ahead_);
  worked_ahead_ = true;
  timer_.stop_ahead();
}

std::vector<TileSample> Group::take_sample(Work& work) {
  RankSample& sample = work.sample;
  std::vector<TileSample> tiles(tiles_.size());
  std::vector<double> neurons, events(tiles_.size());
  for (const TileRunner& runner : runners_) {
    neurons.push_back(relative_update_cost(network_, runner.tile()));
    sample.state_bytes += runner.bytes();
  }
  for (size_t b = 0; b < wiring_.bundles().size(); ++b) {
    const Bundle& bundle = wiring_.bundles()[b];
    const uint64_t count = std::exchange(delivery_.event_counts()[b], 0);
    sample.events += count;
    const double rows = static_cast<double>(count) / bundle.plan.mean_length(),
                 cost = relative_event_cost(bundle);
    for (const Block& block : bundle.plan.blocks) {
      tiles[block.member].events += rows * block.mean_length;
      events[block.member] += rows * block.mean_length * cost;
    }
  }
  plastic_.take_sample(work, tiles, events);
  sample.synapse_bytes += wiring_.synapse_bytes();
  sample.index_bytes += wiring_.index_bytes();
  sample.buffer_bytes += delivery_.bytes() + sums_.bytes();

  const auto [deliver_s, update_s] = timer_.take();
  sample.deliver_s += deliver_s;
  sample.update_s += update_s;
  sample.timing_s += timer_.take_overhead();
  std::vector<double> costs(tiles_.size());
  share_out(update_s, neurons, costs);
  share_out(deliver_s, events, costs);
  for (size_t i = 0; i < tiles.size(); ++i) tiles[i].cost_s = costs[i];
  return tiles;
}

}  // namespace spikehelm::cpu
