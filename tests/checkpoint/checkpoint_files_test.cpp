// The files of checkpoints and journals, whole and damaged.
#include <QtTest/QTest>
#include <random>

#include "engine/base/error.h"
#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/results/journal.h"
#include "tests/checkpoint/runs.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

QString refusal(const QString& place, bool with_spikes = true) {
  try {
    open_checkpoint(place.toStdString(), with_spikes);
    return "";
  } catch (const InputError& error) {
    return error.what();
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

    save(checkpoint(2), QByteArray(whole).replace("checkpoint 2\n", "checkpoint 3\n"));
    QVERIFY(
        refusal(run_.folder()).contains("has format 3, and this version of Spikehelm reads formats up to 2"));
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

  void a_journal_gives_back_every_stretch_that_is_whole() {
    Model model;
    model.populations = {{"a", 3}, {"input", 5, dynamics::spike_source()}, {"empty", 0}, {"b", 70'000}};
    model.populations[3].recorded_neurons = {4, 9};
    const QTemporaryDir folder;
    const QString path = folder.filePath("journal.bin");
    std::mt19937 random(3);
    std::vector<results::JournalReader::Stretch> stretches;
    std::vector<qint64> sizes;
    results::JournalWriter writer(path.toStdString(), model, true);
    for (Step end = 0; stretches.size() < 30;) {
      auto& stretch = stretches.emplace_back();
      for (const Step last = end + 1 + random() % 20; end < last;) {
        ++end;
        for (uint32_t neuron = random() % 6; neuron < 3; ++neuron) stretch.spikes.push_back({end, 0, neuron});
        for (uint32_t neuron = random() % 90'000; neuron < 70'000; neuron += 1 + random() % 30'000)
          stretch.spikes.push_back({end, 3, neuron});
        stretch.potentials.insert(stretch.potentials.end(), {static_cast<float>(random()), -70.0F});
      }
      writer.add(stretch.end = end, stretch.spikes, stretch.potentials);
      sizes.push_back(QFileInfo(path).size());
    }
    const auto same = [](const RecordedSpike& a, const RecordedSpike& b) {
      return a.step == b.step && a.population == b.population && a.neuron == b.neuron;
    };
    for (qint64 size = sizes.back(); size > sizes.front(); size -= 1 + static_cast<qint64>(random() % 100)) {
      QFile::resize(path, size);
      results::JournalReader reader(path.toStdString());
      QVERIFY(results::records_alike(reader.outline(), model));
      for (size_t i = 0; i < sizes.size() && sizes[i] <= size; ++i) {
        const auto stretch = reader.next().value_or(results::JournalReader::Stretch{});
        QCOMPARE(stretch.end, stretches[i].end);
        QCOMPARE(stretch.potentials, stretches[i].potentials);
        QVERIFY(std::ranges::equal(stretch.spikes, stretches[i].spikes, same));
      }
      QVERIFY(!reader.next());
    }
  }
};

QTEST_GUILESS_MAIN(CheckpointFilesTest)
#include "checkpoint_files_test.moc"
