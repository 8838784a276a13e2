#include "ui/workspaces/weights/projections.h"

#include "engine/base/error.h"
#include "engine/protocol/targets.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::weights {
namespace {

TimedWeights within(const WeightSample* sample, const Projection& projection) {
  if (sample == nullptr) return {};
  return {sample->time_ms, findWeights(sample->projections, projection.index)};
}

bool isNamedBy(const RunInfo& run, const std::string& target, uint32_t population) try {
  return std::ranges::binary_search(find_targets(run, target, SpikeSources::included), population);
} catch (const InputError&) {
  return false;  // only a damaged recording has an edit of something that is not in its model
}

}  // namespace

std::vector<Projection> projectionsOf(const RunInfo& run) {
  const std::vector<Weights> fixed = weightsOf(run.weights, run.weight_counts);
  std::map<QString, int> uses;
  std::vector<Projection> all;
  for (uint32_t index = 0; index < run.projections.size(); ++index) {
    const PathwayInfo& info = run.projections[index];
    const PopulationInfo& target = run.populations[info.target];
    Projection each{.index = index,
                    .name = text(run.populations[info.source].name) + " → " + text(target.name),
                    .synapse = info.synapse.empty() ? "static_synapse" : text(info.synapse),
                    .unit = text(target.weight_unit),
                    .synapses = info.synapses,
                    .target_area = target.area,
                    .is_short_term = !info.learns && !info.synapse.empty()};
    if (const int use = ++uses[each.name]; use > 1) each.name += QString(" (%1)").arg(use);
    if (!info.learns) {
      const Weights* found = findWeights(fixed, index);
      each.has_only_mean = found == nullptr;
      each.fixed =
          found != nullptr ? *found : Weights{{index, 0, info.weight, 0, info.weight, info.weight}, {1}};
    }
    all.push_back(std::move(each));
  }
  std::ranges::stable_sort(all, {}, [](const Projection& each) {
    return !each.fixed ? 0 : each.has_only_mean ? 2 : 1;
  });
  return all;
}

TimedWeights firstWeights(const History& history, const Projection& projection) {
  if (projection.fixed) return {history.kept().from_ms, &*projection.fixed};
  return within(history.firstWeights(), projection);
}

TimedWeights weightsAt(const History& history, const Projection& projection, double time_ms) {
  if (projection.fixed) return {time_ms, &*projection.fixed};
  return within(history.weightsAt(time_ms), projection);
}

QString describeSource(const Projection& projection, const WeightSummary& summary) {
  const QString synapses = formatCount(static_cast<int64_t>(projection.synapses), "synapse");
  if (projection.has_only_mean) return "The model’s mean for " + synapses;
  if (summary.sampled == 0) return "The model’s distribution for " + synapses;
  if (summary.sampled >= projection.synapses) return projection.synapses == 1 ? synapses : "All " + synapses;
  return "A sample of " + formatValue(static_cast<double>(summary.sampled)) + " of " + synapses;
}

double scaleFactor(const RunInfo& run, const Projection& projection, std::span<const EditInForce> edits) {
  const PathwayInfo& info = run.projections[projection.index];
  double factor = 1;
  for (const EditInForce& edit : edits) {
    if (edit.verb == "scale" && isNamedBy(run, edit.source, info.source) &&
        isNamedBy(run, edit.target, info.target))
      factor = edit.value;
  }
  return factor;
}

}  // namespace spikehelm::ui::weights
