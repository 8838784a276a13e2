#include "engine/model/distribution.h"

#include <QTest>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/base/hash.h"
#include "engine/kernel/portable_math.h"

using namespace spikehelm;
using Kind = Distribution::Kind;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool near(double value, double expected, double relative) {
  return std::abs(value - expected) <= relative * std::abs(expected);
}

double library_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

class DistributionTest : public QObject {
  Q_OBJECT

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  std::mt19937_64 random_{1};

 private slots:
  void portable_functions_match_the_library() {
    for (int i = 0; i < 100'000; ++i) {
      const double x = uniform(-700, 700) * std::pow(10, -(i % 20));
      QVERIFY(near(portable_exp(x), std::exp(x), 1e-15));
      QVERIFY(near(portable_expm1(x), std::expm1(x), 2e-15));
      QVERIFY(near(portable_log(std::exp(x)), std::log(std::exp(x)), 1e-15));
    }
  }

  void portable_functions_at_their_ends() {
    QVERIFY(portable_exp(0) == 1 && portable_log(1) == 0 && portable_expm1(0) == 0);
    QVERIFY(portable_exp(-kInfinity) == 0 && portable_expm1(-1e300) == -1);
    QVERIFY(portable_exp(1e300) == kInfinity && portable_log(kInfinity) == kInfinity);
    QVERIFY(portable_log(0) == -kInfinity && std::isnan(portable_log(-1)));
    QVERIFY(std::isnan(portable_exp(NAN)) && std::isnan(portable_log(NAN)) && std::isnan(normal_cdf(NAN)));
    QVERIFY(near(portable_log(5e-324), std::log(5e-324), 1e-15));
  }

  void normal_functions_hold_in_the_far_tail() {
    for (int i = 0; i < 20'000; ++i) {
      const double z = uniform(i % 2 == 0 ? -36 : -4, 3);
      QVERIFY(near(normal_cdf(z), library_cdf(z), 1e-12));
      QVERIFY(std::abs(normal_quantile(library_cdf(z)) - z) < 1e-12);
    }
  }

  void truncation_gives_the_conditional_distribution() {
    for (int i = 0; i < 5000; ++i) {
      const double mean = uniform(-2, 2), spread = uniform(0.1, 2), p = uniform(0, 1);
      const double low = uniform(-30, 0), high = low + uniform(0.01, 8);
      const double expected = library_cdf(low) + p * (library_cdf(high) - library_cdf(low));
      const auto share_below = [&](double value) { return library_cdf((value - mean) / spread); };

      Distribution normal{Kind::normal, mean, spread, mean + low * spread, mean + high * spread};
      QVERIFY(near(share_below(quantile(normal, p)), expected, 1e-9));
      const Distribution mirrored{Kind::normal, -mean, spread, -normal.max, -normal.min};
      QVERIFY(near(share_below(-quantile(mirrored, 1 - p)), expected, 1e-9));
      const Distribution lognormal{Kind::lognormal, mean, spread, std::exp(normal.min), std::exp(normal.max)};
      QVERIFY(near(share_below(std::log(quantile(lognormal, p))), expected, 1e-9));
    }
  }

  void tables_ascend_within_their_ranges() {
    for (int i = 0; i < 300; ++i) {
      const double min = uniform(0, 5), width = std::pow(10, uniform(-8, 2));
      const Distribution drawn{static_cast<Kind>(i % 3), uniform(-1, 3), uniform(0.3, 2), min, min + width};
      for (const auto& [table, range] : {std::pair(weight_quantiles(drawn), weight_range(drawn)),
                                         std::pair(delay_quantiles(drawn), delay_range(drawn))}) {
        QVERIFY(std::is_sorted(table.begin(), table.end()));
        QVERIFY(table.front() == range.low && table.back() == range.high);
        QVERIFY(range.low >= drawn.min && range.high <= drawn.max);
      }
    }
  }

  void weight_tables_keep_the_mean() {
    QCOMPARE(weight_quantiles({}).size(), kWeightQuantiles);
    QVERIFY(near(mean_of(weight_quantiles({.mean = 87.8, .std = 8.78})), 87.8, 1e-12));
    QVERIFY(near(mean_of(weight_quantiles({.max = 0})), -std::sqrt(2 / std::numbers::pi), 1e-12));
    QVERIFY(near(mean_of(weight_quantiles({Kind::lognormal, 1, 2})), std::exp(3), 1e-10));
    QVERIFY(near(mean_of(weight_quantiles({.kind = Kind::uniform, .min = -1, .max = 4})), 1.5, 1e-12));
    QVERIFY(near(mean_of(weight_quantiles({.min = 20})), normal_density(20) / library_cdf(-20), 1e-9));
  }

  void no_spread_is_a_constant() {
    const Distribution fixed{.mean = 3, .std = 0, .min = 3};
    QCOMPARE(weight_quantiles(fixed), std::vector<double>(kWeightQuantiles, 3));
    QCOMPARE(quantile(fixed, 1e-9), 3.0);
  }

  void ranges_of_neuron_values() {
    QCOMPARE(value_range(std::vector{2.0, -1.0, 5.0}).low, -1.0);
    QCOMPARE(value_range(std::vector{2.0, -1.0, 5.0}).high, 5.0);
    QCOMPARE(value_range(Distribution{}).high, quantile({}, uniform_from_word(UINT32_MAX)));
    QCOMPARE(value_range(Distribution{}).low, -value_range(Distribution{}).high);
  }

  // Another value here means other spikes for every stored seed.
  void the_bits_are_the_same_on_every_machine() {
    uint64_t hash = 0;
    for (const Kind kind : {Kind::normal, Kind::lognormal, Kind::uniform}) {
      for (const auto table : {weight_quantiles, delay_quantiles}) {
        for (const double value : table({kind, 1.5, 0.75, 0.05, 90})) {
          hash = hash_words(hash, std::bit_cast<uint64_t>(value));
        }
      }
    }
    QCOMPARE(hash, 28696634241262637U);
  }

  void decimal_times_round_as_written() {
    for (const int per_ms : {4, 10, 20, 100, 1000}) {
      for (uint64_t steps = 0; steps < 100'000; ++steps) {
        const double dt = 1.0 / per_ms, whole = static_cast<double>(steps);
        QVERIFY(to_steps(whole / per_ms, dt) == steps);
        QVERIFY(to_steps(whole / per_ms + 0.0004, dt) == steps);
        QVERIFY(to_steps(whole / per_ms + 0.0006, dt) == steps + 1);
        QVERIFY(nearest_steps(whole / per_ms, dt) == steps);
        QVERIFY(nearest_steps((whole + 0.5001) / per_ms, dt) == steps + 1);
        QVERIFY(nearest_steps((whole + 0.4999) / per_ms, dt) == steps);
      }
    }
    for (const double dt : {1e-4, 0.0625, 1.0 / 3}) {  // no multiples of 0.001 ms
      for (uint64_t steps = 0; steps < 1'000'000'000'000; steps = 3 * steps + 1) {
        QCOMPARE(to_steps(static_cast<double>(steps) * dt, dt), steps);
        QCOMPARE(to_steps((static_cast<double>(steps) + 0.01) * dt, dt), steps + 1);
      }
    }
    QCOMPARE(nearest_steps(0.15, 0.1), 2U);
    QCOMPARE(to_steps(1e12, 0.1), 10'000'000'000'000U);
    QCOMPARE(to_steps(-1, 0.1), 0U);
    QCOMPARE(to_steps(NAN, 0.1), 0U);
    QCOMPARE(to_steps(1e300, 0.1), UINT64_MAX);
  }
};

QTEST_APPLESS_MAIN(DistributionTest)
#include "distribution_test.moc"
