#pragma once

#include <numeric>
#include <random>
#include <set>

#include "engine/backends/backend_choice.h"
#include "engine/backends/cuda/cuda_backend.h"
#include "tests/cuda/counting_device.h"

namespace spikehelm::test {

// Threads cost time at each launch, so most tests have them only where a race is sure to be seen.
#ifdef __SANITIZE_THREAD__
constexpr bool kThreadSanitizer = true;
#else
constexpr bool kThreadSanitizer = false;
#endif
constexpr cuda::Emulation kSmall{.host_threads = kThreadSanitizer ? 3 : 1};
constexpr cuda::Emulation kH100{cuda::Emulation::kMultiprocessorsOfH100, 3};

struct Result {
  std::vector<std::tuple<Step, uint32_t, uint32_t>> spikes;
  std::vector<std::tuple<Step, uint32_t, float>> potentials;
  uint64_t synapses = 0;
  std::vector<PlasticStates> plastic;  // of each tile, before each change and at the end
  std::vector<float> sampled_weights;
  std::set<std::string> faults;

  bool operator==(const Result&) const = default;
};

// The ranks of a job in one process. Spikes are copied as CUDA-aware Open MPI would: from rank to rank in
// either memory, and by a collective only in the host's.
class Job {
 public:
  Job(const Network& network, uint32_t ranks, std::optional<cuda::Settings> gpu,
      cuda::Emulation size = kSmall)
      : network_(network), stimuli_(network) {
    std::vector<std::string> notes;
    for (uint32_t rank = 0; rank < ranks; ++rank) {
      auto device = std::make_unique<CountingDevice>(cuda::make_emulated_device(rank, size), graphs_, calls_);
      if (gpu) devices_.push_back(device.get());
      ranks_.push_back(gpu ? cuda::make_backend(network, std::move(device), *gpu)
                           : make_backend(network, {BackendKind::cpu}, notes));
    }
  }

  Backend& rank(uint32_t r) { return *ranks_[r]; }
  GraphCounts take_graph_counts() { return std::exchange(graphs_, {}); }
  const CountingDevice& device(uint32_t r) const { return *devices_.at(r); }
  StreamCounts& calls() { return calls_; }
  const Stimuli& stimuli() const { return stimuli_; }
  Step now() const { return now_; }
  uint64_t events() const { return events_; }  // up to the last change or result
  void silence(uint32_t population, Step steps) { stimuli_.silence(population, now_ + steps); }
  void stimulate(const command::Stimulate& stimulus) { stimuli_.add(stimulus, now_); }

  Share share(uint32_t rank, const Placement& placement, MemoryLevel level) const {
    const std::vector<uint32_t> tiles = tiles_owned(placement, rank);
    return {tiles, std::vector<double>(tiles.size(), 1), level, placement, rank, uint32_t(ranks_.size())};
  }

  void change(const Placement& next, MemoryLevel level) {
    std::vector<std::map<uint32_t, TileState>> arrivals(ranks_.size());
    for (const auto& rank : ranks_) rank->advance(now_, 0, stimuli_, spikes_);
    gather();
    std::map<uint32_t, PlasticStates> moved;
    for (uint32_t tile = 0; tile < placement_.size(); ++tile) {
      if (next[tile] == placement_[tile]) continue;
      arrivals[next[tile]][tile] = owner(tile).state_of(tile);
      moved[tile] = owner(tile).plastic_states_of(tile, now_);
    }
    for (uint32_t r = 0; r < ranks_.size(); ++r)
      ranks_[r]->install(ranks_[r]->prepare(share(r, next, level), {}), std::move(arrivals[r]), spikes_,
                         now_);
    placement_ = next;
    for (auto& [tile, states] : moved) owner(tile).restore_plastic_states(tile, std::move(states));
  }

  // After an edit of the network that has left the form of the states alone.
  void reload() {
    for (uint32_t r = 0; r < ranks_.size(); ++r) {
      std::map<uint32_t, TileState> states;
      for (const uint32_t tile : tiles_owned(placement_, r)) states[tile] = ranks_[r]->state_of(tile);
      ranks_[r]->reload(std::move(states), spikes_, now_);
    }
  }

  // Exchanges nothing.
  void advance(uint32_t steps) {
    for (const auto& rank : ranks_) rank->advance(now_, steps, stimuli_, spikes_);
    now_ += steps;
  }

  // As the exchanges do that pass spikes on through the host's memory.
  void forward_spikes() {
    for (const auto& sender : ranks_) {
      for (const auto& receiver : ranks_) {
        if (receiver != sender) receiver->spike_buffers().take_in(sender->spike_buffers().own());
      }
    }
  }

  void run_until(Step end, std::mt19937& random) {
    // A collective moves the buffers to the host for good, so none comes in the first half.
    for (const Step middle = std::midpoint(now_, end); now_ < end;) {
      const uint32_t most = ranks_.size() == 1 ? kLongestAdvance : network_.window();
      const uint32_t steps = std::min<Step>(end - now_, random() % 2 == 0 ? most : 1 + random() % most);
      advance(steps);
      if (random() % 2 == 0) ranks_[random() % ranks_.size()]->work_ahead(now_);
      now_ < middle || random() % 2 == 0 ? send_to_receivers() : send_to_all();
    }
    stimuli_.forget_finished(now_);
  }

  Result result() {
    gather();
    Result result = gathered_;
    for (const Spike spike : spikes_)
      result.spikes.emplace_back(spike.step(now_), spike.tile(), spike.index());
    for (const auto& rank : ranks_) result.synapses += rank->synapses();
    std::ranges::sort(result.spikes);
    std::ranges::sort(result.potentials);
    return result;
  }

 private:
  Backend& owner(uint32_t tile) { return *ranks_[placement_[tile]]; }

  void gather() {
    for (const auto& rank : ranks_) {
      const Work work = rank->take_work();
      for (const Potential& each : work.potentials)
        gathered_.potentials.emplace_back(each.step, each.column, each.mv);
      if (!work.fault.empty()) gathered_.faults.insert(work.fault);
      events_ += work.sample.events;
    }
    for (uint32_t tile = 0; tile < placement_.size(); ++tile) {
      for (const PlasticState& state :
           gathered_.plastic.emplace_back(owner(tile).plastic_states_of(tile, now_)))
        owner(tile).read_weights(state.projection, tile, 1 + now_ % 3 * 3, gathered_.sampled_weights);
    }
  }

  void send_to_receivers() {
    for (const auto& rank : ranks_) {
      const auto outboxes = rank->spike_buffers().pack();
      for (size_t i = 0; i < outboxes.size(); ++i) {
        SpikeBuffers& buffers = ranks_[rank->spike_buffers().routing().receivers()[i]]->spike_buffers();
        wire_->copy(buffers.make_room(outboxes[i].size()), outboxes[i].data(), outboxes[i].size_bytes());
      }
    }
  }

  void send_to_all() {
    if (ranks_.size() == 1) return;
    std::vector<Spike> all;
    for (const auto& rank : ranks_)
      all.insert(all.end(), rank->spike_buffers().own().begin(), rank->spike_buffers().own().end());
    for (const auto& rank : ranks_)
      std::ranges::copy(all, rank->spike_buffers().make_room_for_all(all.size()));
  }

  const Network& network_;
  Stimuli stimuli_;
  GraphCounts graphs_;
  StreamCounts calls_;
  std::vector<std::unique_ptr<Backend>> ranks_;
  std::vector<const CountingDevice*> devices_;
  std::unique_ptr<cuda::Stream> wire_ = cuda::make_emulated_device(0)->make_stream();
  Placement placement_;
  Step now_ = 0;
  std::vector<Spike> spikes_;
  Result gathered_;
  uint64_t events_ = 0;
};

inline Placement random_placement(const Network& network, uint32_t ranks, std::mt19937& random) {
  Placement placement(network.tiles().size());
  for (uint32_t& owner : placement) owner = random() % ranks;
  return placement;
}

}  // namespace spikehelm::test
