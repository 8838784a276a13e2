// The Activity workspace's statistics, on signals whose answers are known, and its store of spikes.
#include <QtTest/qtest.h>

#include <numbers>
#include <numeric>
#include <random>

#include "ui/plot/activity/latency.h"
#include "ui/plot/activity/layers.h"
#include "ui/store/neuron_history.h"
#include "ui/store/step_history.h"

using namespace spikehelm;
using namespace spikehelm::ui;
using namespace spikehelm::ui::activity;

namespace {

bool within(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance;
}

// Gamma intervals of this order have a CV of 1/sqrt(order); order 1 is Poisson.
Train gammaTrain(std::mt19937& random, double order, double rate_hz, double length_ms) {
  std::gamma_distribution interval(order, 1000 / rate_hz / order);
  Train train{interval(random)};
  while (train.back() < length_ms) train.push_back(train.back() + interval(random));
  return train;
}

Signal noise(std::mt19937& random, size_t bins) {
  std::normal_distribution normal;
  Signal signal(bins);
  for (double& value : signal) value = normal(random);
  return signal;
}

// 1,000 Poisson neurons in 500 bins of 1 ms, which change their rate at a bin.
Signal steppedRate(std::mt19937& random, double before_hz, double after_hz, size_t change) {
  Signal rates(500);
  for (size_t bin = 0; bin < rates.size(); ++bin)
    rates[bin] = std::poisson_distribution(bin < change ? before_hz : after_hz)(random);
  return rates;
}

// Ten steps, in which population 1's neuron 4 fires at the last, and two probes count the steps up and down.
Frame tenSteps(int index) {
  Frame frame{.begin_ms = 1.0 * index, .end_ms = index + 1.0};
  frame.raster = {{0, 2, 3}, {1, 4, 10}};
  frame.probes = {{0, 7}, {1, 4}};
  for (int step = 10 * index + 1; step <= 10 * index + 10; ++step)
    frame.potentials.insert(frame.potentials.end(), {1.0 * step, -1.0 * step});
  return frame;
}

}  // namespace

class ActivityStatisticsTest : public QObject {
  Q_OBJECT

 private slots:
  void theCvIsThatOfTheProcess() {
    std::mt19937 random(1);
    QCOMPARE(variationOf({10, 20, 30, 40}).value_or(NAN), 0.0);
    QCOMPARE(variationOf({0, 1, 4}).value_or(NAN), 0.5);
    QVERIFY(!variationOf({1, 2}));
    for (const double order : {1, 4})
      QVERIFY(
          within(variationOf(gammaTrain(random, order, 20, 1e6)).value_or(NAN), 1 / std::sqrt(order), 0.03));
  }

  void synchronyRunsFromChanceToOne() {
    std::mt19937 random(2);
    const TimeRange time{0, 50'000};
    std::vector<Train> trains(25);
    QVERIFY(!synchronyOf(trains, time, 5));
    for (Train& train : trains) train = gammaTrain(random, 1, 80, time.to_ms);
    QVERIFY(within(synchronyOf(trains, time, 5).value_or(NAN), 0.2, 0.01));
    QVERIFY(within(synchronyOf(std::vector(25, trains[0]), time, 5).value_or(NAN), 1, 1e-9));
  }

  void aHistogramSharesOutAllWeight() {
    const std::vector<Weighted> samples{{-5, 1}, {1, 2}, {1.9, 3}, {99, 2}};
    QCOMPARE(histogramOf(samples, std::vector{0.0, 1.0, 2.0, 3.0}), (std::vector{0.125, 0.625, 0.25}));
  }

  void aSineHasItsVarianceAtItsFrequency() {
    Signal signal(4000);
    for (size_t i = 0; i < signal.size(); ++i)
      signal[i] = 7 + 3 * std::sin(2 * std::numbers::pi * 40 * i * 0.002);
    const Spectrum spectrum = spectrumOf(signal, 2);
    const auto peak = std::ranges::max_element(spectrum.density) - spectrum.density.begin();
    QVERIFY(within(peak * spectrum.step_hz, 40, spectrum.step_hz / 2));
    QVERIFY(within(std::accumulate(spectrum.density.begin(), spectrum.density.end(), 0.0) * spectrum.step_hz,
                   4.5, 0.01));
    QVERIFY(spectrumOf(Signal(kLeastSpectrumBins - 1), 1).density.empty());
  }

  void aLineIsFoundAtItsFrequencyAndAPulseTrainAtItsFundamental() {
    std::mt19937 random(7);
    for (int trial = 0; trial < 20; ++trial) {
      const double hz = std::uniform_real_distribution(20.0, 4900.0)(random);
      Signal signal = noise(random, 6000);
      for (size_t i = 0; i < signal.size(); ++i)
        signal[i] += 3 * std::sin(2 * std::numbers::pi * hz * i / 1e4);
      const Spectrum spectrum = spectrumOf(signal, 0.1);
      const double peak_hz = peakOf(spectrum, 1, spectrum.density.size());
      QVERIFY(within(peak_hz, hz, 0.5));
      QCOMPARE(fundamentalOf(spectrum, peak_hz), peak_hz);
    }
    Signal pulses = noise(random, 6000);
    for (size_t i = 0; i < pulses.size(); i += 15) pulses[i] += i % 30 == 0 ? 120 : 100;
    QVERIFY(within(fundamentalOf(spectrumOf(pulses, 0.1), 2000), 333.3, 0.1));
  }

  void whiteNoiseIsFlat() {
    std::mt19937 random(3);
    const Spectrum spectrum = spectrumOf(noise(random, 200'000), 1);
    for (size_t k = 2; k + 1 < spectrum.density.size(); ++k)
      QVERIFY(within(spectrum.density[k], 1 / 500.0, 4e-4));
  }

  void correlationsAreThoseOfTheMixture() {
    std::mt19937 random(4);
    const Signal a = noise(random, 20'000), b = noise(random, a.size());
    Signal mixed, opposed;
    for (size_t i = 0; i < a.size(); ++i) {
      mixed.push_back(0.6 * a[i] + 0.8 * b[i]);
      opposed.push_back(5 - 2 * a[i]);
    }
    const std::vector<double> r = correlationsOf({a, b, mixed, opposed, Signal(a.size(), 0.1)});
    QVERIFY(within(r[0], 1, 1e-9) && within(r[1], 0, 0.03) && within(r[2], 0.6, 0.02) &&
            within(r[3], -1, 1e-9));
    QVERIFY(std::isnan(r[4]));
    QCOMPARE(r[10], r[2]);
  }

  void aLatencyFollowsItsStepWithinTheSmoothing() {
    std::mt19937 random(5);
    for (const size_t delay : {0, 7, 60, 150}) {
      for (const auto& [before_hz, after_hz] :
           {std::pair(3.0, 30.0), std::pair(40.0, 1.0), std::pair(1e-9, 20.0)}) {
        const Response response =
            findResponse(steppedRate(random, before_hz, after_hz, 300 + delay), 300, 1, 1000);
        QVERIFY(response.bins > delay && response.bins <= delay + 5);
        QCOMPARE(response.falls, after_hz < before_hz);
      }
    }
  }

  // Between its bursts the rate is back at the baseline, and the baseline has bursts of its own.
  void aResponseInBurstsIsFound() {
    for (const size_t delay : {0, 40}) {
      Signal rates(500, 2);
      for (const size_t bin : {60, 200}) rates[bin] = 450;
      for (size_t bin = 300 + delay; bin < rates.size(); bin += 5) rates[bin] = 200;
      const Response response = findResponse(rates, 300, 1, 1000);
      QVERIFY(response.bins > delay && response.bins <= delay + 10 && !response.falls);
      QCOMPARE(response.baseline_hz, 2 + 448.0 / 150);
      QVERIFY(within(response.after_hz, 42, 1));
    }
  }

  void aChangeWithinTheBaselinesSwingsIsUnclear() {
    Signal rates(500, 1);
    for (size_t bin = 0; bin < 90; ++bin) rates[bin] = 100;
    const Response response = findResponse(rates, 300, 1, 1000);
    QVERIFY(!response.bins && response.unclear);
  }

  void everyPopulationOfAScopeHasItsOwnColour() {
    for (size_t a = 0; a < kMostInScope; ++a) {
      for (size_t b = 0; b < a; ++b) {
        const QRgb x = seriesColor(a), y = seriesColor(b);
        QVERIFY(std::hypot(qRed(x) - qRed(y), qGreen(x) - qGreen(y), qBlue(x) - qBlue(y)) > 45);
      }
    }
  }

  void theCountsByStepEndAtAGapAndStayWithinTheirBudget() {
    StepHistory history({.dt_ms = 0.1, .areas = {{"A"}, {"B"}}}, 2000);
    for (int index = 0; index < 100; ++index) {
      // In ten steps, area A has 3 spikes in the first, and area B has 2 + 4 in the last.
      if (index != 97)
        history.add({.begin_ms = 1.0 * index, .end_ms = index + 1.0, .step_counts = {59, 60, 99}});
    }
    QVERIFY(history.bytes() <= 2000 && history.counts({}, {0, 50}, 1000).spikes.empty());
    QCOMPARE(history.counts({}, {0, 500}, 1000).time.from_ms, 98.0);
    QCOMPARE(history.counts({}, {95.8, 96.2}, 1000).spikes, (Signal{0, 6, 3, 0}));
    QCOMPARE(history.counts(0, {0, 96.2}, 3).spikes, (Signal{0, 3, 0}));
  }

  void chanceAndSingleSpikesAreNoResponse() {
    std::mt19937 random(6);
    int responses = 0;
    for (int trial = 0; trial < 1000; ++trial)
      responses += findResponse(steppedRate(random, 3, 3, 0), 300, 1, 1000).bins ? 1 : 0;
    QVERIFY(responses <= 1);
    Signal silent(500);
    silent[320] = 1;
    QVERIFY(!findResponse(silent, 300, 1, 1000).bins);
  }

  void theStoreGivesBackSpikesPotentialsAndGaps() {
    NeuronHistory history(0.1, 1 << 20);
    for (const int index : {0, 1, 0, 3}) history.add(tenSteps(index));
    const std::vector<TimedSpike> spikes = history.spikes(1, {1, 4});
    QCOMPARE(spikes.size(), 2U);
    QCOMPARE(spikes[0].time_ms, 2.0);
    QCOMPARE(spikes[0].neuron, 4U);
    const std::vector<TimeRange> known = history.covered({0.5, 9});
    QVERIFY(known.size() == 2 && known[0].from_ms == 0.5 && known[0].to_ms == 2 && known[1].from_ms == 3);
    const std::vector<PotentialRun> runs = history.potentials({1, 4}, {0.7, 1.2});
    QCOMPARE(runs.size(), 2U);
    QCOMPARE(runs[0].first_ms, 0.8);
    QVERIFY(runs[0].values.size() == 3 && runs[0].values[0] == -8 && runs[1].values.back() == -12);
    QCOMPARE(history.newest({0, 4}, std::vector{0U, 1U}, 4).from_ms, 1.0);
  }

  void theStoreForgetsTheOldest() {
    NeuronHistory history(0.1, 10'000);
    for (int index = 0; index < 5000; ++index) history.add(tenSteps(index));
    QVERIFY(history.bytes() > 5000 && history.bytes() <= 10'000);
    QVERIFY(history.spikes(0, {0, 4000}).empty());
    QCOMPARE(history.spikes(0, {4990, 5000}).size(), 10U);
  }
};

QTEST_APPLESS_MAIN(ActivityStatisticsTest)
#include "activity_statistics_test.moc"
