#include "engine/base/memory.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/model/parameters.h"
#include "engine/model/synapse_list.h"
#include "tests/model/refusal.h"
#include "tests/toml/folder.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const std::string kProjection = kTwoPopulations + "[[projection]]\nsource = 'A'\ntarget = 'B'\n";

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

QString synapses_of(const Model& model) {
  std::string text;
  model.projections[0].listed->for_each([&](const ListedSynapse& synapse) {
    text += fmt::format("{} {} {} {};", synapse.source, synapse.target, synapse.weight, synapse.delay_ms);
  });
  return QString::fromStdString(text);
}

QString spikes_of(const Model& model) {
  std::string text;
  for (const InputSpike& spike : model.populations[0].input_spikes)
    text += fmt::format("{}@{};", spike.neuron, spike.step);
  return QString::fromStdString(text);
}

using Cases = std::initializer_list<std::pair<std::string, const char*>>;

}  // namespace

class TomlFilesTest : public QObject {
  Q_OBJECT
  Folder folder_;

 private slots:
  void reads_values_and_defaults() {
    const Model model = folder_.load(
        "duration_ms = 50\n[[population]]\nname = 46\nsize = 3.0\nneuron = 'iaf_psc_alpha'\nrecord_V_m = [2, "
        "0]\n"
        "poisson = { rate_hz = 5 }\ncurrent = [{ amplitude = 7, stop = 9, neurons = [1] }]\n"
        "params = { tau_m = [1, 2, 3.5], V_m = { lognormal = { mean = 1, max = 4 } } }\n"
        "[[projection]]\nsource = 46\ntarget = '46'\nrule = 'fixed_total_number'\nN = 5e9\nallow_autapses = "
        "false\n");
    const Population& population = model.populations[0];
    QVERIFY(model.name == "m" && model.dt_ms == 0.1 && model.duration_ms == 50);
    QVERIFY(population.name == "46" && population.size == 3 &&
            population.neuron == dynamics::neuron_model("iaf_psc_alpha"));
    QVERIFY(population.recorded_neurons == (std::vector<uint32_t>{0, 2}));
    QVERIFY(population.poisson[0].rate_hz == 5 && population.poisson[0].delay_ms == 1);
    QVERIFY(population.currents[0].amplitude_pa == 7 && population.currents[0].stop_ms == 9);
    QVERIFY(population.params.at("tau_m") == NeuronValue(std::vector{1.0, 2.0, 3.5}));
    QVERIFY(value_of(population, *population.neuron->find("C_m")) == NeuronValue(250.0));
    const auto& drawn = std::get<Distribution>(population.params.at("V_m"));
    QVERIFY(drawn.kind == Distribution::Kind::lognormal && drawn.mean == 1 && drawn.std == 1 &&
            drawn.max == 4);
    QVERIFY(model.projections[0].count == 5'000'000'000 && !model.projections[0].allow_autapses);
  }

  void spelling_does_not_change_the_model() {
    const Model plain = folder_.load(kProjection + "rule = 'fixed_total_number'\nN = 1000\n");
    const Model other = folder_.load(
        "\xEF\xBB\xBF[[Population]]\r\nNAME = 'A'\r\nSize\u00A0= 2e3\r\nneuron = "
        "'IAF_PSC_EXP'\r\n[[Population]]\r\n"
        "name = 'B'\r\nsize = '2000'\r\n[projection]\r\nsource = 'a'\r\ntarget = 'B'\r\nRule = "
        "'Fixed_Total_Number'\r\nn = 1e3");
    QCOMPARE(write_toml_model(other, {}).toml, write_toml_model(plain, {}).toml);
  }

  void errors_name_line_and_cause() {
    for (const auto& [toml, message] : Cases{
             {"format = 2\nnovelty = 1", "line 1: the file has format 2"},
             {"", "m.toml: the model has no population"},
             {"dt_ms = 0,1", "line 1: 'dt_ms = 0,1' is not valid TOML"},
             {"dt_ms = 0", "line 1: dt_ms is 0"},
             {"name = \u201Cx\u201D", "write straight quotes"},
             {"[\n", "line 1: '[' is not valid TOML"},
             {kTwoPopulations + "nueron = 1", "line 7: unknown key 'nueron'; did you mean 'neuron'?"},
             {kTwoPopulations + "neuron = 'iaf_psc_epx'", "line 7: unknown neuron model"},
             {kTwoPopulations + "SIZE = 1", "repeats"},
             {kTwoPopulations + "tau_m = 1", "line 7: 'tau_m' is a parameter"},
             {kTwoPopulations + "spikes = []", "line 7: 'spikes' needs neuron"},
             {kTwoPopulations + "record_V_m = [2000]", "line 7: 'record_V_m' has neuron 2000"},
             {kTwoPopulations + "[population.params]\nC_m = 1\ntau_m = -1",
              "line 9: population 'B': tau_m is -1"},
             {kTwoPopulations + "neuron = 'iaf_psc_delta'\nparams.tau_syn_ex = 1",
              "line 8: iaf_psc_delta has no"},
             {kTwoPopulations + "[[population]]\nname = 'A'\nsize = 1", "line 8: the name 'A' is used twice"},
             {kTwoPopulations + "[[population]]\nname = 'C'\nsize = 1.5", "line 9: 'size' has 1.5"},
             {kTwoPopulations + "[[population]]\nname = 'C'", "line 7: this population needs the key 'size'"},
             {kTwoPopulations + "[[area]]\nname = 'Z'\nposition = [1, 2, 3]", "line 7: position of 'Z'"},
             {kTwoPopulations + "[[projection]]\nsource = 'Aa'",
              "line 8: unknown population 'Aa'; did you mean 'A'?"},
             {kProjection + "indegree = 5", "line 10: 'indegree' belongs to the rule fixed_indegree"},
             {kProjection + "delay = 0", "line 10: projection 1 from 'A' to 'B': delay is 0"},
             {kProjection + "delay = nan", "line 10: projection 1 from 'A' to 'B': delay is nan"},
             {kProjection + "weight = '1,5'", "line 10: 'weight' must be a number"},
             {kSpikeSource + "spikes = [[0, -1]]", "line 5: the time is -1 ms"},
             {kSpikeSource + "spikes = [[3, 1]]", "line 5: the neuron is 3"},
             {kSpikeSource + "file = 'absent.csv'", "absent.csv: no such file"},
             {"a = " + repeated("[", 100'000), "maximum nested value depth"},
             {repeated("a.", 100'000) + "a = 1", "more than 16 dotted parts"},
             {"[" + repeated("'a'.", 100'000) + "a]", "more than 16 dotted parts"},
             {repeated("',\"' . \"=\\\"\".", 20) + "a = 1", "line 1: a key has more than 16 dotted parts"},
             {repeated("a.b = 1\n[c.d]\n", 50'001),
              "line 100001: the file's keys have more than 100,000 dots"},
             {"a = [" + repeated("1,", 4'000'000), "more than 4,000,000 values"}}) {
      VERIFY_CONTAINS(refusal([&, &text = toml] { folder_.load(text); }), message);
    }
  }

  void scaling_keeps_indegrees() {
    const std::string more = "[[projection]]\nsource = 'A'\ntarget = 'B'\n";
    const Model model = folder_.load(kProjection + "rule = 'fixed_indegree'\nindegree = 100\n" + more +
                                         "rule = 'fixed_total_number'\nN = 8000\n" + more +
                                         "rule = 'pairwise_bernoulli'\np = 0.1",
                                     "", {.scale = 0.5, .indegree_scale = 0.25});
    QCOMPARE(model.populations[0].size, 1000U);
    QVERIFY(model.projections[0].count == 25 && model.projections[1].count == 1000);
    QCOMPARE(model.projections[2].probability, 0.05);
    VERIFY_CONTAINS(refusal([&] { folder_.load(kListedProjection, "0,1", {.indegree_scale = 2}); }),
                    "line 11: --indegree-scale cannot");
    VERIFY_CONTAINS(refusal([&] { folder_.load(kSpikeSource + "spikes = []", "", {.scale = 2}); }),
                    "listed by neuron");
  }

  void table_variants_give_the_same_synapses() {
    for (const char* table :
         {"source,target,weight,delay\n0,1200,87.5,1.5\n3,2,-1250,0.3\n",
          "\xEF\xBB\xBFSource;Target;Weight (pA);Delay [ms]\r\n0;1200;87,5;1,5\r\n3;2;-1250;0,3",
          "sep=;\nMy "
          "synapses;;;\n;;;\ndelay_ms;weight;target;source;;\n1,5;87,5;1.200;0;;\n\n0,3;-1.250,0;2;3\n",
          "Synapses from source to target\n\nsource target weight (pA) delay\n 0  1200 87,5 1,5\n3 2 "
          "\u22121250 3e-1\n",
          "\"source\",\"target\",\"weight\",\"delay\"\n\"0\",\"1,200\",\"87.5\",1.5\n# a remark\n3, 2, "
          "\"-1,250.0\", .3\n",
          ",source,note,target,weight,delay (us)\n0,0,\"a,\nb\",1200,87.5,1500\n1,3,,2,-1250,300\n",
          "# target source weight delay\n1200 0 87.5 1.5\n2 3 -1250 0.3 # inhibitory\n",
          "```\nsource,target,weight,delay\n-,-,pA,[us]\n0,1200,87.5,1500\n3,2,-1250,300\n```\n",
          "source,target,weight,delay\n-,-,-,-\n0,1200,87.5,1.5\n3,2,-1250,0.3\n",
          "source;target;weight (pA);delay\n\u2013;[-];;\u2014\n0;1200;87,5;1,5\n3;2;-1250;0,3\n",
          "| source | target | weight | delay |\n|---|:-:|--:|---|\n| 0 | 1200 | 87.5 | 1.5 |\n| 3 | 2 | "
          "-1250 | 0.3 |\n",
          "source,target,weight,delay,synapse_model,receptor\n0,1200,87.5,1.5,static_synapse,0\n3,2,-1250,0."
          "3,,0.0\n",
          "0,1200,87.5,1.5\n3,2,-1250,0.3\n", "i;j;weight;delay\n0;1200;87,5;1,5\n3;2;-1250;0,3\n"}) {
      QCOMPARE(synapses_of(folder_.load(kListedProjection, table)), "0 1200 87.5 1.5;3 2 -1250 0.3;");
    }
    for (const char* table : {"# columns = ['i', 'j', 'delay', "
                              "'weight']\n0.0e+00\t1.2e+03\t1.5\t87.5\n3.000\t2.000\t0.3\t-1250\n",
                              "# columns = [\"delay\", \"weight\"]\n0 1200 1.5 87.5\n3 2 0.3 -1250\n",
                              "0 1200 87.5 1.5\n3 2 -1250 0.3\n"}) {
      QCOMPARE(synapses_of(folder_.load(kListedProjection + "weight_scale = 1", table)),
               "0 1200 87.5 1.5;3 2 -1250 0.3;");
    }
  }

  // The characters beyond ASCII are few, and come at every offset from the end of a block.
  void encodings_give_the_same_synapses() {
    for (size_t padding = 32'700; padding < 32'780; ++padding) {
      const QString text = QString("# %1\r\n").arg(QString(padding, 'x')) +
                           "source;target;weight;delay (\u00B5s)\r\n0;1\u00A0200;\u20135;1500\r\n";
      const std::u16string little = (QChar(0xFEFF) + text).toStdU16String();
      std::string utf16(reinterpret_cast<const char*>(little.data()), 2 * little.size()), swapped = utf16;
      for (size_t i = 0; i < utf16.size(); ++i) swapped[i] = utf16[i ^ 1];
      const std::string windows = QString(text).replace(QChar(0x2013), QChar(0x96)).toLatin1().toStdString();
      for (const std::string& table :
           {text.toStdString(), windows, utf16, swapped, utf16.substr(2), "# \x01\x7F\n" + windows}) {
        QCOMPARE(synapses_of(folder_.load(kListedProjection, table)), "0 1200 -5 1.5;");
      }
    }
    QCOMPARE(folder_.load("description = 'so\x85'\n" + kTwoPopulations).description, "so\u2026");
    for (const std::string& table : {std::string("0,1\0", 4),
                                     std::string("\xFF\xFE"
                                                 "0\0,",
                                                 5),
                                     "# \u00B5" + repeated("\n0,1", 20'000) + " # \xB5"}) {
      VERIFY_CONTAINS(refusal([&] { folder_.load(kListedProjection, table); }),
                      "t.csv: this is not a text file");
    }
  }

  void long_tables_keep_their_rows_and_line_numbers() {
    const std::string rows =
        repeated("1,2,\"a\r\nb\"\r\n", 100'000) + "3,4," + std::string(700'000, 'x') + "\r\n";
    const std::string table = "source,target,note\r\n" + rows + "5,6";
    QCOMPARE(synapses_of(folder_.load(kListedProjection, table)).toStdString(),
             repeated("1 2 1 1;", 100'000) + "3 4 1 1;5 6 1 1;");
    VERIFY_CONTAINS(refusal([&] { folder_.load(kListedProjection, table + "x"); }),
                    "t.csv: line 200003: the target");
  }

  void the_projection_completes_the_table() {
    QCOMPARE(synapses_of(folder_.load(kListedProjection + "weight = 5\ndelay = 2",
                                      "source,target,delay\n1,2,\n3,4,7")),
             "1 2 5 2;3 4 5 7;");
    QCOMPARE(synapses_of(folder_.load(kListedProjection, "row,source,target,note\n1,3,4,x")), "3 4 1 1;");
  }

  void pynns_weights_are_nanoamps() {
    const std::string pynn = "# columns = ['i', 'j', 'weight', 'delay']\n1.0 2.0 0.25 1.0";
    const Model converted = folder_.load(kListedProjection, pynn);
    QCOMPARE(synapses_of(converted), "1 2 250 1;");
    QCOMPARE(converted.corrections.size(), 1U);
    std::string onto_delta = kListedProjection;
    onto_delta.insert(kTwoPopulations.size(), "neuron = 'iaf_psc_delta'\n");
    for (const auto& [toml, synapses] : Cases{{kListedProjection + "weight_scale = 1000", "1 2 250 1;"},
                                              {kListedProjection + "weight_scale = 1", "1 2 0.25 1;"},
                                              {onto_delta, "1 2 0.25 1;"}}) {
      const Model model = folder_.load(toml, pynn);
      QCOMPARE(synapses_of(model), synapses);
      QVERIFY(model.corrections.empty());
    }
  }

  void weight_scale_acts_on_any_projection() {
    const Model constant = folder_.load(kProjection + "weight = 3\nweight_scale = -2");
    QVERIFY(constant.projections[0].weight == SynapseValue(-6.0) &&
            constant.projections[0].weight_scale == 1);
    const Model drawn =
        folder_.load(kProjection + "weight = { lognormal = { mean = 3 } }\nweight_scale = -1");
    for (const Model& model : {drawn, folder_.load(write_toml_model(drawn, {}).toml)}) {
      QCOMPARE(std::get<Distribution>(model.projections[0].weight).mean, 3.0);
      QCOMPARE(model.projections[0].weight_scale, -1.0);
    }
    const std::string listed = kListedProjection + "weight = 5\nweight_scale = -2";
    QCOMPARE(synapses_of(folder_.load(listed, "source,target\n1,2")), "1 2 -10 1;");
    QVERIFY(folder_.load(listed, "source,target,weight\n1,2,3").corrections.empty());
    const Model filled = folder_.load(listed, "source,target,weight\n1,2,3\n3,4,");
    QCOMPARE(synapses_of(filled), "1 2 -6 1;3 4 -10 1;");
    QCOMPARE(filled.corrections.size(), 1U);
  }

  void other_physics_is_never_offered() {
    for (const char* name :
         {"iaf_cond_beta", "hh_psc_alpha", "aeif_psc_exp", "gif_psc_exp", "iaf_psc_exp_ps"}) {
      const QString message =
          refusal([&] { folder_.load(kTwoPopulations + fmt::format("neuron = '{}'", name)); });
      VERIFY_CONTAINS(message, QString("line 7: the neuron model '%1' is not supported").arg(name));
      QVERIFY(!message.contains("did you mean"));
    }
    for (const auto& [toml, message] :
         Cases{{kTwoPopulations + "neuron = 'iaf_psc_alpa'", "did you mean 'iaf_psc_alpha'?"},
               {kTwoPopulations + "params.g_L = 1", "line 7: the neuron parameter 'g_L' is not supported"},
               {kTwoPopulations + "params.V_min = 1", "'V_min' is not supported"},
               {kProjection + "synapse = 'stdp_triplet_synapse'\nparams.Wmax = 1",
                "line 10: the synapse model 'stdp_triplet_synapse' is not"},
               {kProjection + "synapse = 'static_synapse'", "accepted"}}) {
      VERIFY_CONTAINS(refusal([&, &text = toml] { folder_.load(text); }), message);
    }
  }

  void tables_have_at_most_20000_columns() {
    const auto table = [](size_t headings, size_t cells) {
      return repeated("remark,", headings - 2) + "source,target\n" + repeated("x,", cells - 2) + "1,2\n";
    };
    QCOMPARE(synapses_of(folder_.load(kListedProjection, table(20'000, 20'000))), "1 2 1 1;");
    VERIFY_CONTAINS(refusal([&] { folder_.load(kListedProjection, table(20'001, 20'001)); }),
                    "t.csv: line 1: the table has more than 20,000 columns");
    VERIFY_CONTAINS(refusal([&] { folder_.load(kListedProjection, table(20'000, 20'001)); }),
                    "t.csv: line 2: the table has more than 20,000 columns");
    VERIFY_CONTAINS(
        refusal([&] { folder_.load(kListedProjection, "source,target" + repeated(",a", 20'000) + "\n1,2"); }),
        "t.csv: line 1: the table has more than 20,000 columns");
  }

  // The first row is faulty, so any other refusal would show that the table was read.
  void long_lists_are_refused_unread_under_a_memory_limit() {
    folder_.save("t.csv", "source,target,neuron,time\nx,x,x,x\n" + repeated("0,1\n", 10'000'000));
    for (const auto& [toml, file] :
         Cases{{kListedProjection, "t.csv"},
               {kSpikeSource + "file = 't.csv'", "t.csv"},
               {kSpikeSource + "spikes = [" + repeated("x,", 1'000'000), "m.toml"}}) {
      folder_.save("m.toml", toml);
      const QString message =
          refusal([&] { load_model({folder_.path("m.toml")}, resident_bytes() + (100 << 20)); });
      VERIFY_CONTAINS(message, file + QString(": reading this needs"));
      VERIFY_CONTAINS(message, "the memory limit is");
    }
  }

  void node_ids_name_the_neurons() {
    const std::string source = kSpikeSource + "node_population = 'v1'\nfile = 't.csv'\n";
    const Model model = folder_.load(source + "node_ids = [[4, 5], 9]", "node_id,time_ms\n9,1");
    QCOMPARE(spikes_of(model), "2@10;");
    const Population read = folder_.load(write_toml_model(model, {}).toml).populations[0];
    QVERIFY(read.node_population == "v1" && read.node_ids == (std::vector<uint64_t>{4, 5, 9}));
    for (const auto& [keys, message] :
         Cases{{"node_ids = [5, 4, 9]", "line 7: the node ids must be in ascending order"},
               {"node_ids = [[4, 5]]", "line 7: there are 2 node ids for 3 neurons"},
               {"node_ids = [[0, 1e15]]", "line 7: there are more node ids"},
               {"node_ids = [4, 5, 8]", "t.csv: line 2: 9 is not among the node_ids"},
               {"node_ids = [4, 5, 9]\n[[population]]\nname = 'v1'\nsize = 5",
                "line 8: an earlier population has node 4"}}) {
      VERIFY_CONTAINS(refusal([&, &text = keys] { folder_.load(source + text, "node_id,time_ms\n9,1"); }),
                      message);
    }
  }

  void unclear_tables_are_refused() {
    for (const auto& [table, message] :
         Cases{{"source;target;weight\n0;1;1.250", "t.csv: line 2: the weight '1.250' could be 1.25 or 1250"},
               {"source,target,weight,delay\n0,1,87,5,1", "line 2: '1' is beyond the table's 4 columns"},
               {"source,target,wieght\n0,1,2", "line 1: unknown column 'wieght'; did you mean 'weight'?"},
               {"a,b,c,e\n0,1,2,3", "line 1: 'a,b,c,e' does not name the columns"},
               {"0,1,2", "line 1: the meaning of these 3 columns"},
               {"source,target,weight (nA)\n0,1,2", "weight_scale = 1000"},
               {"0 1 2 3", "t.csv: the table is laid out as PyNN's are"},
               {"i\tj\tweight\n0\t1\t2", "weight_scale = 1000 for nA, or weight_scale = 1 for pA"},
               {"# columns = ['i', 'j', 'weight', 'U']\n0 1 2 0.5", "the synapse parameter 'U' is not"},
               {"source,target,synapse_model\n0,1,stdp_synapse", "line 2: 'synapse_model' is 'stdp_synapse'"},
               {"source,target,strength\n0,1,2", "line 1: there is no column 'weight', and 'strength' holds"},
               {"source,target,weight,latency\n0,1,2,3",
                "line 1: there is no column 'delay', and 'latency' holds"},
               {"source,target\n0,1\n-,-", "line 3: the source is '-'"},
               {"source,target\n\n0,2000", "line 3: the target is 2000"},
               {"source,target\n0.5,1", "line 2: the source is '0.5'"},
               {"source,target,delay\n0,1,0", "line 2: the delay is 0 ms"},
               {"source,target,delay\n0,1,NaN", "line 2: the delay is 'NaN'"},
               {"source,target,delay\n0,1", "line 2: the delay is missing"},
               {"source,target\n#REF!,1", "line 2: the source is '#REF!'"},
               {"source (1-based),target\n1,1", "line 1: neurons must be counted from 0"},
               {"", "t.csv: no header"}}) {
      VERIFY_CONTAINS(refusal([&, &text = table] { folder_.load(kListedProjection, text); }), message);
    }
  }

  void input_spikes_are_sorted_and_moved_up_to_the_grid() {
    const Model listed = folder_.load(kSpikeSource + "spikes = [[2, 1.01], [0, 0.3], [1, 0], [0, 0.3004]]");
    QCOMPARE(spikes_of(listed), "1@0;0@3;0@3;2@11;");
    VERIFY_CONTAINS(notes_of(listed), "2 of 4 input spikes were off the grid");
    const std::string source = kSpikeSource + "file = 't.csv'\n";
    for (const auto& [keys, table] :
         Cases{{"", "Time (s);Neuron\n0,0123;2\n0,0003;0"},
               {"", "population,node_id,time_ms\nin,2,12.3\nother,7,1\nin,0,0.3"},
               {"file_population = '=a,\"b'",
                "population,node_id,time_ms\n\"'=a,\"\"b\",2,12.3\nin,1,1\n\"'=a,\"\"b\",0,0.3"},
               {"",
                "# NEST version: 3.6\n# RecordingBackendASCII version: "
                "2\nsender\ttime_ms\n13\t12.300\n11\t0.300\n"},
               {"", "population,node_id,time_ms\n#1,2,12.3\n# a remark\n#1,0,0.3"},
               {"", "neuron,time_ms\n-,-\n2,12.3\n0,0.3"},
               {"first_id = 1", "3 12.3\n1 0.3"}}) {
      QCOMPARE(spikes_of(folder_.load(source + keys, table)), "0@3;2@123;");
    }
    VERIFY_CONTAINS(refusal([&] { folder_.load(source, "sender\ttime_ms\n2\t1.000"); }), "first_id");
    VERIFY_CONTAINS(refusal([&] { folder_.load(source, "population,node_id,time_ms\na,0,1\nb,0,1"); }),
                    "file_population");
  }

  void names_and_spikes_survive_writing() {
    for (const double dt_ms : {0.1, 0.025, 0.03125, 0.0001}) {
      Model model{"a \"b\"", "two\nlines", dt_ms};
      for (const char* name : {"46", "7a", "a,b", "=1+1", "it's \"x\" \\", "\u00E9/#[", "true"})
        model.populations.push_back({name, 2});
      model.populations[0].neuron = dynamics::spike_source();
      for (uint64_t step = 0; step < 3000; step += 7)
        model.populations[0].input_spikes.push_back({step * step, 1});
      const Model read = folder_.load(write_toml_model(model, {}).toml);
      QVERIFY(read.name == model.name && read.description == model.description);
      QVERIFY(
          std::ranges::equal(read.populations, model.populations, {}, &Population::name, &Population::name));
      QCOMPARE(spikes_of(read), spikes_of(model));
    }
  }
};

QTEST_GUILESS_MAIN(TomlFilesTest)
#include "toml_files_test.moc"
