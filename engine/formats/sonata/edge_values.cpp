#include "engine/formats/sonata/edge_values.h"

#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

constexpr double kDefaultDelayMs = 1;  // NEST's

// BMTK's names for syn_weight times nsyns.
constexpr std::array<std::string_view, 4> kPlainWeightFunctions = {"", "default_weight_fnc", "set_syn_weight",
                                                                   "wmax"};

// If the edges lack the attribute `name`, an unused one that has `word` in it or is spelled nearly alike.
std::string find_misnamed(const Elements& edges, const std::string& name, std::string_view word) {
  if (edges.has(name)) return "";
  for (const std::string& unused : edges.unused()) {
    if (to_lower(unused).find(word) != std::string::npos || suggest(unused, {&name, 1}).ends_with('?'))
      return unused;
  }
  return "";
}

bool is_true(const Attribute& attribute, size_t edge) {
  if (!attribute.is_text(edge)) return attribute.number(edge) != 0;
  const std::string_view text = attribute.text(edge);
  return !text.empty() && (to_lower(text) == "true" || parse_number(text).value_or(0) != 0);
}

}  // namespace

EdgeValues::EdgeValues(Reading& reading, Elements& edges)
    : reading_(reading), edges_(edges), kinds_(reading, edges) {}

void EdgeValues::load() {
  kinds_.load();
  function_ = edges_.attribute("weight_function");
  count_ = edges_.attribute("nsyns");
  gap_junction_ = edges_.attribute("is_gap_junction");
  const char* weight_name = edges_.has("weight") && !edges_.has("syn_weight") ? "weight" : "syn_weight";
  weight_ = {edges_.attribute(weight_name), edges_.parameter("weight")};
  delay_ = {edges_.attribute("delay"), edges_.parameter("delay")};
  weight_.misnamed = find_misnamed(edges_, weight_name, "weight");
  delay_.misnamed = find_misnamed(edges_, "delay", "delay");
}

// The attribute, the edge's own or its type's, comes before any dynamics_params.
std::optional<double> EdgeValues::value(const ValueSources& sources, size_t edge,
                                        std::optional<double> in_file) {
  const auto& [attribute, parameter, misnamed] = sources;
  const std::optional<double> stated = attribute.number(edge);
  if (!stated && !misnamed.empty()) {
    attribute.refuse(edge, "there is no {0}, but there is {1}; if that is the {0}, give it this name",
                     attribute.name(), in_quotes(misnamed));
  }
  const std::optional<double> in_parameters = parameter.is_own(edge) ? parameter.number(edge) : in_file;
  if (stated && in_parameters && *stated != *in_parameters)
    overrode_parameter_ |= parameter.is_own(edge) || !attribute.is_own(edge);
  return stated ? stated : in_parameters;
}

std::string EdgeValues::place(const ValueSources& sources, size_t edge, std::optional<double> in_file,
                              const SynapseFile& file) {
  if (sources.attribute.number(edge)) return sources.attribute.place(edge);
  if (sources.parameter.is_own(edge)) return sources.parameter.place(edge);
  return in_file ? file.path : sources.attribute.place(edge);
}

uint32_t EdgeValues::fill(size_t edge, const dynamics::NeuronModel& target, ListedSynapse& synapse) {
  check_function(edge);
  SynapseFile& file = kinds_.file_of(edge);
  const uint32_t kind = kinds_.kind_of(edge, file, target);

  const std::optional<double> weight = value(weight_, edge, file.weight),
                              delay = value(delay_, edge, file.delay);
  if (!weight)
    weight_.attribute.refuse(edge, "there is no syn_weight, in the type table or in the edge's group");
  const double count = count_.number(edge, {0, limits::kMagnitude}).value_or(1);
  synapse.weight = *weight * count;
  synapse.delay_ms = delay.value_or(kDefaultDelayMs);
  if (!within(synapse.weight, kAnySign)) {
    Checker(place(weight_, edge, file.weight, file))
        .weight(count == 1 ? "syn_weight" : "syn_weight times nsyns", synapse.weight);
  }
  if (!is_valid_delay(synapse.delay_ms, reading_.model.dt_ms)) {
    Checker(place(delay_, edge, file.delay, file))
        .delay(delay ? "delay" : "the default delay", synapse.delay_ms, reading_.model.dt_ms);
  }
  lacked_delay_ |= !delay;
  multiplied_ |= count != 1;
  return kind;
}

void EdgeValues::finish(const std::string& population) {
  Notes& notes = reading_.notes;
  if (kinds_.lacked_model())
    notes.list("edges without a model_template are static synapses in", in_quotes(population));
  if (lacked_delay_) notes.list("edges without a delay get 1 ms in", in_quotes(population));
  if (multiplied_) notes.list("weights are multiplied by nsyns, as BMTK does, in", in_quotes(population));
  if (overrode_parameter_)
    reading_.add_correction("An edge's syn_weight and delay now come before those in its dynamics_params.");
}

void EdgeValues::check_function(size_t edge) const {
  const std::string_view function = function_.text(edge);
  if (is_true(gap_junction_, edge)) gap_junction_.refuse(edge, "gap junctions are not supported");
  if (std::ranges::count(kPlainWeightFunctions, function) > 0) return;
  function_.refuse(edge, "the weight_function {} is not supported; store the weights it gives as syn_weight",
                   in_quotes(function));
}

}  // namespace spikehelm::sonata
