#include "engine/schedule/monitor.h"

#include "engine/model/counts.h"
#include "engine/protocol/message.h"

namespace spikehelm {
namespace {

constexpr uint64_t kFramesPerTrace = 25;

std::vector<TileSample> tile_samples(const Work& work, uint32_t rank) {
  std::vector<TileSample> tiles(work.tile_costs.size());
  for (size_t i = 0; i < tiles.size(); ++i) tiles[i] = {rank, work.tile_costs[i], work.tile_events[i]};
  return tiles;
}

// `costs` holds rank 0's tiles in order, then rank 1's, and so on.
std::vector<TileSample> by_tile(const std::vector<TileSample>& costs, const Placement& placement,
                                uint32_t ranks) {
  std::vector<size_t> next(ranks + 1);
  for (const uint32_t owner : placement) ++next[owner + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<TileSample> tiles;
  tiles.reserve(placement.size());
  for (const uint32_t owner : placement) tiles.push_back(costs[next[owner]++]);
  return tiles;
}

}  // namespace

Monitor::Monitor(const Network& network, const Communicator& world, Outputs* outputs, Step start)
    : network_(network), world_(world), outputs_(outputs), probes_(network), last_step_(start) {}

Monitor::Outputs::Outputs(const Network& network, const RunOptions& options, const Timeline& timeline,
                          const RunInfo& run)
    : folder(options.out, network.model(), options.force, options.record_spikes),
      progress(run, options.show_progress),
      tally(network, run.ranks, timeline.warmup),
      advisor(network, run, options.balance) {
  const std::string message = encode_message(run);
  folder.record(message);
  if (options.listen || !options.relay_arguments.empty()) {
    relay = std::make_unique<RelayFeed>(folder.connection_file(), options.relay_arguments);
    relay->send(message, true);
  }
}

void Monitor::collect(Simulator& simulator, Frame frame) {
  const double start_s = thread_seconds();
  gather_and_publish(simulator, std::move(frame));
  last_cost_s_ = thread_seconds() - start_s;
}

void Monitor::gather_and_publish(Simulator& simulator, Frame frame) {
  const Activity own = simulator.take_activity();
  RankSample sample = own.sample;
  sample.telemetry_s = last_cost_s_;
  frame.ranks = world_.gather<RankSample>({&sample, 1});
  frame.traffic = join_traffic(world_.gather(std::span(own.traffic)));
  const std::vector<TileSample> costs = world_.gather<TileSample>(tile_samples(own, world_.rank()));
  std::vector<Spike> spikes = world_.gather(std::span(own.spikes));
  const std::vector<Potential> potentials =
      probes_.any() ? world_.gather(std::span(own.potentials)) : std::vector<Potential>();
  const Step begin = std::exchange(last_step_, simulator.now());
  simulator.tracer().gather(frame);
  frame.sequence = frames_++;
  if (frame.sequence % kFramesPerTrace == 1) simulator.tracer().trace_soon();
  if (outputs_ == nullptr) return;

  frame.begin_ms = network_.to_ms(begin);
  frame.end_ms = network_.to_ms(last_step_);
  frame.memory_level = name_of(simulator.plan().level);
  frame.exchange = name_of(simulator.exchange_kind());
  frame.tiles = by_tile(costs, simulator.plan().placement, world_.size());
  outputs_->folder.write_steps(last_step_, outputs_->tally.add(spikes, begin, last_step_, frame),
                               probes_.share_out(potentials, begin, last_step_, frame));
  outputs_->advisor.observe(frame);
  outputs_->outcomes.insert(outputs_->outcomes.end(), frame.outcomes.begin(), frame.outcomes.end());
  outputs_->progress.show(frame);

  const bool essential = frame.sequence == 0 || frame.finished || !frame.outcomes.empty();
  const std::string message = encode_message(std::move(frame));
  outputs_->folder.record(message);
  if (outputs_->relay) outputs_->relay->send(message, essential);
}

RunInfo describe_run(const Network& network, uint32_t ranks, uint32_t threads, const Timeline& timeline) {
  const Model& model = network.model();
  RunInfo run{model.name,
              model.description,
              "",
              network.seed(),
              ranks,
              threads,
              neuron_count(model),
              synapse_count(model),
              model.dt_ms,
              network.to_ms(steps_per_bin(model)),
              network.to_ms(timeline.end.value_or(0))};
  run.window_steps = network.window();
  run.counts_steps = true;
  for (const std::string& name : network.areas()) {
    AreaInfo& area = run.areas.emplace_back(AreaInfo{name});
    const auto position = std::ranges::find(model.positions, name, &AreaPosition::area);
    if (position != model.positions.end())
      area = {name, 0, true, position->mm[0], position->mm[1], position->mm[2]};
  }
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    const Population& population = model.populations[p];
    const uint32_t stride = raster_stride(model, p);
    run.populations.push_back(
        {population.name, network.population(p).area, population.size, stride, name_of(population.neuron)});
    for (uint32_t neuron = 0; neuron < population.node_ids.size(); neuron += stride) {
      if (population.node_ids[neuron] != neuron)
        run.raster_ids.push_back({p, neuron, population.node_ids[neuron]});
    }
    run.areas[network.population(p).area].neurons += population.size;
  }
  for (uint32_t tile = 0; tile < network.tiles().size(); ++tile) {
    run.tiles.push_back({network.tiles()[tile].population, network.tiles()[tile].size});
  }
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> between;
  for (const Projection& projection : model.projections) {
    const std::pair areas(network.population(projection.source).area,
                          network.population(projection.target).area);
    const uint64_t synapses = synapse_count(model, projection);
    run.projections.push_back({projection.source, projection.target, synapses});
    if (areas.first != areas.second) between[areas] += synapses;
  }
  for (const auto& [areas, synapses] : between) run.pathways.push_back({areas.first, areas.second, synapses});
  return run;
}

}  // namespace spikehelm
