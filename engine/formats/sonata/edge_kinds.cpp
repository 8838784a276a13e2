#include "engine/formats/sonata/edge_kinds.h"

#include <cmath>

#include "engine/formats/common/nest_names.h"
#include "engine/formats/sonata/file_limits.h"
#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

using dynamics::SynapseModel;

constexpr Range kPorts = {0, 1e6};

// `known` has the names that are allowed beside those that every edge may have.
void check_parameter_name(const std::string& key, std::vector<std::string> known, const std::string& place) {
  known.insert(known.begin(), {"weight", "delay", "receptor_type"});
  if (std::ranges::count(known, key) > 0) return;
  refuse("{}: the synapse parameter {} is not supported; {}", place, in_quotes(key),
         key == dynamics::kTauMinus.name ? "it belongs to the target neuron" : suggest(key, known));
}

bool is_synapse_parameter(const std::string& key) {
  return std::ranges::any_of(dynamics::synapse_models(), [&](const SynapseModel* model) {
    return std::ranges::count(model->parameters, key, &dynamics::Parameter::name) > 0;
  });
}

SynapseFile read_file(const JsonValue& json, const SynapseModel& model) {
  SynapseFile file{.path = json.file(), .kind = {&model}};
  for (const std::string& key : json.keys()) {
    check_parameter_name(key, model.parameter_names(), file.path);
    const JsonValue value = json.at(key);
    if (key == "weight" || key == "delay") {
      (key == "weight" ? file.weight : file.delay) = value.number(kAnySign);
    } else if (key == "receptor_type") {
      const double port = value.number(kPorts);
      if (port != std::floor(port)) value.refuse("it is {}, and must be a whole number", port);
      file.kind.receptor = static_cast<uint32_t>(port);
    } else {
      const dynamics::Parameter& parameter = model.parameters[dynamics::place_in(model.parameters, key)];
      if (const double number = value.number(parameter.allowed); number != parameter.default_value)
        file.kind.params[key] = number;
    }
  }
  return file;
}

}  // namespace

EdgeKinds::EdgeKinds(Reading& reading, Elements& edges) : reading_(reading), edges_(edges) {
  const std::string place = edges.group().place();
  for (const std::string& key : edges.parameter_names()) {
    if (is_synapse_parameter(key)) {
      refuse(
          "{}: the synapse parameter {} is not supported for each edge; give it in the dynamics_params file "
          "of an edge type",
          place, in_quotes(key));
    }
    check_parameter_name(key, {}, place);
  }
}

bool EdgeKinds::are_plain() const {
  const auto has_ports = [](const dynamics::NeuronModel* model) { return model->first_receptor.has_value(); };
  return std::ranges::none_of(reading_.neuron_models, has_ports) &&
         !edges_.may_have("model_template", [](std::string_view text) {
           const SynapseModel* model = dynamics::find_synapse_model(nest_name(text));
           return model != nullptr && model != dynamics::default_synapse_model();
         });
}

void EdgeKinds::load() {
  model_ = edges_.attribute("model_template");
  file_name_ = edges_.attribute("dynamics_params");
  receptor_ = edges_.attribute("receptor_type");
  own_receptor_ = edges_.parameter("receptor_type");
  for (auto& [model, known] : by_model_) known.loaded = false;
}

const SynapseModel* EdgeKinds::model_of(size_t edge) {
  const std::string_view name = model_.text(edge);
  lacked_model_ |= name.empty();
  if (name.empty()) return dynamics::default_synapse_model();
  if (name != last_template_) {
    last_model_ = dynamics::find_synapse_model(nest_name(name));
    if (last_model_ == nullptr) model_.refuse(edge, "{}", unsupported_synapse_model(name));
    last_template_ = name;
  }
  return last_model_;
}

// PointNet would ignore such an attribute and NEST's own reader would not, so neither is assumed.
void EdgeKinds::check_attributes(size_t edge, const SynapseModel& model, OfModel& known) {
  if (!std::exchange(known.loaded, true)) {
    known.misplaced.clear();
    for (const std::string& name : model.parameter_names()) {
      if (edges_.has(name)) known.misplaced.push_back(edges_.attribute(name));
    }
  }
  for (const Attribute& attribute : known.misplaced) {
    if (!attribute.number(edge)) continue;
    attribute.refuse(edge,
                     "the parameter {} of {} is not supported {}; give it in the dynamics_params file of the "
                     "edge type",
                     in_quotes(attribute.name()), model.name,
                     attribute.is_own(edge) ? "for each edge" : "as a column");
  }
}

SynapseFile& EdgeKinds::file_of(size_t edge) {
  const SynapseModel& model = *model_of(edge);
  OfModel& known = by_model_[&model];
  if (model.plastic()) check_attributes(edge, model, known);
  const std::string_view name = file_name_.text(edge);
  if (const auto found = known.files.find(name); found != known.files.end()) return found->second;
  SynapseFile& file = known.files[std::string(name)] = {.kind = {&model}};
  if (name.empty()) return file;
  return file = read_file(
             reading_.config.parameters("synaptic_models_dir", std::string(name), file_name_.place(edge)),
             model);
}

// The edge's own value comes before its type's. BMTK takes the port from the file alone, so neither a 0 nor a
// column of the type table hides that.
uint32_t EdgeKinds::receptor_of(size_t edge, const SynapseFile& file,
                                const dynamics::NeuronModel& target) const {
  for (const Attribute* stated : {&own_receptor_, &receptor_}) {
    const double port = stated->number(edge, kPorts).value_or(0);
    if (port == 0 || (!stated->is_own(edge) && file.kind.receptor != 0)) continue;
    if (port != std::floor(port))
      stated->refuse(edge, "receptor_type is {}, and must be a whole number", port);
    if (!target.first_receptor)
      stated->refuse(edge, "receptor_type is {}, but {} has no receptor ports", port, target.name);
    return static_cast<uint32_t>(port);
  }
  if (file.kind.receptor != 0 && !target.first_receptor)
    refuse("{}: receptor_type is {}, but {} has no receptor ports", file.path, file.kind.receptor,
           target.name);
  if (file.kind.receptor < target.first_receptor.value_or(0)) {
    file_name_.refuse(edge, "an edge onto {} needs a receptor_type of {} or more, as in its dynamics_params",
                      target.name, *target.first_receptor);
  }
  return file.kind.receptor;
}

uint32_t EdgeKinds::kind_of(size_t edge, SynapseFile& file, const dynamics::NeuronModel& target) {
  const uint32_t receptor = receptor_of(edge, file, target);
  if (const auto found = file.places.find(receptor); found != file.places.end()) return found->second;
  const EdgeKind kind{file.kind.synapse, file.kind.params, receptor};
  std::vector<EdgeKind>& kinds = reading_.edge_kinds;
  const size_t place = std::ranges::find(kinds, kind) - kinds.begin();
  if (place == kEdgeKinds) {
    file_name_.refuse(edge, "the edges have more than {} combinations of synapse model, parameters and port",
                      format_count(kEdgeKinds));
  }
  if (place == kinds.size()) kinds.push_back(kind);
  return file.places[receptor] = place;
}

}  // namespace spikehelm::sonata
