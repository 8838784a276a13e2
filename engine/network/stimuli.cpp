#include "engine/network/stimuli.h"

#include <algorithm>
#include <bit>

#include "engine/model/distribution.h"
#include "engine/network/random.h"

namespace spikehelm {

std::vector<uint32_t> find_targets(const Model& model, std::string_view name) {
  std::vector<uint32_t> targets;
  std::vector<std::string> areas, populations;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    const Population& population = model.populations[p];
    if (!population.simulated()) {
      if (population.name == name)
        refuse("{} only replays input spikes, and has no neurons", in_quotes(name));
      continue;
    }
    if (population.name == name || population.area() == name) targets.push_back(p);
    if (areas.empty() || areas.back() != population.area()) areas.push_back(population.area());
    if (population.name != population.area()) populations.push_back(population.name);
  }
  if (targets.empty()) {
    areas.insert(areas.end(), populations.begin(), populations.end());
    refuse("unknown area or population {}; {}", in_quotes(name), suggest(name, areas));
  }
  return targets;
}

void emit_input_spikes(const Network& network, uint32_t tile, Step step, std::vector<Spike>& emitted) {
  const Tile& span = network.tiles()[tile];
  const std::vector<InputSpike>& spikes = network.model().populations[span.population].input_spikes;
  const InputSpike end{step, span.first + span.size};
  for (auto spike = std::lower_bound(spikes.begin(), spikes.end(), InputSpike{step, span.first});
       spike != spikes.end() && *spike < end; ++spike) {
    emitted.emplace_back(tile, spike->neuron - span.first, step);
  }
}

Stimuli::Stimuli(const Network& network)
    : network_(network), currents_(network.model().populations.size()), trains_(currents_.size()) {
  const double dt = network.model().dt_ms;
  for (size_t p = 0; p < currents_.size(); ++p) {
    for (const StepCurrent& current : network.model().populations[p].currents) {
      currents_[p].push_back({current.amplitude_pa, to_steps(current.start_ms, dt) + 1,
                              to_steps(current.stop_ms, dt),
                              current.neurons.empty() ? nullptr : &current.neurons});
    }
    std::ranges::stable_sort(currents_[p], {}, &CurrentInput::amplitude_pa);
  }
}

void Stimuli::add(const command::Stimulate& stimulus, Step now) {
  const Model& model = network_.model();
  const Step steps = to_steps(stimulus.duration_ms, model.dt_ms);
  if (steps == 0)
    refuse("a duration of {} ms is shorter than a step of {} ms", stimulus.duration_ms, model.dt_ms);
  for (const uint32_t p : find_targets(model, stimulus.target)) {
    ++revision_;
    if (stimulus.rate_hz > 0) {
      const uint64_t key =
          key_for(network_.seed(), Purpose::stimulus, p, now, steps,
                  std::bit_cast<uint64_t>(stimulus.rate_hz), std::bit_cast<uint64_t>(stimulus.weight));
      const Step lag = model.populations[p].neuron->input_lag;
      trains_[p].emplace_back(key, stimulus.rate_hz * model.dt_ms / 1000, stimulus.weight, now + 1 + lag,
                              now + steps + lag);
      std::ranges::sort(trains_[p], {}, &PoissonInput::key);
    } else {
      currents_[p].push_back({stimulus.current_pa, now + 1, now + steps});
      std::ranges::stable_sort(currents_[p], {}, &CurrentInput::amplitude_pa);
    }
  }
}

void Stimuli::forget_finished(Step now) {
  for (auto& inputs : currents_)
    revision_ += std::erase_if(inputs, [&](const CurrentInput& input) { return input.last < now; });
  for (auto& inputs : trains_)
    revision_ += std::erase_if(inputs, [&](const PoissonInput& input) { return input.over(now); });
}

}  // namespace spikehelm
