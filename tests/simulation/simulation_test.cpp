// Holds simulations as a library. CTest runs it on one rank and on three, and every rank runs every test.
#include "engine/simulation/simulation.h"

#include <QtTest/QTest>
#include <csignal>
#include <nlohmann/json.hpp>

#include "engine/comm/shared_failure.h"
#include "engine/commands/actions.h"
#include "engine/formats/load.h"
#include "tests/support/models.h"
#include "tests/support/program.h"

using namespace spikehelm;

namespace {

Config config(uint64_t seed = 1) {
  return {.seed = seed, .threads = 1, .backend = BackendKind::cpu, .actions = commands::actions()};
}

std::string pinned_digest(const std::string& options) {
  const QByteArray text = test::contents(test::qt_path(test::source_path("tests/released/digests.json")));
  return nlohmann::json::parse(text.toStdString()).at("model: " + options);
}

// Few of its neurons fire, so that those whose correlation counts are spread over many tiles.
Model sparse_model() {
  Model model{"sparse"};
  model.populations = {test::driven_population("quiet", 3000), test::driven_population("busy", 500)};
  model.populations[0].poisson[0].rate_hz = 5500;
  model.projections = {test::projection(0, 1, Rule::fixed_outdegree, 20),
                       test::projection(1, 0, Rule::fixed_outdegree, 20)};
  return model;
}

Plan shuffled(Plan plan, uint32_t ranks, std::mt19937& random) {
  for (uint32_t& owner : plan.placement) owner = random() % 3 == 0 ? random() % ranks : owner;
  plan.level = static_cast<MemoryLevel>(random() % Names<MemoryLevel>::all.size());
  return plan;
}

struct Listener : Observer {
  std::vector<RecordedSpike> spikes;
  std::vector<Frame> frames;

  void on_activity(const RankActivity& activity) override {
    spikes.insert(spikes.end(), activity.spikes.begin(), activity.spikes.end());
  }
  void on_frame(const Frame& frame, const std::string& /*encoded*/) override { frames.push_back(frame); }
};

double mean(const std::vector<double>& x) {
  return std::accumulate(x.begin(), x.end(), 0.0) / double(x.size());
}

double pearson(const std::vector<double>& x, const std::vector<double>& y) {
  const auto covariance = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / double(a.size()) - mean(a) * mean(b);
  };
  return covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
}

// The definitions of docs/output.md, from whole spike trains in bins of 20 steps.
PopulationSummary from_trains(const std::vector<std::vector<double>>& trains, size_t bins) {
  PopulationSummary summary;
  std::vector<std::vector<double>> binned;
  std::vector<double> cvs, correlations;
  for (std::vector<double> train : trains) {
    std::ranges::sort(train);
    summary.spikes += train.size();
    if (!train.empty() && binned.size() < 200) {
      binned.emplace_back(bins);
      for (const double step : train) ++binned.back()[size_t(step - 1) / 20];
      for (size_t other = 0; other + 1 < binned.size(); ++other)
        correlations.push_back(pearson(binned.back(), binned[other]));
    }
    if (train.size() < 3) continue;
    const auto intervals = double(train.size() - 1);
    const double interval = (train.back() - train.front()) / intervals;
    double squares = 0;
    for (size_t i = 1; i < train.size(); ++i) squares += std::pow(train[i] - train[i - 1] - interval, 2);
    cvs.push_back(std::sqrt(squares / intervals) / interval);
  }
  summary.cv_isi = mean(cvs);
  summary.correlation = mean(correlations);
  return summary;
}

}  // namespace

class SimulationTest : public QObject {
  Q_OBJECT

  MpiSession session_;
  Communicator world_, alone_{MPI_COMM_SELF};

 private slots:
  void two_interleaved_simulations_each_give_their_released_digest() {
    Simulation cortex(load_model({"cortex", 0.1}), config(7), world_);
    Simulation brunel(load_model({"brunel", 0.1, 0.1}), config(), world_);
    for (int turn = 0; turn < 20; ++turn) {
      cortex.run(15);
      if (turn == 4) QVERIFY(cortex.apply("rebalance force").applied);
      if (turn == 9) QVERIFY(brunel.apply("memory-level procedural").applied);
      brunel.run(5);
    }
    QCOMPARE(format_digest(cortex.digest()), pinned_digest("cortex --scale 0.1 --duration 300 --seed 7"));
    QCOMPARE(format_digest(brunel.digest()),
             pinned_digest("brunel --scale 0.1 --indegree-scale 0.1 --duration 100"));
  }

  void statistics_equal_those_of_the_whole_record_however_tiles_move() {
    Config warmed = config();
    warmed.warmup_ms = 10;
    Simulation simulation(sparse_model(), warmed, world_);
    Listener listener;
    simulation.attach(listener);
    std::mt19937 random(2);
    for (int turn = 0; turn < 10; ++turn) {
      simulation.run(31.1);
      simulation.replan(shuffled(simulation.plan(), world_.size(), random));
    }
    const Totals totals = simulation.finish().totals;
    warmed.backend = BackendKind::cuda_emulated;  // which emits spikes in any order
    Simulation still(sparse_model(), warmed, alone_);
    still.run(311);
    const Totals unmoved = still.finish().totals;
    const std::vector<RecordedSpike> spikes = world_.gather<RecordedSpike>(listener.spikes);
    QCOMPARE(totals.digest, unmoved.digest);
    if (!world_.is_root()) return;

    QCOMPARE(spikes.size(), totals.spikes);
    for (uint32_t p = 0; p < 2; ++p) {
      const PopulationSummary& found = totals.populations.at(p);
      std::vector<std::vector<double>> trains(found.neurons);
      for (const RecordedSpike& spike : spikes) {
        if (spike.population == p && spike.step > 100)
          trains[spike.neuron].push_back(double(spike.step - 100));
      }
      const auto silent =
          std::count_if(trains.begin(), trains.begin() + 400, [](auto& train) { return train.empty(); });
      QVERIFY2(p == 1 || silent > 100, qPrintable(QString::number(silent)));
      const PopulationSummary expected = from_trains(trains, 151);
      QCOMPARE(found.spikes, expected.spikes);
      QVERIFY(std::abs(found.cv_isi.value() - expected.cv_isi.value()) < 1e-9);
      QVERIFY(std::abs(found.correlation.value() - expected.correlation.value()) < 1e-9);
      QVERIFY(found.cv_isi == unmoved.populations[p].cv_isi &&
              found.correlation == unmoved.populations[p].correlation);
    }
  }

  // The counts are so large that the sums of their products pass 16 bits, also across a snapshot.
  void a_correlation_stays_exact_for_large_counts_and_late_low_neurons() {
    std::mt19937 random(3);
    Correlation correlation(260, 20);
    std::vector<std::vector<double>> trains(260);
    for (uint32_t step = 1; step <= 12'000; ++step) {
      for (uint32_t neuron = 0; neuron < trains.size(); ++neuron) {
        if (random() % 100 >= (step % 200 < 100 ? 95U : 30U) || (neuron < 40 && step < 290 * neuron))
          continue;
        correlation.add(step, neuron);
        trains[neuron].push_back(step);
      }
      if (step != 1005 && step != 9005) continue;
      TileSnapshot saved;
      std::exchange(correlation, Correlation(260, 20)).save(saved);
      QVERIFY(correlation.restore(saved));
    }
    QVERIFY(std::abs(correlation.mean(12'000).value() - from_trains(trains, 600).correlation.value()) < 1e-9);
  }

  void a_snapshot_of_one_rank_goes_on_alike_on_any_number() {
    Simulation first(sparse_model(), config(), alone_);
    first.run(40);
    QVERIFY(first.apply("stimulate busy rate=2000 weight=20 duration=30").applied);
    first.run(10.3);
    const Snapshot snapshot = first.snapshot();
    first.run(50);

    Simulation second(sparse_model(), config(), world_);
    second.restore(snapshot.run, [&](uint32_t tile) { return snapshot.tiles.at(tile); });
    second.run(50);
    QCOMPARE(second.time_ms(), first.time_ms());
    QCOMPARE(second.digest(), first.digest());
    const Totals went_on = second.finish().totals, whole = first.finish().totals;
    if (world_.is_root()) QVERIFY(went_on.populations[0].correlation == whole.populations[0].correlation);

    Simulation other(sparse_model(), config(2), world_);
    QVERIFY_THROWS_EXCEPTION(
        SharedFailure, other.restore(snapshot.run, [&](uint32_t tile) { return snapshot.tiles.at(tile); }));
  }

  void a_move_brings_spikes_in_flight_only_to_the_ranks_that_rebuild() {
    if (world_.size() < 3) return;
    Simulation simulation(load_model({"brunel", 0.1, 0.1}), config(), world_);
    Listener listener;
    simulation.attach(listener);
    simulation.run(50);
    Plan plan = simulation.plan();
    *std::ranges::find(plan.placement, 0U) = 1;
    simulation.replan(plan);
    simulation.run(50);
    QCOMPARE(format_digest(simulation.digest()),
             pinned_digest("brunel --scale 0.1 --indegree-scale 0.1 --duration 100"));
    if (!world_.is_root()) return;
    std::map<uint32_t, uint64_t> received;
    for (const Frame& frame : listener.frames) {
      for (const InstructionSpan& span : frame.instructions) {
        if (span.changes_plan && span.step == 500 && span.kind == "receive" && span.peer == kNoPeer)
          received[span.rank] = span.bytes;
      }
    }
    QVERIFY(received.at(1) > 0);
    QCOMPARE(received.at(2), 0UL);
  }

  void every_verb_has_an_action_and_answers_with_the_keys_of_its_schema() {
    std::set<std::string> names, with_actions;
    for (const Verb& verb : verbs()) names.insert(verb.name);
    for (const auto& entry : commands::actions()) with_actions.insert(entry.first);
    QVERIFY(names == with_actions);

    Config listening = config();
    listening.listen = true;
    Simulation simulation(load_model({"cortex", 0.1}), listening, world_);
    simulation.run(100);
    for (const char* text : {"status", "diagnose", "rebalance force", "memory-level 0", "ping-pong",
                             "collective reduce algorithm=binomial", "step 2", "resume", "trace"}) {
      if (world_.size() == 1 && parse_command(text).is("ping-pong")) continue;
      const Outcome outcome = simulation.apply(text);
      QVERIFY2(outcome.applied, outcome.reason.c_str());
      const nlohmann::json details = nlohmann::json::parse(outcome.details);
      for (const auto& entry : details.items())
        QVERIFY2(
            entry.key() == "note" || std::ranges::count(parse_command(text).verb().outcome, entry.key()) == 1,
            entry.key().c_str());
    }
    QCOMPARE(simulation.time_ms(), 102.0);
    QVERIFY(simulation.apply("stimulate V9000 current=1 duration=1").reason.find("V9000") !=
            std::string::npos);
    QVERIFY(!simulation.apply("checkpoint").applied);
    QVERIFY(simulation.apply("stop").applied);
    QVERIFY(!simulation.apply("status").applied);
  }

  void it_writes_no_file_and_installs_no_handler() {
    const auto handlers = [] {
      std::vector<void (*)(int)> found;
      for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXFSZ}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        found.push_back(action.sa_handler);
      }
      return found;
    };
    const QTemporaryDir folder;
    const QString earlier_folder = QDir::currentPath();
    QDir::setCurrent(folder.path());
    const auto before = handlers();
    Simulation simulation(sparse_model(), config(), world_);
    simulation.run(20);
    QCOMPARE(simulation.finish().ended_by, "stop");
    QDir::setCurrent(earlier_folder);
    QVERIFY(handlers() == before);
    QVERIFY(QDir(folder.path()).isEmpty());
  }

  void traffic_keeps_its_totals_and_a_bounded_size_for_any_number_of_ranks() {
    for (const uint32_t ranks : {1, 128, 129, 1000, 1024}) {
      const TrafficMatrix matrix(ranks);
      std::vector<uint64_t> counts(matrix.size());
      for (uint32_t sender = 0; sender < ranks; ++sender) {
        for (uint32_t receiver = 0; receiver < ranks; ++receiver)
          matrix.add({sender, receiver, 1, sender}, counts);
      }
      const std::vector<Traffic> pairs = matrix.read(counts);
      QVERIFY(pairs.size() <= 128 * 128);
      QCOMPARE(matrix.ranks_per_block() == 1, ranks <= 128);
      uint64_t messages = 0, bytes = 0;
      for (const Traffic& pair : pairs) {
        QVERIFY(pair.sender % matrix.ranks_per_block() == 0 && pair.receiver < ranks);
        messages += pair.messages;
        bytes += pair.bytes;
      }
      QCOMPARE(messages, uint64_t{ranks} * ranks);
      QCOMPARE(bytes, messages * (ranks - 1) / 2);
    }
  }
};

QTEST_GUILESS_MAIN(SimulationTest)
#include "simulation_test.moc"
