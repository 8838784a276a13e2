#include "engine/network/plastic_block.h"

#include <cmath>
#include <map>

#include "engine/base/aligned.h"
#include "engine/base/huge_pages.h"
#include "engine/dynamics/synapse_step.h"
#include "engine/model/distribution.h"
#include "engine/model/plasticity.h"
#include "engine/network/neurons.h"
#include "engine/network/plain_rows.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

constexpr uint32_t kNoSource = ~0U;

// Zeros lie past the end, so that a whole vector of lanes can be read from any synapse on.
template <class T>
void make_padded(std::vector<T>& values, size_t size) {
  values.reserve(size + kernel::kBatchLanes);
  prefer_huge_pages(values.data(), bytes_of(values));
  values.resize(size + kernel::kBatchLanes);
  values.resize(size);
}

std::string describe(const Network& network, uint32_t p) {
  const Model& model = network.model();
  return fmt::format("projection {} from {} to {}", p + 1,
                     in_quotes(model.populations[model.projections[p].source].name),
                     in_quotes(model.populations[model.projections[p].target].name));
}

// The steps after which the trace of a source's spike is certainly zero.
int64_t horizon_steps(const PlasticRule& rule) {
  return static_cast<int64_t>(std::min(1.01 * dynamics::kTraceHorizon / rule.coefficients[0] + 1, 0x1p60));
}

// The different delays that so many synapses are expected to have.
double distinct_delays(const Network& network, uint32_t p, double synapses) {
  const Projection& projection = network.model().projections[p];
  double choices = network.projection(p).longest_delay;
  if (projection.is_listed()) {
    choices += 1.0 - network.delay_steps(p, delay_range(projection).low);
  } else {
    choices = network.delays(network.projection(p).delays).spread();
  }
  return choices * -std::expm1(-synapses / choices);
}

}  // namespace

PlasticRule make_plastic_rule(const Network& network, uint32_t p) {
  const Projection& projection = network.model().projections[p];
  const dynamics::SynapseModel& model = *projection.synapse;
  const dynamics::NeuronModel& target = *network.model().populations[projection.target].neuron;
  const Range reach = reachable_weights(projection);
  const double factor = network.population(projection.target).factor(projection.source, true);
  return {place_in_registry(&model),
          model.prepare(synapse_parameters(projection), network.model().dt_ms),
          static_cast<uint32_t>(model.variables.size()),
          target.input_lag,
          model.learns,
          target.counts_spikes,
          static_cast<float>(factor / network.weight_unit(p)),
          static_cast<float>(std::max(-reach.low, reach.high)),
          reach.low < 0};
}

std::string explain_runaway_weight(const Network& network, uint32_t p) {
  return fmt::format(
      "{}: a weight has run away beyond {:g}, which is more than the sums can hold; "
      "give its {} more depression or less potentiation",
      describe(network, p), make_plastic_rule(network, p).largest,
      network.model().projections[p].synapse->name);
}

PlasticBlock::PlasticBlock(const Network& network, uint32_t p, uint32_t of_tile,
                           std::vector<ListedSynapse> listed, const std::stop_token& stop)
    : projection(p),
      tile(of_tile),
      longest_delay(network.projection(p).longest_delay),
      history(network.tiles()[of_tile].size) {
  take_edits(network);
  const Projection& joined = network.model().projections[p];
  const Range allowed = reachable_weights(joined);  // drawn weights are rounded, perhaps past a bound
  uint32_t count = 0;
  for_each_plain_row(
      network, p, tile, std::move(listed), stop,
      [&](uint64_t synapses) {
        if (synapses >= kNoSource)
          refuse("{}: one tile would have {} plastic synapses, and can hold {}", describe(network, p),
                 synapses, kNoSource - 1);
        make_padded(targets, synapses);
        make_padded(weights, synapses);
      },
      [&](uint32_t source, std::span<const PlainSynapse> row) {
        for (uint32_t delay = 0; const PlainSynapse& synapse : row) {
          if (std::exchange(delay, synapse.delay) != synapse.delay) rows.push_back({source, delay, count});
          targets[count] = static_cast<uint16_t>(synapse.target);
          weights[count++] = static_cast<float>(std::clamp(synapse.weight, allowed.low, allowed.high));
        }
      });

  last_steps.assign(rows.size(), dynamics::kNoSpikeYet);
  const dynamics::SynapseParameters parameters = synapse_parameters(joined);
  variables.resize(rows.size() * rule.variables);
  for (uint32_t v = 0; v < rule.variables; ++v) {
    const auto start = static_cast<float>(parameters[joined.synapse->variables[v].name]);
    for (size_t row = 0; row < rows.size(); ++row) variables[row * rule.variables + v] = start;
  }
  rows.push_back({kNoSource, 0, count});
  rows.shrink_to_fit();

  const uint64_t last_source = network.model().populations[joined.source].size - 1;
  while (source_shift < 31 && last_source >> source_shift > 2 * rows.size()) ++source_shift;
  first_rows.resize((last_source >> source_shift) + 1);
  for (uint32_t part = 0, row = 0; part < first_rows.size(); first_rows[part++] = row) {
    while (rows[row].source >> source_shift < part) ++row;
  }
}

void PlasticBlock::take_edits(const Network& network) {
  rule = make_plastic_rule(network, projection);
  if (rule.learns)
    history.set_trace_rates(values_in(network, tile, dynamics::kTauMinus.name), network.model().dt_ms);
}

// A spike is needed while an event in flight may look back to it, while it is the last one before that time,
// and while it lies within the horizon of a source that has not fired since.
std::vector<TargetSpike> PlasticBlock::needed_spikes(Step now) const {
  std::vector<TargetSpike> spikes = history.spikes();
  if (spikes.empty()) return spikes;
  const int64_t horizon = horizon_steps(rule),
                recent = static_cast<int64_t>(now) - 2 * int64_t{longest_delay};
  std::map<int64_t, int64_t>
      periods;  // of the horizon's length, with the first step that a row looks back to
  for (size_t row = 0; row < last_steps.size(); ++row) {
    if (variables[row * rule.variables] == 0) continue;
    const int64_t since = last_steps[row] - rows[row].delay + rule.input_lag;
    int64_t& first = periods.try_emplace(std::max<int64_t>(since, 0) / horizon, since).first->second;
    first = std::min(first, since);
  }
  std::vector<bool> has_older(history.neurons().size());
  std::vector<TargetSpike> needed;
  for (auto spike = spikes.rbegin(); spike != spikes.rend(); ++spike) {
    const int64_t period = spike->step / horizon;
    const auto own = periods.find(period);
    if (spike->step > recent || !has_older[spike->neuron] ||
        (own != periods.end() && spike->step > own->second) || periods.contains(period - 1))
      needed.push_back(*spike);
    if (spike->step <= recent) has_older[spike->neuron] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

// Pruning looks at every row and neuron, so it waits until the history has grown by a share of those.
void PlasticBlock::prune(Step now) {
  if (history.entries().size() < 2 * pruned_size_ + history.neurons().size() + rows.size() / 8 + 64) return;
  history.assign(needed_spikes(now));
  pruned_size_ = history.entries().size();
}

PlasticState PlasticBlock::state(Step now) const {
  PlasticState state{projection, rule.learns ? weights : std::vector<float>(), last_steps, variables,
                     needed_spikes(now)};
  std::ranges::stable_sort(state.spikes, {},
                           [](const TargetSpike& spike) { return std::pair(spike.step, spike.neuron); });
  return state;
}

void PlasticBlock::restore(PlasticState state) {
  const auto is_foreign = [&](const TargetSpike& spike) {
    return spike.neuron >= history.neurons().size() || spike.step < 0;
  };
  if (state.projection != projection || state.weights.size() != (rule.learns ? weights.size() : 0) ||
      state.last_steps.size() != last_steps.size() || state.variables.size() != variables.size() ||
      std::ranges::any_of(state.spikes, is_foreign))
    refuse("the saved synapses of projection {} into tile {} do not fit the model", projection + 1, tile);
  std::ranges::copy(state.weights, weights.begin());
  std::ranges::copy(state.last_steps, last_steps.begin());
  std::ranges::copy(state.variables, variables.begin());
  history.assign(state.spikes);
  pruned_size_ = history.entries().size();
}

Bytes PlasticBlock::bytes() const {
  return {.synapses = bytes_of(targets) + bytes_of(weights) + bytes_of(last_steps) + bytes_of(variables),
          .index = sizeof *this + bytes_of(rows) + bytes_of(first_rows),
          .buffers = history.bytes()};
}

PlasticForecast predict_block(const Network& network, uint32_t p, uint32_t tile) {
  const Model& model = network.model();
  const Projection& projection = model.projections[p];
  const PlasticRule rule = make_plastic_rule(network, p);
  const double sources = model.populations[projection.source].size, targets = network.tiles()[tile].size;
  const double synapses = sources * network.mean_row_length(p, tile),
               likely = likely_sources(network, p, tile);
  PlasticForecast forecast{synapses, likely * distinct_delays(network, p, synapses / likely)};
  if (rule.learns) {
    const double steps = std::min(2 * static_cast<double>(horizon_steps(rule)), 1e5) +
                         2.0 * network.projection(p).longest_delay;
    forecast.spikes =
        targets * (1 + steps * model.populations[projection.target].expected_rate_hz * model.dt_ms / 1000);
  }
  const double of_rows =
      forecast.rows * static_cast<double>(sizeof(int64_t) + rule.variables * sizeof(float));
  const auto whole = [](double bytes) { return static_cast<uint64_t>(bytes); };
  forecast.held = {
      .synapses = whole(forecast.synapses * (sizeof(uint16_t) + sizeof(float)) + of_rows),
      .index = whole(sizeof(PlasticBlock) + forecast.rows * sizeof(PlasticRow) +
                     std::min(sources, 1.5 * forecast.rows) * sizeof(uint32_t)),
      .buffers = whole(2 * forecast.spikes * (sizeof(SpikeHistory::Entry) + sizeof(dynamics::SpikeLink)) +
                       targets * sizeof(SpikeHistory::Neuron))};
  forecast.saved_bytes = whole((rule.learns ? forecast.synapses * sizeof(float) : 0) + of_rows +
                               forecast.spikes * sizeof(TargetSpike));
  return forecast;
}

uint64_t predict_plastic_state(const Network& network, uint32_t tile) {
  uint64_t bytes = 0;
  for (const uint32_t p : network.population(network.tiles()[tile].population).plastic_incoming)
    bytes += predict_block(network, p, tile).saved_bytes;
  return bytes;
}

}  // namespace spikehelm
