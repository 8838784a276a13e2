#include <Random123/philox.h>

#include <QtTest/QTest>
#include <cmath>
#include <random>

#include "engine/base/arithmetic.h"
#include "engine/kernel/normal_draw.h"
#include "engine/network/kernels.h"
#include "engine/network/poisson.h"
#include "engine/network/random.h"

using namespace spikehelm;
using namespace spikehelm::kernel;

namespace {

constexpr uint32_t kNeurons = 1024;

std::vector<float> poisson_counts(const Kernels& kernels, const PoissonInput& input, Step step) {
  std::vector<float> counts(kNeurons);
  std::vector<uint32_t> bounds;
  PoissonTask task = input.task({3, 0}, step, bounds);
  task.neurons = kNeurons;
  task.input = counts.data();
  kernels.poisson_step(task);
  return counts;
}

}  // namespace

class KernelTest : public QObject {
  Q_OBJECT

 private slots:
  void normal_draws_invert_the_distribution_alike_on_every_instruction_set() {
    const Sequence sequence{1, 2, 3, 4};
    for (const Kernels* kernels : supported_kernels()) {
      std::vector<float> normals(kNeurons);
      kernels->draw_normals(sequence, kNeurons, normals.data());
      for (uint32_t i = 0; i < kNeurons; ++i) QVERIFY(normals[i] == single_normal(sequence, i));
    }
    for (uint32_t word = 0; word < 1U << 31; word += word / 64 + 1) {
      const float z = normal_from_word<ScalarLanes>(word);
      QVERIFY(std::abs(std::erfc(z / std::sqrt(2.0)) / ((word + 0.5) * 0x1p-31) - 1) < 2e-5);
      QVERIFY(normal_from_word<ScalarLanes>(word | 1U << 31) == -z);
    }
  }

  void philox_matches_random123_on_every_instruction_set() {
    std::mt19937_64 random(1);
    for (const Kernels* kernels : supported_kernels()) {
      const Sequence sequence{random(), uint32_t(random()), uint32_t(random()), uint32_t(random())};
      std::vector<uint32_t> words(8 * kBatchWords);
      kernels->draw_words(sequence, words.size(), words.data());
      for (uint32_t i = 0; i < words.size(); ++i) {
        const philox4x32_ctr_t counter = {{i / 32 * 8 + i % 8, sequence.a, sequence.b, sequence.c}};
        const philox4x32_key_t key = {{uint32_t(sequence.key), uint32_t(sequence.key >> 32)}};
        QCOMPARE(words[i], philox4x32_R(kPhiloxRounds, counter, key).v[i / 8 % 4]);
      }
    }
  }

  void every_instruction_set_draws_any_count_from_any_start_and_keeps_within_its_padding() {
    const auto draw = [](const Kernels& kernels, uint32_t count) {
      const Sequence sequence = Sequence{5, count}.from(count % 3 * kBatchLanes);
      const std::array<uint32_t, 2> bounds = {0xC000C000, 0x20002000};
      std::vector<uint32_t> words(512, 7), synapses = words;
      std::vector<float> normals(512, 7), input = normals;
      kernels.draw_words(sequence, count, words.data());
      kernels.draw_synapses(sequence, 1000, count, synapses.data());
      kernels.draw_normals(sequence, count, normals.data());
      kernels.poisson_step({sequence, count, bounds.data(), 2, 1, 0.5F, count % 2 == 0, input.data()});
      // These two may fill up a pair of batches.
      std::fill(&synapses[count], &synapses[round_up(count, 2 * kBatchWords)], 7);
      std::fill(&input[count], input.data() + round_up(count, 2 * kPoissonBatch), 7);
      return std::tuple(words, synapses, normals, input);
    };
    for (const Kernels* kernels : supported_kernels()) {
      for (uint32_t count = 0; count <= 400; ++count)
        QVERIFY(draw(*kernels, count) == draw(select_kernels("scalar"), count));
    }
  }

  void poisson_counts_have_the_right_moments_and_are_the_same_everywhere() {
    for (const double mean : {0.0005, 0.3, 1.28, 7.5, 400.0}) {
      const PoissonInput input(42, mean, 1, 1, ~Step{0});
      double sum = 0, squares = 0, zeros = 0, neighbours = 0, draws = 0;
      for (Step step = 1; step <= 2000; ++step) {
        const std::vector<float> counts = poisson_counts(select_kernels(), input, step);
        for (const Kernels* kernels : supported_kernels()) {
          if (step <= 20) QVERIFY(poisson_counts(*kernels, input, step) == counts);
        }
        for (uint32_t i = 0; i < kNeurons; ++i, ++draws) {
          sum += counts[i];
          squares += (counts[i] - mean) * (counts[i] - mean);
          neighbours += (counts[i] - mean) * (counts[i ^ 8] - mean);  // these two share a random word
          zeros += counts[i] == 0 ? 1 : 0;
        }
      }
      QVERIFY(std::abs(sum / draws - mean) < 5 * std::sqrt(mean / draws));
      QVERIFY(std::abs(squares / draws - mean) < 5 * std::sqrt((mean + 2 * mean * mean) / draws));
      QVERIFY(std::abs(zeros / draws - std::exp(-mean)) < 5 * std::sqrt(0.25 / draws));
      QVERIFY(std::abs(neighbours / draws) < 8 * std::max(mean / std::sqrt(draws), 1 / draws));
    }
  }

  void a_synapses_target_weight_and_delay_are_uniform_and_unrelated() {
    constexpr uint32_t kDraws = 1 << 20, kCells = 8;
    for (const uint32_t targets : {8U, 1000U, 4096U}) {
      std::vector<uint32_t> synapses(kDraws), again(kDraws);
      select_kernels().draw_synapses({7, 1, 2}, targets, kDraws, synapses.data());
      select_kernels("scalar").draw_synapses({7, 1, 2}, targets, kDraws, again.data());
      QVERIFY(synapses == again);
      std::vector<double> cells(kCells * kCells * kCells);
      for (const uint32_t s : synapses) {
        ++cells.at((target_of(s) * kCells / targets * kCells + weight_code_of(s) / 32) * kCells +
                   delay_code_of(s) / 512);
      }
      const double expected = 1.0 * kDraws / double(cells.size());
      double chi_square = 0;
      for (const double count : cells) chi_square += (count - expected) * (count - expected) / expected;
      QVERIFY2(chi_square < 511 + 5 * 32, qPrintable(QString::number(chi_square)));
    }
  }

  void count_distributions_match_their_formulas() {
    const CountDistribution binomial = CountDistribution::binomial(4, 0.25);
    QCOMPARE(binomial.least(), 0UL);
    QCOMPARE(binomial.at_most(1), (81.0 + 108) / 256);
    const CountDistribution hypergeometric = CountDistribution::hypergeometric(4, 3, 2);
    QCOMPARE(hypergeometric.least(), 2UL);
    QCOMPARE(hypergeometric.at_most(0), 0.6);
    QCOMPARE(CountDistribution::binomial(9, 1).quantile(0), 9UL);
    QCOMPARE(CountDistribution::binomial(9, 0).quantile(0.999), 0UL);
    QCOMPARE(CountDistribution::binomial(20'000'000'000, 0.5).quantile(0.5), 10'000'000'000UL);
  }
};

QTEST_GUILESS_MAIN(KernelTest)
#include "kernel_test.moc"
