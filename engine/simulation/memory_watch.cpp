#include "engine/simulation/memory_watch.h"

#include <cmath>

#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/model/parameters.h"
#include "engine/model/variables.h"

namespace spikehelm {
namespace {

constexpr uint64_t kMiB = 1 << 20;

// What a rank needs to count and write its part of a frame. Half of a spike's is given back in between.
constexpr uint64_t kBytesPerSpike = 96, kBytesPerPotential = 80;
constexpr uint64_t kLeastFrameBytes = 4 * kMiB, kMostPotentialBytes = 64 * kMiB;

constexpr uint64_t kMachineMargin = 32 * kMiB;  // for the kernel, the relay and mpirun
constexpr double kReadingSeconds = 0.1;         // the machine's figures are slow to read

uint64_t less(uint64_t amount, uint64_t taken) { return amount - std::min(amount, taken); }

uint64_t least_of_all(const Communicator& world, uint64_t own) {
  return std::ranges::min(world.all_gather_one(own));
}

// The most spikes that a population can keep up in each step.
double top_rate(const Network& network, size_t p) {
  const Population& population = network.model().populations[p];
  if (!population.simulated()) return std::min<double>(population.size, population.input_spikes.size());
  if (population.neuron->counts_spikes)
    return 1.0 * population.size * network.population(p).precision.most_repeats;
  const PopulationEdits& edits = network.edits()[p];
  const double refractory_ms = edits.parameters.empty()
                                   ? shortest_refractory_ms(population)
                                   : shortest_refractory_ms(edited_population(population, edits));
  return population.size / (1 + std::floor(refractory_ms / network.model().dt_ms));
}

}  // namespace

MemoryWatch::MemoryWatch(const Network& network, const Communicator& world, uint32_t ranks_on_host,
                         const RankRunner& runner, planning::Hardware hardware, std::optional<uint64_t> limit)
    : network_(network),
      world_(world),
      ranks_on_host_(ranks_on_host),
      runner_(runner),
      hardware_(hardware),
      limit_(limit),
      checkpoint_bytes_(planning::checkpoint_bytes(network)) {}

void MemoryWatch::refresh() {
  const Model& model = network_.model();
  free_.reset();
  const Share share = share_of(runner_.plan(), world_.rank(), world_.size());
  const uint64_t spare = least_of_all(world_, less(room(), planning::output_bytes(network_, share)));
  queued_in_all_ = queued_here_ = planning::queued_bytes_per_spike(network_, share, hardware_);
  world_.add_up(queued_in_all_);

  double spikes_per_step = 1, most_queued = 0;
  for (size_t p = 0; p < model.populations.size(); ++p) {
    const double rate = top_rate(network_, p);
    spikes_per_step += rate;
    most_queued +=
        (model.populations[p].size + rate * network_.longest_delay()) * static_cast<double>(queued_here_[p]);
  }
  checks_windows_ = world_.sum<uint32_t>(most_queued > static_cast<double>(spare) / 2 ? 1 : 0) > 0;
  unchecked_ = allowance_ = 0;

  // A frame comes up to two rounds after it is needed, so each of the three gets a third.
  const uint64_t third = std::max(spare / 2, kLeastFrameBytes) / kBytesPerSpike / 3;
  own_spikes_per_frame_ = third;
  // Rounds that cut every window short slow a job down, which only a limit of the user's is worth.
  longest_round_ = static_cast<uint32_t>(std::clamp<double>(static_cast<double>(third) / spikes_per_step,
                                                            limit_ ? 1 : network_.window(), kLongestFrame));
  if (longest_round_ > network_.window()) longest_round_ -= longest_round_ % network_.window();
  const uint64_t potentials =
      std::clamp(spare / 4, kLeastFrameBytes, kMostPotentialBytes) / kBytesPerPotential;
  longest_frame_ =
      std::clamp<Step>(potentials / std::max<uint64_t>(recorded_columns(model), 1), 1, kLongestFrame);
}

// For the next frame and a checkpoint. The held spikes are copied when their buffer grows.
uint64_t MemoryWatch::reserve() const {
  return checkpoint_bytes_ + runner_.tiles().held_spikes() * sizeof(Spike) +
         most_unreported_ * kBytesPerSpike / 2;
}

// This rank's share of what its machine has left.
uint64_t MemoryWatch::free_on_machine(uint64_t resident) {
  const uint64_t grown = less(resident, resident_at_reading_);
  if (free_ && grown <= *free_ / 4 && since_reading_.elapsed() < kReadingSeconds) return *free_ - grown;
  since_reading_.lap();
  resident_at_reading_ = resident;
  return *(free_ = less(bytes_before_kill(), kMachineMargin) / ranks_on_host_);
}

uint64_t MemoryWatch::room() {
  const uint64_t resident = resident_bytes();
  return less(std::min(less(limit_.value_or(~uint64_t{0}), resident), free_on_machine(resident)), reserve());
}

std::string MemoryWatch::shortage_for(uint64_t further) {
  const auto find = [&]() -> std::string {
    const uint64_t resident = resident_bytes();
    if (limit_ && resident + further > *limit_) {
      return fmt::format("rank {} holds {}{}, and the limit is {}", world_.rank(), format_bytes(resident),
                         further > 0 ? fmt::format(" and would need {} more", format_bytes(further)) : "",
                         format_bytes(*limit_));
    }
    if (further < free_on_machine(resident)) return "";
    return fmt::format("rank {} holds {}, and its machine or control group has only {} left", world_.rank(),
                       format_bytes(resident), format_bytes(bytes_before_kill()));
  };
  if (find().empty()) return "";
  release_free_memory();
  free_.reset();
  return find();
}

std::string MemoryWatch::shortage() {
  most_unreported_ = std::max<uint64_t>(most_unreported_, runner_.tiles().unreported_spikes());
  return shortage_for(reserve());
}

std::string MemoryWatch::check_window() {
  const auto population_of = [&](Spike spike) { return network_.tiles()[spike.tile()].population; };
  uint64_t queued = 0;
  for (const Spike spike : runner_.emitted()) queued += queued_in_all_[population_of(spike)];
  world_.add_up({&queued, 1});
  // No rank can be short while all events since the last look would fit on the fullest one.
  if ((unchecked_ += queued) <= allowance_) return "";

  std::vector<uint64_t> spikes(queued_here_.size());
  for (const Spike spike : runner_.emitted()) ++spikes[population_of(spike)];
  world_.add_up(spikes);
  const uint64_t own = std::inner_product(spikes.begin(), spikes.end(), queued_here_.begin(), uint64_t{0});
  unchecked_ = 0;
  allowance_ = least_of_all(world_, less(room(), own) / 2);
  return world_.first_text(shortage_for(reserve() + own));
}

}  // namespace spikehelm
