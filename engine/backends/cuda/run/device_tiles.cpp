#include "engine/backends/cuda/run/device_tiles.h"

#include "engine/backends/cuda/build/row_plan.h"
#include "engine/base/error.h"

namespace spikehelm::cuda {
namespace {

constexpr uint64_t kShortestLog = 1 << 14;

template <class T, class Range>
Slice append(std::vector<T>& all, const Range& more) {
  all.insert(all.end(), more.begin(), more.end());
  return {all.size() - more.size(), all.size()};
}

std::vector<TimedNeuron> input_spikes_of(const Network& network, const Tile& tile) {
  std::vector<TimedNeuron> spikes;
  for (const InputSpike& spike : network.input_spikes(tile.population)) {
    if (spike.neuron - tile.first < tile.size) spikes.push_back({spike.step, spike.neuron - tile.first});
  }
  return spikes;
}

}  // namespace

BufferSizes::BufferSizes(const Network& network, std::span<const uint32_t> tiles) {
  uint32_t counted = kNone;
  for (const uint32_t tile : tiles) {
    const uint32_t p = network.tiles()[tile].population;
    const Population& population = network.model().populations[p];
    ring_width += sum_count(network, tile);
    const uint64_t each = uint64_t{network.window()} * network.population(p).precision.most_repeats;
    if (population.simulated()) most_spikes += network.tiles()[tile].size * each;
    if (std::exchange(counted, p) == p) continue;
    most_spikes += population.input_spikes.size();
    for (const uint32_t projection : network.population(p).static_incoming)
      ring_length = std::max<uint64_t>(ring_length, network.projection(projection).longest_delay);
    // A plastic event enters the ring only in the window in which it is due.
    if (!network.population(p).plastic_incoming.empty())
      ring_length = std::max<uint64_t>(ring_length, network.window());
  }
  log = std::max(2 * most_spikes, kShortestLog);
}

DeviceTiles::DeviceTiles(const BuildContext& context, std::vector<uint32_t> tiles)
    : network_(context.network), tiles_(std::move(tiles)), size_(network_, tiles_) {
  const Queue& queue = context.queue;
  // No GPU has the 2 TiB that this allows, but no place of a stored synapse may ever wrap.
  const uint64_t most_sums = uint64_t{1} << (context.settings.low_place_bits + SynapseFormat::kHighBits - 1);
  if (size_.ring_length * size_.ring_width > most_sums)
    refuse("one GPU would have {} sums of pending input, and can count {}",
           size_.ring_length * size_.ring_width, most_sums);
  log_ = {queue.device(), countable(size_.log, "places for spikes")};
  sums_ = queue.zeroed<int32_t>(size_.ring_length * countable(size_.ring_width, "sums"));
  marks_ = queue.zeroed<LogMark>(divide_up(kLongestAdvance, network_.window()) + 1);
  counts_ = queue.zeroed<uint64_t>(network_.model().populations.size() + 2 * tiles_.size());
  graph_input_ = queue.zeroed<GraphInput>(1);
  clock_ = queue.upload(std::vector<PhaseClock>(1));

  std::vector<SourceTile> sources(network_.tiles().size());
  for (uint32_t tile = 0; tile < sources.size(); ++tile) {
    const Tile& span = network_.tiles()[tile];
    sources[tile] = {span.population, span.first, span.size};
  }
  for (uint32_t member = 0; member < tiles_.size(); ++member) sources[tiles_[member]].member = member;
  sources_ = queue.upload(sources);
  make_neurons(context, [&](uint32_t tile) { return initial_state(network_, tile); });
  make_factors(queue);
}

void DeviceTiles::reload(const BuildContext& context, const std::map<uint32_t, TileState>& states) {
  context.queue->zero(sums_.address(), sums_.bytes());
  make_neurons(context, [&](uint32_t tile) { return states.at(tile); });
  make_factors(context.queue);
}

// The tiles ascend, so the slots of a population lie together.
void DeviceTiles::make_factors(const Queue& queue) {
  std::map<uint32_t, ScaledSlots> slots;  // by population
  for (const TileView& view : host_views_) {
    slots.try_emplace(view.population, ScaledSlots{view.first_slot}).first->second.end =
        view.first_slot + sum_count(network_, view.tile);
  }
  std::vector<std::vector<ScaledSlots>> by_source(network_.model().populations.size());
  for (const auto& [target, own] : slots) {
    for (const auto& [source, factors] : network_.population(target).factors)
      by_source[source].push_back({own.begin, own.end, factors.ordinary, factors.wide});
  }
  std::vector<uint32_t> first_target = {0};
  std::vector<ScaledSlots> targets;
  for (const std::vector<ScaledSlots>& each : by_source) first_target.push_back(append(targets, each).end);
  if (targets.empty()) first_target.clear();
  first_target_ = queue.upload(first_target);
  scaled_targets_ = queue.upload(targets);
}

void DeviceTiles::make_neurons(const BuildContext& context,
                               const std::function<TileState(uint32_t tile)>& state_for) {
  std::vector<TileState> initial(tiles_.size());
  std::vector<AlignedVector<float>> made(tiles_.size());
  context.in_parallel(tiles_.size(), [&](size_t member) {
    initial[member] = state_for(tiles_[member]);
    made[member] = make_coefficients(network_, tiles_[member]);
  });

  std::map<uint32_t, std::vector<Chunk>> by_family;
  std::vector<float> state, coefficients;
  std::vector<TimedNeuron> input_spikes;
  states_.clear();
  host_views_.clear();
  uint32_t first_slot = 0;
  for (uint32_t member = 0; member < tiles_.size(); ++member) {
    const uint32_t tile = tiles_[member];
    const Tile& span = network_.tiles()[tile];
    const Network::PopulationFacts& facts = network_.population(span.population);
    const Population& population = network_.model().populations[span.population];
    const TileOrigin origin = network_.tiles().origin(tile);
    states_.push_back(append(state, initial[member]));
    host_views_.push_back({tile,
                           span.population,
                           span.first,
                           span.size,
                           tile_stride(span),
                           population.simulated(),
                           facts.per_neuron,
                           place_in_registry(population.neuron),
                           facts.channels,
                           first_slot,
                           static_cast<float>(facts.precision.weight_unit),
                           states_.back(),
                           append(coefficients, made[member]),
                           Slice{},
                           append(input_spikes, input_spikes_of(network_, span)),
                           facts.precision.doubles,
                           facts.precision.wide_unit,
                           facts.precision.most_repeats,
                           member,
                           origin.whole,
                           origin.offset});
    first_slot += sum_count(network_, tile);
    for (uint32_t first = 0; first < span.size; first += kBlockThreads)
      by_family[family_of(host_views_.back().model)].push_back({member, first});
  }
  if (by_family.empty()) by_family[kFirstFamily] = {};
  std::vector<Chunk> chunks;
  for (const auto& [family, own] : by_family) families_[family] = append(chunks, own);

  const Queue& queue = context.queue;
  chunks_ = queue.upload(chunks);
  state_ = queue.upload(state);
  coefficients_ = queue.upload(coefficients);
  input_spikes_ = queue.upload(input_spikes);
  watch(queue, {});
}

void DeviceTiles::watch(const Queue& queue, std::span<const Watched> neurons) {
  probes_.clear();
  for (TileView& view : host_views_) view.probes = append(probes_, make_probes(network_, view.tile, neurons));
  std::vector<dynamics::Reading> readings(probes_.size());
  std::ranges::transform(probes_, readings.begin(), &TileProbe::reading);
  views_ = queue.upload(host_views_);
  readings_ = queue.upload(readings);
  potentials_ = {queue.device(), kLongestAdvance * probes_.size(), Memory::pinned};
}

Span<float> DeviceTiles::state_of(uint32_t tile) const {
  const Slice slice = states_.at(std::ranges::find(tiles_, tile) - tiles_.begin());
  return state_.span().part(slice.begin, slice.end - slice.begin);
}

NeuronViews DeviceTiles::neurons() const {
  return {views_.span(),        chunks_.span(),         state_.span(),
          coefficients_.span(), input_spikes_.span(),   readings_.span(),
          potentials_.span(),   network_.model().dt_ms, faults()};
}

Ring DeviceTiles::ring() const {
  return {sums_.span(), static_cast<uint32_t>(size_.ring_length), static_cast<uint32_t>(size_.ring_width)};
}

RunState DeviceTiles::run_state() const {
  return {graph_input_.span(), clock_.span(),     log_.span(),
          marks_.span(),       network_.window(), static_cast<uint32_t>(size_.most_spikes)};
}

void DeviceTiles::read_potentials(Step now, uint32_t steps, std::vector<Potential>& potentials) const {
  for (uint32_t i = 0; i < steps && !probes_.empty(); ++i)
    add_values(probes_, potentials_.address() + i * probes_.size(), now + i + 1, potentials);
}

void DeviceTiles::add_bytes(Footprint& held) const {
  held.device.state += views_.bytes() + chunks_.bytes() + state_.bytes() + coefficients_.bytes() +
                       input_spikes_.bytes() + readings_.bytes();
  held.device.index += sources_.bytes() + first_target_.bytes() + scaled_targets_.bytes();
  held.device.buffers += sums_.bytes() + log_.bytes() + marks_.bytes() + counts_.bytes();
  held.host.buffers += potentials_.bytes();
}

}  // namespace spikehelm::cuda
