#include "engine/network/stimuli.h"

#include <algorithm>
#include <bit>

#include "engine/kernel/sine.h"
#include "engine/model/distribution.h"
#include "engine/model/ports.h"
#include "engine/network/current_shape.h"
#include "engine/network/parrots.h"
#include "engine/network/random.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

std::optional<uint32_t> port_of(const command::Stimulate& stimulus, const Population& target) {
  return stimulus.receptor ? stimulus.receptor : target.neuron->first_receptor;
}

// All are checked before any of them gets the stimulus.
std::vector<uint32_t> find_stimulated(const Model& model, const command::Stimulate& stimulus) {
  std::vector<uint32_t> targets = find_targets(model, stimulus.target);
  if (stimulus.rate_hz == 0 && stimulus.current_pa != 0)
    return without_parrots(model, std::move(targets), "takes no current; give it a rate");
  for (const uint32_t p : targets) {
    const Population& target = model.populations[p];
    if (stimulus.rate_hz == 0) continue;
    check_port(Checker(in_quotes(target.name)), "receptor_type", target, port_of(stimulus, target));
    check_parrot_stimulus(target, stimulus.rate_hz, model.dt_ms);
  }
  return targets;
}

using Places = std::shared_ptr<const std::vector<uint32_t>>;

// The populations that a stimulus reaches, each with its places in the spot, or null if there is no spot.
std::map<uint32_t, Places> find_reached(const Network& network, const command::Stimulate& stimulus) {
  std::map<uint32_t, Places> reached;
  bool has_sheet = false;
  for (const uint32_t p : find_stimulated(network.model(), stimulus)) {
    const SheetLayout* layout = network.space().layout(p);
    if (stimulus.radius == 0) reached[p] = nullptr;
    if (stimulus.radius == 0 || layout == nullptr) continue;
    has_sheet = true;
    std::vector<uint32_t> places = layout->places_in_disc(stimulus.x, stimulus.y, stimulus.radius);
    if (!places.empty()) reached[p] = std::make_shared<const std::vector<uint32_t>>(std::move(places));
  }
  if (stimulus.radius == 0 || !reached.empty()) return reached;
  if (!has_sheet) refuse("{} has no positions, so it has no spot to stimulate", in_quotes(stimulus.target));
  refuse("{} has no neuron within {:g} of x={:g} y={:g}", in_quotes(stimulus.target), stimulus.radius,
         stimulus.x, stimulus.y);
}

}  // namespace

std::vector<uint32_t> find_targets(const Model& model, std::string_view name, SpikeSources sources) {
  std::vector<TargetCandidate> candidates;
  candidates.reserve(model.populations.size());
  for (const Population& each : model.populations) candidates.push_back({each.name, each.simulated()});
  return find_targets(candidates, name, sources);
}

void emit_input_spikes(const Network& network, uint32_t tile, Step step, std::vector<Spike>& emitted) {
  const Tile& span = network.tiles()[tile];
  const std::vector<InputSpike>& spikes = network.input_spikes(span.population);
  const InputSpike end{step, span.first + span.size};
  for (auto spike = std::lower_bound(spikes.begin(), spikes.end(), InputSpike{step, span.first});
       spike != spikes.end() && *spike < end; ++spike) {
    emitted.emplace_back(tile, spike->neuron - span.first, step);
  }
}

double CurrentInput::at(Step step) const {
  if (shape != nullptr) return shape->at(amplitude_pa, step);
  return kernel::current_after(amplitude_pa, turns_per_step, step - first);
}

CurrentInput make_current_input(const Network& network, uint32_t population, size_t current) {
  const Current& given = network.model().populations[population].currents[current];
  const double dt_ms = network.model().dt_ms;
  Places places;
  if (!given.neurons.empty())
    places = std::make_shared<const std::vector<uint32_t>>(places_of(network, population, given.neurons));
  return {given.amplitude_pa,
          to_steps(given.start_ms, dt_ms) + 1,
          to_steps(given.stop_ms, dt_ms),
          places,
          0,
          true,
          make_current_shape(network, population, current)};
}

Stimuli::Stimuli(const Network& network)
    : network_(&network),
      silent_until_(network.model().populations.size()),
      currents_(silent_until_.size()),
      trains_(silent_until_.size()) {
  for (size_t p = 0; p < currents_.size(); ++p) {
    for (size_t c = 0; c < network.model().populations[p].currents.size(); ++c)
      currents_[p].push_back(make_current_input(network, p, c));
    std::ranges::stable_sort(currents_[p], {}, &CurrentInput::amplitude_pa);
  }
}

void Stimuli::add(const command::Stimulate& stimulus, Step now) {
  const Model& model = network_->model();
  const Step steps = to_steps(stimulus.duration_ms, model.dt_ms);
  if (steps == 0)
    refuse("a duration of {} ms is shorter than a step of {} ms", stimulus.duration_ms, model.dt_ms);
  const double turns_per_step = stimulus.frequency_hz * model.dt_ms / 1000;
  if (turns_per_step >= 0.5) {
    refuse("a step of {} ms can follow only frequencies below {:g} Hz, not {:g}", model.dt_ms,
           500 / model.dt_ms, stimulus.frequency_hz);
  }
  for (const auto& [p, places] : find_reached(*network_, stimulus)) {
    ++revision_;
    if (stimulus.rate_hz > 0) {
      const Population& target = model.populations[p];
      const uint32_t channel = port_channel(target, port_of(stimulus, target));
      // Trains into different ports are independent.
      const uint64_t key =
          key_for(network_->seed(), Purpose::stimulus, p + (uint64_t{channel} << 32), now, steps,
                  std::bit_cast<uint64_t>(stimulus.rate_hz), std::bit_cast<uint64_t>(stimulus.weight));
      const Step lag = target.neuron->input_lag;
      trains_[p].emplace_back(key, stimulus.rate_hz * model.dt_ms / 1000,
                              target.neuron->counts_spikes ? 1 : stimulus.weight, now + 1 + lag,
                              now + steps + lag, channel);
      std::ranges::sort(trains_[p], {}, &PoissonInput::key);
    } else {
      currents_[p].push_back({stimulus.current_pa, now + 1, now + steps, places, turns_per_step});
      std::ranges::stable_sort(currents_[p], {}, [](const CurrentInput& each) {
        return std::tuple(each.amplitude_pa, each.turns_per_step, each.turns_per_step > 0 ? each.first : 0);
      });
    }
  }
}

uint64_t Stimuli::cancel(uint32_t population, Step now) {
  uint64_t ended = std::erase_if(
      currents_[population], [&](const CurrentInput& input) { return !input.of_model && input.last > now; });
  // A train's last spikes reach the neurons after its end.
  const Step last = now + network_->model().populations[population].neuron->input_lag;
  for (PoissonInput& train : trains_[population]) {
    if (train.over(last + 1)) continue;
    train.end_at(last);
    ++ended;
  }
  revision_ += ended;
  return ended;
}

void Stimuli::silence(uint32_t population, Step until) {
  silent_until_[population] = until;
  ++revision_;
}

void Stimuli::forget_finished(Step now) {
  for (auto& inputs : currents_)
    revision_ += std::erase_if(inputs, [&](const CurrentInput& input) { return input.last < now; });
  for (auto& inputs : trains_)
    revision_ += std::erase_if(inputs, [&](const PoissonInput& input) { return input.over(now); });
}

}  // namespace spikehelm
