#include <QTest>
#include <cmath>

#include "engine/formats/load.h"
#include "engine/model/counts.h"
#include "engine/model/synapse_list.h"
#include "engine/model/validate.h"
#include "tests/model/refusal.h"

using namespace spikehelm;
using Kind = Distribution::Kind;

namespace {

enum : uint32_t { kE, kI, kInput, kEmpty };

Model small_model() {
  return {.populations = {{.name = "A/E", .size = 3},
                          {.name = "A/I", .size = 2},
                          {.name = "input", .size = 2, .neuron = dynamics::spike_source()},
                          {.name = "empty"}}};
}

QString verdict(const Model& model) {
  return test::refusal([&] { validate(model); });
}

QString verdict(const Population& population) { return verdict(Model{.populations = {population}}); }

using Parameters = decltype(Population::params);

QString verdict(const Parameters& params) {
  return verdict(Population{.name = "A", .size = 2, .params = params});
}

Model with(const Projection& projection) {
  Model model = small_model();
  model.projections = {projection};
  return model;
}

QString verdict(const Projection& projection) { return verdict(with(projection)); }

Projection listing(std::vector<ListedSynapse> synapses, uint32_t target = kI) {
  return {.target = target,
          .rule = Rule::from_file,
          .listed = std::make_shared<SynapseList>(std::move(synapses))};
}

}  // namespace

class ValidateTest : public QObject {
  Q_OBJECT

 private slots:
  void names() {
    for (const char* name : {"46", "7a/4E", "=a,\"b\"", "Großhirn/π", "a/b/c"}) {
      QCOMPARE(verdict(Population{.name = name}), "accepted");
    }
    VERIFY_CONTAINS(verdict(Population{.name = " "}), "population 1: the name is empty");
    VERIFY_CONTAINS(verdict(Population{.name = "a\nb"}), "'a\\x0ab' has a control character");
    VERIFY_CONTAINS(verdict(Population{.name = std::string(201, 'a')}), "longer than 200");
    VERIFY_CONTAINS(verdict(Population{.name = "/E"}), "both sides");
    for (const char* name : {"gro\xdf", "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf5\x80\x80\x80"}) {
      VERIFY_CONTAINS(verdict(Population{.name = name}), "not UTF-8");
    }
    VERIFY_CONTAINS(verdict(Model{.populations = {{.name = "A"}, {.name = "A"}}}),
                    "'A': the name is used twice");
  }

  void every_parameter_refuses_absurd_values() {
    for (const std::string& key : dynamics::default_neuron_model()->parameter_names()) {
      for (const double bad : {double{NAN}, double{INFINITY}, -1e30}) {
        for (const NeuronValue& form :
             std::array<NeuronValue, 3>{bad, std::vector{1.0, bad}, Distribution{.mean = bad}}) {
          VERIFY_CONTAINS(verdict(Parameters{{key, form}}), QString("population 'A': ") + key.c_str());
        }
      }
    }
  }

  void neuron_parameters() {
    using P = Parameters;
    QCOMPARE(verdict(P{{"t_ref", 0.0}, {"tau_syn_ex", 10.0}}), "accepted");
    VERIFY_CONTAINS(verdict(P{{"C_m", 0.0}}), "C_m is 0");
    VERIFY_CONTAINS(verdict(P{{"tau_syn_in", -1.0}}), "tau_syn_in is -1");
    VERIFY_CONTAINS(verdict(P{{"t_ref", 1e6}}), "t_ref is 1000000");
    VERIFY_CONTAINS(verdict(P{{"tau_m", Distribution{.mean = 10, .std = 2}}}), "tau_m can be drawn as -2.6");
    QCOMPARE(verdict(P{{"tau_m", Distribution{.mean = 10, .std = 2, .min = 1}}}), "accepted");
    VERIFY_CONTAINS(verdict(P{{"I_e", std::vector{1.0}}}), "I_e lists 1 values for 2 neurons");
    VERIFY_CONTAINS(verdict(P{{"V_reset", -55.0}}), "V_reset (-55) must be below");
    QCOMPARE(verdict(P{{"V_reset", std::vector{0.0, 5.0}}, {"V_th", std::vector{1.0, 6.0}}}), "accepted");
    VERIFY_CONTAINS(verdict(P{{"V_reset", std::vector{0.0, 5.0}}, {"V_th", std::vector{6.0, 1.0}}}),
                    "neuron 1");
  }

  void distributions() {
    const auto weight = [](Distribution drawn) { return verdict(Projection{.weight = drawn}); };
    QCOMPARE(weight({.min = 30}), "accepted");
    VERIFY_CONTAINS(weight({.min = 50}), "weight: the distribution has no values");
    VERIFY_CONTAINS(weight({.kind = Kind::lognormal, .max = 0}), "no values");
    VERIFY_CONTAINS(weight({.std = 0, .min = 1}), "no values");
    VERIFY_CONTAINS(weight({.min = 1, .max = 1}), "min (1) must be below max (1)");
    VERIFY_CONTAINS(weight({.min = NAN}), "must be below");
    VERIFY_CONTAINS(weight({.std = -1}), "weight: std is -1");
    VERIFY_CONTAINS(weight({.kind = Kind::uniform, .min = 0}), "weight: max is inf");
    VERIFY_CONTAINS(weight({.kind = Kind::lognormal, .std = 100}), "weight can be drawn as");
  }

  void delays() {
    for (const double ms : {0.05, 0.3, 1e5}) QCOMPARE(verdict(Projection{.delay_ms = ms}), "accepted");
    for (const double ms : {0.0, 0.049, -1.0, double{NAN}, double{INFINITY}, 100000.1, 1e300}) {
      VERIFY_CONTAINS(verdict(Projection{.target = kI, .delay_ms = ms}), "from 'A/E' to 'A/I': delay is");
      VERIFY_CONTAINS(verdict(listing({{}, {.delay_ms = ms}})), "delay of synapse 2 is");
      VERIFY_CONTAINS(verdict(Population{.name = "A", .poisson = {{.delay_ms = ms}}}), "poisson: delay is");
    }
    VERIFY_CONTAINS(verdict(Projection{.delay_ms = Distribution{.mean = 1.5}}), "delay can be drawn as");
    QCOMPARE(verdict(Projection{.delay_ms = Distribution{.mean = 1.5, .min = 0.05}}), "accepted");
  }

  void inputs() {
    const auto current = [](const Current& step) {
      return verdict(Population{.name = "A", .size = 2, .currents = {step}});
    };
    QCOMPARE(current({5, 1, 2, {0, 1}}), "accepted");
    VERIFY_CONTAINS(current({5, 2, 1}), "current: stop is 1");
    VERIFY_CONTAINS(current({5, 1, 2, {1, 1}}), "ascending");
    VERIFY_CONTAINS(current({5, 1, 2, {2}}), "has 2 neurons");
    VERIFY_CONTAINS(verdict(Population{.name = "A", .poisson = {{.rate_hz = -1}}}), "rate_hz is -1");
    VERIFY_CONTAINS(verdict(Population{.name = "A", .poisson = {{.rate_hz = 1e10}}}), "rate_hz is");

    const auto spikes = [](std::vector<InputSpike> list,
                           const dynamics::NeuronModel* kind = dynamics::spike_source()) {
      return verdict(Population{.name = "A", .size = 2, .neuron = kind, .input_spikes = std::move(list)});
    };
    QCOMPARE(spikes({{1, 1}, {1, 1}, {2, 0}}), "accepted");
    VERIFY_CONTAINS(spikes({{2, 0}, {1, 0}}), "not in order");
    QCOMPARE(spikes({{0, 0}}), "accepted");
    VERIFY_CONTAINS(spikes({{1, 2}}), "has 2 neurons");
    VERIFY_CONTAINS(spikes({{1, 0}}, dynamics::neuron_model("iaf_psc_delta")), "only a spike_source");
    VERIFY_CONTAINS(verdict(Projection{.target = kInput}), "the target is a spike_source");
  }

  void counts_stop_at_what_can_be_drawn() {
    for (const auto& [rule, most] :
         {std::pair(Rule::fixed_total_number, 6U), std::pair(Rule::fixed_indegree, 2U),
          std::pair(Rule::fixed_outdegree, 2U)}) {
      Projection projection{.rule = rule, .count = most, .allow_autapses = false, .allow_multapses = false};
      QCOMPARE(verdict(projection), "accepted");
      QCOMPARE(synapse_count(with(projection)), 6U);
      ++projection.count;
      VERIFY_CONTAINS(verdict(projection), QString("can be %1 at most").arg(most));
      projection.allow_autapses = true;
      QCOMPARE(verdict(projection), "accepted");
    }
  }

  void empty_populations() {
    QCOMPARE(verdict(Projection{kEmpty, kE, Rule::all_to_all}), "accepted");
    QCOMPARE(verdict(Projection{kEmpty, kE, Rule::fixed_total_number, 0}), "accepted");
    QCOMPARE(verdict(Projection{kE, kEmpty, Rule::fixed_indegree, 5}), "accepted");
    QCOMPARE(verdict(Projection{kEmpty, kE, Rule::fixed_outdegree, 5}), "accepted");
    VERIFY_CONTAINS(verdict(Projection{kEmpty, kE, Rule::fixed_indegree, 1}), "a population is empty");
    VERIFY_CONTAINS(verdict(Projection{kE, kEmpty, Rule::fixed_outdegree, 1}), "a population is empty");
    VERIFY_CONTAINS(verdict(Projection{kE, kEmpty, Rule::fixed_total_number, 1}), "a population is empty");
  }

  void other_rules() {
    VERIFY_CONTAINS(verdict(Projection{kE, kI, Rule::one_to_one}), "these are 3 and 2");
    VERIFY_CONTAINS(verdict(Projection{.rule = Rule::pairwise_bernoulli, .probability = 1.5}), "p is 1.5");
    VERIFY_CONTAINS(verdict(Projection{.source = 4}), "not a population");
    VERIFY_CONTAINS(verdict(Projection{.rule = Rule::from_file}), "needs a file");
    VERIFY_CONTAINS(verdict(listing({{3, 0}})), "source of synapse 1 is 3");
    VERIFY_CONTAINS(verdict(listing({{2, 2}})), "target of synapse 1 is 2");
    VERIFY_CONTAINS(verdict(listing({{0, 0, NAN}})), "weight of synapse 1 is nan");
    Projection repeats = listing({{1, 1}, {0, 1}, {1, 1}}, kE);
    QCOMPARE(verdict(repeats), "accepted");
    repeats.allow_multapses = false;
    VERIFY_CONTAINS(verdict(repeats), "listed twice");
    repeats.allow_autapses = false;
    VERIFY_CONTAINS(verdict(repeats), "to itself");
  }

  void counts() {
    QCOMPARE(neuron_count(small_model()), 5U);
    QCOMPARE(synapse_count(with({kE, kI, Rule::fixed_indegree, 7})), 14U);
    QCOMPARE(synapse_count(with({kE, kI, Rule::fixed_outdegree, 7})), 21U);
    QCOMPARE(synapse_count(with({kE, kI, Rule::pairwise_bernoulli, 0, 0.3})), 2U);
    QCOMPARE(synapse_count(with({kE, kI, Rule::all_to_all, 0, 0, false})), 6U);
    QCOMPARE(synapse_count(with({kI, kI, Rule::all_to_all, 0, 0, false})), 2U);
    QCOMPARE(synapse_count(with({kInput, kI, Rule::one_to_one})), 2U);
    QCOMPARE(synapse_count(with({kI, kI, Rule::one_to_one, 0, 0, false})), 0U);
    QCOMPARE(synapse_count(with(listing({{}, {}, {}}))), 3U);
  }

  void totals_never_wrap() {
    Model model{.populations = {{.name = "A", .size = 1U << 20}}, .projections = {{}}};
    QCOMPARE(verdict(model), "accepted");
    QCOMPARE(synapse_count(model), uint64_t{1} << 40);
    model.projections = {{.rule = Rule::fixed_indegree, .count = uint64_t{1} << 44}};
    VERIFY_CONTAINS(verdict(model), "synapses, and the limit is");
    model.projections.assign(2, {.rule = Rule::fixed_total_number, .count = uint64_t{1} << 63});
    VERIFY_CONTAINS(verdict(model), "synapses, and the limit is");
    model.populations = {{.name = "A", .size = 1U << 31}, {.name = "B", .size = 1U << 31}};
    VERIFY_CONTAINS(verdict(model), "4,294,967,296 neurons");
  }

  void the_model_as_a_whole() {
    VERIFY_CONTAINS(verdict(Model{}), "no population");
    VERIFY_CONTAINS(verdict(Model{.dt_ms = 0}), "dt_ms is 0");
    VERIFY_CONTAINS(verdict(Model{.duration_ms = -1}), "duration_ms is -1");
    Model model = small_model();
    model.positions = {{"inptu"}};
    VERIFY_CONTAINS(verdict(model), "did you mean 'input'");
    model.positions = {{"A"}, {"A"}};
    VERIFY_CONTAINS(verdict(model), "given twice");
    model.positions = {{"A", {0, NAN, 0}}};
    VERIFY_CONTAINS(verdict(model), "coordinate is nan");
  }
};

QTEST_APPLESS_MAIN(ValidateTest)
#include "validate_test.moc"
