#include <fmt/ranges.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include "engine/base/memory.h"
#include "engine/model/counts.h"
#include "engine/model/recording_choice.h"
#include "engine/model/synapse_list.h"
#include "tests/model/refusal.h"
#include "tests/sonata/circuit.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

using Type = Dataset::Type;
using Storage = Dataset::Storage;

const char* const kExpected =
    "dt 0.1 for 100\n"
    "lgn 2 spike_source 1@3 0@20 1@51 V:\n"
    "v1 4 iaf_psc_exp C_m=200 tau_m=20,30,5,5 400pA:10.1-60.1:2,3 V:0,2,3\n"
    "0>1 0>0:9:1.5 1>1:7.5:1.5 1>3:-4:1\n";

QString read(const Circuit& circuit) { return describe(circuit.load()); }
QString notes(const Circuit& circuit) { return QString::fromStdString(join(circuit.load().notes, "\n")); }
QString refused(const Circuit& circuit) {
  return refusal([&] { circuit.load(); });
}

// The node population and ids under which each population's results are written.
QString ids(const Circuit& circuit) {
  std::vector<std::string> parts;
  for (const Population& population : circuit.load().populations) {
    parts.push_back(fmt::format(
        "{}[{}]", population.node_population.empty() ? population.name : population.node_population,
        fmt::join(population.node_ids, ",")));
  }
  return QString::fromStdString(join(parts, " "));
}

Circuit with(const std::string& path, const Dataset& dataset) {
  Circuit circuit;
  circuit.data[path] = dataset;
  return circuit;
}

// What differs from the release's reading, but for the clamp that every Circuit has.
QString corrections(Circuit circuit) {
  return QString::fromStdString(
      join(circuit.edit("config.json", "\"amp\": 400", "\"amp\": 0").load().corrections));
}

// The first two neurons have three ports and the others two. The edges of type 7 take port 3.
Circuit with_glifs() {
  Circuit circuit;
  circuit.edit("nodes.csv", "iaf_psc_exp", "glif_psc").edit("nodes.csv", "iaf_psc_exp", "glif_psc");
  circuit.edit("edges.csv", "static.json", "third.json");
  circuit.texts["e.json"] = R"({"tau_syn": [1, 2, 3], "after_spike_currents": true, "asc_amps": [-1, -2]})";
  circuit.texts["i.json"] = R"({"tau_syn": [1, 5], "after_spike_currents": false})";
  circuit.texts["third.json"] = R"({"receptor_type": 3})";
  circuit.texts["static.json"] = R"({"receptor_type": 1})";
  circuit.data.erase("nodes/v1/1/dynamics_params/tau_m");
  circuit.data["nodes/v1/1/dynamics_params/g"] = {{4}};
  return circuit;
}

// The edges of type 7 learn.
Circuit with_stdp() {
  Circuit circuit;
  circuit.edit("edges.csv", "static_synapse static.json", "nest:stdp_synapse stdp.json");
  circuit.texts["stdp.json"] = R"({"Wmax": 50, "tau_plus": 20})";
  return circuit;
}

// The synapse model, port, parameters and size of each projection.
QString kinds(const Circuit& circuit) {
  std::vector<std::string> parts;
  for (const Projection& each : circuit.load().projections) {
    parts.push_back(fmt::format("{} {} {} x{}", each.synapse->name, each.receptor.value_or(0), each.params,
                                each.listed->size()));
  }
  return QString::fromStdString(join(parts, "; "));
}

// Edge i has weight i, and the groups hold the weights in a random order.
Circuit with_many_edges(size_t count) {
  Circuit circuit;
  std::erase_if(circuit.data, [](const auto& entry) { return entry.first.starts_with("edges/in/1"); });
  const auto numbers = [&](const std::string& name) -> auto& {
    return circuit.data["edges/in/" + name].numbers;
  };
  for (const char* name : {"source_node_id", "target_node_id", "edge_group_id", "edge_group_index"})
    numbers(name).resize(count);
  numbers("edge_type_id").assign(count, 7);
  numbers("0/syn_weight").clear();
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  const std::array weights = {&numbers("0/syn_weight"), &numbers("1/syn_weight")};
  auto &sources = numbers("source_node_id"), &targets = numbers("target_node_id");
  auto &groups = numbers("edge_group_id"), &indices = numbers("edge_group_index");
  for (const size_t edge : order) {
    const size_t group = edge % 3 == 0 ? 1 : 0;
    sources[edge] = static_cast<double>(edge % 2);
    targets[edge] = static_cast<double>(edge % 4);
    groups[edge] = static_cast<double>(group);
    indices[edge] = static_cast<double>(weights[group]->size());
    weights[group]->push_back(static_cast<double>(edge));
  }
  return circuit;
}

}  // namespace

class SonataTest : public QObject {
  Q_OBJECT

 private slots:
  void lists_and_flags_may_differ_between_node_types() {
    VERIFY_CONTAINS(read(with_glifs()),
                    "g=9.43,4,9.43,9.43 C_m=58.72 after_spike_currents=1,1,0,0 asc_amps_1=-1,-1,-9.18,-9.18 "
                    "asc_amps_2=-2,-2,-198.94,-198.94 tau_syn=3,3,2,2 tau_syn_2=2,2,5,5 tau_syn_3=3,3,2,2 ");
    VERIFY_CONTAINS(notes(with_glifs()), "asc_decay = [0.003, 0.1]");
    VERIFY_CONTAINS(refused(with_glifs().edit("e.json", "[1, 2, 3]", "[1, 0, 3]")),
                    "e.json: tau_syn[1] is 0");
    VERIFY_CONTAINS(refused(with_glifs().edit("e.json", "[-1, -2]", "[1, 2, 3, 4, 5]")),
                    "asc_amps: it has 5 entries");
    VERIFY_CONTAINS(refused(with_glifs().edit("e.json", "[-1, -2]", "[1]")), "must be equally long");
    VERIFY_CONTAINS(refused(with_glifs().edit("e.json", "asc_amps", "asc_amps_1")),
                    "'asc_amps_1' is not supported");
    Circuit own = with_glifs();
    own.data["nodes/v1/1/dynamics_params/tau_syn"] = {{4}};
    VERIFY_CONTAINS(refused(own), "tau_syn is a list, and is supported only in a dynamics_params file");
  }

  void edges_of_each_port_become_a_projection() {
    QCOMPARE(kinds(with_glifs()), "static_synapse 3 {} x2; static_synapse 1 {} x1");
    Circuit column = with_glifs();
    column.texts["static.json"] = "{}";
    VERIFY_CONTAINS(refused(column),
                    "edges.csv: line 3: an edge onto glif_psc needs a receptor_type of 1 or more");
    column.edit("edges.csv", "delay\n", "delay receptor_type\n")
        .edit("edges.csv", "1.5", "1.5 1")
        .edit("edges.csv", "NULL", "NULL 2");
    QCOMPARE(kinds(column), "static_synapse 3 {} x2; static_synapse 2 {} x1");
    column.data["edges/in/0/dynamics_params/receptor_type"] = {{2}};
    QCOMPARE(kinds(column), "static_synapse 2 {} x2; static_synapse 3 {} x1");
    VERIFY_CONTAINS(refused(with_glifs().edit("static.json", "1", "3")),
                    "receptor_type is 3, but its target 3 has the ports 1 to 2");
    VERIFY_CONTAINS(refused(with_glifs().edit("static.json", "1", "1.5")), "must be a whole number");
  }

  void edges_of_each_synapse_model_and_parameters_become_a_projection() {
    QCOMPARE(kinds(with_stdp()), R"(static_synapse 0 {} x1; stdp_synapse 0 {"Wmax": 50} x2)");
    for (const char* model : {"stdp_pl_synapse_hom", "tsodyks_synapse", "tsodyks2_synapse"})
      VERIFY_CONTAINS(kinds(Circuit().edit("edges.csv", "static_synapse", model)),
                      QString("%1 0 {} x2").arg(model));
    Circuit both =
        with_stdp().edit("edges.csv", "static_synapse static.json -4", "stdp_synapse other.json 4");
    both.texts["other.json"] = R"({"Wmax": 50})";
    QCOMPARE(kinds(both), R"(stdp_synapse 0 {"Wmax": 50} x3)");
    QCOMPARE(kinds(both.edit("other.json", "50", "60")),
             R"(stdp_synapse 0 {"Wmax": 50} x2; stdp_synapse 0 {"Wmax": 60} x1)");

    VERIFY_CONTAINS(refused(with_stdp().edit("stdp.json", "Wmax", "tau_rec")),
                    "stdp.json: the synapse parameter 'tau_rec' is not");
    VERIFY_CONTAINS(refused(with_stdp().edit("stdp.json", "20", "-1")), "stdp.json: tau_plus is -1");
    for (const char* path : {"edges/in/0/dynamics_params/Wmax", "edges/in/0/Wmax"}) {
      Circuit own = with_stdp();
      own.data[path] = {{70}};
      VERIFY_CONTAINS(refused(own), "'Wmax'");
      VERIFY_CONTAINS(refused(own), "is not supported for each edge");
    }
  }

  void tau_minus_is_kept_only_for_the_targets_of_stdp() {
    const auto with_tau = [](Circuit circuit) {
      return circuit.edit("e.json", "{", R"({"tau_minus": 30, )");
    };
    VERIFY_CONTAINS(read(with_tau(with_stdp())), "tau_minus=30,30,20,20");
    QCOMPARE(read(with_tau({})), kExpected);
    VERIFY_CONTAINS(notes(with_tau({})), "ignored neuron parameters: tau_minus");
  }

  void every_neuron_of_the_registry_is_read() {
    for (const dynamics::NeuronModel* neuron : dynamics::neuron_models()) {
      if (!neuron->simulated()) continue;
      Circuit circuit;
      circuit.edit("nodes.csv", "3 virtual NULL", fmt::format("3 point_neuron nest:{}", neuron->name));
      circuit.edit("config.json", "\"input_file\"", R"("enabled": false, "input_file")");
      QCOMPARE(circuit.load().populations.at(0).neuron, neuron);
    }
  }

  void reads_every_part() {
    QCOMPARE(read(Circuit()), kExpected);
    for (const char* part :
         {"conditions.v_init", "V_m = -70", "without a delay get 1 ms", "nsyns", "node attributes: 'x'"}) {
      VERIFY_CONTAINS(notes(Circuit()), part);
    }
  }

  void nested_configs_have_their_own_folders() {
    Circuit circuit;
    circuit.edit("config.json", "${configdir}", "..").edit("config.json", "\".\"", "\"..\"");
    for (const std::string name : {"nodes.csv", "edges.csv", "sets.json", "network.h5"}) {
      circuit.edit("config.json", "\"" + name, "\"..\\\\" + name);
    }
    circuit.edit("config.json", R"("run": {"dt": 0.1, "tstop": 100},)", "");
    circuit.texts["parts/circuit.json"] = circuit.texts["config.json"];
    circuit.texts["parts/run.json"] =
        "\xEF\xBB\xBF"
        R"({"manifest": {"$T": 100}, "network": "circuit.json", "run": {"dt": 0.1, "tstop": "$T"}})";
    circuit.texts["config.json"] = R"({"simulation": "parts/run.json"})";
    QCOMPARE(read(circuit), kExpected);
  }

  void tables_as_people_save_them() {
    for (const char* separator : {" ", "   ", "\t", "\t\t", ",", ", ", ";"}) {
      Circuit circuit;
      for (const char* name : {"nodes.csv", "edges.csv"}) {
        QString text =
            QString::fromStdString(circuit.texts[name]).replace(" ", separator).replace("\n", "\r\n\r\n");
        text.replace("static.json", "\"static.json\"").replace("model_type", "Model_Type");
        if (*separator == ';') text.replace(".5", ",5").replace("NULL", "");
        circuit.texts[name] = "\xEF\xBB\xBFOur types\r\n" + text.toStdString();
      }
      QCOMPARE(read(circuit), kExpected);
    }
  }

  void storage_and_order_do_not_matter() {
    Circuit circuit;
    for (auto& [path, dataset] : circuit.data) {
      dataset.storage = Storage::gzip;
      if (path.starts_with("nodes/v1/node_")) std::reverse(dataset.numbers.begin(), dataset.numbers.end());
    }
    QCOMPARE(read(circuit), kExpected);
  }

  void spike_files_in_each_form() {
    for (const std::string ids : {"gids", "node_ids"}) {
      Circuit old;
      std::erase_if(old.data, [](const auto& entry) { return entry.first.starts_with("spikes"); });
      old.data["spikes/" + ids] = {{1, 0, 1}, Type::u32};
      old.data["spikes/timestamps"] = {{5.01, 2.0004, 0.3}, Type::f32};
      QCOMPARE(read(old), kExpected);
    }
    QCOMPARE(read(with("spikes/lgn/timestamps", {{0.00501, 0.002, 0.0003}, Type::f64, {{"units", "s"}}})),
             kExpected);
    for (const char* table :
         {"timestamps population node_ids\n5.01 lgn 1\n2 lgn 0\n0.3 lgn 1\n9 other 0\n",
          "gid spike-times\n0 2\n1 0.3,5.01\n", "node_ids;timestamps\n1;5,01\n0;2\n1;0,3"}) {
      Circuit circuit;
      circuit.edit("config.json", R"("sonata", "input_file": "network.h5")",
                   R"("csv", "input_file": "in.csv")");
      circuit.texts["in.csv"] = table;
      QCOMPARE(read(circuit), kExpected);
    }
  }

  void damaged_rows_of_spikes_do_not_vanish() {
    Circuit circuit;
    circuit.edit("config.json", R"("sonata", "input_file": "network.h5")",
                 R"("csv", "input_file": "in.csv")");
    circuit.texts["in.csv"] = "timestamps population node_ids\n1 lgn 0\n#DIV/0! lgn 1\n";
    VERIFY_CONTAINS(refused(circuit), "in.csv: line 3: timestamps is '#DIV/0!'");
    circuit.edit("in.csv", "#DIV/0! lgn", "2 LGN");
    VERIFY_CONTAINS(refused(circuit), "spikes of 'LGN'; did you mean 'lgn'?");
  }

  void node_sets_in_each_form() {
    for (const char* set : {"[2, 3]", R"({"node_type_id": 2})", R"({"x": 0.2})", R"(["inhibitory"])",
                            R"({"layer": ["4", "5"]})", R"({"population": ["v1"], "node_id": [3, 2, 2]})",
                            R"({"kind": "pv"})", R"({"populations": "v1", "ei": "i"})"}) {
      Circuit circuit = with("nodes/v1/0/layer", {.type = Type::fixed_text, .texts = {"1", "4", "5"}});
      circuit.data["nodes/v1/0/kind"] = {{1, 0, 0}, Type::u32};
      circuit.data["nodes/v1/0/@library/kind"] = {.type = Type::text, .texts = {"pv", "pyramidal"}};
      QCOMPARE(read(circuit.edit("config.json", "\"inhibitory\"", set)), kExpected);
    }
    Circuit inlined;
    inlined.edit("config.json", R"("node_sets_file": "sets.json")",
                 "\"node_sets\": " + inlined.texts["sets.json"]);
    QCOMPARE(read(inlined), kExpected);
  }

  void clamps_with_several_steps() {
    const std::string one = R"("amp": 400, "delay": 10, "duration": 50)";
    VERIFY_CONTAINS(
        read(Circuit().edit("config.json", one, R"("amp": [1, 2], "delay": [0, 5], "duration": [9, 9])")),
        " 1pA:0.1-5.1:2,3 2pA:5.1-14.1:2,3 ");
    Circuit tabled;
    tabled.edit("config.json", one, R"("file": "amps.csv")").edit("config.json", "current_clamp", "csv");
    tabled.texts["amps.csv"] = "timestamps amps\n10 400\n20 400\n60 0\n";
    QCOMPARE(read(tabled), kExpected);
  }

  void gaps_and_mixed_models_keep_their_ids() {
    Circuit gaps = with("nodes/v1/node_id", {{0, 1, 20, 5e9}, Type::u64});
    gaps.data["edges/in/target_node_id"].numbers[2] = 5e9;
    QCOMPARE(read(gaps), kExpected);
    QCOMPARE(ids(Circuit()), "lgn[] v1[]");
    QCOMPARE(ids(gaps), "lgn[] v1[0,1,20,5000000000]");
    Circuit mixed;
    mixed.edit("nodes.csv", "exp i.json", "delta i.json");
    VERIFY_CONTAINS(read(mixed),
                    "v1/iaf_psc_delta 2 iaf_psc_delta C_m=200 400pA:10.1-60.1: V:0,1\n0>1 0>0:9:1.5 "
                    "1>1:7.5:1.5\n0>2 1>1:-4:1\n");
    QCOMPARE(ids(mixed), "lgn[] v1[] v1[2,3]");
  }

  void reports_record_all_their_cells() {
    Circuit circuit;
    for (const char* name : {"a", "b"})
      circuit.data[fmt::format("nodes/{}/node_type_id", name)] = {std::vector<double>(600, 1)};
    circuit.edit("config.json", "\"watched\"", "\"all\"");
    const Model model = circuit.load();
    QCOMPARE(recorded_count(model), 1204U);
  }

  void potentials_are_chosen_by_node_id() {
    Circuit circuit = with("nodes/v1/node_id", {{0, 1, 20, 30}, Type::u64});
    circuit.data["edges/in/target_node_id"].numbers[2] = 30;
    circuit.edit("nodes.csv", "exp i.json", "delta i.json").edit("config.json", "\"watched\"", "[30]");
    Model model = circuit.load();
    record_potentials(model, "v1:1-20");
    QVERIFY(model.populations[1].recorded_neurons == std::vector<uint32_t>{1});
    QVERIFY(model.populations[2].recorded_neurons == (std::vector<uint32_t>{0, 1}));
    VERIFY_CONTAINS(refusal([&] { record_potentials(model, "v1:2"); }), "'2' is not the node id");
    VERIFY_CONTAINS(refusal([&] { record_potentials(model, "v1/iaf_psc_delta:0"); }), "not the node id");
    VERIFY_CONTAINS(refusal([&] { record_potentials(model, "lgn:0"); }), "has no potential");
  }

  void reports_take_any_variable_that_changes_no_spike() {
    Circuit circuit;
    circuit.edit("config.json", "\"V_m\"", R"(["i_syn", "I_syn_ex", "cai"])");
    QCOMPARE(read(circuit), kExpected);
    QVERIFY(circuit.load().populations[1].recorded_variables == std::vector<std::string>{"I_syn"});
    VERIFY_CONTAINS(notes(circuit), "variable_name");
    Circuit unknown;
    QVERIFY(unknown.edit("config.json", "\"V_m\"", "\"cai\"").load().populations[1].recorded_neurons.empty());
  }

  void attributes_come_before_dynamics_params() {
    QCOMPARE(corrections(Circuit()), "");
    VERIFY_CONTAINS(QString::fromStdString(join(Circuit().load().corrections)), "one step later");
    Circuit in_file;
    in_file.texts["static.json"] = R"({"weight": 100, "delay": 7})";
    VERIFY_CONTAINS(read(in_file), "0>1 0>0:9:1.5 1>1:7.5:1.5 1>3:-4:7\n");
    VERIFY_CONTAINS(corrections(in_file), "dynamics_params");
    const Circuit in_group = with("edges/in/0/dynamics_params/weight", {{100}});
    QCOMPARE(read(in_group), kExpected);
    VERIFY_CONTAINS(corrections(in_group), "dynamics_params");

    Circuit only_in_file;
    only_in_file.edit("edges.csv", "-4 NULL", "NULL NULL").edit("edges.csv", "2.5", "NULL");
    only_in_file.texts["static.json"] = R"({"weight": 100, "delay": 1.5})";
    VERIFY_CONTAINS(read(only_in_file), "0>1 0>0:9:1.5 1>1:300:1.5 1>3:100:1.5\n");
    QCOMPARE(corrections(only_in_file), "");
  }

  void bmtks_own_weight_functions_multiply_by_nsyns() {
    for (const char* function : {"wmax", "set_syn_weight", "default_weight_fnc"}) {
      QCOMPARE(read(with("edges/in/1/weight_function", {.type = Type::text, .texts = {function, function}})),
               kExpected);
    }
  }

  void the_named_files_win_as_in_bmtk() {
    Circuit circuit;
    circuit.texts["run.json"] = circuit.texts["config.json"];
    circuit.texts["config.json"] = R"({"simulation": "run.json", "run": {"dt": 0.1, "duration": 5}})";
    QCOMPARE(read(circuit), kExpected);
    const auto disputes = [&] {
      return QString::fromStdString(join(circuit.load().corrections)).contains("disagree");
    };
    QVERIFY(!disputes());
    circuit.edit("config.json", "0.1, \"duration\": 5}",
                 R"(0.5}, "inputs": {"other": {"input_type": "none"}})");
    QCOMPARE(read(circuit), kExpected);
    VERIFY_CONTAINS(notes(circuit), "ignored in config.json: inputs, run.dt");
    QVERIFY(disputes());
    VERIFY_CONTAINS(read(Circuit().edit("config.json", "\"tstop\"", R"("duration": 7, "tstop")")), "for 7\n");
  }

  void spike_inputs_take_bmtks_options() {
    const std::string set = R"("node_set": "lgn")";
    Circuit parrots;
    parrots.edit("config.json", set, set + R"(, "use_parrot_neurons": true)");
    VERIFY_CONTAINS(read(parrots), "spike_source 1@4 0@21 1@52 ");
    VERIFY_CONTAINS(corrections(parrots), "parrot");

    Circuit trials = with("spikes/v1/node_ids", {{1}, Type::u64});
    trials.data["spikes/v1/timestamps"] = {{4}};
    QCOMPARE(read(trials), kExpected);
    trials.edit("config.json", set, set + R"(, "population": "v1")");
    VERIFY_CONTAINS(read(trials), "spike_source 1@40 ");
    VERIFY_CONTAINS(corrections(trials), "population");
  }

  void absent_node_sets_stop_only_the_inputs_that_need_them() {
    Circuit circuit;
    circuit.texts.erase("sets.json");
    VERIFY_CONTAINS(refused(circuit), "'inhibitory', and no file");
    circuit.edit("config.json", "\"inhibitory\"", "[2, 3]");
    QCOMPARE(read(circuit), QString(kExpected).replace("V:0,2,3", "V:"));
    VERIFY_CONTAINS(notes(circuit), "reports.v records nothing, as there is no node set 'watched'");
    QCOMPARE(read(Circuit().edit("config.json", "membrane_report", "multimeter")), kExpected);
  }

  void a_row_of_dashes_under_the_header_gives_no_units() {
    QCOMPARE(read(Circuit().edit("edges.csv", "delay\n", "delay\n- - - - -\n")), kExpected);
  }

  void edges_are_read_in_pieces_within_the_memory_limit() {
    constexpr size_t kCount = 1'000'000;
    Circuit circuit = with_many_edges(kCount);
    const std::string config = circuit.write();
    circuit.data.clear();
    release_free_memory();
    const uint64_t before = resident_bytes();
    VERIFY_CONTAINS(refusal([&] { load_model({config}, before + 16 * kCount); }),
                    "/edges/in: reading this needs");
#ifdef __SANITIZE_ADDRESS__  // resident memory would count the sanitizer's own
    const Model model = load_model({config});
#else
    QVERIFY(std::ofstream("/proc/self/clear_refs") << '5' << std::flush);  // forgets the peak
    const Model model = load_model({config}, before + 40 * kCount);
    QVERIFY2(peak_resident_bytes() < before + 40 * kCount,
             format_bytes(peak_resident_bytes() - before).c_str());
#endif
    std::vector<ListedSynapse> synapses;
    model.projections.at(0).listed->for_each(
        [&](const ListedSynapse& synapse) { synapses.push_back(synapse); });
    QCOMPARE(synapses.size(), kCount);
    for (size_t i = 0; i < kCount; ++i) {
      if (synapses[i].source != i % 2 || synapses[i].target != i % 4 ||
          synapses[i].weight != static_cast<double>(i))
        QFAIL(qPrintable(QString("edge %1").arg(i)));
    }
  }

  void several_ranks_read_the_same_edges_again_from_the_file() {
    Circuit circuit;
    circuit.edit("nodes.csv", "exp i.json", "delta i.json");
    const Model model = load_model({circuit.write()}, {}, 2);
    QCOMPARE(model.projections.size(), 2U);
    for (const Projection& projection : model.projections) QCOMPARE(projection.listed->bytes(), 0U);
    QCOMPARE(describe(model), read(circuit));

    circuit.data["edges/in/0/syn_weight"].numbers[0] += 1;
    circuit.write();
    VERIFY_CONTAINS(refusal([&] { describe(model); }), "network.h5: /edges/in: the synapses have changed");
    std::filesystem::remove(circuit.write().replace_filename("network.h5"));
    VERIFY_CONTAINS(refusal([&] { describe(model); }), "cannot be read again: ");
  }

  void faults_in_later_pieces_name_their_row() {
    Circuit circuit = with_many_edges(70'000);
    circuit.data["edges/in/edge_type_id"].numbers[69'000] = 9;
    VERIFY_CONTAINS(refused(circuit), "edge_type_id: row 69000 has type 9");
    circuit.data["edges/in/target_node_id"].numbers[68'000] = 9;
    VERIFY_CONTAINS(refused(circuit), "target_node_id: row 68000: node 9");
  }

  void faults_in_text_are_named() {
    const std::vector<std::array<const char*, 4>> cases = {
        {"config.json", "${configdir}", "$NET", "is defined through itself"},
        {"config.json", "$BASE/", "$BASS/", "did you mean '$BASE'"},
        {"config.json", "tstop", "tstopp", "run: unknown key 'tstopp'; did you mean 'tstop'"},
        {"config.json", "0.1", "0", "run.dt is 0"},
        {"config.json", "\"sonata\"", "\"nwb\"", "inputs.drive.module: the module 'nwb'"},
        {"config.json", "current_clamp", "voltage_clamp", "'voltage_clamp'"},
        {"config.json", "\"lgn\"", "\"v1\"", "needs virtual nodes"},
        {"config.json", "\"network.h5", "\"e.json", "e.json: this cannot be read as an HDF5 file"},
        {"sets.json", "[\"first\"", "[\"watched\"", "contains itself"},
        {"sets.json", "\"ei\"", "\"ie\"", "inhibitory.ie: none of these nodes"},
        {"nodes.csv", "iaf_psc_exp", "glif_cond", "nodes.csv: line 2: the neuron model 'nest:glif_cond'"},
        {"nodes.csv", "point_process", "biophysical", "line 3: the model_type 'biophysical'"},
        {"nodes.csv", "2 point", "1 point", "line 3: node_type_id 1 is defined twice"},
        {"nodes.csv", " NULL", "", "line 4: the row has 4 cells"},
        {"nodes.csv", "e.json", "f.json", "line 2: there is no file"},
        {"edges.csv", "static_synapse", "clopath_synapse",
         "edges.csv: line 2: the synapse model 'clopath_synapse'"},
        {"edges.csv", "syn_weight", "weight_function", "the weight_function '2.5'"},
        {"edges.csv", "1.5", "0", "line 2: delay is 0 ms"},
        {"edges.csv", "1.5", "NaN", "line 2: delay is 'NaN'"},
        {"e.json", "tau_m", "tau_n", "did you mean 'tau_m'"},
        {"e.json", "tau_m", "V_min", "'V_min' is not supported; iaf_psc_exp has only C_m"},
        {"edges.csv", "-4", "NULL", "edges.csv: line 3: there is no syn_weight"},
        {"edges.csv", "delay", "delay_ms", "there is no delay, but there is 'delay_ms'"},
        {"edges.csv", "syn_weight", "is_gap_junction", "line 2: gap junctions are not supported"},
        {"config.json", "\"edges\":", R"("gap_juncs": [{}], "edges":)",
         "networks.gap_juncs: this is not supported"},
        {"config.json", "\"v_init\": -80", R"("modifications": [{}])",
         "conditions.modifications: this is not"},
        {"config.json", "\"run\"", R"("connection_overrides": [{}], "run")",
         "connection_overrides: this is not"},
        {"config.json", "\"dt\"", R"("n_runs": 3, "dt")", "run.n_runs: only one run"},
        {"config.json", "\"input_file\"", R"("units": "s", "input_file")",
         "inputs.drive.units: this must be ms"},
        {"config.json", "\"watched\"", "\"wached\"", "did you mean 'watched'"},
        {"e.json", "200", "-1", "e.json: C_m is -1"},
        {"static.json", "{}", R"({"receptor_type": 2})",
         "static.json: receptor_type is 2, but iaf_psc_exp has no receptor ports"}};
    for (const auto& [file, from, to, message] : cases)
      VERIFY_CONTAINS(refused(Circuit().edit(file, from, to)), message);
    std::string headings = "ei";
    for (int i = 0; i < 20'000; ++i) headings += fmt::format(" c{}", i);
    VERIFY_CONTAINS(refused(Circuit().edit("nodes.csv", "ei", headings)),
                    "line 1: the table has more than 20,000 columns");
    VERIFY_CONTAINS(refusal([] { Circuit().load({.scale = 2}); }), "--scale must be 1");
    VERIFY_CONTAINS(refusal([] { Circuit().load({.indegree_scale = 2}); }), "--indegree-scale must be 1");
  }

  void faults_in_hdf5_are_named() {
    const auto claiming = [](uint64_t count) {
      return Dataset{.storage = Storage::unwritten, .shape = std::vector{count}};
    };
    const std::vector<std::tuple<const char*, Dataset, const char*>> cases = {
        {"nodes/v1/node_id", {{0, 1, 1, 3}}, "1 is used twice"},
        {"nodes/v1/node_id", {{0, 1, 2}}, "it has 3 values"},
        {"nodes/v1/node_id", {{0, -1, 2, 3}, Type::i8}, "row 1 is -1"},
        {"nodes/v1/node_type_id", {{1, 1, 2, NAN}}, "row 3 has type nan"},
        {"nodes/v1/node_type_id", claiming(1ULL << 40), "it has 1,099,511,627,776 values"},
        {"nodes/v1/node_type_id", claiming(90'000'000), "it claims 90,000,000 values"},
        {"nodes/v1/node_group_id", {{0, 1, 0, 5}}, "row 3 names group 5"},
        {"edges/in/1/nsyns", {{1}}, "it has 1 values"},
        {"edges/in/0/delay", {{-1}}, "row 0: delay is -1 ms"},
        {"edges/in/0/syn_weight", {{1, 2}, Type::compound}, "its values are neither"},
        {"edges/in/0/syn_weight",
         {.numbers = {1}, .storage = Storage::external_link},
         "this is a link to another file"},
        {"edges/in/0/syn_weight",
         {.numbers = {1}, .storage = Storage::external_file},
         "its values are kept in other files"},
        {"edges/in/0/syn_weight",
         {.numbers = {1}, .storage = Storage::virtual_source},
         "its values are kept in other files"},
        {"edges/in/target_node_id",
         {{0, 1, 4}, Type::u64, {{"node_population", "v1"}}},
         "row 2: node 4 of 'v1' does not exist"},
        {"edges/in/target_node_id",
         {{0, 1, 1}, Type::u64, {{"node_population", "lgn"}}},
         "row 0: node 0 of 'lgn' is virtual"},
        {"spikes/lgn/timestamps", {{1, -2, 3}}, "row 1 is -2"}};
    for (const auto& [path, dataset, message] : cases) {
      VERIFY_CONTAINS(refused(with(path, dataset)), QString("network.h5: /%1: %2").arg(path, message));
    }
  }
};

QTEST_GUILESS_MAIN(SonataTest)
#include "sonata_test.moc"
