// The files of checkpoints and journals, whole and damaged.
#include <sys/resource.h>

#include <QtTest/QTest>
#include <random>

#include "engine/base/error.h"
#include "engine/output/checkpoint/checkpoint_reader.h"
#include "engine/output/results/journal.h"
#include "tests/checkpoint/runs.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

QString refusal(const QString& place, bool with_spikes = true) {
  try {
    const Communicator alone(MPI_COMM_SELF);
    const OpenCheckpoint opened(alone, place.toStdString(), with_spikes);
    return "";
  } catch (const SharedFailure& error) {
    return error.status == kExitBadInput ? error.what() : "the wrong exit status";
  }
}

QByteArray damaged(QByteArray bytes, std::mt19937& random) {
  const auto at = static_cast<qsizetype>(random() % (random() % 4 == 0 ? 100 : bytes.size()));
  switch (random() % 4) {
    case 0:
      return bytes.left(at);
    case 1:
      return bytes.insert(at, static_cast<char>(random()));
    default:
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
      return bytes;
  }
}

}  // namespace

class CheckpointFilesTest : public QObject {
  Q_OBJECT

  Run run_{
      "brunel --scale 0.01 --threads 1 --duration 60 --at 20:checkpoint --at 40:checkpoint --at "
      "60:checkpoint"};

  QString checkpoint(int index) const {
    return run_.file("checkpoints/" + checkpoints_in(run_.folder())[index]);
  }

 private slots:
  void initTestCase() { QVERIFY(run_.report()["spikes"].toInt() > 100); }

  void any_damage_is_refused_by_name_and_the_previous_is_offered() {
    const QByteArray whole = contents(checkpoint(2)), before = contents(checkpoint(1));
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
      save(checkpoint(2), trial == 0 ? whole + "x" : damaged(whole, random));
      const QString text = refusal(run_.folder());
      QVERIFY2(
          text.startsWith(checkpoint(2) + ": ") && text.endsWith("from 40 ms: use --resume " + checkpoint(1)),
          qPrintable(text));
    }
    save(checkpoint(1), "");
    Run refused("--ranks 2 --resume " + run_.folder());
    const Finished finished = refused.finish();
    QVERIFY2(finished.status == 2 && finished.err.endsWith(checkpoint(0) + "\n"), qPrintable(finished.err));
    QVERIFY(!QFile::exists(refused.folder()));
    QCOMPARE(Run("--resume " + checkpoint(0)).digest(), run_.digest());

    save(checkpoint(2), QByteArray(whole).replace("checkpoint 3\n", "checkpoint 4\n"));
    QVERIFY(
        refusal(run_.folder()).contains("has format 4, and this version of Spikehelm reads formats up to 3"));
    save(checkpoint(1), before);
    save(checkpoint(2), whole);
    QCOMPARE(refusal(run_.folder()), "");
    QCOMPARE(refusal(run_.file("checkpoints/")), "");
    QVERIFY(refusal(run_.file("report.json")).contains("this is not a checkpoint"));
    QVERIFY(refusal(run_.file("absent")).contains("no such file"));
  }

  void a_damaged_journal_is_refused_unless_no_spikes_are_wanted() {
    const QString journal = run_.file("journal.bin");
    const QByteArray whole = contents(journal);
    std::mt19937 random(2);
    for (int trial = 0; trial < 300; ++trial) {
      save(journal, damaged(whole, random));
      const QString text = refusal(run_.folder());
      QVERIFY2(text.startsWith(journal + ": ") && text.contains("--record none"), qPrintable(text));
    }
    QFile::remove(journal);
    QCOMPARE(Run("--record none --resume " + checkpoint(1)).digest(), run_.digest());

    Run other("brunel --scale 0.01 --threads 1 --duration 60 --seed 2 --at 60:checkpoint");
    other.report();
    save(journal, contents(other.file("journal.bin")));
    QVERIFY(refusal(run_.folder()).contains("not of the run that wrote the checkpoint"));
    save(journal, whole);
  }

  void a_journal_gives_back_every_frame_that_all_parts_have_whole() {
    Model model;
    model.populations = {{"a", 3}, {"input", 5, dynamics::spike_source()}, {"empty", 0}, {"b", 70'000}};
    model.populations[3].recorded_neurons = {4, 9};
    const QTemporaryDir folder;
    const std::filesystem::path path = folder.path().toStdString();
    const QString second_part = folder.filePath("journal.parts/1.bin");
    results::JournalWriter first(path, model, true, {0, 2}), second(path, model, true, {1, 2});
    std::mt19937 random(3);
    std::vector<results::Stretch> frames;
    std::vector<qint64> sizes;
    for (Step end = 0; frames.size() < 30;) {
      results::Stretch& frame = frames.emplace_back();
      std::array<results::Stretch, 2> own;
      for (const Step last = end + 1 + random() % 20; end < last;) {
        ++end;
        const auto fire = [&](uint32_t population, uint32_t simulated, uint32_t neuron) {
          own[random() % 2].spikes.push_back({end, population, neuron});
          frame.spikes.push_back({end, simulated, neuron});
        };
        for (uint32_t neuron = random() % 6; neuron < 3; ++neuron) fire(0, 0, neuron);
        for (uint32_t neuron = random() % 90'000; neuron < 70'000; neuron += 1 + random() % 30'000)
          fire(3, 2, neuron);
        for (const uint32_t column : {0, 1}) {
          frame.potentials.push_back({end, column, static_cast<float>(random())});
          own[random() % 2].potentials.push_back(frame.potentials.back());
        }
      }
      std::ranges::shuffle(own[0].spikes, random);
      first.add(frame.end = end, own[0].spikes, own[0].potentials);
      second.add(end, own[1].spikes, own[1].potentials);
      sizes.push_back(QFileInfo(second_part).size());
    }
    const auto same = [](const RecordedSpike& a, const RecordedSpike& b) {
      return a.step == b.step && a.population == b.population && a.neuron == b.neuron;
    };
    for (qint64 size = sizes.back(); size > sizes.front(); size -= 1 + static_cast<qint64>(random() % 100)) {
      QFile::resize(second_part, size);
      results::JournalReader reader(path);
      QVERIFY(results::records_alike(reader.outline(), model));
      for (size_t i = 0; i < sizes.size() && sizes[i] <= size; ++i) {
        results::Stretch frame = reader.next().value_or(results::Stretch{});
        QCOMPARE(frame.end, frames[i].end);
        QVERIFY(std::ranges::equal(results::report_tables(frame, reader.nodes())[0].by_group[2],
                                   frames[i].potentials, {}, {}, &Potential::mv));
        results::sort_by_time(frame, reader.nodes());
        QVERIFY(std::ranges::equal(frame.spikes, frames[i].spikes, same));
      }
      QVERIFY(!reader.next());
    }

    const results::JournalWriter of_another_run(path, model, true, {1, 2}, 7);
    QVERIFY_THROWS_EXCEPTION(InputError, results::JournalReader{path});
    QFile::remove(second_part);
    QVERIFY_THROWS_EXCEPTION(InputError, results::JournalReader{path});
  }

  // Two ranks wrote it, and it has no other files. If this fails, mend the reader and not the fixture.
  void checkpoint_format_3_and_journal_format_2_still_open() {
    const QString model = qt_path(source_path("tests/fixtures/small.toml")) + " --threads 1 ";
    const QString stored = qt_path(source_path("tests/fixtures/checkpoint-3"));
    Run undisturbed(model), resumed(model + "--ranks 3 --resume " + stored);
    QCOMPARE(resumed.report()["resumed_from_ms"].toDouble(), 30.0);
    QCOMPARE(science(resumed.report()), science(undisturbed.report()));
    for (const QString format : {"csv", "voltages"}) {
      QCOMPARE(exported(resumed.folder(), format), exported(undisturbed.folder(), format));
      QCOMPARE(exported(stored, format + " --partial"), exported(undisturbed.folder(), format));
    }
  }

  void the_journal_of_1024_ranks_is_read_with_few_open_files() {
    constexpr uint32_t kRanks = 1024;
    Model model;
    model.populations = {{"a", kRanks}};
    const QTemporaryDir folder;
    for (uint32_t rank = 0; rank < kRanks; ++rank) {
      results::JournalWriter part(folder.path().toStdString(), model, true, {rank, kRanks});
      for (const Step step : {1, 2})
        part.add(step, std::array{RecordedSpike{step, 0, kRanks - 1 - rank}}, {});
    }
    QString expected = "population,node_id,time_ms\n";
    for (uint32_t row = 0; row < 2 * kRanks; ++row)
      expected += QString("a,%1,0.%2\n").arg(row % kRanks).arg(1 + row / kRanks);

    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit few{100, usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &few);
    const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_NOFILE, &usual); });
    QCOMPARE(exported(folder.path(), "csv --partial"), expected);
    QCOMPARE(spikehelm_program("recover " + folder.path()).status, 0);
    QCOMPARE(exported(folder.path(), "csv --partial"), expected);
  }
};

QTEST_GUILESS_MAIN(CheckpointFilesTest)
#include "checkpoint_files_test.moc"
