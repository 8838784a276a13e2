// Neurons that cannot be integrated, in a simulation that is held as a library.
#include <QtTest/QTest>
#include <random>

#include "engine/commands/actions.h"
#include "engine/model/validate.h"
#include "engine/simulation/simulation.h"

using namespace spikehelm;

namespace {

Config config() { return {.threads = 1, .backend = BackendKind::cpu, .actions = commands::actions()}; }

// From 20 ms on, a current drives one neuron's potential out of bounds.
Model doomed_model() {
  Population cells{"cells", 60, dynamics::find_neuron_model("aeif_cond_exp"), {{"I_e", 3000.0}}};
  cells.currents = {{-1e5, 20, 1000, {37}}};
  return {.populations = {cells}};
}

// Gives its commands one by one, each when the run has paused.
struct Viewer : Observer, RequestSource {
  std::deque<std::string> commands;
  std::vector<Outcome> outcomes;
  bool paused = false, waiting = false;

  void on_frame(const Frame& frame, const std::string& /*encoded*/) override {
    paused = frame.paused;
    for (const Outcome& outcome : frame.outcomes) {
      outcomes.push_back(outcome);
      waiting = waiting && outcome.origin != "viewer";
    }
  }
  std::optional<Request> next_request(double /*longest_wait_s*/) override {
    if (!paused || waiting || commands.empty()) return std::nullopt;
    waiting = true;
    Request request{"viewer", 0, commands.front()};
    commands.pop_front();
    return request;
  }
  bool is_gone() const override { return commands.empty() && !waiting; }
};

Summary watch(Viewer& viewer, const Communicator& world) {
  Config settings = config();
  settings.listen = true;
  settings.duration_ms = 60;
  Simulation simulation(doomed_model(), settings, world);
  simulation.attach(viewer);
  if (world.is_root()) simulation.listen_to(viewer);
  simulation.run();
  return simulation.finish();
}

struct Potentials : Observer {
  bool finite = true;

  void on_activity(const RankActivity& activity) override {
    for (const Potential& each : activity.potentials) finite = finite && std::isfinite(each.mv);
  }
};

// Each neuron has parameters of its own, spread over `decades` either way.
Model wild_model(const dynamics::NeuronModel* neuron, double decades, bool driven, std::mt19937& random) {
  Population cells{"cells", 11, neuron};
  const auto spread = [&](double usual) {
    return usual * std::pow(10, std::uniform_real_distribution(-decades, decades)(random));
  };
  for (const auto& [name, usual] : std::map<std::string, double>{{"C_m", 200},
                                                                 {"g_L", 10},
                                                                 {"tau_syn_ex", 0.5},
                                                                 {"tau_syn_in", 2},
                                                                 {"tau_w", 50},
                                                                 {"a", 0.1},
                                                                 {"b", 0.5},
                                                                 {"I_e", 300},
                                                                 {"g_ex", 50},
                                                                 {"g_in", 50},
                                                                 {"t_ref", 0.05}}) {
    std::vector<double> values(cells.size);
    std::ranges::generate(values, std::bind_front(spread, usual));
    if (neuron->find(name) != nullptr) cells.params[name] = values;
  }
  if (driven) cells.poisson = {{3000, spread(10), 0.1}, {1000, -spread(10), 0.1}};
  for (uint32_t i = 0; i < cells.size; ++i) cells.recorded_neurons.push_back(i);
  return {.populations = {cells}};
}

}  // namespace

class FaultTest : public QObject {
  Q_OBJECT

  MpiSession session_;
  Communicator world_;

 private slots:
  void a_watched_run_pauses_and_goes_on_only_after_a_rewind() {
    const std::string cure = "stimulate cells current=50000 duration=100";
    Viewer viewer;
    viewer.commands = {"resume",
                       "step 1",
                       "checkpoint",
                       "set cells I_e=0",
                       "rewind 50",
                       "rewind 20",
                       "set cells t_ref=1 g_L=100",
                       cure,
                       "resume"};
    const Summary summary = watch(viewer, world_);
    QCOMPARE(summary.ended_by, "duration");
    QCOMPARE(summary.fault, "");

    Simulation plain(doomed_model(), config(), world_);
    plain.run(20);
    QVERIFY(plain.apply("set cells t_ref=1 g_L=100").applied && plain.apply(cure).applied);
    plain.run(40);
    QCOMPARE(summary.totals.digest, plain.digest());
    if (!world_.is_root()) return;
    QVERIFY(viewer.outcomes[0].command == kFaultCommand);
    QVERIFY(viewer.outcomes[0].reason.find("neuron 37 of 'cells'") != std::string::npos);
    std::string verdicts;
    for (const Outcome& outcome : viewer.outcomes) verdicts += outcome.applied ? 'y' : 'n';
    QCOMPARE(verdicts, "nnnnnnyyyy");
  }

  void a_watched_run_ends_at_its_fault_when_nobody_is_left() {
    Viewer viewer;
    const Summary summary = watch(viewer, world_);
    QCOMPARE(summary.ended_by, "fault");
    QVERIFY(summary.end_ms > 20 && summary.end_ms < 30);
  }

  void no_state_is_saved_after_a_fault() {
    Simulation simulation(doomed_model(), config(), world_);
    simulation.run(50);
    QVERIFY(simulation.time_ms() < 30);
    QVERIFY_THROWS_EXCEPTION(InputError, simulation.snapshot());
    QVERIFY(!simulation.apply("rewind 0").applied);
  }

  // A neuron's sub-steps must not depend on those of the other lanes.
  void wild_parameters_give_finite_states_and_the_same_end_on_every_back_end() {
    if (world_.size() > 1) return;  // one rank is enough
    std::mt19937 random(7);
    std::set<std::string> endings;
    for (int round = 0; round < 40; ++round) {
      const std::array names = {"iaf_cond_exp", "iaf_cond_alpha", "aeif_cond_exp", "aeif_cond_alpha",
                                "izhikevich"};
      const Model model = wild_model(dynamics::find_neuron_model(names[round % 5]),
                                     std::array{0.5, 1.0, 2.0, 5.0}[round / 10], round % 2 == 0, random);
      validate(model);
      std::set<std::tuple<std::string, uint64_t>> results;
      for (const auto& [simd, backend] : {std::pair("auto", BackendKind::cpu),
                                          {"scalar", BackendKind::cpu},
                                          {"auto", BackendKind::cuda_emulated}}) {
        Config settings = config();
        settings.simd = simd;
        settings.backend = backend;
        Simulation simulation(model, settings, world_);
        Potentials potentials;
        simulation.attach(potentials);
        simulation.run(5);
        const Summary summary = simulation.finish();
        QVERIFY(potentials.finite);
        results.emplace(summary.fault, summary.totals.digest);
        endings.insert(summary.ended_by);
      }
      QCOMPARE(results.size(), size_t{1});
    }
    QCOMPARE(endings, (std::set<std::string>{"fault", "stop"}));
  }
};

QTEST_GUILESS_MAIN(FaultTest)
#include "fault_test.moc"
