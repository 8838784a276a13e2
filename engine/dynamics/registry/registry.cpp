#include "engine/dynamics/registry/registry.h"

#include <array>

#include "engine/base/error.h"
#include "engine/dynamics/registry/models.h"

namespace spikehelm::dynamics {
namespace {

template <class... Types>
constexpr auto schemas_of(std::tuple<Types...> /*types*/) {
  return std::array{&Types::kModel...};
}

constexpr auto kNeurons = schemas_of(NeuronTypes{});
constexpr auto kSynapses = schemas_of(SynapseTypes{});

}  // namespace

std::span<const NeuronModel* const> neuron_models() { return kNeurons; }
std::span<const SynapseModel* const> synapse_models() { return kSynapses; }
const NeuronModel* spike_source() { return &SpikeSource::kModel; }

const NeuronModel* find_neuron_model(std::string_view name) {
  const auto* found = std::ranges::find(kNeurons, name, &NeuronModel::name);
  return found == kNeurons.end() ? nullptr : *found;
}

const SynapseModel* find_synapse_model(std::string_view name) {
  for (const SynapseModel* model : kSynapses) {
    if (name == model->name || (!name.empty() && name == model->alias)) return model;
  }
  return nullptr;
}

const NeuronModel* neuron_model(std::string_view name) {
  const NeuronModel* model = find_neuron_model(name);
  if (model == nullptr) fail("the registry has no neuron model {}", name);
  return model;
}

uint32_t place_in_registry(const NeuronModel* model) {
  return std::ranges::find(kNeurons, model) - kNeurons.begin();
}
uint32_t place_in_registry(const SynapseModel* model) {
  return std::ranges::find(kSynapses, model) - kSynapses.begin();
}

}  // namespace spikehelm::dynamics
