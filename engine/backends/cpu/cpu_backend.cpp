#include "engine/backends/cpu/cpu_backend.h"

#include <algorithm>

#include "engine/backends/cpu/footprint.h"
#include "engine/backends/cpu/group.h"
#include "engine/backends/cpu/grouping.h"
#include "engine/backends/cpu/host_spike_buffers.h"
#include "engine/backends/cpu/worker_pool.h"

namespace spikehelm::cpu {
namespace {

struct Layout : Backend::Prepared {
  Placement placement;
  MemoryLevel level = MemoryLevel::starts;
  Routing routing;  // handed to the spike buffers when the layout is installed
  std::vector<GroupPlan> plans;
  std::vector<std::shared_ptr<Group>> groups;  // one for each plan; a group that stays is in both layouts
  std::vector<ByLevel<GroupNeed>> needs;       // one for each plan, kept so that a switch is quick to predict
  PlasticBlocks plastic;

  std::shared_ptr<Group> find(const std::vector<uint32_t>& tiles) const {
    const size_t g = std::ranges::find(plans, tiles, &GroupPlan::tiles) - plans.begin();
    return g < groups.size() ? groups[g] : nullptr;
  }
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Network& network, uint32_t threads, Patience patience)
      : network_(network), forecast_(network), workers_(threads), pool_(threads, patience) {}

  std::string name() const override { return "cpu"; }
  SpikeBuffers& spike_buffers() override { return buffers_; }

  Footprint predict(const Share& share) const override {
    return forecast_.predict(share, workers_.size(), kept_for(share))[static_cast<size_t>(share.level)];
  }

  uint64_t drawn_synapses() const override { return drawn_; }

  std::unique_ptr<Prepared> prepare(const Share& share, const std::stop_token& stop) const override {
    drawn_ = 0;
    const Kept kept = kept_for(share);
    auto next = std::make_unique<Layout>();
    next->level = share.level;
    next->plans = plan_groups(network_, share, workers_.size(), layout_->plans);
    next->groups.resize(next->plans.size());
    next->needs.resize(next->plans.size());
    std::vector<double> local_share(network_.model().populations.size());
    for (const uint32_t tile : share.tiles) {
      const Tile& span = network_.tiles()[tile];
      local_share[span.population] += 1.0 * span.size / network_.model().populations[span.population].size;
    }

    // A group that stays keeps its stored rows at any level, so lists are read only for new groups.
    std::vector<uint32_t> rebuilt;
    for (const GroupPlan& plan : next->plans) {
      if (!layout_->find(plan.tiles)) rebuilt.insert(rebuilt.end(), plan.tiles.begin(), plan.tiles.end());
    }
    const Stopwatch reading;
    ListedSynapses listed(network_, rebuilt, stop);

    std::vector<BuildTimes> times(workers_.size(), {.local_synapses_s = reading.elapsed()});
    std::atomic<size_t> taken = 0;
    WorkerPool(workers_.size(), Patience::idle()).run([&](uint32_t thread) {
      for (size_t g = taken++; g < next->plans.size(); g = taken++) {
        const std::shared_ptr<Group> earlier = layout_->find(next->plans[g].tiles);
        const Wiring::Request request{next->plans[g].tiles, listed,
                                      share.level,          earlier ? &earlier->wiring() : nullptr,
                                      &local_share,         &drawn_};
        next->needs[g] = forecast_.of_group(next->plans[g].tiles, kept);
        const bool stays = earlier != nullptr && earlier->wiring().level() == share.level;
        next->groups[g] =
            stays ? earlier
                  : std::make_shared<Group>(network_, request, layout_->plastic, stop, times[thread]);
      }
    });
    for (const std::shared_ptr<Group>& group : next->groups) {
      group->plastic().list_blocks(next->plastic);
      if (group != layout_->find(group->tiles()))
        std::ranges::copy(group->tiles(), std::back_inserter(next->rebuilt_tiles));
    }
    next->times = std::ranges::max(times, {}, [](const BuildTimes& t) {
      return t.neurons_s + t.local_synapses_s + t.remote_synapses_s;
    });
    const Stopwatch watch;
    next->placement = share.placement;
    next->routing = share.placement == layout_->placement
                        ? buffers_.routing()
                        : Routing(network_, share.placement, share.rank, share.ranks);
    next->times.remote_synapses_s += watch.elapsed();
    return next;
  }

  void install(std::unique_ptr<Prepared> prepared, std::map<uint32_t, TileState> arrivals,
               std::span<const Spike> history, Step now) override {
    const std::unique_ptr<Layout> old =
        std::exchange(layout_, std::unique_ptr<Layout>(static_cast<Layout*>(prepared.release())));
    started_ = true;
    buffers_.set_routing(std::move(layout_->routing));
    std::map<uint32_t, TileRunner*> old_runners = std::exchange(runners_, {});
    for (Worker& worker : workers_) {
      worker.groups.clear();
      worker.emitted.reserve(kMaxTileSize);
    }
    for (size_t g = 0; g < layout_->groups.size(); ++g) {
      workers_[layout_->plans[g].thread].groups.push_back(layout_->groups[g].get());
      for (TileRunner& runner : layout_->groups[g]->runners()) {
        runners_[runner.tile()] = &runner;
        if (const auto arrival = arrivals.find(runner.tile()); arrival != arrivals.end()) {
          runner.state() = std::move(arrival->second);
        } else if (const auto before = old_runners.find(runner.tile()); before != old_runners.end()) {
          runner.state().swap(before->second->state());
        }
      }
    }
    pool_.run([&](uint32_t thread) {
      for (Group* group : workers_[thread].groups) {
        if (old->find(group->tiles()).get() != group) group->replay(history, now);
      }
    });
  }

  void reload(std::map<uint32_t, TileState> states, std::span<const Spike> history, Step now) override {
    buffers_.end_window({});
    pool_.run([&](uint32_t thread) {
      for (Group* group : workers_[thread].groups) {
        group->reload(states);
        group->replay(history, now);
      }
    });
  }

  void reload_neurons(std::span<const uint32_t> tiles, std::map<uint32_t, TileState>& states) override {
    const TileRunner* previous = nullptr;
    for (const uint32_t tile : tiles) {
      TileRunner& runner = *runners_.at(tile);
      if (const auto state = states.find(tile); state != states.end())
        runner.state() = std::move(state->second);
      runner.take_edits(std::exchange(previous, &runner));
    }
  }

  bool edits_in_place() const override { return true; }

  bool may_have_fault() const override {
    return std::ranges::any_of(runners_, [](const auto& entry) { return entry.second->has_fault(); }) ||
           std::ranges::any_of(layout_->groups,
                               [](const auto& group) { return group->plastic().has_runaway(); });
  }

  uint64_t synapses() const override {
    uint64_t count = 0;
    for (const std::shared_ptr<Group>& group : layout_->groups) {
      for (const Bundle& bundle : group->wiring().bundles()) count += bundle.synapses;
    }
    for (const auto& [tile, blocks] : layout_->plastic) {
      for (const std::shared_ptr<PlasticBlock>& block : blocks) count += block->targets.size();
    }
    return count;
  }

  TileState state_of(uint32_t tile) const override { return runners_.at(tile)->state(); }

  PlasticStates plastic_states_of(uint32_t tile, Step now) const override {
    PlasticStates states;
    for (const std::shared_ptr<PlasticBlock>& block : blocks_of(tile)) states.push_back(block->state(now));
    return states;
  }

  void restore_plastic_states(uint32_t tile, PlasticStates states) override {
    for (size_t i = 0; i < states.size(); ++i) blocks_of(tile)[i]->restore(std::move(states[i]));
  }

  void read_weights(uint32_t projection, uint32_t tile, uint64_t stride,
                    std::vector<float>& weights) const override {
    for (const std::shared_ptr<PlasticBlock>& block : blocks_of(tile)) {
      for (uint64_t i = 0; block->projection == projection && i < block->weights.size(); i += stride)
        weights.push_back(block->weights[i]);
    }
  }

  void advance(Step now, uint32_t steps, const Stimuli& stimuli, std::vector<Spike>& emitted) override {
    const Step end = now + steps;
    do {
      const auto window = static_cast<uint32_t>(std::min<Step>(end - now, network_.window()));
      const std::span<const Spike> incoming = buffers_.take_rest();
      pool_.run([&](uint32_t thread) {
        Worker& worker = workers_[thread];
        worker.emitted.clear();
        for (Group* group : worker.groups)
          group->advance(incoming, now, window, stimuli, worker.scratch, worker.emitted);
      });
      const size_t before = emitted.size();
      for (const Worker& worker : workers_)
        emitted.insert(emitted.end(), worker.emitted.begin(), worker.emitted.end());
      buffers_.end_window(std::span(emitted).subspan(before));
      now += window;
    } while (now < end);
  }

  void work_ahead(Step now) override {
    const std::span<const Spike> own = buffers_.take_own();
    pool_.run([&](uint32_t thread) {
      for (Group* group : workers_[thread].groups) group->work_ahead(own, now);
    });
  }

  std::string measure_by(CostSource source) override {
    return source == CostSource::counts || source == CostSource::timer ? "" : "it runs on the CPU";
  }

  void watch(std::span<const Watched> neurons) override {
    for (const auto& entry : runners_) entry.second->watch(neurons);
  }

  Work take_work() override {
    Work work;
    std::map<uint32_t, TileSample> by_tile;
    for (const std::shared_ptr<Group>& group : layout_->groups) {
      const std::vector<TileSample> costs = group->take_sample(work);
      for (size_t i = 0; i < costs.size(); ++i) by_tile[group->tiles()[i]] = costs[i];
      for (TileRunner& runner : group->runners()) {
        runner.take_potentials(work.potentials);
        if (const std::optional<NeuronFault> fault = runner.take_fault())
          work.neuron_faults.push_back(*fault);
      }
    }
    for (const auto& [tile, measured] : by_tile) {
      work.tile_costs.push_back(measured.cost_s);
      work.tile_events.push_back(measured.events);
    }
    work.sample.index_bytes += buffers_.routing().bytes();
    work.sample.buffer_bytes += buffers_.bytes();
    return work;
  }

 private:
  struct alignas(kCacheLine) Worker {
    std::vector<Group*> groups;
    Scratch scratch;
    std::vector<Spike> emitted;
  };

  std::span<const std::shared_ptr<PlasticBlock>> blocks_of(uint32_t tile) const {
    const auto found = layout_->plastic.find(tile);
    if (found == layout_->plastic.end()) return {};
    return found->second;
  }

  Kept kept_for(const Share& share) const {
    Kept kept{started_, layout_->plans, layout_->needs, layout_->level};
    if (share.placement == layout_->placement) kept.routing_bytes = buffers_.routing().bytes();
    return kept;
  }

  const Network& network_;
  Forecast forecast_;
  std::unique_ptr<Layout> layout_ = std::make_unique<Layout>();
  std::map<uint32_t, TileRunner*> runners_;
  std::vector<Worker> workers_;
  mutable std::atomic<uint64_t> drawn_ = 0;
  bool started_ = false;
  HostSpikeBuffers buffers_;
  WorkerPool pool_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Network& network, uint32_t threads, Patience patience) {
  return std::make_unique<CpuBackend>(network, threads, patience);
}

}  // namespace spikehelm::cpu
