#include "engine/formats/builtin/cortical.h"

#include <cmath>

#include "engine/kernel/portable_math.h"
#include "engine/model/limits.h"

namespace spikehelm::cortical {
namespace {

// The probability that a pair of neurons has at least one synapse. A row is a target, a column a source.
constexpr ByType<ByType<double>> kConnectionProbability = {{
    {0.1009, 0.1689, 0.0437, 0.0818, 0.0323, 0, 0.0076, 0},
    {0.1346, 0.1371, 0.0316, 0.0515, 0.0755, 0, 0.0042, 0},
    {0.0077, 0.0059, 0.0497, 0.1350, 0.0067, 0.0003, 0.0453, 0},
    {0.0691, 0.0029, 0.0794, 0.1597, 0.0033, 0, 0.1057, 0},
    {0.1004, 0.0622, 0.0505, 0.0057, 0.0831, 0.3726, 0.0204, 0},
    {0.0548, 0.0269, 0.0257, 0.0022, 0.0600, 0.3158, 0.0086, 0},
    {0.0156, 0.0066, 0.0211, 0.0166, 0.0572, 0.0197, 0.0396, 0.2252},
    {0.0364, 0.0010, 0.0034, 0.0005, 0.0277, 0.0080, 0.0658, 0.1443},
}};

uint64_t checked_count(double count, uint64_t limit, std::string_view what) {
  if (!(count <= static_cast<double>(limit))) {
    refuse("at these scales the model has over {} {}, which is the limit", format_count(limit), what);
  }
  return static_cast<uint64_t>(count);
}

}  // namespace

double synapses_for(double probability, double pairs) {
  // The published counts come from exactly this expression; log1p would shift them by a few synapses.
  return portable_log(1 - probability) / portable_log((pairs - 1) / pairs);
}

double circuit_synapses(Type source, Type target) {
  return synapses_for(kConnectionProbability[target][source],
                      kCircuitNeurons[source] * kCircuitNeurons[target]);
}

double local_weight_pa(Type source, Type target, double inhibition) {
  if (is_inhibitory(source)) return -inhibition * kUnitWeightPa;
  return source == k4E && target == k23E ? 2 * kUnitWeightPa : kUnitWeightPa;
}

double lost_current_pa(double full_mean_pa, double indegree_scale) {
  return (1 - std::sqrt(indegree_scale)) * full_mean_pa;
}

Population make_population(std::string name, double neurons) {
  return {.name = std::move(name),
          .size = static_cast<uint32_t>(checked_count(neurons, limits::kNeurons, "neurons")),
          .neuron = dynamics::neuron_model("iaf_psc_exp"),
          .params = {{"C_m", 250.0},
                     {"tau_m", 10.0},
                     {"t_ref", 2.0},
                     {"E_L", -65.0},
                     {"V_reset", -65.0},
                     {"V_th", -50.0},
                     {"tau_syn_ex", kTauSynMs},
                     {"tau_syn_in", kTauSynMs}}};
}

void connect(Model& model, const Pathway& pathway) {
  if (model.populations[pathway.source].size == 0 || model.populations[pathway.target].size == 0) return;
  if (pathway.synapses == 0) return;
  Distribution weight{.mean = pathway.weight_pa, .std = pathway.weight_std_pa};
  (pathway.weight_pa > 0 ? weight.min : weight.max) = 0;
  const Distribution delay{
      .mean = pathway.delay_ms, .std = pathway.delay_ms / 2, .min = pathway.shortest_delay_ms};
  model.projections.push_back({.source = pathway.source,
                               .target = pathway.target,
                               .rule = Rule::fixed_total_number,
                               .count = checked_count(pathway.synapses, limits::kSynapses, "synapses"),
                               .weight = weight,
                               .delay_ms = delay});
}

std::vector<AreaPosition> area_positions() {
  std::vector<AreaPosition> positions;
  positions.reserve(kAreas.size());
  for (const Area& area : kAreas) positions.push_back({std::string(area.name), area.mm});
  return positions;
}

}  // namespace spikehelm::cortical
