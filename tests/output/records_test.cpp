// What a run records beside its spikes and potentials: weights and state variables.
#include <QtTest/QTest>

#include "engine/protocol/recording.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QString kDriven = "poisson = [{ rate_hz = 12000.0, weight = 20.0 }]\n";
const QString kSaved = "\nrecord_weights = true";

// Projection 1 learns and is larger than its sample, 2 learns and is smaller, and 3 has drawn weights.
const QString kLearning =
    population("E", 300, "iaf_psc_exp", kDriven) + population("F", 40, "iaf_psc_alpha", kDriven) +
    joined("E", "E", "fixed_indegree",
           "indegree = 40\nsynapse = 'stdp_synapse'\nweight = 5.0\nparams = { Wmax = 20.0 }\n"
           "delay = { uniform = { min = 0.5, max = 2.0 } }" +
               kSaved) +
    joined("F", "F", "all_to_all", "synapse = 'stdp_pl_synapse_hom'\nweight = 1.0" + kSaved) +
    joined("E", "F", "pairwise_bernoulli",
           "p = 0.2\nweight = { normal = { mean = -2.0, std = 0.2 } }" + kSaved) +
    joined("F", "E", "fixed_outdegree", "outdegree = 5");

Finished exporting(const QString& folder, const QString& format) {
  return spikehelm_program("export " + folder + " --format " + format);
}

QString exported(const QString& folder, const QString& format) {
  const Finished finished = exporting(folder, format);
  if (finished.status != 0) throw std::runtime_error("the export failed: " + finished.err.toStdString());
  return finished.out;
}

QString fixture(const QString& name) { return qt_path(source_path("tests/fixtures/records-1")) + '/' + name; }

void copy_folder(const QString& from, const QString& to) {
  std::filesystem::copy(from.toStdString(), to.toStdString(), std::filesystem::copy_options::recursive);
}

double mean_weight(const QStringList& rows) {
  double sum = 0;
  for (const QString& row : rows) sum += row.section(',', 4, 4).toFloat();
  return sum / static_cast<double>(rows.size());
}

Frame last_frame(const Run& run) {
  RecordingReader recording(run.file("telemetry.rec").toStdString());
  Frame last;
  while (std::optional<Frame> frame = recording.next()) last = std::move(*frame);
  return last;
}

QString toml_of(const QJsonValue& value) {
  const QJsonDocument json =
      value.isArray() ? QJsonDocument(value.toArray()) : QJsonDocument(value.toObject());
  return QString(json.toJson(QJsonDocument::Compact)).replace(':', '=');
}

// From the export of variables, by population and variable. Throws unless each has one neuron, from step 1.
std::map<std::pair<QString, QString>, QList<double>> traces_in(const QStringList& rows) {
  std::map<std::pair<QString, QString>, QList<double>> traces;
  for (const QString& row : rows) {
    const QStringList cells = row.split(',');
    QList<double>& trace = traces[{cells[0], cells[3]}];
    trace << cells[4].toDouble();
    if (qRound64(cells[2].toDouble() * 10) != trace.size())
      throw std::runtime_error("the times do not follow on");
  }
  return traces;
}

// Each neuron gets Poisson input and spikes of both signs.
const QString kTraced =
    population("A", 50, "iaf_psc_exp",
               kDriven + "record_V_m = [7]\nrecord_variables = ['i_syn_in', 'I_syn_ex', 'I_syn']") +
    population("B", 50, "iaf_psc_exp", kDriven + "record_V_m = [49]") +
    joined("A", "B", "all_to_all", "weight = 3.0\ndelay = 0.1") +
    joined("B", "A", "all_to_all", "weight = { lognormal = { std = 1.0 } }\nweight_scale = -1\ndelay = 0.1");

}  // namespace

class RecordsTest : public QObject {
  Q_OBJECT

  ModelRun learning_{kLearning, "--threads 1 --duration 100 --at 60:checkpoint"};

 private slots:
  void listed_weights_come_back_with_the_users_ids_and_the_factor_of_scale() {
    const QString model =
        population("a", 3, "spike_source",
                   "node_population = '=in,put'\nnode_ids = [5, 7, 5000000000]\nspikes = []") +
        population("b", 2, "iaf_psc_exp", "node_ids = [10, 20]") + population("c", 1, "iaf_psc_delta") +
        joined("a", "b", "from_file", "file = 'table.csv'" + kSaved) +
        joined("b", "c", "all_to_all", "weight = -0.25\ndelay = 0.3" + kSaved) +
        joined("c", "b", "all_to_all", "");
    const QString table = "source,target,weight,delay\n2,1,1.00000012,0.1\n0,0,-87.8,2.5\n0,0,3,1\n";
    for (const char* options : {"--threads 1", "--ranks 2 --memory-level procedural"}) {
      ModelRun run(model, QString(R"(--duration 1 --at "0.5:scale b c 3" )") + options, table);
      run.run().report();
      QCOMPARE(exported(run.run().folder(), "weights"),
               "source_population,source,target_population,target,weight,delay_ms\n"
               "\"'=in,put\",5,b,10,3,1\n\"'=in,put\",5,b,10,-87.8,2.5\n\"'=in,put\",5000000000,b,20,1."
               "0000001,0.1\n"
               "b,10,c,0,-0.75,0.3\nb,20,c,0,-0.75,0.3\n");
    }
  }

  void weights_and_their_samples_are_the_same_on_any_ranks_and_after_a_resume() {
    const QStringList rows = learning_.exported("weights");
    QCOMPARE(rows.filter(QRegularExpression("^E,\\d+,E,")).size(), 300 * 40);
    QVERIFY(rows.filter(QRegularExpression("^F,\\d+,E,")).empty());
    ModelRun moved(
        kLearning,
        R"(--ranks 3 --duration 100 --memory-level procedural --at "30:rebalance knapsack force")");
    QVERIFY(moved.exported("weights") == rows);
    QCOMPARE(moved.run().report()["weights"], learning_.run().report()["weights"]);
    QVERIFY(last_frame(moved.run()).weight_counts == last_frame(learning_.run()).weight_counts);

    Run resumed("--record-weights --resume " + learning_.run().folder());
    resumed.report();
    const QStringList all = exported(resumed.folder(), "weights").split('\n', Qt::SkipEmptyParts).mid(1);
    QCOMPARE(all.size(), rows.size() + qsizetype{40} * 5);
    QVERIFY(all.first(rows.size()) == rows);
  }

  void the_report_and_the_frames_describe_the_saved_weights() {
    const QStringList rows = learning_.exported("weights");
    const QJsonArray reported = learning_.run().report()["weights"].toArray();
    QCOMPARE(reported.size(), 2);
    const double large = mean_weight(rows.filter(QRegularExpression("^E,\\d+,E,")));
    const double small = mean_weight(rows.filter(QRegularExpression("^F,\\d+,F,")));
    QVERIFY(large != 5 && small != 1);
    const int measured = reported[0]["measured_synapses"].toInt();
    QVERIFY(reported[0]["is_sample"].toBool() && measured > 1500 && measured < 4200);
    QVERIFY(std::abs(reported[0]["mean"].toDouble() - large) <
            4 * reported[0]["std"].toDouble() / std::sqrt(measured));
    QVERIFY(!reported[1]["is_sample"].toBool());
    QCOMPARE(reported[1]["mean"].toDouble(), small);

    const Frame frame = last_frame(learning_.run());
    QVERIFY(frame.weights.size() == 2 && frame.weights[0].low == 0 && frame.weights[0].high == 20);
    QCOMPARE(std::reduce(frame.weight_counts.begin() + kWeightBins, frame.weight_counts.end()), 40U * 40);
    const RunInfo run = RecordingReader(learning_.run().file("telemetry.rec").toStdString()).run();
    QVERIFY(run.projections[0].learns && run.projections[0].synapse == "stdp_synapse" &&
            run.projections[2].synapse.empty());
    QVERIFY(run.weights.size() == 1 && run.weights[0].projection == 2 &&
            run.weight_counts.size() == kWeightBins);
    QVERIFY(std::abs(run.weights[0].mean + 2) < 1e-6 && std::abs(run.weights[0].std - 0.2) < 0.002);
  }

  void a_branch_has_the_weights_of_its_own_end() {
    ModelRun rewound(kLearning, R"(--threads 1 --duration 100 --at "40:silence F" --at "70:rewind 20")");
    ModelRun stopped(kLearning, R"(--threads 1 --at "40:silence F" --at 70:stop)");
    QVERIFY(rewound.exported("weights") == learning_.exported("weights"));
    QVERIFY(stopped.exported("weights") != learning_.exported("weights"));
    QVERIFY(exported(rewound.run().file("branches/1"), "weights") ==
            exported(stopped.run().folder(), "weights"));
  }

  void missing_damaged_and_foreign_weights_are_refused() {
    learning_.run().report();
    const QTemporaryDir copy;
    copy_folder(learning_.run().folder(), copy.path());
    const auto is_refused = [&](const char* cause) {
      const Finished finished = exporting(copy.path(), "weights");
      return finished.status == 2 && finished.out.isEmpty() && finished.err.contains(cause);
    };
    const QString part = copy.filePath("weights.parts/0.bin");
    QByteArray bytes = contents(part);
    save(part, bytes.chopped(1));
    QVERIFY(is_refused("0.bin: the file of weights is damaged: it is cut short"));
    bytes[bytes.size() - 9] = static_cast<char>(bytes[bytes.size() - 9] ^ 1);
    save(part, bytes);
    QVERIFY(is_refused("fails its checksum"));
    save(part, contents(fixture("run/weights.parts/0.bin")));
    QVERIFY(is_refused("belongs to another run"));
    save(copy.filePath("weights.bin"), contents(fixture("run/weights.bin")));
    QVERIFY(is_refused("not of the run that wrote the report"));
    QVERIFY(exporting(copy.path(), "csv --force --out " + part).err.contains("one of the run's own files"));

    const QString plain = save(copy.filePath("plain.toml"), population("a", 1, "iaf_psc_exp").toUtf8());
    QCOMPARE(spikehelm_program("run " + plain + " --duration 1 --force --out " + copy.path()).status, 0);
    QVERIFY(is_refused("record_weights = true") && !QFile::exists(copy.filePath("weights.parts")));
  }

  void variables_have_the_values_of_nests_multimeter() {
    const QJsonObject nest =
        QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_inputs.json")))).object();
    QString toml;
    for (const QJsonValue given : nest["traces"].toArray()) {
      const QString name = given["neuron"].toString();
      toml += population(name, 1, name,
                         "record_V_m = [0]\nrecord_variables = " +
                             toml_of(QJsonArray::fromStringList(given["values"].toObject().keys())) +
                             "\nparams = " + toml_of(given["params"]));
      for (int number = 0; const QJsonValue input : given["inputs"].toArray()) {
        const QString source = name + QString::number(number++);
        QJsonArray spikes;
        for (const QJsonValue ms : input["times"].toArray()) spikes.push_back(QJsonArray{0, ms});
        toml += population(source, 1, "spike_source", "spikes = " + toml_of(spikes)) +
                joined(source, name, "all_to_all",
                       toml_of(input["synapse"]).mid(1).chopped(1).replace(',', '\n'));
      }
    }
    const QString duration = QString("--threads 1 --duration %1 ").arg(nest["traced_ms"].toInt());
    const QStringList rows = ModelRun(toml, duration + "--ranks 2").exported("variables");
    QVERIFY(ModelRun(toml, duration + "--backend cuda-emulated").exported("variables") == rows);
    const auto traces = traces_in(rows);
    QCOMPARE(nest["traces"].toArray().size(), 8);
    for (const QJsonValue given : nest["traces"].toArray()) {
      for (const QString& variable : given["values"].toObject().keys()) {
        const QJsonArray expected = given["values"][variable].toArray();
        const QList<double>& found = traces.at({given["neuron"].toString(), variable});
        QVERIFY(expected.size() > 190 && found.size() >= expected.size());
        // NEST's glif_psc reports the I_syn of the step before, and holds that while it is refractory.
        const qsizetype age = given["neuron"] == "glif_psc" && variable == "I_syn" ? 1 : 0;
        double largest = 0, error = 0;
        for (qsizetype i = age; i < expected.size(); ++i) {
          if (age > 0 && expected[i] == expected[i - 1]) continue;
          largest = std::max(largest, std::abs(expected[i].toDouble()));
          error = std::max(error, std::abs(found[i - age] - expected[i].toDouble()));
        }
        qInfo("%s %s: off by %.1e of its peak", qPrintable(given["neuron"].toString()), qPrintable(variable),
              error / largest);
        // Just before a spike, the exponential of AdEx magnifies the difference between any two solvers.
        const bool blows_up = variable == "V_m" && given["neuron"].toString().startsWith("aeif");
        QVERIFY(error < (blows_up ? 1e-3 : 1e-4) * largest);
      }
    }
  }

  void variables_last_through_rewinds_resumes_and_recovery() {
    const QString options = "--threads 1 --duration 60 --record-variable B:I_syn,refractory_left ";
    ModelRun plain(
        kTraced,
        options +
            R"(--at 30:checkpoint --at "0:probe B 49 variable=I_syn" --at "0:probe A 7 variable=refractory_left" )"
            R"(--at "50:probe A 7 off")");
    const QStringList rows = plain.exported("variables");
    const auto traces = traces_in(rows);
    const QList<double>&total = traces.at({"A", "I_syn"}), &inhibition = traces.at({"A", "I_syn_in"});
    QVERIFY(total.size() == 599 && traces.at({"B", "refractory_left"}).size() == 600 &&
            std::ranges::min(inhibition) < -1);
    for (qsizetype i = 0; i < total.size(); ++i)
      QVERIFY(std::abs(traces.at({"A", "I_syn_ex"})[i] + inhibition[i] - total[i]) < 1e-3);
    QVERIFY(rows.last().endsWith(",steps") && rows.filter("I_syn_in")[0].endsWith(",pA"));

    // A live probe has a variable that takes input one step late.
    RecordingReader recording(plain.run().file("telemetry.rec").toStdString());
    QList<double> probed;
    while (const std::optional<Frame> frame = recording.next()) {
      for (size_t i = 0; i < frame->potentials.size(); i += frame->probes.size())
        probed << frame->potentials[i];
    }
    QVERIFY(std::ranges::equal(probed.mid(1), traces.at({"B", "I_syn"}), [](double a, double b) {
      return static_cast<float>(a) == static_cast<float>(b);
    }));
    QVERIFY(last_frame(plain.run()).probes == (std::vector<ProbedNeuron>{{1, 49, 2}}));
    QCOMPARE(recording.run().variables.back().name, "I_syn");

    ModelRun rewound(kTraced, options + R"(--backend cuda-emulated --ranks 2 --at "40:rewind 10.1")");
    QVERIFY(rewound.exported("variables") == rows);
    const auto branch = traces_in(
        exported(rewound.run().file("branches/1"), "variables").split('\n', Qt::SkipEmptyParts).mid(1));
    QVERIFY(branch.at({"A", "I_syn"}) == total.first(399));
    ModelRun unrecorded(kTraced, "--threads 1 --duration 60");
    QVERIFY(unrecorded.exported("voltages") == plain.exported("voltages"));

    const QString whole = exported(plain.run().folder(), "variables");
    Run resumed("--ranks 2 --resume " + plain.run().folder());
    resumed.report();
    QVERIFY(exported(resumed.folder(), "variables") == whole);
    QVERIFY(QFile::remove(resumed.file("report.json")) && QFile::remove(resumed.file("variable-I_syn.h5")));
    QVERIFY(exported(resumed.folder(), "variables --partial") == whole);
    QCOMPARE(spikehelm_program("recover " + resumed.folder()).status, 0);
    QVERIFY(QFile::remove(resumed.file("journal.bin")));
    QVERIFY(exported(resumed.folder(), "variables --partial") == whole);
  }

  void set_reaches_any_variable() {
    const QString cell = "record_V_m = [0]\nrecord_variables = ['I_syn']";
    ModelRun run(
        population("one", 1, "iaf_psc_alpha", cell) + population("two", 1, "iaf_psc_alpha", cell),
        R"(--threads 1 --duration 3 --at "1:set one I_syn=300" --at "1:set two I_syn_ex=500 I_syn_in=-200" )"
        R"(--at "2:set two I_syn=1" --at "2:set one refractory_left=-1" --at "2:set one refractory_left=5")");
    const auto traces = traces_in(run.exported("variables"));
    for (const char* name : {"one", "two"}) {
      QCOMPARE(traces.at({name, "I_syn"})[9], 0.0);
      QVERIFY(std::abs(traces.at({name, "I_syn"})[29] - 300 * std::exp(-1.0)) < 1e-3);
    }
    const QList<double>& potential = traces.at({"one", "V_m"});
    QVERIFY(potential[24] == potential[19] && potential[25] > potential[24]);
    const QJsonArray commands = run.run().report()["commands"].toArray();
    QVERIFY(toml_of(commands[2]).contains("sum of several currents") &&
            toml_of(commands[3]).contains("must be from 0"));
  }

  void variables_that_cannot_be_read_are_refused_before_the_run() {
    for (const auto& [options, cause] : std::vector<std::pair<QString, QString>>{
             {"--record-variable B:g_ex", "has no variable 'g_ex'; it has V_m, refractory_left, I_syn"},
             {"--record-variable B:I_syn_ex", "holds only the sum I_syn"},
             {R"(--at "1:probe B 0 variable=I_syn_in")", "holds only the sum I_syn"}}) {
      const Finished finished = ModelRun(kTraced, options).run().finish();
      QVERIFY2(finished.status == 2 && finished.err.contains(cause), qPrintable(finished.err));
    }
  }

  void the_first_formats_of_weights_and_variables_still_open() {
    QCOMPARE(exported(fixture("variables"), "variables").toUtf8(), contents(fixture("variables.csv")));
    const QTemporaryDir copy;
    save(copy.filePath("journal.bin"), contents(fixture("variables/journal.bin")));
    QCOMPARE(exported(copy.path(), "variables --partial").toUtf8(), contents(fixture("variables.csv")));
    QCOMPARE(exported(fixture("run"), "weights").toUtf8(), contents(fixture("weights.csv")));
  }
};

QTEST_GUILESS_MAIN(RecordsTest)
#include "records_test.moc"
