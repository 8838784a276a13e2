// A resumed run is the undisturbed run.
#include <QRegularExpression>
#include <QtTest/QTest>
#include <random>

#include "tests/checkpoint/runs.h"

using namespace spikehelm::test;

namespace {

const QString kSmall = "cortex --scale 0.05 --threads 1 ";

QString fixture(const std::string& name) { return qt_path(source_path("tests/fixtures/" + name)); }

QString notes_of(const QJsonObject& report) { return report["notes"].toVariant().toStringList().join('\n'); }

}  // namespace

class ResumeTest : public QObject {
  Q_OBJECT

 private slots:
  void three_ranks_checkpoint_in_mid_stimulus_and_two_resume() {
    const QString words =
        kSmall +
        R"(--warmup 50 --duration 250 --record-voltage V1/4E:0-3 )"
        R"(--at "100:stimulate V1 current=200 duration=100" --at "110:stimulate V2 rate=3000 weight=60 duration=80" )"
        R"(--at "250:stimulate V4 current=150 duration=20" )";
    Run undisturbed(words);
    Run first(words + "--ranks 3 --placement area --at 149:rebalance --at 150.3:checkpoint --at 150.3:stop");
    QVERIFY(!first.report().contains("resumed_from_ms"));
    Run resumed("--ranks 2 --memory-level procedural --exchange ring --resume " + first.folder());
    const QJsonObject report = resumed.report();
    QCOMPARE(report["resumed_from_ms"].toDouble(), 150.3);
    QCOMPARE(report["ranks"].toInt(), 2);
    QCOMPARE(science(report), science(undisturbed.report()));
    for (const char* format : {"csv", "voltages"})
      QCOMPARE(exported(resumed.folder(), format), exported(undisturbed.folder(), format));

    QStringList commands;
    for (const auto& outcome : report["commands"].toArray())
      commands << outcome.toObject()["command"].toString().section(' ', 0, 1);
    QCOMPARE(commands,
             QStringList({"stimulate V1", "stimulate V2", "rebalance", "checkpoint", "stimulate V4"}));
    Run repeated(kSmall + "--duration 300 --commands " + resumed.file("commands.log"));
    QCOMPARE(repeated.digest(), report["spike_digest"].toString());
  }

  // The times take in step 0, a stimulus's first and last steps, and the step after each.
  void any_step_resumes_on_any_back_end_and_level() {
    const QString words =
        qt_path(source_path("scripts/lib/every-kind.toml")) +
        R"( --threads 1 --warmup 4 --duration 26 )"
        R"(--record-voltage delta:0-2 --at "5:stimulate alpha rate=9000 weight=30 duration=5" )"
        R"(--at "5:stimulate delta rate=9000 weight=0.3 duration=5" --at "8:stimulate exp current=300 duration=9" )";
    Run undisturbed(words);
    const QStringList levels = {"0", "1", "2", "3", "procedural"};
    std::mt19937 random(7);
    std::unique_ptr<Run> last;
    int turn = 0;
    for (const char* time_ms : {"0", "3.3", "5", "9.9", "10", "10.1", "16.9", "23.7", "30"}) {
      const QString machine =
          QString("--ranks %1 --memory-level %2 --backend %3 --at %4:checkpoint --at %4:stop ")
              .arg(1 + random() % 2)
              .arg(levels[turn % 5], turn % 3 == 1 ? "cuda-emulated" : "cpu", time_ms);
      auto next = std::make_unique<Run>(words + machine + (last ? "--resume " + last->folder() : ""));
      next->report();
      last = std::move(next);
      ++turn;
    }
    QCOMPARE(science(last->report()), science(undisturbed.report()));
    QVERIFY(undisturbed.report()["spikes"].toInt() > 500);
    for (const char* format : {"csv", "voltages"})
      QCOMPARE(exported(last->folder(), format), exported(undisturbed.folder(), format));
  }

  void a_checkpoint_needs_no_pause_in_a_change_of_plan() {
    Run first(kSmall +
              R"(--ranks 2 --placement area --duration 21 --checkpoint-every 10.1 --at "10:rebalance force" )"
              R"(--at "20:memory-level procedural")");
    const QJsonObject report = first.report();
    QCOMPARE(checkpoints_in(first.folder()).size(), 2);
    for (const QString& name : checkpoints_in(first.folder()))
      QCOMPARE(science(Run("--resume " + first.file("checkpoints/" + name)).report()), science(report));
  }

  void an_alarm_goes_off_when_it_would_have() {
    Run first(kSmall + R"(--ranks 2 --duration 500 --at "0:alarm rate=40 action=stop window=50" )"
                       R"(--at "100:stimulate V1 current=900 duration=40" --at 145:checkpoint)");
    QCOMPARE(first.report()["duration_ms"].toDouble(), 150.0);
    QCOMPARE(science(Run("--resume " + first.folder()).report()), science(first.report()));
  }

  void an_interval_keeps_its_last_two_and_all_that_were_asked_for() {
    Run first(kSmall + "--duration 100 --checkpoint-every 20 --at 20:checkpoint --at 33:checkpoint");
    first.report();
    QCOMPARE(checkpoints_in(first.folder()),
             QStringList({"step-000000000200.ckpt", "step-000000000330.ckpt", "step-000000000800.ckpt",
                          "step-000000001000.ckpt"}));
    Run longer("--duration 130 --resume " + first.folder());
    Run undisturbed(kSmall + "--duration 130");
    QCOMPARE(science(longer.report()), science(undisturbed.report()));
    QCOMPARE(checkpoints_in(longer.folder()),
             QStringList({"step-000000001000.ckpt", "step-000000001200.ckpt"}));
    QVERIFY(!QFile::exists(undisturbed.file("journal.bin")));

    QCOMPARE(spikehelm_program("run " + kSmall + "--duration 1 --force --out " + first.folder()).status, 0);
    QVERIFY(checkpoints_in(first.folder()).isEmpty());
  }

  void periodic_checkpoints_do_not_grow() {
    const auto words = [](int ms) {
      return fixture("small.toml") +
             QString(
                 R"( --threads 1 --checkpoint-every 1 --at "2:stimulate 46 current=1 duration=1" --duration %1)")
                 .arg(ms);
    };
    const auto last_size = [](Run& run) {
      run.report();
      return contents(run.file("checkpoints/" + checkpoints_in(run.folder()).last())).size();
    };
    Run early(words(60)), late(words(160));
    QVERIFY(last_size(late) < last_size(early) + 200);  // larger counts take a few more bytes

    Run resumed("--duration 161 --resume " + late.folder());
    QCOMPARE(resumed.report()["commands"].toArray().size(), 3);
    QVERIFY(contents(resumed.file("commands.log"))
                .endsWith("\n2:stimulate 46 current=1 duration=1\n160:checkpoint\n161:checkpoint\n"));
  }

  void an_interval_of_wall_time_writes_checkpoints() {
    Run run(kSmall + "--duration 1e9 --ranks 2 --checkpoint-minutes 0.002");
    QTRY_VERIFY_WITH_TIMEOUT(checkpoints_in(run.folder()).size() >= 2, kPatienceMs);
  }

  void a_run_without_a_spike_file_keeps_its_statistics_and_rates() {
    Run first(kSmall + "--duration 100 --record none --at 45:checkpoint");
    first.report();
    Run resumed("--resume " + first.folder());
    QCOMPARE(science(resumed.report()), science(first.report()));
    QVERIFY(!QFile::exists(resumed.file("spikes.h5")));
    const QString whole = exported(first.folder(), "rates");
    QCOMPARE(exported(resumed.folder(), "rates"), whole);

    QVERIFY(QFile::remove(first.file("telemetry.rec")));
    Run without_past("--resume " + first.folder());
    without_past.report();
    const QString rates = exported(without_past.folder(), "rates");
    QCOMPARE(rates.section('\n', 1, 1).section(',', 1, 2), "45,50");
    const auto from_50_ms = [](const QString& table) { return table.mid(table.indexOf(",50,60,")); };
    QCOMPARE(from_50_ms(rates), from_50_ms(whole));
  }

  void four_thousand_timed_commands_reach_two_ranks() {
    QString words = qt_path(source_path("tests/fixtures/small.toml")) + " --threads 1 --duration 5 ";
    for (int i = 0; i < 4000; ++i)
      words += QString(R"(--at "%1:stimulate V1 current=%2 duration=0.5" )").arg(i / 10.0).arg(500 + i);
    const QJsonObject report = Run(words + "--ranks 2").report();
    QCOMPARE(report["commands"].toArray().size(), 4000);
    QCOMPARE(report["commands"][3999]["command"].toString(), "stimulate V1 current=4499 duration=0.5");
    QCOMPARE(science(report), science(Run(words).report()));
  }

  void what_cannot_be_resumed_is_refused() {
    const QTemporaryDir files;
    const QByteArray text = contents(qt_path(source_path("tests/fixtures/small.toml")));
    const QString model = save(files.filePath("model.toml"), text);
    Run first(model + " --threads 1 --record none --at 10:checkpoint --at 10:stop");
    first.report();
    const auto refusal = [&](const QString& words) {
      Run run("--resume " + first.folder() + " " + words);
      const Finished finished = run.finish();
      return finished.status == 2 && !QFile::exists(run.folder()) ? finished.err : "it was not refused";
    };
    QVERIFY(refusal("").contains("had no end"));
    QVERIFY(refusal("--duration 5 --ranks 2").contains("before its checkpoint at 10 ms"));
    QVERIFY(refusal("--duration 20 --seed 2").contains("--seed cannot change"));
    QVERIFY(refusal("--duration 20 --at 3:status").contains("comes before the checkpoint"));
    QVERIFY(refusal("--duration 20 --record spikes").contains("recorded no spikes"));
    QVERIFY(refusal("--duration 20 --checkpoint-every 0.001").contains("shorter than one step"));
    QVERIFY(refusal("--duration 20 brunel").contains("not the one that was checkpointed"));
    save(model, text + "\n[[population]]\nname = 'more'\nsize = 1\nneuron = 'iaf_psc_exp'\n");
    QVERIFY(refusal("--duration 20").contains("not the one that was checkpointed"));
    QFile::remove(model);
    QVERIFY(refusal("--duration 20").contains("a model that has moved"));
    const QString moved = save(files.filePath("moved.toml"), "# A comment changes nothing.\n" + text);
    QCOMPARE(Run(moved + " --duration 20 --resume " + first.folder()).digest(),
             Run(moved + " --duration 20").digest());

    const Finished in_place = spikehelm_program("run " + moved + " --duration 20 --force --resume " +
                                                first.folder() + " --out " + first.folder() + "/.");
    QVERIFY2(in_place.status == 2 && in_place.err.contains("a folder of its own"), qPrintable(in_place.err));
    QCOMPARE(checkpoints_in(first.folder()).size(), 1);
  }

  void a_checkpoint_of_format_1_resumes() {
    Run resumed("--threads 1 --resume " + qt_path(source_path("tests/fixtures/checkpoint-1")));
    Run undisturbed(
        R"(brunel --scale 0.005 --threads 1 --warmup 10 --duration 50 --record-voltage E:0 )"
        R"(--at "20:stimulate E rate=5000 weight=0.2 duration=20" --at "45:stimulate I current=300 duration=5")");
    QCOMPARE(science(resumed.report()), science(undisturbed.report()));
    QCOMPARE(resumed.report()["resumed_from_ms"].toDouble(), 30.0);
    for (const char* format : {"csv", "voltages"})
      QCOMPARE(exported(resumed.folder(), format), exported(undisturbed.folder(), format));
  }

  // Version 0.1 wrote many-cells/released with "--duration 5 --at 0.5:checkpoint --at 0.5:stop". It recorded
  // the first 1,000 of the report's 1,100 cells, and numbered the cells of each neuron model from 0.
  void a_released_run_keeps_its_recorded_cells_and_gains_the_users_ids() {
    const QString model = fixture("many-cells/config.json") + " --threads 1 ";
    Run fresh(model),
        resumed(model + "--ranks 2 --at 3:checkpoint --resume " + fixture("many-cells/released"));
    QCOMPARE(science(resumed.report()), science(fresh.report()));
    const QString spikes = exported(fresh.folder(), "csv");
    QVERIFY2(spikes.contains("\nv1,1,0.3\nv1,3,0.3\nv1,7,0.3\nv1,9,0.3\nv1,3297,0.3\n"), qPrintable(spikes));
    QStringList rows = exported(fresh.folder(), "voltages").split('\n');
    QCOMPARE(rows.size(), 2 + 1100 * 50);
    rows.removeIf([](const QString& row) {
      const int id = row.section(',', 1, 1).toInt();
      return id > 2700 && id % 6 == 3;
    });
    QCOMPARE(rows.size(), 2 + 1000 * 50);

    Run again("--resume " + resumed.folder()),
        from_copy(model + "--resume " + resumed.file("checkpoints/step-000000000005.ckpt"));
    for (Run* run : {&resumed, &again, &from_copy}) {
      QVERIFY(notes_of(run->report()).contains("only 1,000 neurons"));
      QCOMPARE(exported(run->folder(), "csv"), spikes);
      QVERIFY(exported(run->folder(), "voltages") == rows.join('\n'));
    }
    const Finished compared =
        spikehelm_program("compare --json " + fixture("many-cells/released") + " " + resumed.folder());
    QCOMPARE(compared.json()["verdict"], "same_while_both_last");
  }

  void chosen_voltages_and_rates_without_spikes_have_the_users_ids() {
    const QString model = fixture("many-cells/circuit.json") + " --duration 2 ";
    Run full(model + "--record-voltage v1:7-13"), bare(model + "--record none");
    full.report();
    bare.report();
    const QString voltages = exported(full.folder(), "voltages");
    QCOMPARE(voltages.count('\n'), 1 + 3 * 20);
    QVERIFY(voltages.contains(QRegularExpression(R"(\nv1,7,0.1,-64.*\nv1,9,0.1,-64.*\nv1,13,0.1,-70\n)")));
    const QString rates = exported(bare.folder(), "rates");
    QVERIFY2(rates.count('\n') == 2 && rates.contains("\nv1,0,2,5,"), qPrintable(rates));
  }

  // Version 0.1 wrote corrected/released with "--duration 10 --at 0.5:checkpoint --at 0.5:stop". It read the
  // list's 5 nA as 5 pA.
  void a_released_run_of_a_corrected_model_goes_on_with_the_right_values() {
    const QString resume = " --resume " + fixture("corrected/released");
    Run fresh(fixture("corrected/model.toml")), resumed(fixture("corrected/model.toml") + resume);
    QVERIFY(fresh.report()["spikes"].toInt() > 0);
    QCOMPARE(science(resumed.report()), science(fresh.report()));
    QVERIFY(notes_of(resumed.report()).contains("from the checkpoint at 0.5 ms on, the model is corrected"));

    const QTemporaryDir files;
    QFile::copy(fixture("corrected/list.txt"), files.filePath("list.txt"));
    const QByteArray text = contents(fixture("corrected/model.toml"));
    for (const QByteArray& changed :
         {QByteArray(text).replace("\"cell\"\nsize = 1", "\"cell\"\nsize = 2"),
          QByteArray(text).replace("\"cell\"", "\"other\""), QByteArray("dt_ms = 0.05\n" + text)}) {
      const Finished finished = Run(save(files.filePath("model.toml"), changed) + resume).finish();
      QVERIFY2(finished.status == 2 && finished.err.contains("not the one"), qPrintable(finished.err));
    }
  }

  // many-cells/format-2 is a run of config.json with "--duration 5 --at 0.5:checkpoint --at 0.5:stop".
  void files_of_format_2_open_and_resume() {
    const QString stored = fixture("many-cells/format-2"), model = fixture("many-cells/config.json");
    Run fresh(model), resumed(model + " --resume " + stored);
    QCOMPARE(science(resumed.report()), science(fresh.report()));
    for (const char* format : {"csv", "voltages"}) {
      const QString start = exported(stored, format);
      QVERIFY(start.contains("\nv1,3297,0.3") && exported(fresh.folder(), format).startsWith(start));
    }
  }
};

QTEST_GUILESS_MAIN(ResumeTest)
#include "resume_test.moc"
