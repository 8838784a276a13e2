// The CPU's plastic store against the plainest reading of dynamics/synapse_step.h, on random trains.
#include <QtTest/QTest>
#include <random>

#include "engine/backends/cpu/plastic_batch.h"
#include "engine/dynamics/registry/synapse_dispatch.h"
#include "engine/model/validate.h"

using namespace spikehelm;

namespace {

constexpr double kTauMinusMs = 3;

Model learning_model(std::mt19937& random) {
  Model model{.populations = {{"pre", 12},
                              {"post",
                               static_cast<uint32_t>(1 + random() % 8),
                               dynamics::default_neuron_model(),
                               {{"tau_minus", kTauMinusMs}}}}};
  Projection& projection = model.projections.emplace_back(
      Projection{0, 1, Rule::fixed_outdegree, std::array{1U, 7U, 90U, 1300U}[random() % 4]});
  projection.weight = Distribution{Distribution::Kind::uniform, 0, 1, 1, 9};
  if (random() % 2 == 0) projection.delay_ms = Distribution{Distribution::Kind::uniform, 0, 1, 0.1, 0.6};
  if (random() % 2 == 0) {
    projection.synapse = dynamics::find_synapse_model("stdp_pl_synapse_hom");
    projection.params = {{"tau_plus", 0.5}, {"alpha", 0.1}, {"Kplus", random() % 2}};
  } else {
    projection.synapse = dynamics::find_synapse_model("stdp_synapse");
    projection.params = {{"tau_plus", 0.5},
                         {"alpha", 0.2},
                         {"lambda", 0.05},
                         {"Wmax", 10},
                         {"mu_plus", 0.5 * double(random() % 4)}};
  }
  validate(model);
  return model;
}

// One synapse, with every spike of its target kept.
float learnt_weight(const PlasticRule& rule, float weight, float trace, int64_t delay,
                    const std::vector<int64_t>& pre, const std::vector<int64_t>& post) {
  const auto minus_rate = static_cast<float>(0.1 / kTauMinusMs);
  dynamics::with_plastic_model(rule.model, [&]<class Model>(Model /*model*/) {
    if constexpr (dynamics::kLearns<Model>) {
      int64_t last = 0, last_post = 0;
      float post_trace = 0;
      auto to_pair = post.begin(), to_trace = post.begin();
      for (const int64_t step : pre) {
        for (; to_pair != post.end() && *to_pair + delay <= step; ++to_pair)
          weight = Model::potentiate(
              rule.coefficients, weight,
              dynamics::decayed(trace, *to_pair + delay - last, rule.coefficients.single(0)));
        for (; to_trace != post.end() && *to_trace + delay < step; ++to_trace)
          post_trace =
              dynamics::raised(post_trace, *to_trace - std::exchange(last_post, *to_trace), minus_rate);
        weight = Model::depress(rule.coefficients, weight,
                                dynamics::decayed(post_trace, step - delay - last_post, minus_rate));
        Model::arrive(rule.coefficients, &trace, {step - std::exchange(last, step)});
      }
    }
  });
  return weight;
}

}  // namespace

class PairingTest : public QObject {
  Q_OBJECT

 private slots:
  void powers_and_logarithms_are_accurate() {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform(-80, 80);
    for (int i = 0; i < 100000; ++i) {
      const double x = uniform(random) / (i % 2 == 0 ? 1 : 80);
      const auto single = static_cast<float>(x), positive = static_cast<float>(std::exp(x));
      QVERIFY(std::abs(kernel::lane_exp(x) / std::exp(x) - 1) < 3 * 0x1p-52);
      QVERIFY(std::abs(kernel::lane_exp(single) / std::exp(double{single}) - 1) < 3 * 0x1p-23);
      QVERIFY(std::abs(kernel::lane_exp2(single) / std::exp2(double{single}) - 1) < 3e-7);
      QVERIFY(std::abs(kernel::lane_log(positive) - std::log(double{positive})) <=
              3 * 0x1p-23 * std::abs(std::log(double{positive})));
    }
    QCOMPARE(kernel::lane_power(0.0F, 0), 1.0F);
    QCOMPARE(kernel::lane_power(0.0F, 0.4F), 0.0F);
    QVERIFY(std::isfinite(kernel::lane_power(1e30F, 1e9F)));
  }

  // Sources pause for longer than their horizon, once for over 2^32 steps, and the block is pruned and
  // restored.
  void batches_give_the_bits_of_one_synapse_at_a_time() {
    for (uint32_t seed = 0; seed < 24; ++seed) {
      std::mt19937 random(seed);
      const Network network(learning_model(random), seed,
                            *kernel::supported_kernels()[seed % kernel::supported_kernels().size()]);
      const uint32_t tile = network.tiles().of_population(1).begin, targets = network.tiles()[tile].size;
      const PlasticBlock first(network, 0, tile, {}, {});
      PlasticBlock block = PlasticBlock(network, 0, tile, {}, {});
      cpu::PlasticBatch batch(network.kernels());
      std::vector<int32_t> sums(size_t{4} * targets);
      std::vector<std::vector<int64_t>> pre(12), post(targets);
      std::map<int64_t, std::vector<uint32_t>> due;
      int64_t step = 0;
      for (int turn = 1; turn <= 3000; ++turn) {
        step += turn == 2000 ? (int64_t{1} << 32) + 5 : 1;
        std::ranges::fill(sums, 0);
        batch.begin(block, step, random() % 2 == 0 ? 0 : 1000, {}, sums.data());
        std::ranges::sort(due[step]);
        for (const uint32_t row : due[step]) batch.add(row, {block.weights.data(), block.targets.data()});
        batch.finish();
        for (uint32_t source = 0; source < pre.size() && turn % 1000 < 980 && turn % 1000 > 0; ++source) {
          while (random() % (source < 6 ? 40 : 700) == 0) {
            pre[source].push_back(step);
            for (auto [row, end] = block.rows_of(source); row < end; ++row)
              due[step + block.rows[row].delay].push_back(row);
          }
        }
        for (uint32_t target = 0; target < targets; ++target) {
          while (random() % 12 == 0) block.history.add(target, post[target].emplace_back(step));
        }
        block.prune(step);
        if (random() % 200 == 0) block.restore(block.state(step));
      }
      QVERIFY(block.weights != first.weights && !batch.runaway());
      for (size_t row = 0; row + 1 < block.rows.size(); ++row) {
        const auto [source, delay, begin] = block.rows[row];
        for (uint32_t i = begin; i < block.rows[row + 1].first; i += 1 + random() % 9) {
          const float expected = learnt_weight(block.rule, first.weights[i], first.variables[row], delay - 1,
                                               pre[source], post[block.targets[i]]);
          QVERIFY2(block.weights[i] == expected,
                   qPrintable(QString("seed %1: %2, not %3").arg(seed).arg(block.weights[i]).arg(expected)));
        }
      }
    }
  }

  void a_silent_source_keeps_the_history_bounded() {
    std::mt19937 random(3);
    const Network network(learning_model(random), 1);
    PlasticBlock block(network, 0, network.tiles().of_population(1).begin, {}, {});
    block.last_steps[0] = 5;
    block.variables[0] = 1;
    size_t most = 0;
    for (int64_t step = 1; step < 200000; ++step) {
      block.history.add(0, step);
      block.prune(step);
      most = std::max(most, block.history.entries().size());
    }
    QVERIFY(most < 2000);
    QVERIFY(block.state(200000).spikes.front().step < 6);
  }
};

QTEST_GUILESS_MAIN(PairingTest)
#include "pairing_test.moc"
