// Estimates, limits, dry runs and the levels in frames, against what real runs measure.
#include <QTest>
#include <random>

#include "engine/backends/cpu/row_index.h"
#include "engine/base/memory.h"
#include "engine/comm/host.h"
#include "engine/protocol/recording.h"
#include "tests/checkpoint/runs.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QStringList kLevels = {"0", "1", "2", "3", "procedural"};
constexpr qint64 kMiB = 1 << 20;

#ifdef __SANITIZE_ADDRESS__
constexpr bool kShadowed = true;
#else
constexpr bool kShadowed = false;
#endif
constexpr const char* kShadowNote = "resident memory would count the sanitizer's own";

QJsonObject json_of(const QString& words) {
  const Finished finished = spikehelm_program(words + " --json");
  if (finished.status != 0) throw std::runtime_error(finished.err.toStdString());
  return finished.json();
}

bool within(double predicted, double measured, double share) {
  if (std::abs(predicted - measured) <= share * measured) return true;
  qWarning("predicted %.0f, measured %.0f", predicted, measured);
  return false;
}

qint64 highest_peak(const QJsonObject& report) {
  qint64 peak = 0;
  for (const auto& rank : report["by_rank"].toArray())
    peak = std::max(peak, rank.toObject()["peak_rss_bytes"].toInteger());
  return peak;
}

std::vector<Frame> frames_of(const Run& run) {
  RecordingReader reader(run.file("telemetry.rec").toStdString());
  std::vector<Frame> frames;
  while (std::optional<Frame> frame = reader.next()) frames.push_back(std::move(*frame));
  return frames;
}

}  // namespace

class MemoryTest : public QObject {
  Q_OBJECT

  QTemporaryDir files_;
  QString lopsided_;  // a model with 120 MB of synapses, all in the first of two areas

 private slots:
  void initTestCase() {
    const QString drive = "poisson = [{ rate_hz = 9000.0, weight = 30.0, delay = 1.0 }]";
    const QString toml =
        "format = 1\nname = 'lopsided'\n" + population("A/E", 8000, "iaf_psc_exp", drive) +
        population("B/E", 8000, "iaf_psc_exp", drive) +
        joined("A/E", "A/E", "fixed_total_number", "N = 60000000\nweight = -0.1\ndelay = 1.0");
    lopsided_ = save(files_.filePath("lopsided.toml"), toml.toUtf8()) + " --backend cpu --threads 1 ";
  }

  void every_index_finds_the_same_rows() {
    std::mt19937 random(1);
    for (const uint32_t sources : {1U, 65'536U, 65'537U, 200'000U}) {
      std::vector<cpu::RowIndex::SourceRow> rows;  // some so long that the starts pass 4 GiB
      for (uint32_t source = 0; source < sources; ++source) {
        if (source + 1 == sources || random() % 7 == 0)
          rows.push_back(
              {source, static_cast<uint32_t>(random() % 50 == 0 ? random() | 1 : 1 + random() % 99)});
      }
      for (const MemoryLevel level : {MemoryLevel::searched, MemoryLevel::direct, MemoryLevel::starts}) {
        const cpu::RowIndex index(level, sources, rows, nullptr);
        uint64_t start = 0;
        auto next = rows.begin();
        for (uint32_t source = 0; source < sources; ++source) {
          const cpu::RowIndex::Row row = index.find(source);
          QCOMPARE(row.bytes, next->source == source ? (next++)->bytes : 0);
          if (row.bytes > 0) QCOMPARE(row.start, std::exchange(start, start + row.bytes));
        }
        QVERIFY(std::ranges::equal(
            index.rows(), rows, [](auto a, auto b) { return a.source == b.source && a.bytes == b.bytes; }));
      }
    }
  }

  void estimates_match_what_is_built_data() {
    QTest::addColumn<QString>("job");
    QTest::newRow("cortex") << "cortex --ranks 3";
    QTest::newRow("pieces") << "microcircuit --scale 0.1 --indegree-scale 0.5 --ranks 2";
    QTest::newRow("in-degree") << "balanced --scale 40 --indegree-scale 0.02 --ranks 100";
  }
  void estimates_match_what_is_built() {
    QFETCH(QString, job);
    job += " --threads 2 --backend cpu";
    for (const QString& level : kLevels) {
      const QJsonObject run = json_of("run " + job + " --dry-run --memory-level " + level);
      for (const char* kind : {"synapse_bytes", "index_bytes", "state_bytes"}) {
        QVERIFY2(
            within(run["predicted"]["host"][kind].toDouble(), run["memory"]["host"][kind].toDouble(), 0.05),
            qPrintable(level + " " + kind));
      }
    }
  }

  void device_estimates_match_what_is_built() {
    const QString job = "microcircuit --scale 0.05 --indegree-scale 0.1 --backend cuda-emulated";
    const QJsonObject estimate = json_of("estimate " + job);
    for (const QString& level : kLevels) {
      const QJsonObject run = json_of("run " + job + " --dry-run --memory-level " + level);
      for (const char* kind : {"synapse_bytes", "index_bytes", "state_bytes", "buffer_bytes"}) {
        QVERIFY2(within(estimate["levels"][level]["device"][kind].toDouble(),
                        run["memory"]["device"][kind].toDouble(), 0.1),
                 qPrintable(level + " " + kind));
      }
    }
  }

  void estimate_matches_a_run() {
    const QJsonObject estimate = json_of("estimate " + lopsided_),
                      report = Run(lopsided_ + "--duration 20").report();
    QCOMPARE(estimate["neurons"], report["neurons"]);
    QCOMPARE(estimate["synapses"], report["synapses"]);
    QCOMPARE(estimate["levels"].toObject().keys(), kLevels);
    QVERIFY(within(estimate["levels"]["2"]["host"]["synapse_bytes"].toDouble(),
                   report["memory"]["host"]["synapse_bytes"].toDouble(), 0.01));
    QVERIFY(2 * estimate["levels"]["procedural"]["peak_bytes_per_rank"].toDouble() <
            estimate["levels"]["2"]["peak_bytes_per_rank"].toDouble());
  }

  void estimates_match_peaks_data() {
    QTest::addColumn<QString>("job");
    QTest::newRow("microcircuit") << "microcircuit --scale 0.3";
    QTest::newRow("balanced") << "balanced --scale 0.5";
    QTest::newRow("cortex") << "cortex";
  }
  void estimates_match_peaks() {
    if (kShadowed) QSKIP(kShadowNote);
    QFETCH(QString, job);
    job += " --threads 1 --backend cpu";
    const QJsonObject estimate = json_of("estimate " + job), report = Run(job + " --duration 50").report();
    QVERIFY(within(estimate["levels"]["2"]["peak_bytes_per_rank"].toDouble(),
                   report["peak_rss_bytes"].toDouble(), 0.15));
  }

  void estimates_a_whole_machine() {
    const QJsonObject estimate = json_of("estimate balanced --scale 327680 --ranks 16384");
    QCOMPARE(estimate["neurons"].toInteger(), 16'384LL * 225'000);
    QCOMPARE(estimate["synapses"].toInteger(), 16'384LL * 225'000 * 11'250);
    const QJsonValue levels = estimate["levels"];
    QVERIFY(levels["0"]["host"]["synapse_bytes"].toDouble() > 2.0 * 225'000 * 11'250);
    QVERIFY(levels["0"]["peak_bytes_per_rank"].toDouble() < levels["3"]["peak_bytes_per_rank"].toDouble());
  }

  void names_the_fewest_gpus() {
    const QString job = "estimate microcircuit --scale 8 --backend cuda ";
    const auto peak = [&](qint64 ranks) {
      return json_of(job + "--ranks " + QString::number(ranks))["levels"]
          .toObject()
          .value("2")
          .toObject()
          .value("peak_bytes_per_rank")
          .toInteger();
    };
    const QJsonObject answer = json_of(job + "--gpu-memory 2GiB"), none = json_of(job + "--gpu-memory 1KiB");
    const qint64 fewest = answer["levels"]["2"]["fewest_gpus"].toInteger();
    QVERIFY(fewest > 1);
    QVERIFY(peak(fewest) <= 2048 * kMiB && peak(fewest - 1) > 2048 * kMiB);
    QVERIFY(none["levels"]["2"]["fewest_gpus"].isNull());
  }

  void dry_runs_show_the_levels() {
    const QString job =
        "run balanced --scale 256 --indegree-scale 0.01 --ranks 1024 --threads 1 --backend cpu";
    QList<double> per_source;
    for (const QString& level : kLevels.first(4)) {
      const QJsonObject run = json_of(job + " --dry-run --memory-level " + level);
      QCOMPARE(run["rank_synapses"].toInteger(), run["rank_neurons"].toInteger() * (90 + 22));
      per_source << run["memory"]["host"]["index_bytes"].toDouble() / run["neurons"].toDouble();
    }
    QVERIFY(per_source[0] < 1);  // most sources have no image
    QVERIFY(within(12, per_source[1], 0.01) && within(8, per_source[2], 0.01) &&
            within(16, per_source[3], 0.01));
  }

  void a_dry_run_keeps_its_file() {
    const QString folder = files_.filePath("dry"), words = "run cortex --ranks 64 --dry-run --out " + folder;
    const QJsonObject printed = json_of(words);
    QCOMPARE(QJsonDocument::fromJson(contents(folder + "/dry-run.json")).object(), printed);
    QCOMPARE(spikehelm_program(words).status, 2);
    QVERIFY(spikehelm_program(words + " --force").out.contains("host, measured"));
  }

  void bad_input_data() {
    QTest::addColumn<QString>("words");
    QTest::addColumn<QString>("message");
    QTest::newRow("ranks") << "estimate cortex --ranks 0"
                           << "--ranks";
    QTest::newRow("size") << "estimate cortex --gpu-memory big"
                          << "--gpu-memory";
    QTest::newRow("cpu") << "estimate cortex --gpu-memory 8GiB --backend cpu"
                         << "--backend cuda";
    QTest::newRow("neurons") << "estimate balanced --scale 1000000"
                             << "neurons";
    QTest::newRow("json") << "run cortex --json"
                          << "--dry-run";
    QTest::newRow("script") << "run cortex --dry-run --at 1:stop"
                            << "runs no step";
    QTest::newRow("dry limit") << "run " + lopsided_ + "--dry-run --memory-limit 100MiB"
                               << "the limit is 100 MiB";
    QTest::newRow("start") << "run " + lopsided_ + "--memory-limit 100MiB"
                           << "the limit is 100 MiB";
    QTest::newRow("machine") << "run balanced --scale 300000 --ranks 2 --backend cpu --dry-run"
                             << "free";
  }
  void bad_input() {
    QFETCH(QString, words);
    QFETCH(QString, message);
    const Finished finished = spikehelm_program(words);
    QCOMPARE(finished.status, 2);
    QVERIFY2(finished.err.contains(message), qPrintable(finished.err));
  }

  void the_limit_holds_for_host_and_device_each() {
    const uint64_t limit = resident_bytes() + 1024 * kMiB, most = limit - 512 * kMiB;
    const auto shortage = [&](MemoryRequest request, std::optional<uint64_t> given) {
      return QString::fromStdString(find_shortage(request, request.host, given));
    };
    QCOMPARE(shortage({0, 512 * kMiB, most, 512 * kMiB, limit}, limit), "");
    QVERIFY(shortage({0, limit, 1, 0, limit}, limit).contains(", and the limit is"));
    QVERIFY(shortage({3, 0, most + 1, 512 * kMiB, limit}, limit).contains("on its device, and the limit is"));
    QVERIFY(shortage({3, 0, 2 * kMiB, 0, kMiB}, std::nullopt).contains("free there"));
    QVERIFY(shortage({3, 0, 2 * kMiB, 0, kMiB}, limit).contains("free there"));
  }

  void the_tightest_control_group_counts() {
    const QString root = files_.filePath("groups");
    const auto put = [&](const QString& name, const QByteArray& text) {
      QDir().mkpath(QFileInfo(root + name).path());
      save(root + name, text);
    };
    const auto headroom = [&](const QByteArray& membership) {
      put("/membership", membership);
      return control_group_headroom((root + "/membership").toStdString(), root.toStdString());
    };
    put("/job/memory.max", "9000\n");
    put("/job/memory.stat", "anon 1000\nfile 5000\n");
    put("/job/step/memory.max", "max\n");
    put("/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    put("/memory/job/step/memory.limit_in_bytes", "7000\n");
    put("/memory/job/step/memory.stat", "cache 3000\nrss 10\ntotal_rss 2000\n");
    QCOMPARE(headroom("0::/job/step\n"), uint64_t{8000});
    QCOMPARE(headroom("5:cpu:/other\n4:memory:/job/step\n0::/\n"), uint64_t{5000});
    QCOMPARE(headroom("4:memory,hugetlb:/job/step\n"), uint64_t{5000});
    QCOMPARE(headroom("0::/other\n"), ~uint64_t{0});
  }

  void refused_changes_leave_the_run_as_it_was() {
    if (kShadowed) QSKIP(kShadowNote);
    const QString job = lopsided_ + "--duration 60 ";
    const QJsonObject plain = Run(job).report();
    QVERIFY(plain["spikes"].toInteger() > 0);

    Run switching(job + "--memory-level procedural --memory-limit 110MiB --at \"30:memory-level 2\"");
    const QJsonObject switched = switching.report();
    QCOMPARE(switched["memory_level"].toString(), "procedural");
    const std::vector<Frame> frames = frames_of(switching);
    QVERIFY(!frames.front().levels.at(2).refusal.empty() && frames.front().levels.at(4).refusal.empty());

    // Rank 0 would have to build its half of the rows again beside the old ones.
    const QJsonObject moved =
        Run(job + "--ranks 2 --placement area --memory-limit 180MiB --at \"0:rebalance force\"").report();
    for (const QJsonObject& report : {switched, moved}) {
      QCOMPARE(report["commands"][0]["status"].toString(), "refused");
      const QString reason = report["commands"][0]["reason"].toString();
      QVERIFY2(reason.contains("would need about") && reason.contains("the limit is"), qPrintable(reason));
      QCOMPARE(report["spike_digest"], plain["spike_digest"]);
    }
  }

  void a_storm_of_spikes_stays_within_the_limit() {
    if (kShadowed) QSKIP(kShadowNote);
    for (const char* ranks : {"1", "2"}) {
      ModelRun storm(population("a", 50'000, "iaf_psc_exp"),
                     QString(R"(--backend cpu --threads 1 --memory-limit 100MiB --duration 300 --ranks %1 )"
                             R"(--at "100:stimulate a current=1e6 duration=1000")")
                         .arg(ranks));
      const QJsonObject report = storm.run().report();
      QCOMPARE(report["spikes"].toInteger(), 50'000 * 96);
      QVERIFY(highest_peak(report) <= 100 * kMiB);
    }
  }

  void a_table_that_cannot_fit_is_refused_before_it_is_read() {
    if (kShadowed) QSKIP(kShadowNote);
    const QString toml =
        population("a", 1, "iaf_psc_exp") + joined("a", "a", "from_file", "file = 'table.csv'");
    for (const char* words : {"", "--dry-run"}) {
      ModelRun run(toml, QString("--memory-limit 60MiB ") + words,
                   "source,target,weight,delay\n" + QString("0,0,1,1\n").repeated(2'000'000));
      const Finished finished = run.run().finish();
      QVERIFY2(finished.status == 2 && finished.err.contains("table.csv: reading this needs"),
               qPrintable(finished.err));
    }
  }

  void many_recorded_cells_stay_within_the_limit() {
    if (kShadowed) QSKIP(kShadowNote);
    ModelRun recorded(
        population("a", 30'000, "iaf_psc_exp"),
        "--backend cpu --threads 1 --memory-limit 100MiB --duration 30 --record-voltage a:0-29999");
    QVERIFY(highest_peak(recorded.run().report()) <= 100 * kMiB);
    QVERIFY(QFileInfo(recorded.run().file("voltages.h5")).size() > 30'000 * 300 * 4);
  }

  void a_run_that_outgrows_the_limit_ends_with_a_checkpoint_data() {
    QTest::addColumn<QString>("toml");
    QTest::addColumn<QString>("words");
    const QString cells = population("a", 20'000, "iaf_psc_exp", "params = { t_ref = 0.0 }") +
                          population("b", 1, "iaf_psc_exp");
    const QString late = cells + joined("b", "b", "one_to_one", "weight = 1.0\ndelay = 1000.0");
    const QString dense =
        cells + joined("a", "a", "fixed_total_number", "N = 12000000\nweight = 0.1\ndelay = 1.0");
    QTest::newRow("spikes in flight") << late << "--duration 25";
    QTest::newRow("one volley") << dense << "--duration 5.2 --memory-level procedural";
    QTest::newRow("one volley on two ranks") << dense << "--duration 5.2 --memory-level procedural --ranks 2";
  }

  void a_run_that_outgrows_the_limit_ends_with_a_checkpoint() {
    if (kShadowed) QSKIP(kShadowNote);
    QFETCH(QString, toml);
    QFETCH(QString, words);
    words += R"( --backend cpu --threads 1 --record none --at "4.5:stimulate a current=1e6 duration=1000")";
    ModelRun limited(toml, words + " --memory-limit 70MiB");
    const Finished finished = limited.run().finish();
    QVERIFY2(
        finished.status == 1 && finished.err.contains("the limit is 70") && finished.err.contains("--resume"),
        qPrintable(finished.err));
    const QJsonObject report = report_in(limited.run().folder());
    QCOMPARE(report["ended_by"].toString(), "memory");
    QVERIFY(report["duration_ms"].toDouble() > 4.5 && highest_peak(report) <= 70 * kMiB);
    QCOMPARE(science(Run("--threads 1 --resume " + limited.run().folder()).report()),
             science(ModelRun(toml, words).run().report()));
  }

  // The run sees a control group of the test's making, which fills up once the run has begun.
  void a_full_control_group_ends_the_run_with_a_checkpoint() {
    const QString group = files_.filePath("group"), folder = files_.filePath("crowded");
    QDir().mkpath(group + "/memory");
    for (const char* limit : {"/memory.max", "/memory/memory.limit_in_bytes"})
      save(group + limit, "1000000000\n");
    const auto in_group = [&](QProcess& process, const QStringList& command) {
      process.start("unshare", QStringList{"--map-root-user", "--mount", "sh", "-c",
                                           R"(mount --bind "$0" /sys/fs/cgroup && exec "$@")", group} +
                                   command);
    };
    QProcess trial, run;
    in_group(trial, {"true"});
    if (wait_for(trial).status != 0) QSKIP("this user cannot mount a folder in a namespace");
    in_group(run, QStringList{qt_path(program("spikehelm"))} +
                      QProcess::splitCommand(
                          R"(run brunel --scale 0.01 --threads 1 --duration 100 --at "1:speed 0.01" --out )" +
                          folder));
    QTRY_VERIFY_WITH_TIMEOUT(contents(folder + "/commands.log").contains("speed"), kPatienceMs);
    for (const char* use : {"/memory.stat", "/memory/memory.stat"})
      save(group + use, "anon 990000000\ntotal_rss 990000000\n");
    const Finished finished = wait_for(run);
    QVERIFY2(finished.status == 1 && finished.err.contains("control group"), qPrintable(finished.err));
    QCOMPARE(Run("--resume " + folder).digest(), Run("brunel --scale 0.01 --duration 100").digest());
  }

  void a_switch_gives_memory_back() {
    if (kShadowed) QSKIP(kShadowNote);
    const QString job = "microcircuit --scale 0.5 --backend cpu --threads 1 --duration 30";
    const QJsonObject plain = Run(job).report(),
                      switched =
                          Run(job + " --at 10:status --at \"10:memory-level procedural\" --at 20:status" +
                              " --at \"20:memory-level 2\" --at 29:status")
                              .report();
    const auto resident = [&](int command) { return switched["commands"][command]["rss_bytes"].toDouble(); };
    QVERIFY(resident(2) > 0 && 3 * resident(2) < resident(0));
    QVERIFY(within(resident(4), resident(0), 0.1));
    QCOMPARE(switched["spike_digest"], plain["spike_digest"]);
  }

  void the_report_tells_ranks_apart() {
    const QString folder = files_.filePath("mixed");
    const auto rank = [&](const QString& backend) {
      return QStringList{"-n",
                         "1",
                         qt_path(program("spikehelm")),
                         "run",
                         "brunel",
                         "--scale",
                         "0.02",
                         "--indegree-scale",
                         "0.1",
                         "--duration",
                         "2",
                         "--out",
                         folder,
                         "--backend",
                         backend};
    };
    QProcess job;
    job.start("mpirun", QStringList{"--allow-run-as-root", "--oversubscribe"} << rank("cpu") << ":"
                                                                              << rank("cuda-emulated"));
    const Finished finished = wait_for(job);
    QVERIFY2(finished.status == 0, qPrintable(finished.err));
    const QJsonObject report = QJsonDocument::fromJson(contents(folder + "/report.json")).object();
    QCOMPARE(report["backend"].toString(), "mixed");
    const QString notes = report["notes"].toVariant().toStringList().join('\n');
    QVERIFY(notes.contains("1 on cpu, 1 on cuda-emulated") && notes.contains("no GPU is used"));
    const QJsonValue on_host = report["by_rank"][0], on_device = report["by_rank"][1];
    QVERIFY(on_host["synapse_bytes"].toInteger() > 0 && on_host["device_synapse_bytes"].toInteger() == 0);
    QVERIFY(on_device["synapse_bytes"].toInteger() == 0 && on_device["device_synapse_bytes"].toInteger() > 0);
    QCOMPARE(report["memory"]["device"]["synapse_bytes"], on_device["device_synapse_bytes"]);
  }

  void frames_predict_each_level() {
    Run run(lopsided_ + "--duration 30 --ranks 2 --placement area --at \"0:rebalance force\" " +
            "--at \"10:memory-level 3\" --at \"20:memory-level procedural\"");
    const QJsonObject report = run.report();
    QVERIFY(report["commands"][0]["tiles_moved"].toInt() > 0);
    QCOMPARE(report["by_rank"][1]["backend"].toString(), "cpu");
    QMap<QString, double> resident;
    for (const Frame& frame : frames_of(run)) {
      QCOMPARE(frame.levels.size(), size_t{5});
      double held = 0, rss = 0;
      for (const RankSample& rank : frame.ranks) {
        held +=
            static_cast<double>(rank.synapse_bytes + rank.index_bytes + rank.state_bytes + rank.buffer_bytes);
        rss += static_cast<double>(rank.rss_bytes);
      }
      const QString level = QString::fromStdString(frame.memory_level);
      resident[level] = rss;
      const LevelNeed& need = frame.levels.at(kLevels.indexOf(level));
      QCOMPARE(need.level, frame.memory_level);
      QVERIFY(need.refusal.empty() && need.device_bytes == 0);
      if (level != "procedural") QVERIFY(within(static_cast<double>(need.host_bytes), held, 0.03));
    }
    if (kShadowed) QSKIP(kShadowNote);
    QVERIFY(resident["3"] - resident["procedural"] > 80 * kMiB);  // the rows went back to the system
  }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
