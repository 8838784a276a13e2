#include "engine/formats/load.h"

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <random>

#include "engine/base/files.h"
#include "engine/formats/common/file_limits.h"
#include "engine/formats/common/json_value.h"
#include "engine/formats/common/npy.h"
#include "engine/model/counts.h"
#include "tests/model/refusal.h"
#include "tests/support/paths.h"

using namespace spikehelm;
namespace fs = std::filesystem;

namespace {

constexpr std::array kDataFiles = {"figures/SchueckerSchmidt2017/K_prime_original.npy",
                                   "multiarea_model/data_multiarea/viscortex_processed_data_backup.json",
                                   "multiarea_model/data_multiarea/viscortex_raw_data.json",
                                   "tests/fullscale_rates.json"};
constexpr std::string_view kNpyHeader = "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }  \n";

fs::path upstream() { return test::data_path("multi-area-model"); }

#define SKIP_WITHOUT_DATA() \
  if (!fs::exists(upstream())) QSKIP("the multi-area data are absent; set SPIKEHELM_DATA to their parent")

QString verdict(const ModelOptions& options) {
  return test::refusal([&] { load_model(options); });
}

std::string npy(std::string_view header = kNpyHeader,
                const std::vector<double>& values = {1, 2, 3, 4, 5, 6}) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + std::string(header) +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

const Projection& projection(const Model& model, std::string_view source, std::string_view target) {
  for (const Projection& candidate : model.projections) {
    if (model.populations[candidate.source].name == source &&
        model.populations[candidate.target].name == target) {
      return candidate;
    }
  }
  fail("no projection from {} to {}", source, target);
}

}  // namespace

class LoadTest : public QObject {
  Q_OBJECT

  fs::path file(const std::string& name, std::string_view bytes) {
    fs::path path = fs::path(folder_.path().toStdString()) / name;
    fs::create_directories(path.parent_path());
    write_file(path, bytes);
    return path;
  }

  double json_number(std::string_view text) {
    return JsonValue::read(file("t.json", text)).at("a").at("b").number({0, 9});
  }
  std::vector<double> matrix(std::string_view bytes) {
    return read_npy_matrix(file("t.npy", bytes), 2, 3, {0, 9});
  }

  QString json_verdict(std::string_view text) {
    return test::refusal([&] { json_number(text); });
  }
  QString npy_verdict(std::string_view bytes) {
    return test::refusal([&] { matrix(bytes); });
  }

  QTemporaryDir folder_;

 private slots:
  void microcircuit_has_nests_counts() {
    const Model full = load_model({"microcircuit"}), fifth = load_model({"microcircuit", 0.2});
    QCOMPARE(neuron_count(full), 77'169U);
    QCOMPARE(synapse_count(full), 298'880'968U);
    QCOMPARE(neuron_count(fifth), 15'435U);
    QCOMPARE(synapse_count(fifth), 59'776'197U);
    QCOMPARE(fifth.projections.size(), 55U);
    QCOMPARE(projection(fifth, "L4E", "L23E").count, 4'050'729U);
    QCOMPARE(std::get<Distribution>(projection(full, "L4E", "L23E").weight).mean, 175.6169870584169);
    QCOMPARE(std::get<Distribution>(projection(full, "L6I", "L6E").weight).max, 0.0);
    QCOMPARE(std::get<double>(full.populations[0].params.at("I_e")), 0.0);
  }

  void fewer_synapses_keep_the_mean_input() {
    const auto mean_input_pa = [](const Model& model) {
      const Population& target = model.populations[0];
      double charge = target.poisson[0].rate_hz * target.poisson[0].weight;
      for (const Projection& input : model.projections) {
        if (input.target != 0) continue;
        charge += static_cast<double>(input.count) / target.size * std::get<Distribution>(input.weight).mean *
                  model.populations[input.source].expected_rate_hz;
      }
      return std::get<double>(target.params.at("I_e")) + charge * 0.0005;
    };
    for (const char* name : {"microcircuit", "cortex"}) {
      const Model full = load_model({name}), sparse = load_model({name, 1, 0.25});
      QVERIFY(std::abs(mean_input_pa(full) - mean_input_pa(sparse)) < 0.5);
      QVERIFY(std::abs(4.0 * synapse_count(sparse) / synapse_count(full) - 1) < 0.001);
    }
  }

  void multi_area_has_upstreams_counts() {
    SKIP_WITHOUT_DATA();
    struct Case {
      double n, k;
      uint64_t neurons, synapses, between_areas, projections;
    };
    for (const Case& expected : {Case{1, 1, 4'129'924, 24'126'516'728, 4'455'940'881, 8344},
                                 Case{0.02, 0.04, 82'469, 19'297'371, 3'561'758, 7120},
                                 Case{0.01, 0.01, 41'174, 2'409'156, 442'940, 6006}}) {
      const Model model = load_model({"multi-area", expected.n, expected.k, upstream()});
      uint64_t between_areas = 0;
      for (const Projection& each : model.projections) {
        if (model.populations[each.source].area() != model.populations[each.target].area()) {
          between_areas += each.count;
        }
      }
      QCOMPARE(model.populations.size(), 254U);
      QCOMPARE(neuron_count(model), expected.neurons);
      QCOMPARE(synapse_count(model), expected.synapses);
      QCOMPARE(between_areas, expected.between_areas);
      QCOMPARE(model.projections.size(), expected.projections);
    }
  }

  void the_metastable_state_strengthens_only_long_range_synapses() {
    SKIP_WITHOUT_DATA();
    const Model ground = load_model({"multi-area", 1, 1, upstream()});
    const Model metastable = load_model({"multi-area", 1, 1, upstream(), "Metastable"});
    const auto gain = [&](std::string_view target) {
      return std::get<Distribution>(projection(metastable, "V1/23E", target).weight).mean /
             std::get<Distribution>(projection(ground, "V1/23E", target).weight).mean;
    };
    QCOMPARE(gain("V1/23I"), 1.0);
    QCOMPARE(gain("V2/4E"), 1.9);
    QCOMPARE(gain("V2/4I"), 3.8);
  }

  void bad_options() {
    VERIFY_CONTAINS(verdict({"multiarea"}), "did you mean 'multi-area'");
    VERIFY_CONTAINS(verdict({""}), "choose from cortex");
    VERIFY_CONTAINS(verdict({.model = "cortex", .data = "x"}), "--data is only for");
    VERIFY_CONTAINS(verdict({.model = "microcircuit", .state = "ground"}), "--state is only for");
    VERIFY_CONTAINS(verdict({"multi-area"}), "needs --data");
    VERIFY_CONTAINS(verdict({.model = "multi-area", .state = "grund"}), "did you mean 'ground'");
    VERIFY_CONTAINS(verdict({.model = "multi-area", .data = file("plain", "")}), "no such folder");
    for (const double scale : {0.0, -1.0, double{NAN}, double{INFINITY}, 1e30, 1e-30}) {
      VERIFY_CONTAINS(verdict({"cortex", scale}), "--scale is");
      VERIFY_CONTAINS(verdict({"cortex", 1, scale}), "--indegree-scale is");
    }
    VERIFY_CONTAINS(verdict({"cortex", 1e-6}), "leaves no neuron");
    VERIFY_CONTAINS(verdict({"microcircuit", 1e4, 1e4}), "limit");
  }

  void a_tiny_scale_says_what_it_drops() {
    const Model model = load_model({"microcircuit", 0.0004});
    QCOMPARE(model.populations[5].size, 0U);
    VERIFY_CONTAINS(QString::fromStdString(model.notes.at(0)), "1 of the 8 populations empty");
  }

  void each_missing_or_cut_data_file_is_named() {
    SKIP_WITHOUT_DATA();
    for (const std::string name : kDataFiles)
      file(name, read_file(upstream() / name, limits::kDataFileBytes));
    const ModelOptions options{"multi-area", 0.01, 0.01, folder_.path().toStdString()};
    for (const std::string name : kDataFiles) {
      const std::string whole = read_file(upstream() / name, limits::kDataFileBytes);
      const fs::path path = file(name, whole.substr(0, whole.size() / 2));
      VERIFY_CONTAINS(verdict(options), QString::fromStdString(name + ": the file is cut short"));
      fs::remove(path);
      VERIFY_CONTAINS(verdict(options), QString::fromStdString(name + ": no such file"));
      file(name, whole);
    }
    QCOMPARE(verdict(options), "accepted");
  }

  void json_as_python_and_editors_leave_it() {
    QCOMPARE(json_number("\xEF\xBB\xBF{\r\n\"x\": [NaN, -Infinity, Infinity],\r\n\"a\": {\"b\": 2.5}}\r\n"),
             2.5);
    const JsonValue keys = JsonValue::read(file("keys.json", "{\"\\\\\": {\"\\\"NaN[\": 4}}"));
    QCOMPARE(keys.at("\\").at("\"NaN[").number({0, 9}), 4.0);
  }

  void damaged_json() {
    VERIFY_CONTAINS(json_verdict(" \n"), "t.json: the file is empty");
    VERIFY_CONTAINS(json_verdict("{\"a\": NaN,\n\"b\": oops}"), "t.json: line 2: this is not valid JSON");
    VERIFY_CONTAINS(json_verdict("{\"a\": {\"b\": NaN}}"), "a.b: expected a number");
    VERIFY_CONTAINS(json_verdict("{\"a\": {\"b\": -1}}"), "a.b is -1");
    VERIFY_CONTAINS(json_verdict("{\"a\": [1]}"), "a: expected an object");
    VERIFY_CONTAINS(json_verdict("{\"a\": {}}"), "a: b is missing");
    VERIFY_CONTAINS(json_verdict("{\"a\": 1e999}"), "too large");
    VERIFY_CONTAINS(json_verdict(std::string("{}\0x", 4)), "not a text file");
    VERIFY_CONTAINS(json_verdict(std::string(1'000'000, '[')), "nested more than 64 deep");
    VERIFY_CONTAINS(json_verdict(std::string(limits::kDataFileBytes + 1, ' ')), "the limit is 16.0 MiB");
  }

  void npy_in_both_orders() {
    QCOMPARE(matrix(npy()), (std::vector<double>{1, 2, 3, 4, 5, 6}));
    QCOMPARE(matrix(npy(replaced(kNpyHeader, "False", "True"))), (std::vector<double>{1, 3, 5, 2, 4, 6}));
  }

  void damaged_npy() {
    VERIFY_CONTAINS(npy_verdict("<html>Not found</html>"), "t.npy: this is not a NumPy");
    VERIFY_CONTAINS(npy_verdict(replaced(npy(), "\1", "\4")), "version is 4");
    VERIFY_CONTAINS(npy_verdict(npy(replaced(kNpyHeader, "<f8", "<i8"))), "descr:<i8");
    VERIFY_CONTAINS(npy_verdict(npy(replaced(kNpyHeader, "2, 3", "3, 2"))),
                    "(3,2),}', and must describe 2 by 3 doubles");
    VERIFY_CONTAINS(npy_verdict(npy(replaced(kNpyHeader, "shape", "shap"))), "must describe 2 by 3");
    VERIFY_CONTAINS(npy_verdict(npy() + "x"), "too long");
    VERIFY_CONTAINS(npy_verdict(npy(kNpyHeader, {1, 2, 3, 4, 5, NAN})), "value at [1, 2] is nan");
    for (size_t size = 0; size < npy().size(); ++size) {
      VERIFY_CONTAINS(npy_verdict(npy().substr(0, size)), "cut short");
    }
  }

  void random_damage_is_read_or_refused_by_name() {
    std::mt19937 random(1);
    const auto damaged = [&](std::string bytes) {
      for (uint32_t hits = 1 + random() % 3; hits > 0; --hits) {
        bytes.replace(random() % bytes.size(), random() % 3, random() % 3, static_cast<char>(random()));
      }
      return bytes;
    };
    for (int i = 0; i < 1500; ++i) {
      for (const QString& result :
           {npy_verdict(damaged(npy())), json_verdict(damaged("{\"a\": {\"b\": 1e0, \"c\\\"\": [NaN]}}"))}) {
        QVERIFY2(result == "accepted" || result.startsWith(folder_.path()), qPrintable(result));
      }
    }
  }
};

QTEST_APPLESS_MAIN(LoadTest)
#include "load_test.moc"
