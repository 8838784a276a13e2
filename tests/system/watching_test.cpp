// What frames tell of single neurons, and the rate alarm.
#include <QtTest/QTest>
#include <set>

#include "engine/protocol/recording.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QString kDriven = "poisson = [{ rate_hz = 9000.0, weight = 20.0, delay = 1.0 }]";
const QString kModel = population("A/E", 700, "iaf_psc_exp", kDriven) +
                       population("A/I", 100, "iaf_psc_exp", kDriven) + population("B", 40, "iaf_psc_exp") +
                       joined("A/E", "B", "all_to_all", "weight = 1.0\ndelay = 0.5");

QString script(const QStringList& entries) { return " --at \"" + entries.join("\" --at \"") + "\" "; }

std::vector<Frame> frames_of(Run& run) {
  run.report();
  std::vector<Frame> frames;
  RecordingReader recording(run.file("telemetry.rec").toStdString());
  while (std::optional<Frame> frame = recording.next()) frames.push_back(std::move(*frame));
  return frames;
}

QList<double> probed(Run& run, ProbedNeuron neuron) {
  QList<double> trace;
  for (const Frame& frame : frames_of(run)) {
    for (size_t i = 0; i < frame.potentials.size(); ++i) {
      if (frame.probes[i % frame.probes.size()] == neuron) trace << frame.potentials[i];
    }
  }
  return trace;
}

QStringList commands_of(const QJsonObject& report) {
  QStringList list;
  for (const QJsonValue each : report["commands"].toArray())
    list << QString("%1:%2")
                .arg(each["time_ms"].toDouble())
                .arg(each["command"].toString().section(' ', 0, 1));
  return list;
}

}  // namespace

class WatchingTest : public QObject {
  Q_OBJECT

 private slots:
  void the_raster_has_every_spike_of_its_sample() {
    ModelRun model(kModel, "--ranks 2 --duration 200");
    std::set<SeenSpike> in_frames, expected;
    const std::vector<Frame> frames = frames_of(model.run());
    const RunInfo run = RecordingReader(model.run().file("telemetry.rec").toStdString()).run();
    for (const Frame& frame : frames) {
      for (const SampledSpike& spike : frame.raster)
        in_frames.emplace(run.populations[spike.population].name.c_str(), spike.neuron,
                          qRound64(frame.begin_ms * 10) + spike.steps);
    }
    QCOMPARE(run.populations[0].raster_stride, 3U);
    for (const SeenSpike& spike : model.spikes()) {
      if (std::get<0>(spike) != "A/E" || std::get<1>(spike) % 3 == 0) expected.insert(spike);
    }
    QVERIFY(expected.size() > 100 && in_frames == expected);
  }

  void the_counts_by_step_are_those_of_the_spike_file() {
    ModelRun model(kModel, "--ranks 2 --duration 60" +
                               script({"20:stimulate B current=900 duration=30", "33.3:status"}));
    std::map<std::pair<bool, qint64>, uint64_t> in_frames, expected;  // by whether it is area B, and step
    for (const Frame& frame : frames_of(model.run())) {
      const qint64 begin = qRound64(frame.begin_ms * 10), steps = qRound64(frame.end_ms * 10) - begin;
      for (const uint64_t entry : frame.step_counts)
        in_frames[{entry / steps % 2 == 1, begin + entry % steps + 1}] += entry / (2 * steps);
    }
    for (const auto& [name, neuron, step] : model.spikes()) ++expected[{name == "B", step}];
    QVERIFY(expected.size() > 100 && in_frames == expected);
  }

  void a_probe_takes_the_models_own_ids() {
    const QString toml =
        population("v1", 3, "iaf_psc_exp", "node_ids = [4, 10, 9000000000]") +
        population("v1/fast", 2, "iaf_psc_delta", "node_population = 'v1'\nnode_ids = [0, 7]") +
        population("v1/virtual", 1, "spike_source",
                   "node_population = 'v1'\nnode_ids = [5]\nspikes = [[0, 0.5]]");
    ModelRun model(toml,
                   "--duration 1" + script({"0:probe v1 9000000000", "0:probe v1 7", "0:probe v1/fast 0",
                                            "0:probe v1 1", "0:probe v1/fast 4", "0:probe v1 5"}));
    const Frame last = frames_of(model.run()).back();
    QVERIFY(last.probes == (std::vector<ProbedNeuron>{{0, 2}, {1, 1}, {1, 0}}));
    QVERIFY(last.probe_ids.size() == 2 && last.probe_ids[0].id == 9'000'000'000 && last.probe_ids[1].id == 7);
    const QJsonArray answers = model.run().report()["commands"].toArray();
    QCOMPARE(answers[3]["reason"].toString(), "'v1' has no node with the id 1");
    QVERIFY(answers[4]["reason"].toString().endsWith("its ids run from 0 to 7"));
    QVERIFY(answers[5]["reason"].toString().contains("only replays"));
    const RunInfo run = RecordingReader(model.run().file("telemetry.rec").toStdString()).run();
    QVERIFY(run.raster_ids.size() == 5 && run.raster_ids[1].neuron == 1 && run.raster_ids[1].id == 10);
  }

  void frames_carry_no_potential_but_those_of_the_probes() {
    ModelRun model(kModel,
                   "--duration 10 --record-voltage A/E:0-699" + script({"0:probe A/E 5", "0:probe B 5"}));
    size_t potentials = 0;
    for (const Frame& frame : frames_of(model.run())) potentials += frame.potentials.size();
    QCOMPARE(potentials, 200U);
  }

  void a_probe_shows_what_a_recording_does_through_moves_and_on_both_back_ends() {
    ModelRun recorded(kModel, "--duration 40 --record-voltage A/E:650");
    const QList<double> expected = recorded.potentials().mid(100, 250);
    for (const QString options : {"--backend cpu", "--backend cuda-emulated --record-voltage A/E:655",
                                  "--backend cuda-emulated --record-voltage A/E:3,650"}) {
      ModelRun live(kModel, options + " --ranks 2 --placement area --duration 40" +
                                script({"5:probe B 1", "10:probe A/E 650", "15:rebalance force",
                                        "20:probe B 1 off", "25:memory-level procedural", "35:probe off"}));
      const QList<double> trace = probed(live.run(), {0, 650});
      QCOMPARE(trace.size(), expected.size());
      for (qsizetype i = 0; i < trace.size(); ++i) QVERIFY(std::abs(trace[i] - expected[i]) < 1e-3);
      QCOMPARE(probed(live.run(), {2, 1}).size(), 150);
      QCOMPARE(live.run().digest(), recorded.run().digest());
    }
  }

  void bad_probes_and_alarms_are_refused() {
    QStringList entries = {"0:probe A 0", "0:probe B 40", "0:alarm rate=1 action=pause",
                           "0:alarm rate=1 window=0.01"};
    for (int neuron = 0; neuron < 9; ++neuron) entries << QString("0:probe B %1").arg(neuron);
    const QJsonArray answers =
        ModelRun(kModel, "--duration 1" + script(entries)).run().report()["commands"].toArray();
    QVERIFY(answers[0]["reason"].toString().contains("is an area"));
    QVERIFY(answers[1]["reason"].toString().contains("40 neurons"));
    QVERIFY(answers[2]["reason"].toString().contains("--listen"));
    QVERIFY(answers[3]["reason"].toString().contains("shorter than one step"));
    QCOMPARE(answers[11]["status"].toString(), "applied");
    QVERIFY(answers[12]["reason"].toString().contains("limit"));
  }

  void the_alarm_marks_each_runaway_once() {
    ModelRun model(kModel, "--ranks 3 --duration 200" +
                               script({"0:alarm rate=150", "40:stimulate B current=9000 duration=60",
                                       "160:stimulate B current=9000 duration=60"}));
    const QJsonObject report = model.run().report();
    QCOMPARE(commands_of(report).filter("raised"), (QStringList{"60:alarm raised", "180:alarm raised"}));
    QCOMPARE(report["commands"][2]["area"].toString(), "B");
  }

  void the_alarm_stops_a_run_with_no_viewer_and_the_log_repeats_that() {
    ModelRun first(kModel, "--ranks 2" + script({"0:alarm rate=150 action=stop",
                                                 "40:stimulate B current=9000 duration=60"}));
    const QJsonObject report = first.run().report();
    QCOMPARE(report["duration_ms"].toDouble(), 60.0);
    const QJsonObject again =
        ModelRun(kModel, "--commands " + first.run().file("commands.log")).run().report();
    QCOMPARE(again["spike_digest"], report["spike_digest"]);
    QCOMPARE(commands_of(again), commands_of(report));
  }

  void the_log_of_an_interrupted_run_repeats_it() {
    ModelRun first(kModel,
                   "--duration 1e9" + script({"0:speed 0.5", "10:stimulate B current=900 duration=60"}));
    QTRY_VERIFY_WITH_TIMEOUT(contents(first.run().file("commands.log")).contains("stimulate"), kPatienceMs);
    first.run().process().terminate();
    const QString digest = first.run().digest();
    QCOMPARE(ModelRun(kModel, "--commands " + first.run().file("commands.log")).run().digest(), digest);
  }
};

QTEST_GUILESS_MAIN(WatchingTest)
#include "watching_test.moc"
