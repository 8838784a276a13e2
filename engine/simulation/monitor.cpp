#include "engine/simulation/monitor.h"

#include "engine/base/arithmetic.h"
#include "engine/base/counting_sort.h"
#include "engine/base/hash.h"
#include "engine/network/space.h"
#include "engine/protocol/busiest.h"
#include "engine/protocol/message.h"

namespace spikehelm {
namespace {

constexpr uint64_t kFramesPerTrace = 25;

// `samples` holds rank 0's tiles in order, then rank 1's, and so on.
std::vector<TileSample> by_tile(const std::vector<TileSample>& samples, const Placement& placement,
                                uint32_t ranks) {
  std::vector<size_t> next(ranks + 1);
  for (const uint32_t owner : placement) ++next[owner + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<TileSample> tiles;
  tiles.reserve(placement.size());
  for (const uint32_t owner : placement) tiles.push_back(samples[next[owner]++]);
  return tiles;
}

// A collective has no sender to name, so its waiting goes to the rank that was most often the slowest.
void blame_waiting(Frame& frame) {
  const auto slowest = std::ranges::max_element(frame.ranks, {}, &RankSample::slowest_windows);
  for (RankSample& rank : frame.ranks) {
    if (rank.late_s == 0 && frame.sampled_windows > 0 && &rank != &*slowest) {
      rank.late_rank = slowest - frame.ranks.begin();
      rank.late_s = rank.wait_s * static_cast<double>(slowest->slowest_windows) /
                    static_cast<double>(frame.sampled_windows);
    }
    frame.ranks[rank.late_rank].caused_s += rank.late_s;
  }
}

}  // namespace

uint32_t raster_stride(const Model& model, uint32_t population) {
  const uint64_t each = std::clamp<uint64_t>(4096 / model.populations.size(), 1, 256);
  return divide_up(model.populations[population].size, each);
}

Monitor::Monitor(const Network& network, const Communicator& world, RankRunner& runner, Advisor* advisor,
                 const std::vector<Observer*>& observers, Step warmup)
    : network_(network),
      world_(world),
      runner_(runner),
      advisor_(advisor),
      observers_(observers),
      probes_(network),
      weights_(network),
      sheets_(network),
      traffic_(world.size()),
      warmup_(warmup),
      bin_steps_(steps_per_bin(network.model())) {
  totals_.ranks.resize(world.is_root() ? world.size() : 0);
  for (uint32_t tile = 0; tile < network.tiles().size(); ++tile) {
    const auto [p, first, size] = network.tiles()[tile];
    const SheetLayout* layout = network.space().layout(p);
    tiles_.push_back({network.population(p).first_neuron,
                      layout != nullptr ? layout->neurons.data() : nullptr, first, p,
                      network.population(p).area, raster_stride(network.model(), p),
                      network.model().populations[p].simulated()});
  }
}

void Monitor::go_on_from(Past past) {
  frames_ = past.frames;
  last_step_ = past.last_step;
  resumed_at_ = past.resumed_at;
  totals_ = std::move(past.totals);
  probes_.pick(std::move(past.probed));
}

void Monitor::restore(const SavedRun& run) {
  resumed_at_ = last_step_ = run.step;
  totals_.spikes = run.spikes;
  totals_.digest = run.digest;
}

void Monitor::return_to(Step step, const Totals& totals) {
  last_step_ = step;
  fault_.reset();
  if (step < resumed_at_) resumed_at_ = 0;
  totals_ = totals;
  totals_.ranks.resize(world_.is_root() ? world_.size() : 0);
}

void Monitor::tell(const std::function<void(Observer&)>& call) const {
  if (!world_.is_root()) return;
  for (Observer* observer : observers_) call(*observer);
}

void Monitor::send(Frame frame, uint32_t next_steps) {
  double start_s = thread_seconds();
  if (frame.finished) {  // the last frame is the last that can report what the statistics cost
    runner_.tiles().statistics().count_all();
    const double counted_s = thread_seconds();
    last_cost_s_ += counted_s - std::exchange(start_s, counted_s);
  }
  Activity own = runner_.take_activity();
  const Step computed = runner_.now();
  if (can_fault_ && computed > last_step_) end_at_fault(own);
  weights_.gather(runner_.backend(), runner_.plan().placement, world_, frame);
  if (next_steps > 0 && !fault_) runner_.begin_advance(next_steps);
  const Step begin = std::exchange(last_step_, runner_.now());
  const std::span<const RecordedSpike> spikes = count_spikes(own, begin, frame);
  sheets_.count(own.spikes, begin, last_step_, world_, frame);
  probes_.gather(own.potentials, world_, begin, last_step_, frame);
  for (Observer* observer : observers_)
    observer->on_activity({begin, last_step_, spikes, own.potentials, own.spikes});
  // Rank 0 ends these only after every rank has begun them, so no frame is ahead of any rank's observers.
  gather_work(own, frame);
  runner_.tracer().gather(begin, computed, frame);
  frame.sequence = frames_++;
  if (frame.sequence % kFramesPerTrace == 1) runner_.tracer().trace_soon();

  if (world_.is_root()) {
    const double reduced_s = thread_seconds();
    frame.serial_s = last_serial_s_;
    frame.begin_ms = network_.to_ms(begin);
    frame.end_ms = network_.to_ms(last_step_);
    frame.memory_level = name_of(runner_.plan().level);
    frame.exchange = name_of(runner_.exchange_kind());
    blame_waiting(frame);
    add_work(frame);
    advisor_->observe(frame);
    const Message message = std::move(frame);
    const std::string encoded =
        std::ranges::any_of(observers_, &Observer::reads_frames) ? encode_message(message) : "";
    tell([&](Observer& observer) { observer.on_frame(std::get<Frame>(message), encoded); });
    last_serial_s_ = thread_seconds() - reduced_s;
  }
  last_cost_s_ = thread_seconds() - start_s;
}

// So the results are the same however late the fault was found.
void Monitor::end_at_fault(Activity& own) {
  fault_ = agree_on_fault(network_, world_, own, runner_.now());
  if (!fault_) return;
  const Step last = fault_->last_sound_step;
  before_fault_.clear();
  std::ranges::copy_if(own.spikes, std::back_inserter(before_fault_),
                       [&](Spike spike) { return spike.step(runner_.now()) <= last; });
  own.spikes = before_fault_;
  own.sample.spikes = before_fault_.size();
  std::erase_if(own.potentials, [&](const Potential& each) { return each.step > last; });
  runner_.set_step(last);
}

// All that is a sum over the ranks travels in one reduction: the bins, the steps' counts and the traffic.
std::span<const RecordedSpike> Monitor::count_spikes(const Activity& own, Step begin, Frame& frame) {
  const Model& model = network_.model();
  const Step end = last_step_, steps = end - begin;
  frame.first_bin = begin / bin_steps_;
  const size_t bins =
      steps > 0 ? (divide_up(end, bin_steps_) - frame.first_bin) * model.populations.size() : 0;
  const size_t cells = steps * network_.areas().size();
  sums_.assign(bins + cells + traffic_.size(), 0);
  const std::span by_bin(sums_.data(), bins), by_step(sums_.data() + bins, cells);
  const std::span traffic = std::span(sums_).subspan(bins + cells);

  Statistics& statistics = runner_.tiles().statistics();
  struct StepFacts {
    uint64_t hash;  // hash_words(step, neuron) is hash_words(hash + neuron)
    uint64_t* bin;  // of the first population
  };
  std::vector<StepFacts> by_offset(steps);
  for (Step offset = 0; offset < steps; ++offset) {
    const Step bin = (begin + offset) / bin_steps_ - frame.first_bin;
    by_offset[offset] = {hash_words(begin + offset + 1), &by_bin[bin * model.populations.size()]};
  }
  // This loop runs for every spike. It writes each to both lists and keeps it or not, which spares it
  // branches.
  spikes_.resize(std::max(spikes_.size(), own.spikes.size()));
  sampled_.resize(spikes_.size());
  RecordedSpike* next_spike = spikes_.data();
  SampledSpike* next_sampled = sampled_.data();
  const TileFacts* const tiles = tiles_.data();
  const Step warmup = warmup_, earliest = begin - std::min(begin, warmup);
  uint64_t digest = 0;
  for (const Spike spike : own.spikes) {
    const TileFacts& tile = tiles[spike.tile()];
    const Step step = spike.step(end);
    const auto offset = static_cast<uint32_t>(step - begin - 1);
    uint32_t neuron = tile.first + spike.index();
    if (tile.neurons != nullptr) neuron = tile.neurons[neuron];
    ++by_offset[offset].bin[tile.population];
    ++by_step[tile.area * steps + offset];
    *next_sampled = {tile.population, neuron, offset + 1};
    next_sampled += neuron % tile.raster_stride == 0 ? 1 : 0;
    if (!tile.simulated) continue;
    *next_spike++ = {step, tile.population, neuron};
    digest += hash_words(by_offset[offset].hash + tile.first_of_population + neuron);
    if (step > warmup) statistics.add(spike.tile(), spike.index(), step - warmup, earliest);
  }
  const std::span<const RecordedSpike> simulated(spikes_.data(), next_spike);
  for (const Traffic& each : own.traffic) traffic_.add(each, traffic);

  if (steps > 0) {
    std::array<uint64_t, 2> added = {simulated.size(), digest};
    world_.add_up(added);
    totals_.spikes += added[0];
    totals_.digest += added[1];
    statistics.update(world_, runner_.plan().placement, end - std::min(end, warmup_));
    frame.raster = world_.gather<SampledSpike>({sampled_.data(), next_sampled});
  }
  world_.reduce(sums_, MPI_SUM);
  if (!world_.is_root()) return simulated;

  frame.spikes = totals_.spikes;
  frame.spike_digest = totals_.digest;
  frame.spike_counts.assign(by_bin.begin(), by_bin.end());
  size_t listed = 0;  // without a branch, as empty cells are not predictable
  for (size_t cell = 0; cell < cells; ++cell) {
    const uint64_t count = by_step[cell];
    by_step[listed] = count * cells + cell;
    listed += count > 0 ? 1 : 0;
  }
  frame.step_counts.assign(by_step.begin(), by_step.begin() + static_cast<ptrdiff_t>(listed));
  frame.traffic = traffic_.read(traffic);
  counting_sort(frame.raster, steps, [](const SampledSpike& spike) { return spike.steps - 1; });
  return simulated;
}

void Monitor::gather_work(const Activity& own, Frame& frame) {
  RankSample sample = own.sample;
  sample.telemetry_s = last_cost_s_;
  frame.ranks = world_.gather<RankSample>({&sample, 1});
  std::vector<TileSample> tiles(own.tile_costs.size());
  for (size_t i = 0; i < tiles.size(); ++i) tiles[i] = {world_.rank(), own.tile_costs[i], own.tile_events[i]};
  tiles = world_.gather<TileSample>(tiles);
  if (world_.is_root()) frame.tiles = by_tile(tiles, runner_.plan().placement, world_.size());
}

void Monitor::add_work(const Frame& frame) {
  const bool measured = last_step_ > warmup_;
  if (measured) {
    totals_.wall_s += frame.wall_s;
    totals_.busiest_s += busiest_seconds(frame);
  }
  for (size_t rank = 0; rank < frame.ranks.size(); ++rank) {
    const RankSample before = totals_.ranks[rank];
    RankSample& total = totals_.ranks[rank] = frame.ranks[rank];
    const auto add = [&](auto... members) {
      ((total.*members = measured ? total.*members + before.*members : 0), ...);
    };
    add(&RankSample::update_s, &RankSample::deliver_s, &RankSample::exchange_s, &RankSample::telemetry_s,
        &RankSample::wait_s, &RankSample::timing_s, &RankSample::sampled_s, &RankSample::slowest_windows,
        &RankSample::spikes, &RankSample::events);
  }
}

Totals Monitor::summarise() {
  Totals totals = totals_;
  const Step measured = last_step_ - std::min(last_step_, warmup_);
  totals.warmup_ms = network_.to_ms(last_step_ - measured);
  totals.duration_ms = network_.to_ms(measured);
  totals.timed_ms = network_.to_ms(std::min(measured, last_step_ - resumed_at_));
  totals.populations = runner_.tiles().statistics().summarise(world_, runner_.plan().placement, measured);
  totals.weights = weights_.latest();
  return totals;
}

}  // namespace spikehelm
