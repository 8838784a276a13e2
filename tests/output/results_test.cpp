#include <QtTest/QTest>
#include <random>

#include "engine/output/results/voltage_reader.h"
#include "engine/protocol/recording.h"
#include "tests/output/made_folder.h"

using namespace spikehelm;
using namespace spikehelm::test;

#define VERIFY_FAILS(finished, expected_status, words)            \
  do {                                                            \
    const Finished result = (finished);                           \
    QVERIFY2(result.err.contains(words), qPrintable(result.err)); \
    QCOMPARE(result.err.count('\n'), 1);                          \
    QCOMPARE(result.status, expected_status);                     \
  } while (false)

namespace {

const QString kCircuit = "microcircuit --scale 0.02 --indegree-scale 0.1 --warmup 20 ";

QString fixture(const std::string& name) { return qt_path(source_path("tests/fixtures/" + name)); }

Finished export_run(const QString& folder, const QString& words) {
  return spikehelm_program(QString("export \"%1\" --format %2").arg(folder, words));
}

Finished compare_runs(const QString& a, const QString& b, const QString& words = "") {
  return spikehelm_program(QString("compare \"%1\" \"%2\" %3").arg(a, b, words));
}

// In the script, $0 is the program, and $1 and on are `words`.
Finished in_shell(const QString& script, const QStringList& words) {
  QProcess process;
  process.start("bash", QStringList{"-o", "pipefail", "-c", script, qt_path(program("spikehelm"))} + words);
  return wait_for(process);
}

Spikes everyone_fires(const Model& model, Step first, Step last) {
  Spikes spikes;
  for (Step step = first; step <= last; ++step) {
    for (uint32_t p = 0; p < model.populations.size(); ++p) {
      for (uint32_t neuron = 0; neuron < model.populations[p].size; ++neuron)
        spikes.push_back({step, p, neuron});
    }
  }
  return spikes;
}

}  // namespace

class ResultsTest : public QObject {
  Q_OBJECT

  QTemporaryDir scratch_;

  QString path(const QString& name) const {
    return scratch_.filePath(QString("%1-%2").arg(QTest::currentTestFunction(), name));
  }
  QString copy_of_fixture(const QString& name) const {
    std::filesystem::copy(fixture("format-1").toStdString(), path(name).toStdString());
    return path(name);
  }

 private slots:
  void files_hold_the_reported_spikes_on_any_ranks() {
    const QString words =
        kCircuit + "--duration 200 --record-voltage L4E:0-2 --record-voltage L6I:5 --ranks ";
    Run one(words + "1"), three(words + "3");
    const QJsonObject report = one.report();
    three.report();
    const Spikes spikes = read_spikes(one.folder());
    QVERIFY(spikes.size() > 100);
    QCOMPARE(static_cast<qint64>(spikes.size()), report["spikes"].toInteger());
    const results::StoredRun stored = results::open_run(one.folder().toStdString());
    QCOMPARE(digest_of(spikes, stored.report.value().populations),
             report["spike_digest"].toString().toULongLong(nullptr, 16));
    QVERIFY(same(spikes, read_spikes(three.folder())));
    const QString voltages = export_run(one.folder(), "voltages").out;
    QCOMPARE(voltages.count('\n'), 1 + 4 * 2200);
    QCOMPARE(export_run(three.folder(), "voltages").out, voltages);
    QCOMPARE(compare_runs(one.folder(), three.folder()).status, 0);
  }

  // Each rank has several times what one round of the merge holds, and the ranks have unequal amounts.
  void a_long_journal_is_merged_alike_on_any_ranks() {
    const QString model = save(path("busy.toml"),
                               "format = 1\n[[population]]\nname = 'a'\nsize = 9000\nneuron = 'iaf_psc_exp'\n"
                               "params = { I_e = 4000, t_ref = 0.5 }\n[[population]]\nname = 'b'\nsize = 7\n"
                               "neuron = 'iaf_psc_exp'\nparams = { I_e = 500 }\n");
    const QString words = model +
                          " --threads 1 --duration 250 --at 100:checkpoint --record-voltage a:4000-4199 "
                          "--record-voltage b:2 --ranks ";
    Run one(words + "1"), three(words + "3");
    QVERIFY(one.report()["spikes"].toInt() > 1'000'000);
    three.report();
    Run resumed("--ranks 2 --threads 1 --resume " + three.folder());
    resumed.report();
    const QString voltages = export_run(one.folder(), "voltages").out;
    QCOMPARE(voltages.count('\n'), 1 + 201 * 2500);
    for (const Run* run : {&three, &resumed}) {
      QCOMPARE(compare_runs(one.folder(), run->folder()).status, 0);
      QVERIFY(export_run(run->folder(), "voltages").out == voltages);
    }
  }

  void a_run_without_spikes_gives_rates_and_compares() {
    const QString words = fixture("small.toml") + " --duration 2003.5 ";
    Run full(words), bare(words + "--record none"), other(words + "--record none --warmup 1");
    for (Run* run : {&full, &bare, &other}) run->report();
    QVERIFY(!QFile::exists(bare.file("spikes.h5")) && QFile::exists(bare.file("voltages.h5")));
    const QString rates = export_run(full.folder(), "rates").out;
    QCOMPARE(rates.count('\n'), 1 + 3 * 201);
    QCOMPARE(export_run(bare.folder(), "rates").out, rates);
    VERIFY_FAILS(export_run(bare.folder(), "rates --bin 3"), 2, "not a multiple of 2 ms");
    VERIFY_FAILS(export_run(bare.folder(), "csv"), 2, "has no spikes.h5");
    const Finished equal = compare_runs(full.folder(), bare.folder(), "--json");
    QCOMPARE(equal.status, 0);
    QCOMPARE(equal.json()["compared"], "reports");
    QCOMPARE(compare_runs(bare.folder(), other.folder()).status, 1);
    save(other.file("telemetry.rec"), contents(full.file("telemetry.rec")));
    VERIFY_FAILS(export_run(other.folder(), "rates"), 2, "not this run's");
  }

  void names_stay_text() {
    const Model model =
        model_of({"46", "7a", "a/b", "a%2Fb", ".", "..", "x,y", "say \"hi\"", "=1+1", "-a/@b", "'q", "ü"});
    Spikes spikes;
    for (uint32_t p = 0; p < model.populations.size(); ++p) spikes.push_back({3, p, 9});
    const QString folder = make_folder(path("run"), model, spikes, 10);
    QString expected = "population,node_id,time_ms\n";
    for (const char* field : {"46", "7a", "a/b", "a%2Fb", ".", "..", "\"x,y\"", "\"say \"\"hi\"\"\"", "'=1+1",
                              "'-a/@b", "''q", "ü"})
      expected += QString(field) + ",9,0.3\n";
    QCOMPARE(export_run(folder, "csv").out, expected);
    QVERIFY(export_run(folder, "rates").out.contains("\n'=1+1,0,1,1,100\n"));
    QCOMPARE(export_run(folder, "nest --out " + path("nest")).status, 0);
    const QByteArray gids = contents(path("nest") + "/network_gids.txt");
    QVERIFY(gids.startsWith("46,46,1,10\n7a,7a,11,20\na,b,21,30\n") && gids.contains("\n'-a,'@b,91,100\n"));
    const QByteArrayList lines = contents(path("nest") + "/spikes-0-0.dat").split('\n');
    QVERIFY(lines[0].startsWith("# NEST version: "));
    QCOMPARE(lines.mid(1, 4).join('|'),
             "# RecordingBackendASCII version: 2|sender\ttime_ms|10\t0.300|20\t0.300");
  }

  void group_names_are_reversible() {
    QCOMPARE(results::group_name("L4E"), "L4E");
    QCOMPARE(results::group_name("V1/23E"), "V1%2F23E");
    std::mt19937 random(1);
    for (int trial = 0; trial < 20000; ++trial) {
      std::string name(1 + random() % 7, ' ');
      for (char& c : name) c = "%/.2FE5"[random() % 7];
      const std::string group = results::group_name(name);
      QVERIFY(group != "." && group.find('/') == std::string::npos);
      QCOMPARE(results::population_name(group), name);
    }
  }

  void times_are_the_decimal_ones() {
    std::mt19937_64 random(2);
    for (const uint64_t ticks : {1, 10, 250, 700, 1000, 3000, 12500, 100000}) {
      const TimeGrid grid(static_cast<double>(ticks) / 1e4);
      for (int trial = 0; trial < 2000; ++trial) {
        const Step step = random() >> (28 + random() % 36);
        QVERIFY(grid.to_ms(step) == parse_number(fmt::format("{}e-4", step * ticks)));
        QVERIFY(grid.step_at(grid.to_ms(step)) == step);
      }
    }
  }

  void spikes_and_potentials_come_back_as_written() {
    std::mt19937 random(3);
    for (const uint32_t populations : {1, 3, 600}) {
      Model model = model_of({});
      for (uint32_t p = 0; p < populations; ++p)
        model.populations.push_back({std::to_string(p), p == 1 ? 0U : 40U});
      Spikes spikes;
      Step step = 0;
      MadeFolder folder(path("run"), model, true);
      for (int frame = 0; frame < 12; ++frame) {
        if (frame == 7) folder.write_steps(step += Step{1} << 33, {});
        const Step first = step + 1;
        Spikes some = everyone_fires(model, first, step += 1 + random() % (3000 / populations));
        std::erase_if(some, [&](const RecordedSpike&) { return random() % 4 == 0; });
        spikes.insert(spikes.end(), some.begin(), some.end());
        std::ranges::shuffle(some, random);
        folder.write_steps(step, some);
      }
      folder.finish(report_of(model, spikes, step));
      QVERIFY(same(read_spikes(path("run")), spikes));
    }

    Model model = model_of({"a", "b", "c"});
    model.populations[0].recorded_neurons = {2};
    model.populations[2].recorded_neurons = {0, 9};
    MadeFolder folder(path("run"), model, false);
    QString expected = "population,node_id,time_ms,V_m\n";
    for (int step = 1; step <= 9000; ++step) {
      const auto mv = static_cast<float>(step);
      folder.write_steps(step, {}, std::array{mv, -mv, mv + 0.5F});
      expected += QString("a,2,%1,%2\nc,0,%1,-%2\nc,9,%1,%2.5\n").arg(step / 10.0).arg(step);
    }
    folder.finish(report_of(model, {}, 9000));
    QVERIFY(export_run(path("run"), "voltages").out == expected);
  }

  void every_result_has_the_users_ids() {
    Model model = model_of({"v1/exp", "lgn", "v1/delta"}, 2);
    model.populations[0].node_ids = {4, 1ULL << 40};
    model.populations[2].node_ids = {3, 9};
    model.populations[0].node_population = model.populations[2].node_population = "v1";
    model.populations[0].recorded_neurons = {0};
    model.populations[2].recorded_neurons = {0, 1};
    const auto write = [&](const QString& name, const Spikes& spikes) {
      MadeFolder folder(path(name), model, true);
      folder.write_steps(1, spikes, std::array{-4.0F, -3.0F, -9.0F});
      if (!name.startsWith("killed")) folder.finish(report_of(model, spikes, 1));
      return path(name);
    };
    const Spikes spikes = {{1, 0, 0}, {1, 0, 1}, {1, 1, 1}, {1, 2, 0}};
    const QString run = write("run", spikes), killed = write("killed", spikes);
    const QString recovered = write("killed-and-recovered", spikes);
    QCOMPARE(spikehelm_program("recover " + recovered).status, 0);
    for (const QString& folder : {run, killed, recovered}) {
      QCOMPARE(export_run(folder, "csv --partial").out,
               "population,node_id,time_ms\nv1,3,0.1\nv1,4,0.1\nv1,1099511627776,0.1\nlgn,1,0.1\n");
      QCOMPARE(export_run(folder, "voltages --partial").out,
               "population,node_id,time_ms,V_m\nv1,3,0.1,-3\nv1,4,0.1,-4\nv1,9,0.1,-9\n");
    }
    QVERIFY(export_run(run, "rates").out.endsWith("rate_hz\nv1,0,0.1,3,7500\nlgn,0,0.1,1,5000\n"));
    QCOMPARE(export_run(run, "nest --out " + path("nest")).status, 0);
    QVERIFY(contents(path("nest") + "/network_gids.txt").startsWith("v1,v1,1,1099511627777\n"));
    QVERIFY(contents(path("nest") + "/spikes-0-0.dat").contains("time_ms\n4\t0.100\n5\t0.100\n"));

    const auto difference = [&](const Spikes& others) {
      const QJsonValue first = compare_runs(run, write("other", others), "--json").json()["first_difference"];
      return std::pair(first["population"].toString(), first["node_id"].toInteger());
    };
    QCOMPARE(difference({{1, 0, 0}, {1, 2, 0}}), std::pair(QString("v1"), qint64{1} << 40));
    model.populations[2].node_ids = {2, 9};
    QCOMPARE(difference(spikes), std::pair(QString("v1"), qint64{2}));
  }

  void no_flipped_bit_changes_a_potential_or_its_neuron() {
    const QString folder = path("run"), file = folder + "/voltages.h5";
    Model model = model_of({"a/x", "a/y", "b"}, 3);
    model.populations[1].node_ids = {5, 6, 8};
    model.populations[0].node_population = model.populations[1].node_population = "a";
    for (Population& population : model.populations) population.recorded_neurons = {0, 2};
    std::mt19937 random(5);
    std::vector<float> potentials(6 * 8200);
    for (float& mv : potentials) mv = static_cast<float>(random() % 1000);
    {
      MadeFolder writer(folder, model, false);
      writer.write_steps(8200, {}, potentials);
      writer.finish(report_of(model, {}, 8200));
    }
    const auto read = [&] {
      results::VoltageReader reader(results::open_run(folder.toStdString()));
      reader.check();
      std::vector<float> values;
      reader.for_each_row([&](Step, size_t, std::span<const float> row) {
        values.insert(values.end(), row.begin(), row.end());
      });
      return std::tuple(values, reader.ids_of(0), reader.ids_of(1));
    };
    const auto sound = read();
    QVERIFY(sound == std::tuple(potentials, std::vector<uint64_t>{0, 2, 5, 8}, std::vector<uint64_t>{0, 2}));
    const QByteArray whole = contents(file);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      QByteArray bytes = whole;  // HDF5's own records come first
      bytes[static_cast<qsizetype>(random() % (trial % 4 == 0 ? bytes.size() : 14'000))] ^=
          static_cast<char>(1 << random() % 8);
      save(file, bytes);
      try {
        QVERIFY(read() == sound);
      } catch (const InputError&) {
        ++refused;
      }
    }
    QVERIFY(refused > 50);
  }

  void rates_count_a_spike_in_the_bin_that_it_ends() {
    Model model = model_of({"a", "none"});
    model.populations[1].size = 0;
    const QString folder = make_folder(path("run"), model, {{20, 0, 1}, {21, 0, 1}, {65, 0, 0}}, 65);
    QCOMPARE(export_run(folder, "rates --bin 2").out,
             "population,start_ms,end_ms,spikes,rate_hz\na,0,2,1,50\nnone,0,2,0,\na,2,4,1,50\nnone,2,4,0,\n"
             "a,4,6,0,0\nnone,4,6,0,\na,6,6.5,1,200\nnone,6,6.5,0,\n");
    VERIFY_FAILS(export_run(folder, "rates --bin 0.25"), 2, "not a multiple of 0.1 ms");
    QCOMPARE(export_run(make_folder(path("silent"), model, {}, 0), "csv").out,
             "population,node_id,time_ms\n");
  }

  void exports_leave_no_half_files_and_spare_old_ones() {
    const Model model = model_of({"a"}, 100);
    const QString folder = make_folder(path("run"), model, everyone_fires(model, 1, 500), 500);
    QDir().mkdir(path("out"));
    const QString old = save(path("out") + "/old.csv", "mine");
    VERIFY_FAILS(export_run(folder, "csv --out " + old), 2, "--force");
    for (const QString& words : {"csv --out " + old, "nest --out " + path("out") + "/nest"}) {
      VERIFY_FAILS(in_shell("ulimit -f 100; \"$0\" export \"$1\" --force --format " + words, {folder}), 1,
                   "cannot be written: File too large");
    }
    QCOMPARE(QDir(path("out")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot), QStringList{"old.csv"});
    QCOMPARE(contents(old), "mine");
    QCOMPARE(export_run(folder, "csv --force --out " + old).status, 0);
    QCOMPARE(contents(old).count('\n'), 50001);
    const Finished piped = in_shell("\"$0\" export \"$1\" --format csv | head -1", {folder});
    QCOMPARE(piped.out + piped.err, "population,node_id,time_ms\n");
    QCOMPARE(piped.status, 0);
    VERIFY_FAILS(export_run(folder, "csv --force --out " + folder + "/spikes.h5"), 2, "the run's own files");
    VERIFY_FAILS(export_run(folder, "nest"), 2, "needs --out");
    VERIFY_FAILS(export_run(folder, "ratse"), 2, "did you mean 'rates'");
    VERIFY_FAILS(export_run(folder, "voltages"), 2, "--record-voltage");
    VERIFY_FAILS(export_run(path("out"), "csv"), 2, "not a run folder");
  }

  void a_killed_run_is_readable_and_does_not_pass_for_whole() {
    const QString model = fixture("small.toml") + " --threads 1 --at \"0:speed 1\"";
    Run killed(model + " --duration 1000000");
    const auto partial = [&] { return export_run(killed.folder(), "csv --partial").out; };
    QTRY_VERIFY_WITH_TIMEOUT(partial().count('\n') > 10, kPatienceMs);
    killed.process().kill();
    killed.finish();
    VERIFY_FAILS(export_run(killed.folder(), "csv"), 2, "has not finished");
    VERIFY_FAILS(compare_runs(killed.folder(), fixture("format-1")), 2, "has not finished");
    const Spikes spikes = read_spikes(killed.folder());
    Run whole(fixture("small.toml") +
              QString(" --threads 1 --duration %1").arg(spikes.back().step / 10.0, 0, 'f', 1));
    whole.report();
    QVERIFY(same(spikes, read_spikes(whole.folder())));
    QCOMPARE(spikehelm_program("recover " + killed.folder()).status, 0);
    save(killed.file("report.json"), contents(whole.file("report.json")));
    VERIFY_FAILS(export_run(killed.folder(), "csv"), 2, "not written to its end");
  }

  void a_file_that_cannot_grow_ends_the_run_and_stays_readable() {
    const QString model = save(path("busy.toml"),
                               "format = 1\n[[population]]\nname = 'a'\nsize = 1000\nneuron = 'iaf_psc_exp'\n"
                               "params = { I_e = 1e6, t_ref = 0.0 }\n");
    const Finished run = in_shell("ulimit -f 20000; \"$0\" run \"$1\" --out \"$2\"", {model, path("run")});
    QVERIFY2(run.err.contains("journal.bin: cannot be written: File too large"), qPrintable(run.err));
    QCOMPARE(run.status, 1);
    const size_t kept = read_spikes(path("run")).size();
    QVERIFY2(kept > 1'000'000 && kept % 1000 == 0, qPrintable(QString::number(kept)));  // whole steps

    // The journal fits, and spikes.h5 does not.
    const QString late = path("late");
    VERIFY_FAILS(in_shell("ulimit -f 20000; \"$0\" run \"$1\" --backend cpu --duration 200 --out \"$2\"",
                          {model, late}),
                 1, "spikes.h5.partial: cannot be written: File too large");
    QVERIFY(QDir(late).entryList({"spikes.h5*", "report.json"}).isEmpty());
    QCOMPARE(spikehelm_program("recover " + late).status, 0);
    QCOMPARE(read_spikes(late).size(), 2'000'000UL);
  }

  void damage_is_told_and_never_changes_the_spikes() {
    const QString folder = copy_of_fixture("run"), file = folder + "/spikes.h5";
    const QByteArray whole = contents(file);
    const Spikes spikes = read_spikes(folder);
    std::mt19937 random(4);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      QByteArray bytes = whole;
      bytes[static_cast<qsizetype>(random() % bytes.size())] ^= static_cast<char>(1 << random() % 8);
      save(file, bytes);
      try {
        QVERIFY(same(read_spikes(folder), spikes));
      } catch (const InputError&) {
        ++refused;
      }
    }
    QVERIFY(refused > 20);
    save(file, whole.chopped(100));
    VERIFY_FAILS(export_run(folder, "csv"), 2, "spikes.h5: the file is damaged");
    VERIFY_FAILS(compare_runs(folder, fixture("format-1")), 2, "spikes.h5: the file is damaged");
    for (const char* text : {"", "[]", "{\"format\": 1}", "{\"format\": \"1\"}", "{\"format\": 2}"}) {
      save(folder + "/report.json", text);
      VERIFY_FAILS(export_run(folder, "csv"), 2, "report.json: the report");
    }
  }

  void compare_finds_the_first_difference() {
    const Model model = model_of({"a", "b/c"});
    const QString base = make_folder(path("base"), model, {{3, 0, 1}, {7, 0, 2}, {7, 1, 5}}, 10);
    const auto against = [&](const Model& other, const Spikes& spikes, Step end) {
      return compare_runs(base, make_folder(path("other"), other, spikes, end), "--json").json();
    };
    const auto first = [](double ms, const char* population, int neuron, const char* run) {
      return QJsonObject{{"time_ms", ms}, {"population", population}, {"node_id", neuron}, {"only_in", run}};
    };
    QCOMPARE(against(model, {{3, 0, 1}, {7, 0, 2}}, 10)["first_difference"], first(0.7, "b/c", 5, "a"));
    QCOMPARE(against(model, {{3, 0, 1}, {7, 0, 2}, {7, 1, 4}}, 10)["first_difference"],
             first(0.7, "b/c", 4, "b"));
    const Finished text = compare_runs(base, path("other"));
    QCOMPARE(text.status, 1);
    QVERIFY2(text.out.contains("at 0.7 ms, neuron 4 of 'b/c' fires in B only"), qPrintable(text.out));
    QCOMPARE(against(model, {{3, 0, 1}}, 6)["verdict"], "same_while_both_last");
    QCOMPARE(compare_runs(base, path("other")).status, 1);
    QCOMPARE(against(model, {{3, 0, 1}}, 7)["first_difference"], first(0.7, "a", 2, "a"));
    QCOMPARE(against(model_of({"b/c", "a"}, 10, 0.05), {{6, 1, 1}, {14, 0, 5}, {14, 1, 2}}, 20)["verdict"],
             "identical");
    const QJsonObject strange = against(model_of({"z", "a"}), {{2, 0, 0}}, 10);
    QCOMPARE(strange["first_difference"], first(0.2, "z", 0, "b"));
    QCOMPARE(strange["same_populations"], false);
    QCOMPARE(strange["populations"].toArray().size(), 3);
    VERIFY_FAILS(compare_runs(base, path("absent")), 2, "no such file");
  }

  void compare_shows_how_far_statistics_lie_apart() {
    Run a(kCircuit + "--duration 300"), b(kCircuit + "--duration 300 --seed 2");
    const QJsonValue of_a = a.report()["populations"].toArray()[3],
                     of_b = b.report()["populations"].toArray()[3];
    const QJsonObject both = compare_runs(a.folder(), b.folder(), "--json").json();
    QCOMPARE(both["settings"].toObject().keys(), QStringList{"seed"});
    for (const char* key : {"rate_hz", "cv_isi", "correlation"})
      QCOMPARE(both["populations"][3][key]["difference"].toDouble(-99),
               of_b[key].toDouble() - of_a[key].toDouble());
    const QString rate = QString::asprintf("%+.3f", of_b["rate_hz"].toDouble() - of_a["rate_hz"].toDouble());
    QVERIFY(compare_runs(a.folder(), b.folder()).out.contains(rate));
  }

  // If this fails, users' stored runs no longer open. Mend the reader, not the fixture.
  void format_1_still_opens() {
    const QString stored = fixture("format-1");
    const QString csv = export_run(stored, "csv").out;
    QCOMPARE(csv.count('\n'), 1 + 64);
    QVERIFY(csv.endsWith("\nV1/E,10,57.9\n"));
    const QString voltages = export_run(stored, "voltages").out;
    QCOMPARE(voltages.count('\n'), 1 + 3 * 600);
    QVERIFY(voltages.endsWith("\n46,3,60,-69.055504\n"));
    QCOMPARE(export_run(stored, "nest --out " + path("nest")).status, 0);
    QCOMPARE(contents(path("nest") + "/network_gids.txt"), "V1,E,1,12\nnobody,nobody,13,12\n46,46,13,16\n");
    const QString bare = copy_of_fixture("bare");
    QCOMPARE(compare_runs(stored, bare).status, 0);
    QFile::remove(bare + "/spikes.h5");
    QCOMPARE(compare_runs(stored + "/report.json", bare).status, 0);
    const QString rates = export_run(bare, "rates").out;
    QCOMPARE(rates.count('\n'), 1 + 3 * 6);
    QCOMPARE(export_run(stored, "rates").out, rates);

    RecordingReader recording(source_path("tests/fixtures/format-1/telemetry.rec"));
    QCOMPARE(recording.run().model, "small");
    Frame last;
    while (std::optional<Frame> frame = recording.next()) last = std::move(*frame);
    QVERIFY(last.finished && last.end_ms == 60 && last.spikes == 64);

    Run again(fixture("small.toml") + " --commands " + stored + "/commands.log");
    QCOMPARE(again.report()["commands"].toArray().size(), 1);
    QVERIFY(contents(again.file("commands.log")).contains("stimulate 46"));
  }
};

QTEST_GUILESS_MAIN(ResultsTest)
#include "results_test.moc"
