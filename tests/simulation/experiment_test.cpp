// What each command of an experiment means, and what it refuses.
#include <QtTest/QTest>
#include <nlohmann/json.hpp>
#include <numbers>

#include "engine/comm/shared_failure.h"
#include "engine/commands/actions.h"
#include "engine/formats/load.h"
#include "engine/kernel/sine.h"
#include "engine/simulation/simulation.h"
#include "tests/cuda/models.h"

using namespace spikehelm;

namespace {

Config config(const std::vector<std::string>& script = {}) {
  Config made{.threads = 1, .backend = BackendKind::cpu, .actions = commands::actions()};
  for (const std::string& line : script) made.script.push_back(parse_timed_command(line, "--at", line));
  return made;
}

struct Listener : Observer {
  std::vector<RecordedSpike> spikes;
  std::map<Step, float> potentials;  // of the last recorded neuron
  std::vector<Frame> frames;
  std::string log;

  void on_activity(const RankActivity& activity) override {
    spikes.insert(spikes.end(), activity.spikes.begin(), activity.spikes.end());
    for (const Potential& each : activity.potentials) potentials[each.step] = each.mv;
  }
  void on_frame(const Frame& frame, const std::string& /*encoded*/) override { frames.push_back(frame); }
  void on_log_line(const std::string& line) override { log += line; }
};

// Input spikes at 1 ms raise the potential of a neuron that hardly leaks, by `weight` at 6 ms.
Model one_synapse(double weight, uint32_t sources = 1) {
  Model model{"one synapse"};
  model.populations = {{"in", sources, dynamics::spike_source()},
                       {"cell", 1, dynamics::neuron_model("iaf_psc_delta")}};
  for (uint32_t source = 0; source < sources; ++source)
    model.populations[0].input_spikes.push_back({10, source});
  model.populations[1].params = {{"E_L", 0.0}, {"V_m", 0.0}, {"V_reset", 0.0}, {"V_th", 1e9}};
  model.populations[1].recorded_neurons = {0};
  model.projections = {{.source = 0, .target = 1, .weight = weight, .delay_ms = 5.0}};
  return model;
}

Model small_brunel() { return load_model({"brunel", 0.1, 0.1}); }

}  // namespace

class ExperimentTest : public QObject {
  Q_OBJECT

  MpiSession session_;
  Communicator world_;

  Listener watch(Model model, const std::vector<std::string>& script, double duration_ms) {
    Listener listener;
    Simulation simulation(std::move(model), config(script), world_);
    simulation.attach(listener);
    simulation.run(duration_ms);
    for (const Frame& frame : listener.frames) {
      for (const Outcome& outcome : frame.outcomes) {
        if (!outcome.applied) throw std::runtime_error(outcome.reason);
      }
    }
    return listener;
  }
  uint64_t digest(Model model, const std::vector<std::string>& script, double duration_ms = 100) {
    return watch(std::move(model), script, duration_ms).frames.back().spike_digest;
  }

 private slots:
  void a_name_wins_over_all_and_over_a_pattern() {
    using Found = std::vector<uint32_t>;
    std::vector<TargetCandidate> names = {{"V1/4E"}, {"V1/4I"}, {"V2/4I"}, {"a[1]?"}, {"in", false}};
    const auto find = [&](const char* name) { return find_targets(names, name, SpikeSources::excluded); };
    QVERIFY(find("all") == Found({0, 1, 2, 3}) && find("*") == find("all"));
    QVERIFY(find("*/4I") == Found({1, 2}) && find("*1") == Found({0, 1}) && find("a[1]?*") == Found{3});
    QVERIFY(find_targets(names, "all", SpikeSources::included).size() == 5);
    for (const char* name : {"in", "i*", "V?", "*/5I", "ALL"})
      QVERIFY_THROWS_EXCEPTION(InputError, find(name));
    names.insert(names.end(), {{"all/E"}, {"V*"}});
    QVERIFY(find("all") == Found{5} && find("V*") == Found{6});
  }

  void scale_acts_on_what_falls_due_from_the_next_step() {
    const auto jump = [&](const std::string& line) {
      return watch(one_synapse(2), {line}, 7).potentials.at(60);
    };
    QCOMPARE(jump("0:scale in cell 0.25"), 0.5F);
    QCOMPARE(jump("5.9:scale in cell 3"), 6.F);
    QCOMPARE(jump("6:scale in cell 3"), 2.F);
    QCOMPARE(jump("3:scale all all 0"), 0.F);
  }

  void a_factor_that_would_overflow_the_sums_takes_a_coarser_unit() {
    for (const double factor : {7.0, 3e4, 1e6}) {
      const float found =
          watch(one_synapse(0.3, 1000), {fmt::format("3:scale in cell {}", factor)}, 7).potentials.at(60);
      QVERIFY(std::abs(found / (300 * factor) - 1) < 1e-5);
    }
  }

  void the_built_in_models_take_any_factor_up_to_ten() {
    for (const char* name : {"cortex", "microcircuit", "balanced", "brunel"}) {
      const Network network(load_model({name}), 1);
      for (uint32_t target = 0; target < network.model().populations.size(); ++target) {
        PopulationEdits all;
        for (const uint32_t projection : network.population(target).incoming)
          all.weight_factors[network.model().projections[projection].source] = 10;
        network.check(target, all);
        // The worst case leaves one pathway as it is, beside all the stronger ones.
        for (const auto& [source, factor] : all.weight_factors) {
          PopulationEdits but_one = all;
          but_one.weight_factors.erase(source);
          try {
            network.check(target, but_one);
          } catch (const InputError& error) {
            QFAIL(fmt::format("{}: {}", name, error.what()).c_str());
          }
        }
      }
    }
  }

  void scale_and_drive_give_the_rates_of_a_model_that_has_those_values() {
    Model changed = small_brunel();
    for (Population& population : changed.populations) population.poisson[0].rate_hz *= 1.5;
    QCOMPARE(digest(small_brunel(), {"0:drive all 1.5"}), digest(changed, {}));
    changed.projections[1].weight_scale = 0.5;  // from I to E
    const auto expected = double(watch(changed, {}, 200).spikes.size());
    const auto found =
        double(watch(small_brunel(), {"0:drive all 1.5", "0:scale I E 0.5"}, 200).spikes.size());
    QVERIFY(std::abs(found / expected - 1) < 0.01);
  }

  void edits_that_are_taken_back_at_once_change_no_spike() {
    QCOMPARE(digest(test::every_leaky_kind(1),
                    {"30:scale all all 0.00001", "30:scale exp all 30", "30:scale all all 1",
                     "30:drive all 0", "30:drive all 1", "30:set all tau_m=90 C_m=1",
                     "30:set all tau_m=model C_m=model", "30:silence all", "30:silence all off",
                     "30:stimulate all rate=9000 weight=1", "30:stimulate all current=900", "30:cancel"}),
             digest(test::every_leaky_kind(1), {}));
  }

  void silence_drops_the_spikes_of_exactly_its_steps() {
    Model model = test::storm();
    model.projections.clear();
    const Listener seen = watch(model,
                                {"1:silence all duration=2", "1.5:silence all duration=0.2", "5:silence all",
                                 "6:silence all duration=1", "8:silence all off"},
                                10);
    std::set<Step> steps;
    for (const RecordedSpike& spike : seen.spikes) steps.insert(spike.step);
    for (Step step = 1; step <= 100; ++step)
      QCOMPARE(steps.contains(step), step <= 10 || (step > 30 && step <= 50) || step > 80);
    QCOMPARE(watch(one_synapse(2), {"0.9:silence in duration=0.1"}, 7).potentials.at(60), 0.F);
  }

  void the_sine_is_exact_to_rounding() {
    std::mt19937_64 random(1);
    for (int i = 0; i < 10'000; ++i) {
      const double turns = double(random() % (1 << 30)) / (1 << 20);
      const double exact = double(std::sin(2 * std::numbers::pi_v<long double> * std::fmod(turns, 1.0)));
      QVERIFY(std::abs(kernel::sine_of_turns(turns) - exact) < 1e-15);
    }
  }

  void cancel_gives_the_spikes_of_a_shorter_stimulus_and_of_fewer_trials() {
    QCOMPARE(
        digest(small_brunel(), {"10:stimulate all current=90", "20:trials 9 every=10.04 silence I duration=2",
                                "25:cancel E", "45:cancel"}),
        digest(small_brunel(),
               {"10:stimulate E current=90 duration=15", "10:stimulate I current=90 duration=35",
                "20:silence I duration=2", "30.04:silence I duration=2", "40.08:silence I duration=2"}));
    const Listener seen = watch(one_synapse(0), {"1:stimulate cell rate=100000 weight=1", "3:cancel"}, 5);
    QVERIFY(seen.potentials.at(30) > seen.potentials.at(29) &&
            seen.potentials.at(31) < seen.potentials.at(30));
  }

  void only_the_trials_line_is_logged_and_each_trial_has_an_outcome() {
    const Listener seen = watch(small_brunel(), {"5:trials 3 every=10 stimulate E current=9 duration=1"}, 40);
    QCOMPARE(seen.log, "5:trials 3 every=10 stimulate E current=9 duration=1\n");
    std::vector<std::pair<double, int>> trials;
    for (const Frame& frame : seen.frames) {
      for (const Outcome& outcome : frame.outcomes) {
        if (outcome.origin == kTrialsOrigin)
          trials.emplace_back(outcome.time_ms, nlohmann::json::parse(outcome.details).at("trial"));
      }
    }
    QVERIFY(trials == decltype(trials)({{5, 1}, {15, 2}, {25, 3}}));
  }

  void frames_list_the_edits_in_force() {
    const Listener seen =
        watch(small_brunel(),
              {"1:scale I E 2", "2:scale I all 3", "3:scale I I 1", "4:drive E 2", "5:drive all 1",
               "6:set E I_e=5 V_m=1", "7:silence I duration=50", "8:silence E duration=1"},
              10);
    std::vector<std::string> listed;
    for (const EditInForce& edit : seen.frames.back().edits)
      listed.push_back(
          fmt::format("{} {}{} {} {}", edit.verb, edit.parameter, edit.source, edit.target, edit.value));
    QCOMPARE(join(listed), "scale I all 3, scale I I 1, set I_e E 5, silence  I 57");
  }

  void a_refusal_names_its_cause_and_changes_nothing() {
    Simulation simulation(test::every_leaky_kind(1), config(), world_);
    simulation.run(30);
    for (const auto& [command, cause] : std::vector<std::pair<const char*, const char*>>{
             {"set exp tau_n=3", "tau_m"},
             {"set all I_e=500 tau_m=0", "tau_m"},
             {"set all I_e=500 V_reset=-55", "V_th"},
             {"set exp V_m=1e10", "V_m"},
             {"set exp t_ref=1e6", "t_ref"},
             {"set exp I_e=1 I_e=2", "twice"},
             {"set exp I_e = 1", "PARAM=VALUE"},
             {"set exp I_e=nan", "number"},
             {"set exp", "usage"},
             {"set delta tau_syn_in=1", "no effect"},
             {"set input I_e=1", "no neurons"},
             {"scale exp exp -1", "from 0"},
             {"scale input delta 2", "no synapse"},
             {"scale exp exp 1e6", "overflow"},
             {"drive all 1e6", "rate_hz"},
             {"stimulate exp current=1 frequency=5000", "below 5000 Hz"},
             {"stimulate exp rate=1 weight=1 frequency=5", "usage"},
             {"trials 2 every=0.01 drive all 2", "shorter than one step"},
             {"trials 2 every=1 rewind 0", "not rewind"},
             {"trials 2 every=1 set exp tau_m=-1", "tau_m"},
             {"trials 2 every=1", "usage"},
             {"rewind 30.1", "is at 30 ms"}}) {
      const Outcome outcome = simulation.apply(command);
      QVERIFY2(!outcome.applied && outcome.reason.find(cause) != std::string::npos,
               fmt::format("{}: {}", command, outcome.reason).c_str());
    }
    simulation.run(70);
    QCOMPARE(simulation.digest(), digest(test::every_leaky_kind(1), {}));
    for (const char* line : {"9:set E tau_n=1", "9:trials 2 every=1 scale X E 1", "9:cancel X*"})
      QVERIFY_THROWS_EXCEPTION(SharedFailure, Simulation(small_brunel(), config({line}), world_));
  }

  void a_rewind_uses_up_the_script_so_far_and_stays_paused() {
    QCOMPARE(digest(small_brunel(), {"10:drive E 2", "30:silence I", "50:rewind 30", "60:drive I 2"}),
             digest(small_brunel(), {"10:drive E 2", "60:drive I 2"}));
    Config listening = config();
    listening.listen = true;
    Simulation simulation(small_brunel(), listening, world_);
    QVERIFY(simulation.apply("step 20").applied);
    QCOMPARE(simulation.apply("rewind 5").time_ms, 5.0);
    QVERIFY(simulation.controller().paused());
  }

  void snapshots_keep_to_their_budget_and_their_spacing_grows_with_age() {
    Config tight = config();
    tight.rewind_bytes = 3 << 20;
    Simulation simulation(small_brunel(), tight, world_);
    for (int turn = 0; turn < 40; ++turn) {
      simulation.run(5);
      simulation.take_snapshot();
      QVERIFY(simulation.snapshots().bytes() <= tight.rewind_bytes);
    }
    QCOMPARE(simulation.snapshots().last_until(1990)->step, 1950UL);

    // An hour of snapshots, five a second, in the room that the microcircuit has.
    std::vector<Step> steps;
    const Step hour = 18'000;
    for (Step now = 1; now <= hour; steps.push_back(now++)) {
      if (steps.size() == 48) steps.erase(steps.begin() + ptrdiff_t(least_needed(steps, now)));
    }
    for (size_t i = 1; i < steps.size(); ++i) {
      const Step age = hour - steps[i], gap = steps[i] - steps[i - 1];
      QVERIFY(age < 10 ? gap == 1 : gap <= age / 2);
    }
  }
};

QTEST_GUILESS_MAIN(ExperimentTest)
#include "experiment_test.moc"
