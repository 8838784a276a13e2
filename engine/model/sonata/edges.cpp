// Turns edge populations into projections with listed synapses.
#include "engine/model/checks.h"
#include "engine/model/sonata/file_limits.h"
#include "engine/model/sonata/reading.h"

namespace spikehelm::sonata {
namespace {

constexpr double kDefaultWeight = 1, kDefaultDelayMs = 1;  // NEST's

// The source or the target of each edge.
class EdgeEnds {
 public:
  EdgeEnds(Reading& reading, const Elements& edges, std::string dataset)
      : group_(edges.group()), dataset_(std::move(dataset)), ids_(group_.ids_for(dataset_, edges.size())) {
    const std::optional<std::string> name = group_.text_attribute(dataset_, "node_population");
    if (!name && reading.nodes.size() > 1)
      group_.refuse(dataset_, "its attribute node_population is missing");
    if (!name) reading.notes.add("edges without a node_population belong to the only one");
    nodes_ = &reading.nodes[name ? reading.find_nodes(*name, group_.place(dataset_)) : 0];
  }

  Neuron operator[](size_t edge) const {
    const std::optional<uint32_t> row = nodes_->row_of(ids_[edge]);
    if (!row) refuse(edge, "does not exist");
    return nodes_->neurons[*row];
  }

  [[noreturn]] void refuse(size_t edge, std::string_view cause) const {
    group_.refuse(dataset_, "row {}: node {} of {} {}", edge, ids_[edge], in_quotes(nodes_->name), cause);
  }

 private:
  const Hdf5Group& group_;
  std::string dataset_;
  std::vector<double> ids_;
  const Nodes* nodes_ = nullptr;
};

void check_parameter_name(const std::string& key, const std::string& place) {
  const std::vector<std::string> known = {"weight", "delay", "receptor_type"};
  if (std::ranges::count(known, key) > 0) return;
  refuse("{}: the synapse parameter {} is not supported; {}", place, in_quotes(key), suggest(key, known));
}

// The weight and delay of each edge.
class EdgeValues {
 public:
  EdgeValues(Reading& reading, Elements& edges)
      : reading_(reading),
        model_(edges.attribute("model_template")),
        function_(edges.attribute("weight_function")),
        file_name_(edges.attribute("dynamics_params")),
        count_(edges.attribute("nsyns")),
        weight_{edges.parameter("weight"), edges.attribute("syn_weight")},
        delay_{edges.parameter("delay"), edges.attribute("delay")},
        receptor_{edges.parameter("receptor_type"), edges.attribute("receptor_type")} {
    if (!weight_.attribute.exists()) weight_.attribute = edges.attribute("weight");
    for (const std::string& key : edges.parameter_names()) check_parameter_name(key, edges.group().place());
  }

  void fill(size_t edge, ListedSynapse& synapse) {
    check_model(edge);
    const File& file = file_of(edge);
    if (receptor_.value(edge, file.receptor).value_or(0) != 0) {
      Checker(receptor_.place(edge, file.receptor, file.path))
          .refuse("a receptor_type other than 0 is not supported");
    }
    const std::optional<double> weight = weight_.value(edge, file.weight),
                                delay = delay_.value(edge, file.delay);
    const double count = count_.number(edge, {0, limits::kMagnitude}).value_or(1);
    synapse.weight = weight.value_or(kDefaultWeight) * count;
    synapse.delay_ms = delay.value_or(kDefaultDelayMs);
    if (!within(synapse.weight, kAnySign)) {
      Checker(weight_.place(edge, file.weight, file.path))
          .weight(count == 1 ? "syn_weight" : "syn_weight times nsyns", synapse.weight);
    }
    if (!is_valid_delay(synapse.delay_ms, reading_.model.dt_ms)) {
      Checker(delay_.place(edge, file.delay, file.path))
          .delay(delay ? "delay" : "the default delay", synapse.delay_ms, reading_.model.dt_ms);
    }
    lacked_weight_ |= !weight;
    lacked_delay_ |= !delay;
    multiplied_ |= count != 1;
  }

  void add_notes(const std::string& population) const {
    Notes& notes = reading_.notes;
    if (lacked_model_)
      notes.list("edges without a model_template are static synapses in", in_quotes(population));
    if (lacked_weight_) notes.list("edges without a syn_weight get 1 in", in_quotes(population));
    if (lacked_delay_) notes.list("edges without a delay get 1 ms in", in_quotes(population));
    if (multiplied_) notes.list("weights are multiplied by nsyns, as BMTK does, in", in_quotes(population));
  }

 private:
  struct File {
    std::string path;
    std::optional<double> weight, delay, receptor;
  };

  // An edge's own value comes before its type's parameter file, and that before the type table.
  struct Sources {
    Attribute parameter, attribute;

    std::optional<double> value(size_t edge, std::optional<double> in_file) const {
      if (parameter.is_own(edge)) return parameter.number(edge);
      return in_file && !attribute.is_own(edge) ? in_file : attribute.number(edge);
    }
    std::string place(size_t edge, std::optional<double> in_file, const std::string& file) const {
      if (parameter.is_own(edge)) return parameter.place(edge);
      return in_file && !attribute.is_own(edge) ? file : attribute.place(edge);
    }
  };

  void check_model(size_t edge) {
    const std::string_view model = model_.text(edge), function = function_.text(edge);
    lacked_model_ |= model.empty();
    if (!model.empty() && model != accepted_model_) {
      if (nest_name(model) != "static_synapse" && nest_name(model) != "static_synapse_hpc") {
        model_.refuse(edge, "the synapse model {} is not supported; use static_synapse", in_quotes(model));
      }
      accepted_model_ = model;
    }
    // This is BMTK's name for syn_weight times nsyns.
    if (function.empty() || function == "default_weight_fnc") return;
    function_.refuse(edge,
                     "the weight_function {} is not supported; store the weights it gives as syn_weight",
                     in_quotes(function));
  }

  const File& file_of(size_t edge) {
    const auto [entry, is_new] = files_.try_emplace(file_name_.text(edge));
    File& file = entry->second;
    if (!is_new || entry->first.empty()) return file;
    const JsonValue json =
        reading_.config.parameters("synaptic_models_dir", std::string(entry->first), file_name_.place(edge));
    file.path = json.file();
    for (const std::string& key : json.keys()) {
      check_parameter_name(key, file.path);
      (key == "weight"  ? file.weight
       : key == "delay" ? file.delay
                        : file.receptor) = json.at(key).number(kAnySign);
    }
    return file;
  }

  Reading& reading_;
  Attribute model_, function_, file_name_, count_;
  Sources weight_, delay_, receptor_;
  std::map<std::string_view, File> files_;
  std::string_view accepted_model_;
  bool lacked_model_ = false, lacked_weight_ = false, lacked_delay_ = false, multiplied_ = false;
};

void add_projections(Reading& reading, const std::string& name, Elements& edges) {
  reading.budget.require(edges.group().place(), edges.size() * sizeof(ListedSynapse));
  const EdgeEnds sources(reading, edges, "source_node_id"), targets(reading, edges, "target_node_id");
  EdgeValues values(reading, edges);
  std::map<std::pair<uint32_t, uint32_t>, std::vector<ListedSynapse>>
      lists;  // by source and target population
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    const Neuron source = sources[edge], target = targets[edge];
    if (!reading.model.populations[target.population].simulated())
      targets.refuse(edge, "is virtual, and takes no input");
    values.fill(edge, lists[{source.population, target.population}].emplace_back(
                          ListedSynapse{source.index, target.index}));
  }
  for (auto& [ends, list] : lists) {
    list.shrink_to_fit();
    reading.model.projections.push_back(
        {.source = ends.first,
         .target = ends.second,
         .rule = Rule::from_file,
         .listed = std::make_shared<const std::vector<ListedSynapse>>(std::move(list))});
  }
  values.add_notes(name);
  edges.note_unused(reading.notes);
}

}  // namespace

void read_edges(Reading& reading) {
  reading.each_population("edge", kEdges, [&](const std::string& name, Elements edges) {
    if (edges.size() > 0) add_projections(reading, name, edges);
  });
}

}  // namespace spikehelm::sonata
