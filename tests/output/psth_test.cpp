// The PSTH export, against a count of the exported spikes that shares no code with it.
#include <QTest>
#include <cmath>
#include <map>
#include <random>

#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

const QString kModel = "brunel --scale 0.02 --indegree-scale 0.02 --threads 1 ";
const std::map<QString, double> kNeurons = {{"E", 200}, {"I", 50}};

// All times are in steps of 0.1 ms.
struct Set {
  int period = 0;
  std::vector<int> onsets;
};

QString ms(int steps) { return QString::number(steps / 10.0); }

QList<QStringList> exported(const QString& folder, const QString& words) {
  const Finished finished = spikehelm_program("export " + folder + " --format " + words);
  if (finished.status != 0) throw std::runtime_error(finished.err.toStdString());
  QList<QStringList> rows;
  for (const QString& line : finished.out.split('\n', Qt::SkipEmptyParts)) rows << line.split(',');
  return rows;
}

bool near(const QString& field, double expected) {
  bool is_number = false;
  return std::abs(field.toDouble(&is_number) - expected) <= 1e-9 * (1 + expected) && is_number;
}

// Returns the first difference, or nothing.
QString differs(const QString& folder, const std::vector<Set>& sets, int bin, int end,
                const QString& more = "") {
  std::map<QString, std::vector<int>> spikes;
  for (const QStringList& row : exported(folder, "csv " + more).mid(1))
    spikes[row[0]].push_back(qRound(10 * row[2].toDouble()));
  QList<QStringList> rows = exported(folder, "psth --bin " + ms(bin) + ' ' + more);
  if (rows.takeFirst().join(',') != "trial_set,population,start_ms,end_ms,rate_hz,sem_hz")
    return "the heading";
  for (size_t number = 0; number < sets.size(); ++number) {
    const auto& [period, onsets] = sets[number];
    const int baseline = std::min((period + 1) / 2, 2000);
    for (const auto& [name, neurons] : kNeurons) {
      for (int from = -(baseline + bin - 1) / bin * bin; from < period; from += bin) {
        const int to = std::min(from + bin, period);
        std::vector<double> rates;
        for (const int onset : onsets) {
          if (onset + from < 0 || onset + to > end) continue;
          const auto inside = [&](int step) { return step > onset + from && step <= onset + to; };
          rates.push_back(1e4 * std::ranges::count_if(spikes[name], inside) / neurons / (to - from));
        }
        if (rates.empty()) continue;
        const double count = rates.size(), mean = std::accumulate(rates.begin(), rates.end(), 0.0) / count;
        double squares = 0;
        for (const double rate : rates) squares += (rate - mean) * (rate - mean);
        const QStringList place = {QString::number(number + 1), name, ms(from), ms(to)};
        const QStringList row = rows.isEmpty() ? QStringList() : rows.takeFirst();
        if (row.size() != 6 || row.mid(0, 4) != place || !near(row[4], mean) ||
            !(count == 1 ? row[5].isEmpty() : near(row[5], std::sqrt(squares / (count - 1) / count))))
          return QString("%1 in place of %2,%3").arg(row.join(','), place.join(',')).arg(mean);
      }
    }
  }
  return rows.isEmpty() ? QString() : "a row too many: " + rows[0].join(',');
}

}  // namespace

class PsthTest : public QObject {
  Q_OBJECT

 private slots:
  void randomProtocolsMatchTheSpikes() {
    std::mt19937 random(15);
    const auto between = [&](int low, int high) {
      return low + static_cast<int>(random() % (high - low + 1));
    };
    for (int round = 0; round < 4; ++round) {
      constexpr int kEnd = 3000;
      std::vector<Set> sets;
      QString script;
      for (int begin = between(0, 100); sets.size() < 3; begin += between(1, 1200)) {
        const int count = between(1, 8);
        Set& set = sets.emplace_back(Set{2 * between(20, 400)});
        for (int onset = begin; onset <= kEnd && std::ssize(set.onsets) < count; onset += set.period)
          set.onsets.push_back(onset);
        script += QString(" --at \"%1:trials %2 every=%3 stimulate E rate=900 weight=0.5 duration=3\"")
                      .arg(ms(begin), QString::number(count), ms(set.period));
      }
      Run run(kModel + "--warmup 0 --duration 300" + script);
      run.report();
      for (const int bin : {between(3, 40), between(41, 900)})
        QCOMPARE(differs(run.folder(), sets, bin, kEnd), "");
    }
  }

  void cancelledResumedAndUnfinishedRunsHaveTheirTrials() {
    Run run(kModel +
            "--warmup 0 --duration 200 --at \"20:trials 9 every=30 stimulate E current=300 duration=5\" "
            "--at \"25.3:trials 9 every=40.25 silence I duration=4\" --at 90:checkpoint "
            "--at \"110:cancel E\"");
    run.report();
    const std::vector<Set> sets = {{300, {200, 500, 800, 1100}}, {403, {253, 656, 1058, 1461, 1863}}};
    QCOMPARE(differs(run.folder(), sets, 70, 2000), "");

    Run resumed("--resume " + run.folder() + " --threads 1");
    resumed.report();
    QCOMPARE(differs(resumed.folder(), sets, 70, 2000), "");

    // This is what a kill leaves.
    for (const char* file : {"report.json", "spikes.h5"}) QVERIFY(QFile::remove(resumed.file(file)));
    QVERIFY(spikehelm_program("export " + resumed.folder() + " --format psth").err.contains("--partial"));
    QCOMPARE(differs(resumed.folder(), sets, 70, 2000, "--partial"), "");
  }

  void aRewindLeavesEachLineItsOwnTrials() {
    Run run(kModel +
            "--warmup 0 --duration 200 --at \"20:trials 5 every=30 stimulate E current=300 duration=5\" "
            "--at \"100:trials 2 every=20 silence I duration=4\" --at \"130:rewind 70\" "
            "--at \"150:trials 2 every=24 silence E duration=4\"");
    run.report();
    QCOMPARE(differs(run.folder(), {{300, {200, 500, 800, 1100, 1400}}, {240, {1500, 1740}}}, 50, 2000), "");
    QCOMPARE(differs(run.file("branches/1"), {{300, {200, 500, 800, 1100}}, {200, {1000, 1200}}}, 50, 1300),
             "");
  }

  void whatCannotBeAveragedIsRefused() {
    const auto refusal = [](Run& run, const QString& words) {
      run.finish();
      const Finished finished = spikehelm_program("export " + run.folder() + " --format psth " + words);
      return finished.status == 2 && finished.out.isEmpty() ? finished.err : QString();
    };
    const QString trials =
        kModel + "--warmup 0 --duration 20 --at \"5:trials 2 every=1e12 silence E duration=1\"";
    Run none(kModel + "--duration 10"), unrecorded(trials + " --record none"), endless(trials);
    QVERIFY(refusal(none, "").contains("this run has no trials"));
    QVERIFY(refusal(unrecorded, "").contains("--record none"));
    QVERIFY(refusal(endless, "--bin 0.25").contains("not a multiple of 0.1 ms"));
    QCOMPARE(exported(endless.folder(), "psth --bin 5").size(), 1 + 2 * 4);  // only what the run covers
  }
};

QTEST_GUILESS_MAIN(PsthTest)
#include "psth_test.moc"
