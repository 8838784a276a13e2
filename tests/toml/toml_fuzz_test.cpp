// Damaged model files and tables must be read or refused, and nothing else.
#include <QTest>
#include <random>

#include "engine/formats/toml/toml_writer.h"
#include "tests/support/paths.h"
#include "tests/toml/folder.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const std::vector<std::string> kPieces = {"\"",       "'",
                                          "\"\"\"",   "\\",
                                          "\n",       "\r",
                                          "\t",       " ",
                                          ",",        ";",
                                          ".",        "#",
                                          "=",        "[",
                                          "]",        "[[",
                                          "{",        "}",
                                          "(",        "-",
                                          "0",        "nan",
                                          "inf",      "1e308",
                                          "1e-320",   "4294967296",
                                          "1.234",    "1,234",
                                          "true",     "1979-05-27",
                                          "07:32:00", "0x",
                                          "sep=",     "\xFF\xFE",
                                          "\u00A0",   "\u2212",
                                          "\u3001",   "# columns = ["};

std::string mutated(std::string text, std::mt19937& random) {
  for (uint32_t changes = 1 + random() % 3; changes > 0; --changes) {
    const size_t at = random() % (text.size() + 1), length = random() % 12;
    switch (random() % 8) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.resize(at);
        break;
      case 2:
        text.replace(at, 1, 1, static_cast<char>(random()));
        break;
      case 3:
        text.insert(at, text.substr(random() % (text.size() + 1), 4 * length));
        break;
      default:
        text.replace(at, length / 4, kPieces[random() % kPieces.size()]);
    }
  }
  return text;
}

std::string example(const std::string& name) { return read_file(source_path("examples/" + name), 1 << 20); }

}  // namespace

class TomlFuzzTest : public QObject {
  Q_OBJECT

  // Damages the model file if `toml` is empty, and otherwise its table.
  static void fuzz(const std::string& toml, const std::vector<std::string>& samples) {
    const char* asked = std::getenv("SPIKEHELM_FUZZ_ROUNDS");
    const int rounds = asked != nullptr ? std::stoi(asked) : 2000;
    const Folder folder;
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      const std::string text = mutated(samples[round % samples.size()], random);
      std::optional<Model> model;
      try {
        model = toml.empty() ? folder.load(text, "0,1,2,3") : folder.load(toml, text);
      } catch (const InputError& error) {
        QVERIFY2(std::string_view(error.what()).starts_with(folder.path("")), error.what());
        continue;
      }
      ++accepted;
      // Whatever is accepted can be written, and reads back as itself.
      const ModelText written = write_toml_model(*model, "copy");
      for (const ModelText::Table& table : written.tables) folder.save(table.name, table.text);
      const ModelText again = write_toml_model(folder.load(written.toml), "copy");
      QCOMPARE(again.toml, written.toml);
      for (size_t i = 0; i < again.tables.size(); ++i) QCOMPARE(again.tables[i].text, written.tables[i].text);
    }
    QVERIFY(rounds < 500 || (accepted > 0 && accepted < rounds));
  }

 private slots:
  void model_files() {
    fuzz("", {example("two-populations.toml"), example("step-current.toml"),
              kListedProjection + "weight_scale = 2\n",
              kTwoPopulations + "node_population = 'A'\nnode_ids = [2000, [3001, 4999]]\n",
              kSpikeSource +
                  "spikes = [[0, 1.5], [2, 0]]\n[[area]]\nname = \"\"\"\\\n in\"\"\"\nposition = [1, 2, 3]"});
  }

  void connection_tables() {
    fuzz(kListedProjection,
         {example("ring-synapses.csv"),
          "sep=;\nTitle;;\n\"Source\";Target;Weight (pA)\n1.200;2;\"8,5\"\n3;4;5\n",
          "# columns = ['i', 'j', 'weight', 'delay']\n0.0 1.0 0.125 1.5\n", "0\t1\t2\t3\n"});
  }

  void spike_tables() {
    fuzz(kSpikeSource + "file = 't.csv'",
         {"population,node_id,time_ms\nin,0,1.5\n\"a,b\",7,2\n", "neuron;time (s)\n1;0,25\n",
          "# NEST version: 3.6\nsender\ttime_ms\n11\t1.300\n13\t0.100\n"});
  }
};

QTEST_GUILESS_MAIN(TomlFuzzTest)
#include "toml_fuzz_test.moc"
