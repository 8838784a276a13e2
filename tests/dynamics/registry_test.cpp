// Holds for every model in the registry, so a new one is tested without a change here.
#include <QTest>
#include <set>

#include "engine/backends/backend_choice.h"
#include "engine/formats/load.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/kernel/time_steps.h"
#include "engine/model/parameter_lists.h"
#include "engine/model/parameters.h"
#include "engine/model/validate.h"
#include "tests/model/refusal.h"
#include "tests/support/models.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;
using dynamics::NeuronModel;
using dynamics::Parameter;
using dynamics::Role;

namespace {

std::vector<const NeuronModel*> simulated_models() {
  std::vector<const NeuronModel*> models;
  std::ranges::copy_if(dynamics::neuron_models(), std::back_inserter(models), &NeuronModel::simulated);
  return models;
}

Model read(const std::string& toml) {
  const QTemporaryDir folder;
  return load_model({save(folder.filePath("m.toml"), toml.c_str()).toStdString()});
}

std::string one_population(const NeuronModel* neuron, std::string_view rest = "") {
  return fmt::format("[[population]]\nname = 'A'\nsize = 2\nneuron = '{}'\n{}", neuron->name, rest);
}

bool is_of_list(const Parameter& parameter) {
  return parameter.role == Role::list_length || !parameter.list.empty();
}

std::string describe_list(const Parameter& list) {
  std::vector<std::string> values;
  for (const Parameter& entry : entries_of(list).first(static_cast<size_t>(list.default_value)))
    values.push_back(fmt::format("{}", entry.default_value));
  return fmt::format("| `{}` | {} | `[{}]` | {} |", list.name, list.unit, join(values),
                     entries_of(list).size());
}

// A recurrent population with every kind of input. With `varied`, each neuron has parameters of its own.
Model driven_network(const NeuronModel* neuron, double dt_ms, bool varied) {
  const double weight = neuron->weight_unit == "pA" ? 20 : 0.2;
  Population cells{"cells", 75, neuron};
  cells.poisson = {{9000, weight, 1}, {2000, -weight, 1}};
  for (PoissonDrive& drive : cells.poisson) drive.receptor = neuron->first_receptor;
  if (!neuron->counts_spikes) {
    cells.currents = {{900, 1, 1000}, {300, 5, 10, {1, 74}}};
    cells.recorded_neurons = {0, 74};
  }
  for (const Parameter& parameter : neuron->parameters) {
    const double spread = std::abs(parameter.default_value) / 100;
    const Range range{std::max(parameter.default_value - spread, parameter.allowed.low),
                      std::min(parameter.default_value + spread, parameter.allowed.high)};
    if (varied && range.low < range.high && parameter.role != Role::flag &&
        has_single_value(cells, parameter)) {
      cells.params.emplace(parameter.name,
                           Distribution{Distribution::Kind::uniform, 0, 1, range.low, range.high});
    }
  }
  Model model{
      .dt_ms = dt_ms, .populations = {cells}, .projections = {projection(0, 0, Rule::fixed_indegree, 9)}};
  model.projections[0].weight = normal(0, weight);
  if (neuron->first_receptor) model.projections[0].receptor = 1;  // parrots would multiply spikes on port 0
  validate(model);
  return model;
}

struct Activity {
  std::multiset<std::tuple<Step, uint32_t, uint32_t>> spikes;
  std::set<std::tuple<Step, uint32_t, float>> potentials;

  bool operator==(const Activity&) const = default;
};

// Runs for 30 ms, with the first half on one back end and the second on another, which takes over the state.
Activity simulate(const Network& network, BackendKind first, BackendKind second) {
  Share share{.placement = Placement(network.tiles().size())};
  share.tiles = tiles_owned(share.placement, 0);
  share.costs.resize(share.tiles.size(), 1);
  const Stimuli stimuli(network);
  Activity activity;
  std::vector<std::string> notes;
  std::vector<Spike> spikes;
  std::map<uint32_t, TileState> states;
  Step now = 0;
  for (const BackendKind kind : {first, second}) {
    const std::unique_ptr<Backend> backend = make_backend(network, {kind}, notes);
    backend->install(backend->prepare(share, {}), states, spikes, now);
    for (const Step end = now + to_steps(15, network.model().dt_ms); now < end; now += 50)
      backend->advance(now, 50, stimuli, spikes);
    for (const Potential& each : backend->take_work().potentials)
      activity.potentials.emplace(each.step, each.column, each.mv);
    for (const uint32_t tile : share.tiles) states[tile] = backend->state_of(tile);
  }
  for (const Spike spike : spikes) activity.spikes.emplace(spike.step(now), spike.tile(), spike.index());
  return activity;
}

}  // namespace

class RegistryTest : public QObject {
  Q_OBJECT

 private slots:
  void each_schema_is_consistent() {
    for (const NeuronModel* neuron : simulated_models()) {
      QCOMPARE(dynamics::find_neuron_model(to_lower(neuron->name)), neuron);
      std::set<std::string> names;  // model files ignore letter case
      for (const Parameter& parameter : neuron->parameters) {
        QVERIFY(names.insert(to_lower(parameter.name)).second);
        QVERIFY(parameter.default_value >= parameter.allowed.low);
        QVERIFY(parameter.default_value <= parameter.allowed.high);
      }
      for (const dynamics::Variable& variable : neuron->variables)
        QVERIFY(variable.relative_to.empty() || neuron->find(variable.relative_to) != nullptr);
      QCOMPARE(refusal([&] { read(one_population(neuron)); }), "accepted");
    }
  }

  void the_manual_lists_each_parameter_with_its_unit_and_default() {
    const QString manual = contents(source_path("docs/neurons.md").c_str());
    for (const NeuronModel* neuron : simulated_models()) {
      std::string names = "| Parameter |", units = "| Unit |", defaults = "| Default |";
      for (const Parameter& parameter : neuron->parameters) {
        if (parameter.role == Role::list_length) {
          const std::string row = describe_list(parameter);
          QVERIFY2(manual.contains(row.c_str()), row.c_str());
        }
        if (is_of_list(parameter)) continue;
        names += fmt::format(" `{}` |", parameter.name);
        units += fmt::format(" {} |", parameter.unit);
        defaults += fmt::format(" {} |", parameter.default_value);
      }
      const QString table = manual.section(names.c_str(), 1).section('\n', 2, 3);
      QVERIFY2(table.toStdString() == fmt::format("{}\n{}", units, defaults),
               fmt::format("docs/neurons.md needs the rows\n{}\n{}\n{}", names, units, defaults).c_str());
      QVERIFY2(manual.contains(fmt::format("`{}`", neuron->name).c_str()), name_of(neuron).c_str());
    }
  }

  void unknown_parameters_and_values_out_of_range_are_refused_by_name() {
    for (const NeuronModel* neuron : simulated_models()) {
      VERIFY_CONTAINS(refusal([&] { read(one_population(neuron, "params.wingspan = 1")); }),
                      "line 5: unknown key 'wingspan'");
      VERIFY_CONTAINS(refusal([&] {
                        validate({.populations = {{"A", 2, neuron, {{"wingspan", 1.0}}}}});
                      }),
                      (name_of(neuron) + " has no wingspan").c_str());
      for (const Parameter& parameter : neuron->parameters) {
        if (is_of_list(parameter)) continue;  // the test `ports` has those
        const std::string line = fmt::format("params.{} = {}", parameter.name, parameter.allowed.low - 1);
        const std::string cause = parameter.role == Role::ignored
                                      ? fmt::format("line 5: {} has no {}", neuron->name, parameter.name)
                                      : fmt::format("line 5: population 'A': {} is ", parameter.name);
        VERIFY_CONTAINS(refusal([&] { read(one_population(neuron, line)); }), cause.c_str());
      }
    }
  }

  void a_written_model_reads_back_with_the_same_parameters() {
    for (const NeuronModel* neuron : simulated_models()) {
      const Model model = driven_network(neuron, 0.1, true);
      const Population again = read(write_toml_model(model, {}).toml).populations.at(0);
      QCOMPARE(again.neuron, neuron);
      for (const Parameter& parameter : neuron->parameters) {
        if (parameter.role != Role::ignored)
          QVERIFY(value_of(again, parameter) == value_of(model.populations[0], parameter));
      }
    }
  }

  void a_projection_takes_its_defaults_from_its_synapse() {
    for (const dynamics::SynapseModel* synapse : dynamics::synapse_models()) {
      const std::string section =
          fmt::format("[[projection]]\nsource = 'A'\ntarget = 'A'\nsynapse = '{}'", synapse->name);
      const Model model = read(one_population(dynamics::default_neuron_model(), section));
      for (const Model& each : {model, read(write_toml_model(model, {}).toml)}) {
        QCOMPARE(each.projections.at(0).synapse, synapse);
        QVERIFY(each.projections[0].weight == SynapseValue(synapse->weight.default_value));
        QVERIFY(each.projections[0].delay_ms == SynapseValue(synapse->delay.default_value));
      }
    }
  }

  void every_vector_width_and_the_emulated_device_give_the_same_bits() {
    std::set<bool> precisions;
    for (const NeuronModel* neuron : simulated_models()) {
      for (const auto& [dt_ms, varied] : {std::pair(0.1, false), {0.1, true}, {0.02, false}, {0.02, true}}) {
        const Network network(driven_network(neuron, dt_ms, varied), 1);
        precisions.insert(network.population(0).precision.doubles);
        const Activity expected = simulate(network, BackendKind::cpu, BackendKind::cpu);
        QVERIFY2(expected.spikes.size() >= 75, name_of(neuron).c_str());
        QCOMPARE(expected.potentials.size(), (neuron->counts_spikes ? 0 : 2) * to_steps(30, dt_ms));
        QVERIFY(simulate(network, BackendKind::cuda_emulated, BackendKind::cpu) == expected);
        QVERIFY(simulate(network, BackendKind::cpu, BackendKind::cuda_emulated) == expected);
        for (const kernel::Kernels* kernels : kernel::supported_kernels())
          QVERIFY(simulate(Network(network.model(), 1, *kernels), BackendKind::cpu, BackendKind::cpu) ==
                  expected);
      }
    }
    QCOMPARE(precisions.size(), size_t{2});
  }
};

QTEST_GUILESS_MAIN(RegistryTest)
#include "registry_test.moc"
