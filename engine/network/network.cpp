#include "engine/network/network.h"

#include <algorithm>
#include <map>

#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/model/ports.h"
#include "engine/model/sheet.h"
#include "engine/model/synapse_list.h"
#include "engine/model/validate.h"
#include "engine/network/parrots.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

// The position of the table for `key`, which is made if it is new.
template <class Key, class Table, class Make>
uint32_t intern(std::map<Key, uint32_t>& known, std::vector<Table>& tables, const Key& key, Make make) {
  const auto [entry, is_new] = known.try_emplace(key, tables.size());
  if (is_new) tables.push_back(make());
  return entry->second;
}

}  // namespace

Step merged_channel_memory(const Population& population, double dt_ms) {
  constexpr double kTimeConstants = 20;
  if (population.neuron->first_receptor || channels_in_use(population) == population.neuron->channels)
    return 0;
  const dynamics::Parameter& tau = *population.neuron->find(dynamics::Role::merges_channels);
  return to_steps(kTimeConstants * value_range(value_of(population, tau)).high, dt_ms);
}

Network::Network(Model model, uint64_t seed, const kernel::Kernels& kernels, uint32_t largest_tile)
    : model_(with_space_settled(std::move(model))),
      seed_(seed),
      kernels_(&kernels),
      tiles_(model_, largest_tile),
      whole_tiles_(model_),
      grid_(model_.dt_ms),
      space_(std::make_shared<const Space>(model_, tiles_, seed)),
      precision_(choose_precision(model_, space_.get())),
      edits_(model_.populations.size()) {
  describe_populations();
  describe_projections();
  for (uint32_t p = 0; p < populations_.size(); ++p) {
    const Population& population = model_.populations[p];
    populations_[p].channels = channels_without_edits(p);
    if (populations_[p].channels == population.neuron->channels) continue;
    channel_memory_ = std::clamp<Step>(merged_channel_memory(population, model_.dt_ms), channel_memory_,
                                       kLongestChannelMemory);
  }
}

// Parting a merged channel takes the weights of the past, which a plastic synapse does not keep.
uint32_t Network::channels_without_edits(uint32_t p) const {
  const Population& population = model_.populations[p];
  const bool merges =
      populations_[p].plastic_incoming.empty() || !population.neuron->has(dynamics::Role::merges_channels);
  return merges ? channels_in_use(population) : population.neuron->channels;
}

void Network::check(uint32_t population, const PopulationEdits& edits) const {
  validate(edited_population(model_.populations[population], edits), model_.dt_ms);
  check_parrot_drive(model_.populations[population], edits, model_.dt_ms);
  edit_precision(model_, precision_, population, populations_[population].incoming, edits);
}

bool Network::changes_state(uint32_t population, const PopulationEdits& edits) const {
  const PopulationEdits& present = edits_[population];
  if (edits.splits_channels != present.splits_channels) return true;
  if (edits.parameters == present.parameters && edits.drive_factor == present.drive_factor &&
      edits.weight_factors == present.weight_factors)
    return false;
  const auto value = [](const PopulationEdits& in, std::string_view name) {
    const auto found = in.parameters.find(name);
    return found == in.parameters.end() ? std::nullopt : std::optional(found->second);
  };
  for (const dynamics::Variable& variable : model_.populations[population].neuron->variables) {
    if (value(edits, variable.relative_to) != value(present, variable.relative_to)) return true;
  }
  const PopulationFacts& facts = populations_[population];
  return edit_precision(model_, precision_, population, facts.incoming, edits).precision.doubles !=
         facts.precision.doubles;
}

void Network::edit(const Edits& edits) {
  for (uint32_t p = 0; p < edits.size(); ++p) {
    if (edits[p] == edits_[p]) continue;
    edits_[p] = edits[p];
    const Population& population = model_.populations[p];
    PopulationFacts& facts = populations_[p];
    EditedPrecision chosen = edit_precision(model_, precision_, p, facts.incoming, edits[p]);
    facts.precision = chosen.precision;
    facts.factors = std::move(chosen.factors);
    facts.channels = edits[p].splits_channels ? population.neuron->channels : channels_without_edits(p);
    facts.drives = make_drives(p, edited_population(population, edits[p]));
  }
}

bool Network::is_wired_like(const Network& other) const {
  const auto has_same_sums = [](const PopulationFacts& a, const PopulationFacts& b) {
    return a.channels == b.channels && a.precision.weight_unit == b.precision.weight_unit &&
           a.precision.wide_unit == b.precision.wide_unit;
  };
  const auto has_same_units = [](const PopulationPrecision& a, const PopulationPrecision& b) {
    return a.weight_unit == b.weight_unit && a.wide_unit == b.wide_unit;
  };
  const auto is_drawn_anew = [&](const Projection& each) { return follows_run_seed(model_, each); };
  return std::ranges::equal(model_.populations, other.model_.populations, {}, &Population::neuron,
                            &Population::neuron) &&
         std::ranges::equal(populations_, other.populations_, has_same_sums) &&
         std::ranges::equal(precision_.populations, other.precision_.populations, has_same_units) &&
         model_.projections == other.model_.projections && precision_.wide == other.precision_.wide &&
         (seed_ == other.seed_ || std::ranges::none_of(model_.projections, is_drawn_anew));
}

void Network::take_over(Network other) {
  other.weight_tables_ = std::move(weight_tables_);
  other.delay_tables_ = std::move(delay_tables_);
  *this = std::move(other);
}

uint64_t Network::draw_key(uint32_t projection, Purpose purpose) const {
  const std::optional<uint64_t>& own = model_.projections[projection].seed;
  return own ? key_for(*own, purpose, limits::kProjections) : key_for(seed_, purpose, projection);
}

uint32_t Network::tile_in_draws(uint32_t projection, uint32_t whole_tile) const {
  if (!model_.projections[projection].seed) return whole_tile;
  return whole_tile - whole_tiles_.of_population(whole_tiles_[whole_tile].population).begin;
}

// An edited drive keeps its key, so that it draws the same numbers as the model's.
std::vector<DriveInput> Network::make_drives(uint32_t p, const Population& population) const {
  std::vector<DriveInput> drives;
  for (size_t d = 0; d < population.poisson.size(); ++d) {
    PoissonDrive drive = population.poisson[d];
    if (population.neuron->counts_spikes) drive.weight = 1;
    drives.emplace_back(key_for(seed_, Purpose::drive, p, d), drive, model_.dt_ms,
                        spikehelm::delay_steps(drive.delay_ms, model_.dt_ms, population.neuron->input_lag),
                        port_channel(population, drive.receptor));
  }
  return drives;
}

void Network::describe_populations() {
  std::map<std::string, uint32_t> known_areas;
  uint64_t neurons = 0;
  uint32_t recorded = 0;
  for (uint32_t p = 0; p < model_.populations.size(); ++p) {
    const Population& population = model_.populations[p];
    PopulationFacts& facts = populations_.emplace_back();
    facts.per_neuron = has_varied_parameters(population);
    facts.precision = precision_.populations[p];
    facts.area = intern(known_areas, areas_, population.area(), [&] { return population.area(); });
    facts.first_neuron = neurons;
    facts.first_recorded = std::exchange(recorded, recorded + population.recorded_neurons.size());
    if (population.simulated()) neurons += population.size;
    facts.drives = make_drives(p, population);
  }
}

void Network::describe_projections() {
  std::map<std::tuple<SynapseValue, double, double, bool>, uint32_t> known_weights;
  std::map<std::pair<SynapseValue, uint32_t>, uint32_t> known_delays;
  for (uint32_t p = 0; p < model_.projections.size(); ++p) {
    const Projection& projection = model_.projections[p];
    const Population& source = model_.populations[projection.source];
    const Population& target = model_.populations[projection.target];
    ProjectionFacts& facts = projections_.emplace_back();
    facts.synapses = projection.rule == Rule::pairwise_bernoulli
                         ? projection.probability * source.size * target.size
                         : static_cast<double>(synapse_count(model_, projection));
    if (const Space::Expected* expected = space_->expected(p)) facts.synapses = expected->synapses;
    if (facts.synapses == 0) continue;
    facts.wide = precision_.wide[p];
    populations_[projection.source].outgoing.push_back(p);
    PopulationFacts& receiver = populations_[projection.target];
    receiver.incoming.push_back(p);
    (projection.synapse->plastic() ? receiver.plastic_incoming : receiver.static_incoming).push_back(p);

    const uint32_t lag = target.neuron->input_lag;
    uint32_t shortest_delay = 0;
    if (projection.is_listed()) {
      const auto [shortest, longest] = delay_range(projection);
      shortest_delay = delay_steps(p, shortest);
      facts.longest_delay = delay_steps(p, longest);
    } else {
      const double unit = weight_unit(p);
      const Projection ones;
      const Projection& weighed = carries_counts(model_, projection) ? ones : projection;
      facts.weights =
          intern(known_weights, weight_tables_, {weighed.weight, weighed.weight_scale, unit, facts.wide},
                 [&] { return make_weight_table(weighed, unit, facts.wide); });
      facts.delays = intern(known_delays, delay_tables_, {projection.delay_ms, lag},
                            [&] { return make_delay_table(projection.delay_ms, model_.dt_ms, lag); });
      shortest_delay = delay_tables_[facts.delays].steps.front();
      facts.longest_delay = delay_tables_[facts.delays].steps.back();
    }
    window_ = std::min(window_, shortest_delay);
    longest_delay_ = std::max(longest_delay_, facts.longest_delay);
  }
}

uint32_t Network::neuron_at(uint32_t population, uint32_t place) const {
  const SheetLayout* layout = space_->layout(population);
  return layout != nullptr ? layout->neurons[place] : place;
}

uint32_t Network::place_of(uint32_t population, uint32_t neuron) const {
  const SheetLayout* layout = space_->layout(population);
  return layout != nullptr ? layout->places[neuron] : neuron;
}

const std::vector<InputSpike>& Network::input_spikes(uint32_t population) const {
  return space_->layout(population) != nullptr ? space_->input_spikes(population)
                                               : model_.populations[population].input_spikes;
}

double Network::weight_unit(uint32_t projection) const {
  const PopulationPrecision& target = precision_.populations[model_.projections[projection].target];
  return projections_[projection].wide ? target.wide_unit : target.weight_unit;
}

int32_t Network::encode_weight(uint32_t projection, double weight) const {
  if (carries_counts(model_, model_.projections[projection])) weight = 1;
  return spikehelm::encode_weight(weight, weight_unit(projection), projections_[projection].wide);
}

uint32_t Network::delay_steps(uint32_t projection, double delay_ms) const {
  const Population& target = model_.populations[model_.projections[projection].target];
  return spikehelm::delay_steps(delay_ms, model_.dt_ms, target.neuron->input_lag);
}

double Network::mean_row_length(uint32_t projection, uint32_t tile) const {
  const Projection& joined = model_.projections[projection];
  if (const Space::Expected* expected = space_->expected(projection);
      expected != nullptr && expected->synapses > 0) {
    return expected->tile_synapses[tile - tiles_.of_population(joined.target).begin] /
           model_.populations[joined.source].size;
  }
  const double pairs = 1.0 * model_.populations[joined.source].size * model_.populations[joined.target].size;
  return projections_[projection].synapses * tiles_[tile].size / pairs;
}

bool follows_run_seed(const Model& model, const Projection& projection) {
  const auto is_placed_at_random = [&](uint32_t p) {
    return model.populations[p].sheet && model.populations[p].sheet->kind == Sheet::Kind::random;
  };
  if (is_placed_at_random(projection.source) || is_placed_at_random(projection.target)) return true;
  if (projection.seed || projection.rule == Rule::from_file) return false;
  return (projection.rule != Rule::all_to_all && projection.rule != Rule::one_to_one) ||
         std::holds_alternative<Distribution>(projection.weight) ||
         std::holds_alternative<Distribution>(projection.delay_ms);
}

std::string note_on_stored_projections(const Model& model) {
  const auto stored = std::ranges::count_if(
      model.projections, [](const Projection& p) { return !drawn_by_source(p) || p.synapse->plastic(); });
  if (stored == 0) return "";
  const bool spatial =
      std::ranges::any_of(model.projections, [](const Projection& p) { return p.spatial != nullptr; });
  return fmt::format("{} of {} projections {}{}have a fixed in-degree or a list, and stay stored", stored,
                     model.projections.size(), has_plastic_synapses(model) ? "are plastic or " : "",
                     spatial ? "are spatial or " : "");
}

}  // namespace spikehelm
