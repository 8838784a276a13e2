// Damaged networks must give a valid model or a refusal that names a file, and nothing else.
#include <QTest>
#include <cmath>
#include <random>

#include "tests/sonata/circuit.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

using Random = std::mt19937;

auto& pick(auto& items, Random& random) { return *std::next(items.begin(), random() % items.size()); }

void mutate_text(std::string& text, Random& random) {
  static const std::vector<std::string> pieces = {
      "",        "\"",      "$",          "${",          "$NET",       "{}",      "[]",    "null", "NaN",
      "-1",      "0",       "1e308",      "0.5",         "1,234",      "true",    ",",     ";",    "\t",
      " ",       "\n",      "\\u0000",    "\xFF",        "NULL",       "virtual", "v1",    "lgn",  "all",
      "watched", "network", "simulation", "config.json", "population", "..",      "[1, 2]"};
  size_t at = random() % (text.size() + 1), length = random() % 4;
  if (random() % 3 > 0) {  // a whole word, which mostly keeps the syntax
    const char* ends = " \"\n,:{}[]";
    at = at == 0 ? 0 : text.find_last_of(ends, at - 1) + 1;
    length = std::min(text.find_first_of(ends, at), text.size()) - at;
  }
  text.replace(at, length,
               random() % 8 == 0 ? text.substr(random() % (text.size() + 1), 60) : pick(pieces, random));
}

void mutate_dataset(Circuit& circuit, Random& random) {
  static const std::vector<double> values = {0,    1,     2,   3,       7, -1, 0.5, 4294967296.0,
                                             1e19, 1e300, NAN, INFINITY};
  static const std::vector<std::vector<uint64_t>> shapes = {
      {}, {0}, {1}, {5}, {3, 1}, {2, 2}, {2, 0}, {1, 1, 3}, {50'000'000}, {1ULL << 40}};
  static const std::vector<std::string> words = {
      "", "v1", "lgn", "s", "2", "virtual", "e.json", "nest:iaf_psc_delta", "a/b"};
  static const std::vector<std::string> names = {
      "delay", "model_type", "model_template",         "dynamics_params", "ei", "@library", "0",
      "gids",  "node_id",    "dynamics_params/weight", "@library/nsyns"};
  auto& [path, dataset] = pick(circuit.data, random);
  switch (random() % 8) {
    case 0:
      dataset.type = static_cast<Dataset::Type>(random() % 8);
      dataset.texts.assign(dataset.numbers.size(), pick(words, random));
      break;
    case 1:
      dataset.shape = pick(shapes, random);
      break;
    case 2:
      dataset.storage = static_cast<Dataset::Storage>(random() % 6);
      break;
    case 3:
      dataset.attributes = {{random() % 2 == 0 ? "units" : "node_population", pick(words, random)}};
      break;
    case 4:
      circuit.data.erase(std::string(path));
      break;
    case 5:
      circuit.data[path.substr(0, path.rfind('/') + 1) + pick(names, random)] = dataset;
      break;
    default:
      pick(dataset.numbers, random) = pick(values, random);
      if (random() % 2 == 0) dataset.type = Dataset::Type::f64;
  }
}

}  // namespace

class SonataFuzzTest : public QObject {
  Q_OBJECT

 private slots:
  void damaged_networks_are_read_or_refused() {
    const int rounds = qEnvironmentVariableIsSet("SPIKEHELM_FUZZ_ROUNDS")
                           ? qEnvironmentVariableIntValue("SPIKEHELM_FUZZ_ROUNDS")
                           : 400;
    Circuit whole;
    whole.edit("config.json", "\"drive\"",
               R"("more": {"input_type": "spikes", "module": "csv", "input_file": "in.csv"}, "drive")");
    whole.texts["in.csv"] = "timestamps population node_ids\n1.5 lgn 0\n";
    whole.edit("nodes.csv", "iaf_psc_exp i.json", "glif_psc glif.json");
    whole.texts["glif.json"] = R"({"tau_syn": [1, 2], "after_spike_currents": true, "asc_amps": [-1, -2]})";
    whole.edit("edges.csv", "static_synapse static.json -4", "tsodyks_synapse plastic.json -4");
    whole.texts["plastic.json"] = R"({"receptor_type": 2, "U": 0.3})";
    whole.load();
    Random random(1);
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
      Circuit circuit = whole;
      for (size_t changes = 1 + random() % 3; changes > 0; --changes) {
        if (round % 2 == 0) {
          mutate_dataset(circuit, random);
        } else {
          mutate_text(random() % 3 == 0 ? circuit.texts["config.json"] : pick(circuit.texts, random).second,
                      random);
        }
      }
      try {
        circuit.load();
      } catch (const InputError& error) {
        QVERIFY2(QString(error.what()).startsWith(whole.folder->path()), error.what());
        ++refused;
      }
    }
    qInfo("%d of %d were refused", refused, rounds);
    QVERIFY(rounds < 100 || (refused > 0 && refused < rounds));
  }
};

QTEST_GUILESS_MAIN(SonataFuzzTest)
#include "sonata_fuzz_test.moc"
