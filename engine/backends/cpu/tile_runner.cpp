#include "engine/backends/cpu/tile_runner.h"

#include <algorithm>
#include <cstring>

#include "engine/base/arithmetic.h"

#include "engine/dynamics/neuron_fault.h"

namespace spikehelm::cpu {
namespace {

// The inner loop has a fixed length, so the compiler makes vectors of it.
template <class Number>
void add_noise_row(Number* __restrict current, const float* __restrict normals, uint32_t stride, Number mean,
                   float std_pa) {
  for (uint32_t first = 0; first < stride; first += kernel::kBatchLanes) {
    for (uint32_t i = 0; i < kernel::kBatchLanes; ++i)
      (current + first)[i] += mean + static_cast<Number>(std_pa * (normals + first)[i]);
  }
}

// The one value of each row, or nothing if a row has several. SONATA lists parameters by neuron, but most of
// its tiles hold one cell type.
std::vector<float> common_values(std::span<const float> rows, uint32_t stride) {
  std::vector<float> values;
  for (; !rows.empty(); rows = rows.subspan(stride)) {
    if (std::memcmp(rows.data(), &rows[1], (stride - 1) * sizeof(float)) != 0) return {};
    values.push_back(rows[0]);
  }
  return values;
}

}  // namespace

static_assert(kMaxTileSize == 1U << dynamics::kFaultShift);

TileRunner::TileRunner(const Network& network, uint32_t tile, int32_t* sums)
    : network_(network),
      tile_(tile),
      span_(network.tiles()[tile]),
      origin_(network.tiles().origin(tile)),
      simulated_(network.model().populations[span_.population].simulated()),
      has_ports_(network.model().populations[span_.population].neuron->first_receptor.has_value()),
      repeats_(network.model().populations[span_.population].neuron->counts_spikes) {
  task_.sums = sums;
  reload(initial_state(network, tile));
}

void TileRunner::reload(TileState state) {
  state_ = std::move(state);
  noise_ = {};
  take_edits(nullptr);
}

void TileRunner::take_edits(const TileRunner* done) {
  const Network::PopulationFacts& facts = network_.population(span_.population);
  const bool is_alike = done != nullptr && done->span_.population == span_.population;
  if (is_alike && !facts.per_neuron) {
    coefficients_ = done->coefficients_;
  } else {
    coefficients_ = make_coefficients(network_, tile_);
  }
  probes_ = make_probes(network_, tile_);
  drives_.clear();
  for (size_t d = 0; d < facts.drives.size(); ++d)
    drives_.push_back(is_alike ? done->drives_[d] : facts.drives[d].from(0));
  common_coefficients_.clear();
  task_.model = place_in_registry(network_.model().populations[span_.population].neuron);
  task_.channels = facts.channels;
  if (facts.per_neuron) common_coefficients_ = common_values(coefficients_, tile_stride(span_));
  task_.per_neuron = facts.per_neuron && common_coefficients_.empty();
  task_.coefficients = common_coefficients_.empty() ? coefficients_.data() : common_coefficients_.data();
  task_.neurons = span_.size;
  task_.stride = tile_stride(span_);
  task_.port_noise_stride = round_up(span_.size, 2 * kernel::kPoissonBatch);
  task_.most_repeats = static_cast<float>(facts.precision.most_repeats);
  task_.dt_ms = network_.model().dt_ms;
  task_.unit = static_cast<float>(facts.precision.weight_unit);
  task_.doubles = facts.precision.doubles;
  task_.wide_unit = facts.precision.wide_unit;
  if (facts.precision.has_wide_sums())
    task_.wide_sums = reinterpret_cast<int64_t*>(task_.sums + facts.channels * task_.stride);
}

void TileRunner::add_noise(const PoissonInput& input, Step step, Scratch& scratch) {
  if (!input.active(step)) return;
  kernel::PoissonTask noise = input.task(origin_, step, scratch.poisson_bounds);
  noise.neurons = span_.size;
  if (has_ports_) return add_port_noise(noise, input.port_channel(), scratch);
  const uint32_t channel = input.weight() < 0 ? task_.channels - 1 : 0;
  noise.input = &scratch.noise[channel * kMaxTileSize];
  noise.accumulate = task_.noise[channel] != nullptr;
  network_.kernels().poisson_step(noise);
  task_.noise[channel] = noise.input;
}

// The rows fit, because a tile with many ports is smaller.
void TileRunner::add_port_noise(kernel::PoissonTask noise, uint32_t channel, Scratch& scratch) {
  const size_t stride = task_.port_noise_stride;
  if (std::exchange(task_.port_noise, scratch.noise.data()) == nullptr)
    std::fill_n(scratch.noise.begin(), task_.channels * stride, 0.0F);
  noise.input = &scratch.noise[channel * stride];
  noise.accumulate = true;
  network_.kernels().poisson_step(noise);
}

template <class Number>
void TileRunner::add_current(const CurrentInput& input, Step step, Number* current, const Number*& in_task) {
  if (std::exchange(in_task, current) == nullptr) std::fill_n(current, task_.stride, Number{});
  const auto amplitude = static_cast<Number>(input.at(step));
  const bool is_noise = input.shape != nullptr && input.shape->is_noise();
  const float std_pa = is_noise ? input.shape->std_pa : 0;
  if (input.neurons != nullptr) {
    const std::span<const uint32_t> listed(
        std::ranges::lower_bound(*input.neurons, span_.first),
        std::ranges::lower_bound(*input.neurons, span_.first + span_.size));
    const float* normals =
        is_noise && !listed.empty() ? noise_.normals(network_, tile_, input, listed, step) : nullptr;
    for (size_t i = 0; i < listed.size(); ++i)
      current[listed[i] - span_.first] +=
          normals != nullptr ? amplitude + static_cast<Number>(std_pa * normals[i]) : amplitude;
  } else if (is_noise) {
    add_noise_row(current, noise_.normals(network_, tile_, input, {}, step), task_.stride, amplitude, std_pa);
  } else {
    for (uint32_t first = 0; first < task_.stride; first += kernel::kBatchLanes) {
      for (uint32_t i = 0; i < kernel::kBatchLanes; ++i) (current + first)[i] += amplitude;
    }
  }
}

void TileRunner::read_probes(bool before_step) {
  readings_.resize(probes_.size());
  for (size_t i = 0; i < probes_.size(); ++i) {
    const dynamics::Reading& reading = probes_[i].reading;
    if (reading.is_before_step() == before_step) readings_[i] = reading.take(task_, reading.index);
  }
}

void TileRunner::update(Step step, const Stimuli& stimuli, Scratch& scratch, std::vector<Spike>& emitted) {
  const bool silent = step <= stimuli.silent_until(span_.population);
  if (!simulated_) {
    if (!silent) emit_input_spikes(network_, tile_, step, emitted);
    return;
  }
  std::ranges::fill(task_.noise, nullptr);
  task_.port_noise = nullptr;
  task_.current = nullptr;
  task_.double_current = nullptr;
  for (size_t d = 0; d < drives_.size(); ++d) {
    if (drives_[d].over(step)) drives_[d] = network_.population(span_.population).drives[d].from(step);
    add_noise(drives_[d], step, scratch);
  }
  for (const PoissonInput& train : stimuli.trains(span_.population)) add_noise(train, step, scratch);
  for (const CurrentInput& input : stimuli.currents(span_.population)) {
    if (!input.active(step)) continue;
    if (task_.doubles) {
      add_current(input, step, scratch.double_current.data(), task_.double_current);
    } else {
      add_current(input, step, scratch.current.data(), task_.current);
    }
  }
  task_.state = state_.data();
  task_.fired = scratch.fired.data();
  if (!probes_.empty()) read_probes(true);
  const uint32_t fired = network_.kernels().neuron_step(task_);
  for (const uint32_t entry : std::span(scratch.fired).first(fired)) {
    if (entry >= kMaxTileSize) [[unlikely]] {
      const NeuronFault fault{step, tile_, entry % kMaxTileSize, entry >> dynamics::kFaultShift};
      fault_ = std::min(fault_.value_or(fault), fault);
    } else if (!silent) {
      emitted.emplace_back(tile_, entry, step);
      // The first row of a parrot's state is its count.
      if (repeats_)
        emitted.insert(emitted.end(), static_cast<size_t>(state_[entry]) - 1, {tile_, entry, step});
    }
  }
  if (probes_.empty()) return;
  read_probes(false);
  add_values(probes_, readings_.data(), step, potentials_);
}

void TileRunner::take_potentials(std::vector<Potential>& potentials) {
  potentials.insert(potentials.end(), potentials_.begin(), potentials_.end());
  potentials_.clear();
}

}  // namespace spikehelm::cpu
