#include "engine/model/ports.h"

#include "engine/model/parameter_lists.h"
#include "engine/model/parameters.h"
#include "engine/model/synapse_list.h"

namespace spikehelm {
namespace {

// A neuron with this list has a port for each of its entries.
constexpr std::string_view kPortList = "tau_syn";

void check_among(const Checker& check, std::string_view key, const Population& target,
                 std::optional<uint32_t> receptor, std::string_view neuron, double ports) {
  const uint32_t first = target.neuron->first_receptor.value_or(0), port = receptor.value_or(0);
  if (port >= first && port - first < ports) return;
  check.refuse("{} is {}, but {} has {}{}", key, receptor ? std::to_string(port) : "missing", neuron,
               ports == 0   ? "no port"
               : ports == 1 ? fmt::format("only port {}", first)
                            : fmt::format("the ports {} to {}", first, first + ports - 1),
               target.neuron->find(kPortList) != nullptr ? ", one for each entry of tau_syn" : "");
}

}  // namespace

Range port_counts(const Population& population) {
  if (const dynamics::Parameter* list = population.neuron->find(kPortList))
    return list_lengths(population, *list);
  const double channels = population.neuron->channels;
  return {channels, channels};
}

void check_port(const Checker& check, std::string_view key, const Population& target,
                std::optional<uint32_t> receptor) {
  if (target.size == 0) return;
  if (!target.neuron->first_receptor) {
    if (receptor.value_or(0) == 0) return;
    check.refuse("{} is {}, but {} has no receptor ports", key, *receptor, target.neuron->name);
  }
  const Range ports = port_counts(target);
  check_among(check, key, target, receptor,
              fmt::format("{} {}", ports.low == ports.high ? "this" : "some", target.neuron->name),
              ports.low);
}

void check_port(const Checker& check, const Population& target, const Projection& projection) {
  const auto* ports = std::get_if<std::vector<double>>(given_value(target, kPortList));
  if (ports == nullptr || projection.rule != Rule::from_file || projection.receptor.value_or(0) == 0)
    return check_port(check, "receptor_type", target, projection.receptor);
  const uint32_t channel = port_channel(target, projection.receptor);
  if (channel < port_counts(target).low) return;
  if (projection.listed->size() == 0) {
    return check_among(check, "receptor_type", target, projection.receptor, "the target",
                       port_counts(target).high);
  }
  projection.listed->for_each([&](const ListedSynapse& synapse) {
    if (channel < (*ports)[synapse.target]) return;
    const uint64_t id = target.node_ids.empty() ? synapse.target : target.node_ids[synapse.target];
    check_among(check, "receptor_type", target, projection.receptor, fmt::format("its target {}", id),
                (*ports)[synapse.target]);
  });
}

}  // namespace spikehelm
