// The sampling timer, on clocks that the test moves, so that the true times are known.
#include "engine/backends/cpu/phase_timer.h"

#include <QtTest/QTest>
#include <random>

namespace {

struct MadeClocks {
  static double wall() { return wall_s; }
  static double cpu() {
    ++cpu_reads;
    return cpu_s;
  }

  static inline double wall_s = 0, cpu_s = 0;
  static inline int cpu_reads = 0;
};

using Timer = spikehelm::cpu::PhaseTimer<MadeClocks>;

constexpr uint32_t kSteps = 2;
constexpr double kRowSeconds = 200e-9, kUpdateSeconds = 20e-6;

struct Window {
  uint64_t rows_ahead = 0, rows = 0;
  double off_core_s = 0;
};

// A thread that keeps its own exact account beside the timer's.
struct Worker {
  void run(const Window& window) {
    if (window.rows_ahead > 0) {
      timer.start_ahead(kSteps, window.rows_ahead);
      work(Timer::deliver, kRowSeconds * static_cast<double>(window.rows_ahead));
      timer.stop_ahead();
    }
    MadeClocks::cpu_s += 50e-6;  // waiting for other ranks, which is no work
    MadeClocks::wall_s += 50e-6;
    timer.start(kSteps, window.rows);
    work(Timer::deliver, kRowSeconds * static_cast<double>(window.rows));
    timer.end_phase(Timer::deliver);
    work(Timer::update, kUpdateSeconds);
    MadeClocks::wall_s += window.off_core_s;
    timer.end_phase(Timer::update);
    timer.stop();
  }

  void work(Timer::Phase phase, double seconds) {
    truth[phase] += seconds;
    MadeClocks::cpu_s += seconds;
    MadeClocks::wall_s += seconds;
  }

  // The larger of the phases' relative errors.
  double error() {
    const Timer::Seconds measured = timer.take();
    return std::max(std::abs(measured[0] / truth[0] - 1), std::abs(measured[1] / truth[1] - 1));
  }

  Timer timer;
  Timer::Seconds truth{};
};

}  // namespace

class PhaseTimerTest : public QObject {
  Q_OBJECT

 private slots:
  void a_steady_load_is_measured_from_few_windows() {
    std::mt19937 random(1);
    std::poisson_distribution<uint64_t> rows(40);
    Worker worker;
    MadeClocks::cpu_reads = 0;
    for (int window = 0; window < 10'000; ++window) worker.run({.rows = rows(random)});
    QVERIFY(worker.error() < 0.02);
    QVERIFY2(MadeClocks::cpu_reads < 10'000 / 8, QByteArray::number(MadeClocks::cpu_reads));
  }

  void volleys_count_once_whatever_their_rhythm() {
    for (uint32_t seed = 0; seed < 200; ++seed) {
      std::mt19937 random(seed);
      const uint64_t period = 2 + random() % 100, size = 1000 + random() % 20'000;
      const bool own = seed % 2 == 0;  // a rank's own spikes are delivered ahead
      Worker worker;
      for (uint64_t window = 1; window <= 1000; ++window) {
        const uint64_t volley = window % period == 0 ? size : 0;
        worker.run({.rows_ahead = own ? 5 + volley : 0,
                    .rows = own ? 5 : 10 + volley,
                    .off_core_s = window > 1 && random() % 10 == 0 ? 3e-3 : 0});
      }
      const double error = worker.error();
      QVERIFY2(error < 0.05,
               qPrintable(QString("%1 rows every %2 windows: error %3").arg(size).arg(period).arg(error)));
    }
  }
};

QTEST_APPLESS_MAIN(PhaseTimerTest)
#include "phase_timer_test.moc"
