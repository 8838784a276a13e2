#include "engine/backends/cuda/cuda_backend.h"

#include "engine/backends/cuda/footprint.h"
#include "engine/backends/cuda/run/meter.h"
#include "engine/backends/cuda/run/stepper.h"
#include "engine/base/clock.h"
#include "engine/base/error.h"

namespace spikehelm::cuda {
namespace {

// A part that a change leaves as it is belongs to both layouts.
struct Layout : Backend::Prepared {
  std::shared_ptr<DeviceTiles> device_tiles;
  std::shared_ptr<const Wiring> wiring;
  std::shared_ptr<PlasticSynapses> plastic;  // null if the tiles have none
  std::shared_ptr<const Routes> routes;

  uint64_t synapses() const { return wiring->synapses() + (plastic ? plastic->synapses() : 0); }
};

// CUDA sets up its allocators and loads CUB's kernels at their first use, which is no part of building a
// network.
void warm_up(const Queue& queue) {
  constexpr uint64_t kKeys = 1 << 14;  // CUB has other kernels for what fits in one block
  const Array<uint64_t> keys = queue.zeroed<uint64_t>(kKeys), spare = queue.zeroed<uint64_t>(kKeys);
  const Array<uint64_t> pinned(queue.device(), 1, Memory::pinned);
  queue->exclusive_sum(keys.span());
  queue->sort(keys.span(), spare.span(), 32);
  queue->wait();
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Network& network, std::unique_ptr<Device> device, const Settings& settings)
      : network_(network), settings_(settings), device_(std::move(device)), queue_(*device_) {
    warm_up(queue_);
  }

  // Work may still be queued that uses the members below.
  ~CudaBackend() override { queue_.abandon(); }

  std::string name() const override { return device_name().empty() ? "cuda-emulated" : "cuda"; }
  std::string device_name() const override { return device_->gpu_name(); }
  SpikeBuffers& spike_buffers() override { return stepper_->spike_buffers(); }
  uint64_t synapses() const override { return layout_.synapses(); }
  uint64_t drawn_synapses() const override { return drawn_; }

  std::optional<uint64_t> free_device_bytes() const override {
    const std::optional<uint64_t> bytes = device_->free_bytes();
    return bytes ? std::optional(*bytes / settings_.sharers) : std::nullopt;
  }

  Footprint predict(const Share& share) const override {
    return predict_footprint(network_, share, kept_for(share), settings_.build_on_host, settings_.threads);
  }

  std::unique_ptr<Prepared> prepare(const Share& share, const std::stop_token& stop) const override {
    const Queue queue(*device_);
    const BuildContext context{network_, queue, settings_, stop};
    const Kept kept = kept_for(share);
    auto next = std::make_unique<Layout>();
    if (!kept.level) next->rebuilt_tiles = share.tiles;
    drawn_ = 0;
    Stopwatch watch;
    next->device_tiles =
        kept.level ? layout_.device_tiles : std::make_shared<DeviceTiles>(context, share.tiles);
    next->times.neurons_s = watch.lap();
    next->wiring = kept.level == share.level
                       ? layout_.wiring
                       : std::make_shared<Wiring>(context, share.tiles, next->device_tiles->sources(),
                                                  share.level, layout_.wiring.get());
    if (kept.level) {
      next->plastic = layout_.plastic;
    } else if (has_plastic_input(network_, share.tiles)) {
      next->plastic =
          std::make_shared<PlasticSynapses>(context, *next->device_tiles, layout_.plastic.get(), drawn_);
    }
    const double wiring_s = watch.lap(), local = local_fraction(network_, share.tiles);
    next->routes = kept.routes ? layout_.routes : std::make_shared<Routes>(context, share);
    queue->wait();
    drawn_ = next->synapses();  // a kernel shows no progress before it ends
    // One kernel draws both kinds, so its time is shared out by their expected numbers.
    next->times.local_synapses_s = wiring_s * local;
    next->times.remote_synapses_s = wiring_s * (1 - local) + watch.lap();
    return next;
  }

  void install(std::unique_ptr<Prepared> prepared, std::map<uint32_t, TileState> arrivals,
               std::span<const Spike> history, Step now) override {
    check_idle();
    queue_->wait();
    const Layout old = std::exchange(layout_, static_cast<Layout&>(*prepared));
    const DeviceTiles& device_tiles = *layout_.device_tiles;
    stepper_.emplace(queue_, network_, device_tiles, *layout_.wiring, layout_.plastic.get(), *layout_.routes,
                     inputs_, settings_, times_tiles_);
    if (layout_.device_tiles == old.device_tiles) return;
    for (const uint32_t tile : device_tiles.tiles()) {
      const Span<float> state = device_tiles.state_of(tile);
      if (const auto arrival = arrivals.find(tile); arrival != arrivals.end()) {
        queue_->copy(state.address, arrival->second.data(), state.size * sizeof(float));
      } else if (old.device_tiles && old.device_tiles->holds(tile)) {
        queue_->copy(state.address, old.device_tiles->state_of(tile).address, state.size * sizeof(float));
      }
    }
    if (layout_.plastic && old.plastic) layout_.plastic->take_over(queue_, *old.plastic);
    stepper_->replay(history, now);
    meter_.emplace(queue_, network_, device_tiles);
  }

  void reload(std::map<uint32_t, TileState> states, std::span<const Spike> history, Step now) override {
    check_idle();
    queue_->wait();
    inputs_ = {};
    layout_.device_tiles->reload({network_, queue_, settings_, std::stop_token()}, states);
    if (layout_.plastic) layout_.plastic->reload(queue_);
    stepper_->refresh_all();
    stepper_->replay(history, now);
  }

  TileState state_of(uint32_t tile) const override {
    check_idle();
    const std::vector<float> state = queue_.download(layout_.device_tiles->state_of(tile));
    return {state.begin(), state.end()};
  }

  PlasticStates plastic_states_of(uint32_t tile, Step now) const override {
    check_idle();
    return layout_.plastic ? layout_.plastic->states_of(queue_, tile, now) : PlasticStates();
  }

  void restore_plastic_states(uint32_t tile, PlasticStates states) override {
    check_idle();
    if (layout_.plastic) layout_.plastic->restore(queue_, tile, std::move(states));
  }

  void read_weights(uint32_t projection, uint32_t tile, uint64_t stride,
                    std::vector<float>& weights) const override {
    check_idle();
    if (layout_.plastic) layout_.plastic->read_weights(queue_, projection, tile, stride, weights);
  }

  void begin_advance(Step now, uint32_t steps, const Stimuli& stimuli) override {
    check_idle();
    // A change advances by no steps before it installs, so even the first graphs are made with their inputs.
    if (!inputs_.serves(stimuli, now + steps)) {
      inputs_ = Inputs(queue_, network_, stimuli, now);
      if (stepper_) stepper_->refresh(Stepper::Part::neurons);
    }
    if (!stepper_) return;
    stepper_->launch(now, steps);
    begun_ = {now, steps};
  }

  void advance(Step now, uint32_t steps, const Stimuli& stimuli, std::vector<Spike>& emitted) override {
    if (begun_ != std::pair(now, steps)) begin_advance(now, steps, stimuli);
    if (!std::exchange(begun_, std::nullopt)) return;
    for (const Step end = now + steps;; stepper_->launch(now, end - now)) {
      const uint32_t done = stepper_->finish();
      const std::span<const Spike> own = stepper_->spike_buffers().own();
      emitted.insert(emitted.end(), own.begin(), own.end());
      layout_.device_tiles->read_potentials(now, done, potentials_);
      now += done;
      if (now == end) return;
    }
  }

  std::string measure_by(CostSource source) override {
    check_idle();
    try {
      if (source != CostSource::cupti) profiler_.reset();
      if (source == CostSource::cupti && !profiler_) profiler_ = device_->make_profiler();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    times_tiles_ = source == CostSource::device_clock;
    if (stepper_) stepper_->time_tiles(times_tiles_);
    return "";
  }

  void watch(std::span<const Watched> neurons) override {
    check_idle();
    if (!stepper_) return;
    layout_.device_tiles->watch(queue_, neurons);
    stepper_->refresh(Stepper::Part::neurons);
  }

  Work take_work() override {
    check_idle();
    if (!stepper_) return {};
    Work work = meter_->take(profiler_.get(), layout_.plastic.get());
    work.potentials = std::exchange(potentials_, {});
    Footprint held;
    layout_.device_tiles->add_bytes(held);
    layout_.wiring->add_bytes(held);
    if (layout_.plastic) layout_.plastic->add_bytes(held);
    stepper_->add_bytes(held);
    held.device.index += layout_.routes->device_bytes();
    record_bytes(held, work.sample);
    return work;
  }

 private:
  // A state from the midst of an advance would pass for that of its start.
  void check_idle() const {
    if (begun_) fail("the device is running {} steps after step {}", begun_->second, begun_->first);
  }

  Kept kept_for(const Share& share) const {
    if (!layout_.device_tiles) return {};
    if (layout_.device_tiles->tiles() != share.tiles)
      return {.tiles = layout_.device_tiles->tiles(), .level_of_tiles = layout_.wiring->level()};
    return {layout_.wiring->level(), layout_.routes->placement == share.placement};
  }

  static void record_bytes(const Footprint& held, RankSample& sample) {
    sample.index_bytes = held.host.index;
    sample.buffer_bytes = held.host.buffers;
    sample.device_synapse_bytes = held.device.synapses;
    sample.device_index_bytes = held.device.index;
    sample.device_state_bytes = held.device.state;
    sample.device_buffer_bytes = held.device.buffers;
  }

  const Network& network_;
  Settings settings_;
  std::unique_ptr<Device> device_;
  Queue queue_;
  Layout layout_;
  Inputs inputs_;
  std::optional<Stepper> stepper_;
  std::optional<WorkMeter> meter_;
  std::unique_ptr<Profiler> profiler_;
  mutable std::atomic<uint64_t> drawn_ = 0;
  bool times_tiles_ = false;
  std::optional<std::pair<Step, uint32_t>> begun_;  // the start and the steps of an advance under way
  std::vector<Potential> potentials_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Network& network, std::unique_ptr<Device> device,
                                      const Settings& settings) {
  return std::make_unique<CudaBackend>(network, std::move(device), settings);
}

}  // namespace spikehelm::cuda
