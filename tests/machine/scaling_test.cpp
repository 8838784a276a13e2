// Spike traffic and scaling on imagined machines: from a made profile, and by the commands from real runs.
#include <QtTest/QTest>
#include <cmath>
#include <random>

#include "engine/teaching/machine/patterns.h"
#include "engine/teaching/machine/scaling.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

// One model second, in 1,000 windows. Populations 0 and 1 have 1,000 neurons in four tiles of 1 s each, and
// fire 10 spikes in a window. Each neuron of 0 has two synapses on 1.
RunProfile made_profile() {
  RunInfo run{.ranks = 4, .dt_ms = 0.1};
  run.populations = {{"a", 0, 1000}, {"b", 0, 1000}};
  for (uint32_t tile = 0; tile < 8; ++tile) run.tiles.push_back({tile / 4, 250});
  run.projections = {{0, 1, 2000}};
  run.window_steps = 10;
  Frame frame{.end_ms = 1000, .exchange = "p2p", .spike_counts = {10'000, 10'000}};
  frame.ranks = {{.telemetry_s = 2}, {}, {}, {}};
  for (uint32_t tile = 0; tile < 8; ++tile) frame.tiles.push_back({tile / 2, 1});
  frame.traffic = {{0, 1, 1000, 8000}, {0, 3, 1000, 24'000}};
  RunProfile profile(run);
  profile.add(frame);
  return profile;
}

FlowTotals totals_of(const RunProfile& profile, Mapped mapped, uint32_t nodes) {
  const Machine machine(Topology::ring, nodes);
  Flow flow(machine, {});
  send_pattern(flow, SpikeTraffic{std::make_shared<RunProfile>(profile), mapped});
  return flow.totals();
}

const QString kModel = "cortex --scale 0.25 --backend cpu --duration 200 --threads 1 --record none";

}  // namespace

class ScalingTest : public QObject {
  Q_OBJECT

 private slots:
  void recorded_ranks_share_nodes_or_lie_evenly_spaced() {
    const RunProfile profile = made_profile();
    QCOMPARE(totals_of(profile, Mapped::ranks, 2).bytes, 24.0);
    QCOMPARE(totals_of(profile, Mapped::ranks, 4).bytes, 32.0);
    QCOMPARE(totals_of(profile, Mapped::ranks, 4).mean_hops(), 1.0);
    QCOMPARE(totals_of(profile, Mapped::ranks, 64).mean_hops(), 16.0);
  }

  void a_run_without_an_exchange_interval_cannot_be_placed_afresh() {
    RunProfile profile = made_profile();
    profile.run.window_steps = 0;
    QVERIFY_THROWS_EXCEPTION(InputError, totals_of(profile, Mapped::tiles, 4));
    QVERIFY_THROWS_EXCEPTION(InputError, predict_scaling(profile, {}));
  }

  void blocks_of_ranks_are_mapped_only_to_nodes_that_hold_them_whole() {
    RunInfo run{.ranks = 1024, .dt_ms = 0.1, .window_steps = 10, .ranks_per_block = 8};
    Frame frame{.end_ms = 1000, .exchange = "p2p", .ranks = std::vector<RankSample>(1024)};
    frame.traffic = {{0, 0, 56'000, 1'000'000}, {0, 8, 64'000, 128'000}, {8, 1016, 64'000, 256'000}};
    RunProfile profile(run);
    profile.add(frame);
    QCOMPARE(totals_of(profile, Mapped::ranks, 128).bytes, 128.0 + 256);
    QCOMPARE(totals_of(profile, Mapped::ranks, 128).messages, 128.0);
    QCOMPARE(totals_of(profile, Mapped::ranks, 64).bytes, 256.0);
    for (const uint32_t nodes : {100, 256, 1024}) {
      try {
        totals_of(profile, Mapped::ranks, nodes);
        QFAIL("a block was split");
      } catch (const InputError& error) {
        QVERIFY(QString(error.what()).contains("blocks of 8 ranks"));
      }
    }
  }

  void a_spike_goes_to_the_nodes_that_have_a_synapse_from_it() {
    const RunProfile profile = made_profile();
    QCOMPARE(totals_of(profile, Mapped::tiles, 2).bytes, 8 * 10 * (1 - std::exp(-2)));
    for (const uint32_t nodes : {8, 64}) {
      QCOMPARE(totals_of(profile, Mapped::tiles, nodes).messages, 16.0);
      QCOMPARE(totals_of(profile, Mapped::tiles, nodes).bytes, 8 * 10 * 4 * (1 - std::exp(-0.5)));
    }
  }

  void with_free_links_scaling_is_amdahls_until_the_tiles_run_out() {
    const Scaling scaling = predict_scaling(made_profile(), {.costs = {0, 0, INFINITY}, .most_nodes = 32});
    QCOMPARE(scaling.serial_fraction, 0.2);
    QCOMPARE(scaling.strong.size(), 6U);
    for (const ScalingPoint& point : scaling.strong) {
      QCOMPARE(point.amdahl, 10 / (2 + 8.0 / point.nodes));
      QCOMPARE(point.speedup, 10 / (2 + 8.0 / std::min(point.nodes, 8U)));
    }
    for (const ScalingPoint& point : scaling.weak) {
      QCOMPARE(point.speedup, point.amdahl);
      QCOMPARE(point.speedup_without_serial, point.nodes / (1 - scaling.serial_fraction));
    }
  }

  void every_neuron_is_dealt_out_once_and_more_nodes_never_compute_longer() {
    std::mt19937 random(3);
    for (int trial = 0; trial < 200; ++trial) {
      RunProfile profile = made_profile();
      for (double& cost : profile.tile_s) cost = random() % 3 == 0 ? 0 : random() % 1000 / 7.0;
      profile.tile_s[random() % 8] += 1;
      double before_s = INFINITY;
      for (uint32_t nodes = 1; nodes < 12; ++nodes) {
        for (const Spread& spread : {spread_tiles(profile, nodes), spread_grown(profile, nodes)}) {
          QVERIFY(spread.shares_by_node.size() <= nodes);
          std::array<double, 2> shares{};
          for (const auto& held : spread.shares_by_node) {
            for (const auto& [population, share] : held) shares.at(population) += share;
          }
          QVERIFY(std::abs(shares[0] - 1) < 1e-6 && std::abs(shares[1] - 1) < 1e-6);
        }
        const double busiest_s = spread_tiles(profile, nodes).busiest_s;
        QVERIFY(busiest_s <= before_s && busiest_s * nodes >= profile.useful_s() * (1 - 1e-9));
        before_s = busiest_s;
      }
      QCOMPARE(before_s, std::ranges::max(profile.tile_s));
    }
  }

  void the_topology_command_gives_figures_loads_and_times() {
    const QJsonObject json =
        spikehelm_program(
            "topology hypercube --nodes 64 --collective allreduce --algorithm "
            "recursive-doubling --bytes 4000 --latency 2 --hop-latency 0 --bandwidth 1 --json")
            .json();
    QVERIFY(json["modelled"].toBool() && json["bisection_proven"].toBool());
    QCOMPARE(json["diameter"].toInt(), 6);
    QCOMPARE(json["bisection_width"].toInt(), 32);
    QCOMPARE(json["cut_through_s"].toDouble(), 6 * (2e-6 + 4e-6));
    QCOMPARE(json["latency_source"].toString(), "given");
    QCOMPARE(json["link_loads"].toArray().size(), 192);
    QCOMPARE(json["link_loads"][191]["b_to_a_bytes"].toDouble(), 4000.0);

    QCOMPARE(spikehelm_program("topology all --json").json()["topologies"].toArray().size(), 7);
    const Finished table = spikehelm_program("topology all --nodes 100 --collective broadcast");
    QVERIFY2(table.out.startsWith("Modelled") && table.out.contains("no hypercube of 100") &&
                 table.out.contains("best cut found") && table.out.contains("(assumed)"),
             qPrintable(table.out + table.err));
  }

  void a_real_runs_traffic_and_ping_pong_reach_both_commands() {
    Run run(kModel + " --ranks 4 --at 10:ping-pong");
    run.report();
    const QString folder = '"' + run.folder() + '"';
    const QJsonObject laid = spikehelm_program("topology torus --nodes 16 --json --traffic " + folder).json();
    QCOMPARE(laid["messages"].toDouble(), 12.0);
    QVERIFY(laid["total_bytes"].toDouble() > 0);
    QCOMPARE(laid["latency_source"].toString(), "ping-pong");
    QCOMPARE(laid["hop_latency_source"].toString(), "assumed");
    const Finished dealt =
        spikehelm_program("topology torus --nodes 16 --map tiles --json --traffic " + folder);
    QVERIFY(dealt.json()["messages"].toDouble() > 12);

    const QJsonObject scaling =
        spikehelm_program("scaling --json --nodes 256 --bandwidth 5 " + folder).json();
    QCOMPARE(scaling["bandwidth_bytes_per_s"].toDouble(), 5e9);
    QCOMPARE(scaling["latency_s"], laid["latency_s"]);
    QVERIFY(std::abs(scaling["modelled_over_recorded_traffic"].toDouble() - 1) < 0.05);
    for (const char* kind : {"strong", "weak"}) {
      QCOMPARE(scaling[kind].toArray().size(), 9);
      QCOMPARE(scaling[kind][0]["speedup"].toDouble(), 1.0);
      for (const QJsonValue point : scaling[kind].toArray()) {
        QVERIFY(point["speedup"].toDouble() <= point["amdahl_bound"].toDouble() * (1 + 1e-9));
        QCOMPARE(point["exchange_s"].toDouble() > 0, point["nodes"] != 1);
      }
    }
    QVERIFY(spikehelm_program("scaling --nodes 8 " + folder).out.startsWith("Modelled"));
  }

  void bad_input_is_refused_with_its_cause() {
    Run lone(kModel + " --ranks 1");
    lone.report();
    const QTemporaryDir empty;
    const std::vector<std::pair<QString, QString>> cases = {
        {"topology", "NAME is missing"},
        {"topology torsu", "did you mean 'torus'"},
        {"topology ring --nodes 4097", "from 2 to 4096"},
        {"topology hypercube --nodes 48", "such as 32 or 64"},
        {"topology ring --bytes 8", "--bytes needs --collective"},
        {"topology ring --map tiles", "--map needs --traffic"},
        {"topology ring --collective gather --traffic x", "not both"},
        {"topology ring --collective gather --algorithm bruck", "no algorithm for gather"},
        {"topology ring --collective gather --root 64", "no rank 64"},
        {"topology ring --bandwidth 0", "--bandwidth"},
        {"topology ring --latency nan", "--latency"},
        {"topology ring --traffic \"" + lone.folder() + '"', "this run has one rank"},
        {"scaling", "DIR is missing"},
        {"scaling \"" + empty.path() + '"', empty.path()},
        {"scaling x --switching wormhole", "unknown switching"}};
    for (const auto& [words, cause] : cases) {
      const Finished finished = spikehelm_program(words);
      QVERIFY2(finished.status == 2 && finished.out.isEmpty() && finished.err.contains(cause),
               qPrintable(words + ": " + finished.err));
    }
    QCOMPARE(spikehelm_program("scaling --nodes 4 \"" + lone.folder() + '"').status, 0);
  }
};

QTEST_GUILESS_MAIN(ScalingTest)
#include "scaling_test.moc"
