// The machines' graphs, routes, loads and times, beside textbook figures and brute force.
#include <QtTest/QTest>
#include <bit>
#include <numeric>
#include <random>

#include "engine/protocol/collective/link_model.h"
#include "engine/teaching/machine/figures.h"
#include "engine/teaching/machine/patterns.h"

using namespace spikehelm;

namespace {

std::vector<Machine> machines_of(const std::vector<uint32_t>& sizes) {
  std::vector<Machine> machines;
  for (const uint32_t nodes : sizes) {
    for (const Topology topology : kTopologies) {
      if (Machine::exists(topology, nodes)) machines.emplace_back(topology, nodes);
    }
  }
  return machines;
}

QByteArray label(const Machine& machine) {
  return QByteArray::fromStdString(name_of(machine.topology()) + " of " + machine.description());
}

// As directed links, in the order in which the message passes them.
std::vector<Link> path_of(const Machine& machine, uint32_t from, uint32_t to) {
  std::vector<Link> path;
  const Route route = machine.route(from, to);
  const size_t links = machine.links().size();
  for (const Leg leg : route.legs()) {
    for (uint32_t i = 0; i < leg.count; ++i) {
      const bool backwards = leg.first >= links;
      const Link link = machine.links().at(backwards ? leg.first - links + leg.count - 1 - i : leg.first + i);
      path.push_back(backwards ? Link{link.b, link.a} : link);
    }
  }
  return path;
}

// Floyd and Warshall.
std::vector<std::vector<uint32_t>> distances(const Machine& machine) {
  const uint32_t count = machine.vertices();
  std::vector hops(count, std::vector<uint32_t>(count, 1 << 20));
  for (uint32_t i = 0; i < count; ++i) hops[i][i] = 0;
  for (const Link link : machine.links()) hops[link.a][link.b] = hops[link.b][link.a] = 1;
  for (uint32_t via = 0; via < count; ++via) {
    for (uint32_t i = 0; i < count; ++i) {
      for (uint32_t j = 0; j < count; ++j) hops[i][j] = std::min(hops[i][j], hops[i][via] + hops[via][j]);
    }
  }
  return hops;
}

uint32_t narrowest_of_all_cuts(const Machine& machine) {
  uint32_t narrowest = UINT32_MAX;
  for (uint32_t side = 0; side < 1U << machine.vertices(); ++side) {
    if (std::popcount(side % (1U << machine.nodes())) != static_cast<int>(machine.nodes() / 2)) continue;
    uint32_t width = 0;
    for (const Link link : machine.links()) width += ((side >> link.a) ^ (side >> link.b)) & 1;
    narrowest = std::min(narrowest, width);
  }
  return narrowest;
}

FlowTotals totals_of(const Machine& machine, const CollectiveSpec& spec, LinkCosts costs = {}) {
  Flow flow(machine, costs);
  send_pattern(flow, spec);
  return flow.totals();
}

bool near(double a, double b) { return std::abs(a - b) <= 1e-9 * std::max(a, b); }

}  // namespace

class TopologyTest : public QObject {
  Q_OBJECT

 private slots:
  void figures_of_64_nodes_are_the_textbooks() {
    const std::array<std::array<uint32_t, 2>, 7> expected = {
        {{32, 2}, {14, 8}, {8, 16}, {6, 32}, {6, 32}, {5, 16}, {1, 1024}}};
    for (const Machine& machine : machines_of({64})) {
      const GraphFigures figures = measure_graph(machine);
      const auto [diameter, width] = expected.at(static_cast<size_t>(machine.topology()));
      QCOMPARE(figures.diameter, diameter);
      QCOMPARE(figures.bisection.width, width);
      QVERIFY2(figures.bisection.proven(), label(machine));
    }
  }

  void figures_of_small_graphs_equal_brute_force() {
    std::vector<uint32_t> sizes(17);
    std::iota(sizes.begin(), sizes.end(), 2);
    for (const Machine& machine : machines_of(sizes)) {
      const GraphFigures figures = measure_graph(machine);
      const auto hops = distances(machine);
      uint32_t diameter = 0;
      for (uint32_t i = 0; i < machine.nodes(); ++i) {
        for (uint32_t j = 0; j < i; ++j) diameter = std::max(diameter, hops[i][j]);
      }
      QVERIFY2(figures.diameter == diameter, label(machine));
      if (machine.vertices() > 22) continue;
      const uint32_t width = narrowest_of_all_cuts(machine);
      QVERIFY2(figures.bisection.width == width && figures.bisection.at_least <= width, label(machine));
    }
  }

  void a_reported_cut_is_a_bisection_of_that_width() {
    for (const Machine& machine : machines_of({23, 36, 45, 72, 73, 100, 128, 250})) {
      const Bisection cut = measure_graph(machine).bisection;
      QCOMPARE(std::accumulate(cut.sides.begin(), cut.sides.begin() + machine.nodes(), 0U),
               machine.nodes() / 2);
      QCOMPARE(
          std::ranges::count_if(machine.links(), [&](Link l) { return cut.sides[l.a] != cut.sides[l.b]; }),
          cut.width);
      QVERIFY2(cut.at_least >= 1 && cut.at_least <= cut.width, label(machine));
    }
  }

  void routes_are_paths_and_all_but_a_dragonflys_are_shortest() {
    std::mt19937 random(1);
    std::vector<uint32_t> sizes = {2, 3, 4, 5, 6, 16, 17, 64, 72, 1024, 4095, 4096};
    for (int i = 0; i < 20; ++i) sizes.push_back(2 + random() % (i < 14 ? 120 : 3000));
    for (const uint32_t nodes : sizes) {
      for (const Machine& machine : machines_of({nodes})) {
        const auto hops = nodes <= 128 ? distances(machine) : std::vector<std::vector<uint32_t>>();
        for (int i = 0; i < 400; ++i) {
          const uint32_t from = random() % nodes, to = random() % nodes;
          const std::vector<Link> path = path_of(machine, from, to);
          uint32_t at = from;
          for (const Link link : path) QVERIFY2(std::exchange(at, link.b) == link.a, label(machine));
          QVERIFY2(at == to && path.size() == machine.route(from, to).hops(), label(machine));
          QVERIFY2(machine.topology() == Topology::dragonfly ? path.size() <= 5
                                                             : hops.empty() || path.size() == hops[from][to],
                   label(machine));
        }
      }
    }
  }

  void loads_equal_those_of_walking_each_message() {
    std::mt19937 random(2);
    for (const Machine& machine : machines_of({2, 7, 16, 30, 64, 90})) {
      Flow flow(machine, {});
      std::map<std::pair<int, int>, double> walked, listed;
      double byte_hops = 0;
      for (uint32_t round = 0; round < 6; ++round) {
        const uint32_t repeats = 1 + round % 3;
        for (uint32_t i = 0; i < 1 + 10 * round * round; ++i) {
          const uint32_t from = random() % machine.nodes(), to = random() % machine.nodes();
          const double bytes = random() % 50 / 7.0;
          flow.send(from, to, bytes, 1.5);
          for (const Link link : path_of(machine, from, to))
            walked[{link.a, link.b}] += 1.5 * bytes * repeats;
          byte_hops += 1.5 * bytes * repeats * machine.route(from, to).hops();
        }
        flow.end_round(repeats);
      }
      const std::vector<LinkLoad> loads = flow.busiest_links(SIZE_MAX);
      QCOMPARE(loads.size(), machine.links().size());
      QVERIFY(std::ranges::is_sorted(loads, std::greater(), &LinkLoad::bytes));
      QCOMPARE(flow.totals().busiest_bytes, loads[0].bytes());
      QCOMPARE(flow.busiest_links(3).back().bytes(), loads[std::min<size_t>(loads.size(), 3) - 1].bytes());
      double carried = 0;
      for (const LinkLoad& load : loads) {
        listed[{load.link.a, load.link.b}] += load.forward_bytes;
        listed[{load.link.b, load.link.a}] += load.backward_bytes;
        carried += load.forward_bytes + load.backward_bytes;
      }
      QVERIFY2(near(carried, byte_hops), label(machine));
      for (const auto& [link, bytes] : listed) QVERIFY2(near(bytes, walked[link]), label(machine));
    }
  }

  void one_message_takes_the_textbook_times() {
    const Machine mesh(Topology::mesh, 64);
    Flow flow(mesh, {2e-6, 1e-7, 1e9});
    flow.send(0, 63, 1000);
    flow.end_round();
    QVERIFY(near(flow.totals().timing(Switching::store_and_forward).seconds(), 2e-6 + 14 * (1e-7 + 1e-6)));
    QVERIFY(near(flow.totals().timing(Switching::cut_through).seconds(), 2e-6 + 14 * 1e-7 + 1e-6));
    QCOMPARE(flow.totals().timing(Switching::cut_through).bottleneck(), Bottleneck::path);
  }

  void messages_queue_for_a_link_or_a_node() {
    const LinkCosts bytes_only{0, 0, 1};
    const CollectiveSpec doubling{Collective::allreduce, Algorithm::recursive_doubling, 0, 100};
    const auto cut_through = [&](Topology topology, const CollectiveSpec& spec) {
      return totals_of(Machine(topology, 8), spec, bytes_only).timing(Switching::cut_through);
    };
    QCOMPARE(cut_through(Topology::hypercube, doubling).seconds(), 300.0);
    QCOMPARE(cut_through(Topology::ring, doubling).seconds(), 100.0 + 200 + 200);
    QCOMPARE(cut_through(Topology::ring, doubling).bottleneck(), Bottleneck::link);
    const Timing at_once = cut_through(Topology::full, {Collective::alltoall, Algorithm::linear, 0, 100});
    QCOMPARE(at_once.seconds(), 700.0);
    QCOMPARE(at_once.bottleneck(), Bottleneck::node);
  }

  // The laboratory's model knows no network, so the two must meet on a full one.
  void every_collective_keeps_its_messages_and_is_fastest_on_a_full_network() {
    const LinkCosts costs{1e-6, 0, 1e9};
    for (const Machine& machine : machines_of({2, 6, 16, 21})) {
      for (const char* name : Names<Collective>::all) {
        for (const Algorithm algorithm : algorithms_for(parse_name<Collective>(name))) {
          const CollectiveSpec spec{parse_name<Collective>(name), algorithm, 1, 5000};
          const Schedule schedule(spec, machine.nodes());
          double messages = 0, bytes = 0;
          for (uint32_t index = 0; index < schedule.rounds(); ++index) {
            for (const Transfer& each : schedule.round(index)) bytes += schedule.bytes(each);
            messages += schedule.round(index).size();
          }
          const FlowTotals totals = totals_of(machine, spec, costs);
          QVERIFY(totals.rounds == schedule.rounds() && totals.messages == messages && totals.bytes == bytes);
          const double ideal_s = predicted_seconds(schedule, {1e-6, 1e-9});
          const double cut_through_s = totals.timing(Switching::cut_through).seconds();
          QVERIFY(near(cut_through_s, ideal_s) ||
                  (machine.topology() != Topology::full && cut_through_s > ideal_s));
          QVERIFY(totals.timing(Switching::store_and_forward).seconds() >= cut_through_s * (1 - 1e-9));
        }
      }
    }
  }

  void the_largest_ring_carries_its_17_million_messages() {
    const FlowTotals totals =
        totals_of(Machine(Topology::ring, 4096), {Collective::allgather, Algorithm::ring, 0, 8});
    QCOMPARE(totals.messages, 4096.0 * 4095);
    QCOMPARE(totals.busiest_bytes, 8.0 * 4095);
  }

  void work_can_be_given_up() {
    std::stop_source source;
    source.request_stop();
    QVERIFY_THROWS_EXCEPTION(Stopped, measure_graph(Machine(Topology::torus, 64), source.get_token()));
  }
};

QTEST_APPLESS_MAIN(TopologyTest)
#include "topology_test.moc"
