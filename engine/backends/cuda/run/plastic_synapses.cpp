#include "engine/backends/cuda/run/plastic_synapses.h"

#include <bit>

#include "engine/network/event_cost.h"
#include "engine/network/listed_synapses.h"

namespace spikehelm::cuda {
namespace {

const std::vector<uint32_t>& plastic_into(const Network& network, uint32_t tile) {
  return network.population(network.tiles()[tile].population).plastic_incoming;
}

// The blocks into a tile see the same spikes and keep different ones. Both lists are as in a PlasticState,
// where the trace rises among one neuron's spikes in one step.
std::vector<TargetSpike> united(const std::vector<TargetSpike>& a, const std::vector<TargetSpike>& b) {
  const auto order = [](const TargetSpike& spike) {
    return std::tuple(spike.step, spike.neuron, spike.trace);
  };
  std::vector<TargetSpike> both;
  std::ranges::set_union(a, b, std::back_inserter(both), {}, order, order);
  return both;
}

}  // namespace

bool has_plastic_input(const Network& network, std::span<const uint32_t> tiles) {
  return std::ranges::any_of(tiles, [&](uint32_t tile) { return !plastic_into(network, tile).empty(); });
}

PlasticSynapses::PlasticSynapses(const BuildContext& context, const DeviceTiles& device_tiles,
                                 const PlasticSynapses* earlier, std::atomic<uint64_t>& drawn)
    : network_(context.network),
      device_tiles_(device_tiles),
      recent_(context.queue, network_, PlasticReach(network_, device_tiles.tiles()),
              device_tiles.run_state().log.size),
      history_(context.queue, network_, device_tiles.tiles(), device_tiles.run_state().log.size) {
  for (const uint32_t tile : device_tiles.tiles()) {
    const bool stays = earlier != nullptr && earlier->by_tile_.contains(tile);
    by_tile_[tile] = stays ? earlier->by_tile_.at(tile) : Blocks(plastic_into(network_, tile).size());
  }
  draw(context, drawn);
  if (context.stop.stop_requested()) return;

  std::vector<Blocks> of_source(network_.model().populations.size());
  uint64_t rows = 0;
  for (const auto& [tile, blocks] : by_tile_) {
    for (const std::shared_ptr<PlasticArrays>& block : blocks) {
      of_source[network_.model().projections[block->projection()].source].push_back(block);
      rows += block->rows();
    }
  }
  std::vector<uint32_t> first_block = {0};
  for (const Blocks& blocks : of_source) {
    by_source_.insert(by_source_.end(), blocks.begin(), blocks.end());
    first_block.push_back(by_source_.size());
    most_blocks_ = std::max<uint32_t>(most_blocks_, blocks.size());
  }
  constexpr uint64_t kSynapsesPerThread = 2;
  team_ = std::bit_ceil(std::clamp<uint64_t>(synapses() / (rows + 1) / kSynapsesPerThread, 1,
                                             uint64_t{kWidestTeamBlocks} * kBlockThreads));
  first_block_ = context.queue.upload(first_block);
  counts_ = context.queue.zeroed<PlasticCounts>(by_source_.size());
  views_ = {context.queue.device(), by_source_.size()};
  upload_views(context.queue);
}

// Each thread uploads a block as soon as it has drawn it, so the host never holds more than one for each.
void PlasticSynapses::draw(const BuildContext& context, std::atomic<uint64_t>& drawn) {
  std::vector<std::pair<uint32_t, size_t>> missing;
  std::vector<uint32_t> with_lists;
  for (const auto& [tile, blocks] : by_tile_) {
    if (blocks.empty() || blocks.front()) continue;
    for (size_t i = 0; i < blocks.size(); ++i) missing.emplace_back(tile, i);
    if (std::ranges::any_of(plastic_into(network_, tile),
                            [&](uint32_t p) { return network_.model().projections[p].is_listed(); }))
      with_lists.push_back(tile);
  }
  ListedSynapses listed(network_, with_lists, context.stop);
  context.in_parallel(missing.size(), [&](size_t m) {
    const auto [tile, i] = missing[m];
    const uint32_t p = plastic_into(network_, tile)[i];
    PlasticBlock block(network_, p, tile, listed.take(p, tile), context.stop);
    drawn += block.weights.size();
    by_tile_.at(tile)[i] = std::make_shared<PlasticArrays>(Queue(context.queue.device()), std::move(block));
  });
}

void PlasticSynapses::upload_views(const Queue& queue) const {
  std::map<uint32_t, uint32_t> first_slots;
  for (uint32_t slot = 0; const uint32_t tile : device_tiles_.tiles())
    first_slots[tile] = std::exchange(slot, slot + sum_count(network_, tile));
  std::vector<PlasticView> views;
  for (const std::shared_ptr<PlasticArrays>& block : by_source_) {
    PlasticView& view = views.emplace_back(block->view());
    view.rule = make_plastic_rule(network_, block->projection());
    view.sums = sum_slots(network_, block->projection(), block->tile(), first_slots.at(block->tile()));
    if (block->learns()) view.first_target = history_.first_neuron(block->tile());
  }
  queue->copy(views_.address(), views.data(), views_.bytes());
}

void PlasticSynapses::take_over(const Queue& queue, PlasticSynapses& earlier) {
  for (const uint32_t tile : device_tiles_.tiles()) {
    if (earlier.history_.holds(tile)) history_.replace(queue, tile, earlier.history_.spikes_of(queue, tile));
  }
}

void PlasticSynapses::reload(const Queue& queue) {
  recent_.clear(queue);
  history_.take_edits(queue);
  upload_views(queue);
  std::vector<PlasticCounts> counts = queue.download(counts_.span());
  for (PlasticCounts& each : counts) each.runaways = 0;
  queue->copy(counts_.address(), counts.data(), counts_.bytes());
  runaway_.reset();
}

PlasticStates PlasticSynapses::states_of(const Queue& queue, uint32_t tile, Step now) {
  std::span<const TargetSpike> spikes;
  if (history_.holds(tile)) spikes = history_.spikes_of(queue, tile);
  PlasticStates states;
  for (const std::shared_ptr<PlasticArrays>& block : by_tile_.at(tile))
    states.push_back(block->state(queue, spikes, now));
  return states;
}

void PlasticSynapses::restore(const Queue& queue, uint32_t tile, PlasticStates states) {
  std::vector<TargetSpike> spikes;
  for (size_t i = 0; i < states.size(); ++i) {
    spikes = united(spikes, states[i].spikes);
    by_tile_.at(tile).at(i)->restore(queue, std::move(states[i]));
  }
  if (history_.holds(tile)) history_.replace(queue, tile, std::move(spikes));
}

void PlasticSynapses::read_weights(const Queue& queue, uint32_t projection, uint32_t tile, uint64_t stride,
                                   std::vector<float>& weights) {
  for (const std::shared_ptr<PlasticArrays>& block : by_tile_.at(tile)) {
    if (block->projection() != projection) continue;
    Span<float> wanted = block->weights();
    if (stride > 1) {
      const uint64_t count = divide_up(wanted.size, stride);
      if (count > sample_.size()) sample_ = {queue.device(), count};
      wanted = sample_.span().part(0, count);
      queue.launch(SampleWeights{block->weights(), wanted, stride}, count);
    }
    const size_t before = weights.size();
    weights.resize(before + wanted.size);
    queue->copy(weights.data() + before, wanted.address, wanted.size * sizeof(float));
  }
}

bool PlasticSynapses::make_room(const Queue& queue, Step now, uint64_t arrivals) {
  const bool history_moved =
      history_.make_room(queue, [&](uint32_t tile, const std::vector<TargetSpike>& all) {
        std::vector<TargetSpike> needed;
        for (const std::shared_ptr<PlasticArrays>& block : by_tile_.at(tile)) {
          if (block->learns()) needed = united(needed, block->needed_spikes(queue, all, now));
        }
        return needed;
      });
  return recent_.make_room(queue, now, arrivals) || history_moved;
}

void PlasticSynapses::count_emitted(uint64_t spikes) {
  recent_.count_emitted(spikes);
  history_.count_emitted(spikes);
}

AdmitPlastic PlasticSynapses::admission(uint32_t window_index, Span<Spike> inbox) const {
  return {device_tiles_.run_state(), recent_.view(), device_tiles_.sources(), inbox, window_index};
}

DeliverPlastic PlasticSynapses::delivery(uint32_t window_index) const {
  return {window(window_index), device_tiles_.ring(), team_};
}

PlasticWindow PlasticSynapses::window(uint32_t window_index) const {
  return {device_tiles_.run_state(),
          recent_.view(),
          history_.view(),
          device_tiles_.sources(),
          views_.span(),
          first_block_.span(),
          counts_.span(),
          most_blocks_,
          window_index};
}

void PlasticSynapses::add_work(const Queue& queue, double seconds, Work& work) {
  const std::vector<PlasticCounts> counts = queue.download(counts_.span());
  queue->zero(counts_.address(), counts_.bytes());
  const std::vector<uint32_t>& tiles = device_tiles_.tiles();
  std::vector<double> costs(tiles.size());
  for (size_t b = 0; b < counts.size(); ++b) {
    const PlasticArrays& block = *by_source_[b];
    const size_t member = std::ranges::lower_bound(tiles, block.tile()) - tiles.begin();
    const auto events = static_cast<double>(counts[b].events);
    work.sample.events += counts[b].events;
    work.tile_events[member] += events;
    // An idle block is searched too.
    costs[member] += (events + 1) * relative_event_cost(network_.model().projections[block.projection()]);
    if (counts[b].runaways > 0) runaway_ = block.projection();
  }
  share_out(seconds, costs, work.tile_costs);
  if (runaway_) work.fault = explain_runaway_weight(network_, *runaway_);
}

uint64_t PlasticSynapses::synapses() const {
  uint64_t count = 0;
  for (const std::shared_ptr<PlasticArrays>& block : by_source_) count += block->weights().size;
  return count;
}

void PlasticSynapses::add_bytes(Footprint& held) const {
  for (const std::shared_ptr<PlasticArrays>& block : by_source_) block->add_bytes(held);
  held.device.index += views_.bytes() + first_block_.bytes();
  held.device.buffers += recent_.bytes() + history_.bytes() + counts_.bytes() + sample_.bytes();
}

}  // namespace spikehelm::cuda
