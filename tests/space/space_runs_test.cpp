// Spatial models through the real program.
#include <set>

#include "engine/protocol/recording.h"
#include "tests/model/refusal.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QString kTorus = "positions = { grid = { shape = [20, 20], extent = [20, 20], edge_wrap = true } }\n";

// A noisy network with every kind of spatial projection.
QString busy_model(bool plastic) {
  const QString delay = "\ndelay = { linear = { offset = 0.5, slope = 0.3 } }";
  return population("E", 400, "iaf_psc_exp", kTorus + "poisson = { rate_hz = 9000, weight = 22 }") +
         population("I", 400, "iaf_psc_exp",
                    "positions = { random = { extent = [20, 20], edge_wrap = true } }") +
         population("far", 30, "iaf_psc_exp", "poisson = { rate_hz = 9000, weight = 25 }") +
         joined("E", "E", "pairwise_bernoulli",
                "p = { gaussian = { std = 0.8 } }\nweight = { normal = { mean = 40, std = 5, min = 0, max = "
                "90 } }" +
                    delay + (plastic ? "\nsynapse = 'stdp_synapse'\nparams = { lambda = 0.3 }" : "")) +
         joined("E", "I", "fixed_indegree",
                "indegree = 8\nmask = { circular = { radius = 2 } }\nweight = 400" + delay) +
         joined("I", "E", "pairwise_bernoulli",
                "p = 0.5\nmask = { doughnut = { inner_radius = 1, outer_radius = 3 } }\n"
                "weight = { exponential = { beta = 2, amplitude = -150 } }") +
         joined("E", "far", "pairwise_bernoulli", "p = 0.01\nweight = 50") +
         joined("far", "I", "fixed_outdegree", "outdegree = 10\nweight = 50");
}

const QString kExperiment =
    "--duration 60 --at \"20:stimulate all current=500 duration=25 x=9 y=-9 radius=4\" ";

std::set<int> neurons_that_fired(ModelRun& run, const QString& name) {
  std::set<int> neurons;
  for (const auto& [population, neuron, step] : run.spikes()) {
    if (population == name) neurons.insert(neuron);
  }
  return neurons;
}

QStringList sorted_weights(ModelRun& run) {
  QStringList rows = run.exported("weights");
  rows.sort();
  return rows;
}

double correlation(ModelRun& run) {
  return run.run().report()["populations"].toArray().at(0).toObject()["correlation"].toDouble(NAN);
}

}  // namespace

class SpaceRunsTest : public QObject {
  Q_OBJECT

 private slots:
  void nothing_but_the_experiment_changes_the_spikes_data() {
    QTest::addColumn<bool>("plastic");
    QTest::newRow("static") << false;
    QTest::newRow("plastic") << true;
  }

  void nothing_but_the_experiment_changes_the_spikes() {
    QFETCH(bool, plastic);
    const QString toml = busy_model(plastic);
    ModelRun plain(toml, kExperiment + "--threads 1 --at 30:checkpoint");
    const QJsonObject report = plain.run().report();
    QVERIFY(report["spikes"].toInt() > 500);
    for (const char* options : {"--ranks 3 --threads 2 --memory-level procedural --at \"25:memory-level 3\"",
                                "--ranks 2 --backend cuda-emulated",
                                "--ranks 2 --placement round-robin --at \"25:rebalance sfc force\""}) {
      const QJsonObject other = ModelRun(toml, kExperiment + options).run().report();
      QCOMPARE(other["spike_digest"], report["spike_digest"]);
      QCOMPARE(other["populations"], report["populations"]);
      for (const auto& outcome : other["commands"].toArray())
        QCOMPARE(outcome.toObject()["status"].toString(), "applied");
    }
    QCOMPARE(Run("--resume " + plain.run().folder() + " --ranks 2").digest(),
             report["spike_digest"].toString());
    QCOMPARE(ModelRun(toml, kExperiment + "--at \"50:rewind 33\"").run().digest(),
             report["spike_digest"].toString());
  }

  // With nothing drawn, positions that nothing depends on must leave every result as it is.
  void results_and_lists_count_neurons_as_the_user_does() {
    QStringList currents;
    QString table = "source,target,weight,delay\n";
    for (int neuron = 0; neuron < 400; ++neuron) {
      currents << QString::number(300 + neuron * 37 % 200);
      table += QString("%1,%2,%3,1.5\n").arg(neuron).arg(neuron * 7 % 400).arg(500 + neuron * 4);
    }
    const auto model = [&](const QString& first, const QString& second) {
      return population("in", 400, "spike_source",
                        second + "spikes = [[3, 1.0], [250, 2.0], [17, 2.0], [399, 0.0]]") +
             population(
                 "a", 400, "iaf_psc_exp",
                 first + "record_V_m = [3, 151]\ncurrent = { amplitude = 300, neurons = [0, 151, 398] }\n" +
                     "params = { V_m = { uniform = { min = -70, max = -60 } }, I_e = [" + currents.join(',') +
                     "] }") +
             population("b", 400, "iaf_psc_exp", second) + population("c", 400, "iaf_psc_exp") +
             joined("in", "a", "one_to_one", "weight = 4096") +
             joined("a", "c", "one_to_one", "weight = 4096") +
             joined("a", "b", "from_file", "file = 'table.csv'\nweight_scale = 2\nrecord_weights = true");
    };
    const QString options = "--duration 50 --at \"0:probe a 77\" ";
    ModelRun plain(model("", ""), options, table);
    const auto probed = [](ModelRun& run) {
      std::vector<double> potentials;
      RecordingReader recording(run.run().file("telemetry.rec").toStdString());
      while (const std::optional<Frame> frame = recording.next())
        potentials.insert(potentials.end(), frame->potentials.begin(), frame->potentials.end());
      return potentials;
    };
    QVERIFY(neurons_that_fired(plain, "b").size() > 50 && neurons_that_fired(plain, "c").size() > 50);
    for (const char* where : {"--ranks 2", "--backend cuda-emulated"}) {
      ModelRun spatial(model(kTorus, "positions = { random = { extent = [1, 2, 3] } }\n"), options + where,
                       table);
      QCOMPARE(spatial.spikes(), plain.spikes());
      QCOMPARE(spatial.exported("voltages"), plain.exported("voltages"));
      QCOMPARE(spatial.run().digest(), plain.run().digest());
      QCOMPARE(sorted_weights(spatial), sorted_weights(plain));
      QCOMPARE(correlation(spatial), correlation(plain));
      QVERIFY(probed(spatial).size() == 500 && probed(spatial) == probed(plain));
    }
  }

  void a_spot_reaches_its_neurons_and_frames_count_them_there() {
    const QString toml =
        population("s/a", 400, "iaf_psc_exp", kTorus) +
        population("s/b", 500, "iaf_psc_exp", "positions = { random = { extent = [20, 20, 5] } }") +
        population("s/c", 5, "iaf_psc_exp");
    ModelRun run(toml,
                 "--ranks 2 --duration 60 --at \"0:trials 3 every=20 stimulate s current=5000 duration=2 "
                 "x=9.5 y=-8 radius=3\" "
                 "--at 30:cancel --at \"1:stimulate s/c current=1 x=0 y=0 radius=1\" --at \"1:stimulate s/b "
                 "current=1 x=50 y=0 radius=1\"");
    const QStringList rows = run.exported("positions");
    QCOMPARE(rows.size(), 900);
    QCOMPARE(rows[1], "s/a,1,-9.5,8.5,");
    RecordingReader recording(run.run().file("telemetry.rec").toStdString());
    const std::vector<SheetInfo> sheets = recording.run().sheets;
    QCOMPARE(sheets.size(), 2UL);

    std::map<QString, std::set<int>> inside;
    std::vector<uint32_t> neurons(recording.run().sheet_neurons.size()), spikes(neurons.size());
    for (const QString& row : rows) {
      const QStringList cells = row.split(',');
      const SheetInfo& sheet = sheets[cells[0] == "s/a" ? 0 : 1];
      const double x = cells[2].toDouble(), y = cells[3].toDouble();
      const size_t cell =
          (sheet.wraps ? 0 : sheets[0].columns * sheets[0].rows) +
          static_cast<size_t>((y - sheet.bottom) / sheet.height * sheet.rows) * sheet.columns +
          static_cast<size_t>((x - sheet.left) / sheet.width * sheet.columns);
      ++neurons.at(cell);
      const double period = sheet.wraps ? 20 : 1000;
      if (std::hypot(std::remainder(x - 9.5, period), std::remainder(y + 8, period)) > 3) continue;
      inside[cells[0]].insert(cells[1].toInt());
      spikes.at(cell) += 2;  // the third trial is cancelled
    }
    QCOMPARE(neurons_that_fired(run, "s/a"), inside["s/a"]);
    QCOMPARE(neurons_that_fired(run, "s/b"), inside["s/b"]);
    QVERIFY(inside["s/a"].contains(0) && !inside["s/b"].empty() && neurons_that_fired(run, "s/c").empty());
    QCOMPARE(recording.run().sheet_neurons, neurons);

    std::vector<uint32_t> counted(spikes.size());
    while (const std::optional<Frame> frame = recording.next()) {
      QCOMPARE(frame->sheet_counts.size(), frame->sheet_span_ends.size() * counted.size());
      for (size_t i = 0; i < frame->sheet_counts.size(); ++i) {
        counted[i % counted.size()] += frame->sheet_counts[i];
        const double end_ms = frame->begin_ms + 0.1 * frame->sheet_span_ends[i / counted.size()];
        QVERIFY(frame->sheet_counts[i] == 0 || std::fmod(end_ms, 20) < 4);
      }
    }
    QCOMPARE(counted, spikes);
    const QString report = contents(run.run().file("report.json"));
    VERIFY_CONTAINS(report, "'s/c' has no positions");
    VERIFY_CONTAINS(report, "'s/b' has no neuron within 1 of x=50 y=0");
  }

  void the_wave_travels_and_a_spot_starts_another() {
    Run run(qt_path(source_path("examples/wave.toml")) +
            " --duration 240 --at \"180:stimulate sheet/E current=1000 duration=10 x=1 y=1 radius=0.2\"");
    run.report();
    std::map<int, std::vector<double>> times;  // by neuron
    for (const QString& row : spikehelm_program("export " + run.folder() + " --format csv").out.split('\n')) {
      if (row.startsWith("sheet/E,"))
        times[row.section(',', 1, 1).toInt()].push_back(row.section(',', 2).toDouble());
    }
    const auto arrival = [&](double x, double y, double after_ms) {
      const std::vector<double>& own =
          times[static_cast<int>((x + 2) * 24) * 96 + static_cast<int>((2 - y) * 24)];
      const auto found = std::ranges::upper_bound(own, after_ms);
      return found != own.end() ? *found : NAN;
    };
    QVERIFY(arrival(-1, -0.8, 0) + 10 < arrival(0, 0, 0) && arrival(0, 0, 0) + 10 < arrival(1.5, 1.5, 0));
    QVERIFY(arrival(1, 1, 170) < 190 && arrival(1, 1, 170) + 10 < arrival(0.5, 0.5, 170));
  }

  void stored_positions_keep_opening() {
    const QString folder = qt_path(source_path("tests/fixtures/positions-1"));
    const Finished exported = spikehelm_program("export \"" + folder + "\" --format positions --partial");
    QCOMPARE(exported.out, QString(contents(folder + "/expected.csv")));
    VERIFY_CONTAINS(spikehelm_program("export \"" + folder + "/../format-1\" --format positions").err,
                    "none of its populations has positions");
  }
};

QTEST_GUILESS_MAIN(SpaceRunsTest)
#include "space_runs_test.moc"
