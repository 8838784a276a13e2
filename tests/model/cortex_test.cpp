// What `cortex` is tuned for, checked on the real program.
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/recording.h"
#include "tests/support/paths.h"

using namespace spikehelm;

namespace {

class CortexRun {
 public:
  explicit CortexRun(const QStringList& options) {
    QProcess process;
    process.start(test::program("spikehelm").c_str(),
                  QStringList{"run", "cortex", "--out", out().c_str()} + options);
    if (!process.waitForFinished(300'000) || process.exitStatus() != QProcess::NormalExit ||
        process.exitCode() != 0) {
      fail("the run failed: {}", process.readAllStandardError().toStdString());
    }
    RecordingReader reader(out() / kRecordingFile);
    info = reader.run();
    while (std::optional<Frame> frame = reader.next()) frames.push_back(std::move(*frame));
  }

  QJsonObject report() const {
    return QJsonDocument::fromJson(QByteArray::fromStdString(read_file(out() / "report.json", 1 << 24)))
        .object();
  }

  double rate_hz(size_t area, double from_ms, double to_ms) const {
    const size_t populations = info.populations.size();
    double spikes = 0;
    for (const Frame& frame : frames) {
      for (size_t i = 0; i < frame.spike_counts.size(); ++i) {
        const size_t bin = frame.first_bin + i / populations;
        const double ms = static_cast<double>(bin) * info.bin_ms;
        if (ms >= from_ms && ms < to_ms && info.populations[i % populations].area == area) {
          spikes += frame.spike_counts[i];
        }
      }
    }
    return 1000 * spikes / (to_ms - from_ms) / static_cast<double>(info.areas[area].neurons);
  }

  RunInfo info;
  std::vector<Frame> frames;

 private:
  std::filesystem::path out() const { return folder_.filePath("run").toStdString(); }

  QTemporaryDir folder_;
};

// Places in the model's order.
enum : size_t { kV1 = 0, kV2 = 1, kMT = 5, kMSTd = 9, kFEF = 22 };

}  // namespace

class CortexTest : public QObject {
  Q_OBJECT

 private slots:
  void rests_quietly_and_irregularly() {
    const CortexRun run({"--warmup", "200", "--duration", "3000"});
    QVERIFY(run.info.neurons > 39'000 && run.info.neurons < 41'000);
    QVERIFY(run.info.synapses >= 300 * run.info.neurons);
    const QJsonArray populations = run.report()["populations"].toArray();
    QCOMPARE(populations.size(), 256);
    for (const auto& entry : populations) {
      const QJsonValue population = entry;
      const double rate = population["rate_hz"].toDouble();
      QVERIFY2(rate > 0.1 && rate < 40, qPrintable(population["name"].toString()));
      QVERIFY2(population["cv_isi"].toDouble() > 0.4, qPrintable(population["name"].toString()));
    }
    std::vector<double> rates(run.info.areas.size());
    for (size_t area = 0; area < rates.size(); ++area) rates[area] = run.rate_hz(area, 200, 3200);
    const auto [quietest, liveliest] = std::ranges::minmax(rates);
    QVERIFY(liveliest > 2 * quietest && liveliest < 6);
  }

  void a_stimulus_spreads_and_dies_away() {
    const CortexRun run(
        {"--seed", "2", "--duration", "1200", "--at", "600:stimulate V1 current=200 duration=200"});
    const auto rest = [&](size_t area) { return run.rate_hz(area, 100, 600); };
    const auto gain = [&](size_t area) { return run.rate_hz(area, 600, 800) / rest(area); };
    QVERIFY(gain(kV1) > 4 && gain(kV1) > gain(kMT) && gain(kMT) > 2 && gain(kMT) > gain(kFEF));

    double earlier_ms = -1;
    for (const size_t area : {kV1, kV2, kMT, kMSTd}) {
      double ms = 600;
      while (ms < 800 && run.rate_hz(area, ms, ms + 6) < 2 * rest(area)) ms += 2;
      QVERIFY2(ms > earlier_ms && ms < 800, run.info.areas[area].name.c_str());
      earlier_ms = ms;
    }
    for (size_t area = 0; area < run.info.areas.size(); ++area) {
      QVERIFY2(std::abs(run.rate_hz(area, 950, 1200) / rest(area) - 1) < 0.3,
               run.info.areas[area].name.c_str());
    }
  }

  void even_a_huge_stimulus_dies_away() {
    const CortexRun run({"--duration", "700", "--at", "0:stimulate V1 current=3000 duration=150"});
    QVERIFY(run.rate_hz(kV1, 0, 150) > 100);
    for (size_t area = 0; area < run.info.areas.size(); ++area) QVERIFY(run.rate_hz(area, 500, 700) < 6);
  }

  // Work is counted, because times are noisy. An event costs about three neuron updates.
  void a_lasting_stimulus_loads_the_first_rank() {
    const CortexRun run({"--ranks", "4", "--placement", "area", "--duration", "500", "--at",
                         "0:stimulate V1 current=200 duration=500"});
    std::array<double, 4> work{};
    for (const Frame& frame : run.frames) {
      const double steps = (frame.end_ms - frame.begin_ms) / run.info.dt_ms;
      for (size_t tile = 0; tile < frame.tiles.size(); ++tile) {
        work.at(frame.tiles[tile].owner) += steps * run.info.tiles[tile].neurons;
      }
      for (size_t rank = 0; rank < frame.ranks.size(); ++rank) {
        work.at(rank) += 3 * static_cast<double>(frame.ranks[rank].events);
      }
    }
    const double balance = std::accumulate(work.begin(), work.end(), 0.0) / 4 / work[0];
    QVERIFY2(balance < 0.72, qPrintable(QString::number(balance)));
  }
};

QTEST_GUILESS_MAIN(CortexTest)
#include "cortex_test.moc"
