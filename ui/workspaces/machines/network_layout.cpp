// Where each topology's vertices lie, and how its links bend so that none hides another.
#include <QLineF>
#include <cmath>
#include <numbers>

#include "ui/workspaces/machines/network_figure.h"

namespace spikehelm::ui {
namespace {

constexpr QPointF kCentre(0.5, 0.5);

QPointF onCircle(double turns, double radius) {
  const double angle = 2 * std::numbers::pi * turns;
  return kCentre + radius * QPointF(std::sin(angle), -std::cos(angle));
}

void layCircle(NetworkFigure& figure) {
  for (uint32_t node = 0; node < figure.nodes; ++node)
    figure.vertices.push_back(onCircle(1.0 * node / figure.nodes, 0.5));
  figure.aspect = 1;
  figure.spacing = std::numbers::pi / figure.nodes;
}

// The longer side lies across.
void layGrid(NetworkFigure& figure, const Shape& shape) {
  for (uint32_t node = 0; node < figure.nodes; ++node) {
    const uint32_t row = node / shape.columns, column = node % shape.columns;
    figure.vertices.emplace_back((row + 0.5) / shape.rows, (column + 0.5) / shape.columns);
  }
  figure.aspect = std::min(3.0, 1.0 * shape.rows / shape.columns);
  figure.spacing = 1.0 / shape.rows;
}

void layTiers(NetworkFigure& figure, const Shape& shape) {
  for (size_t height = 0; height < shape.tiers.size(); ++height) {
    const uint32_t count = shape.tiers[height];
    const double y =
        height == 0 ? 1 : 0.8 * (1 - (height - 1.0) / std::max<size_t>(shape.tiers.size() - 2, 1));
    for (uint32_t i = 0; i < count; ++i) figure.vertices.emplace_back((i + 0.5) / count, y);
  }
  figure.spacing = 1.0 / figure.nodes;
}

// Switches lie on a circle with a gap after each group, and their nodes outside it.
void layGroups(NetworkFigure& figure, const Shape& shape) {
  const auto turns = [&](uint32_t i, uint32_t per_group) {
    const uint32_t group = i / per_group;
    return (group + 0.08 + 0.84 * (i % per_group + 0.5) / per_group) / shape.groups;
  };
  const uint32_t group_nodes = shape.group_switches * shape.nodes_per_switch;
  for (uint32_t node = 0; node < figure.nodes; ++node)
    figure.vertices.push_back(onCircle(turns(node, group_nodes), 0.5));
  for (uint32_t i = 0; i < shape.groups * shape.group_switches; ++i)
    figure.vertices.push_back(onCircle(turns(i, shape.group_switches), 0.41));
  figure.aspect = 1;
  figure.spacing = 0.84 * std::numbers::pi / (shape.groups * group_nodes);
}

QPointF controlOf(const Machine& machine, const NetworkFigure& figure, Link link) {
  const Shape& shape = machine.shape();
  const QPointF a = figure.vertices[link.a], b = figure.vertices[link.b], middle = (a + b) / 2;
  if (machine.topology() == Topology::dragonfly && link.a >= figure.nodes) {
    const auto group = [&](uint32_t vertex) { return (vertex - figure.nodes) / shape.group_switches; };
    const double inwards = group(link.a) == group(link.b) ? 1.6 * QLineF(a, b).length() : 0.6;
    return middle + std::min(inwards, 0.6) * (kCentre - middle);
  }
  if (machine.topology() != Topology::torus && machine.topology() != Topology::hypercube) return middle;
  // A link that passes other nodes bows into the gap beside them, the longest the farthest.
  const QPointF cell(1.0 / shape.rows, 1.0 / shape.columns);
  const double across = std::abs(a.x() - b.x()), down = std::abs(a.y() - b.y());
  const double fullest = machine.topology() == Topology::torus ? 1 : 0.5;
  if (across > 1.5 * cell.x()) return middle - QPointF(0, cell.y() * std::sqrt(across / fullest));
  if (down > 1.5 * cell.y()) return middle - QPointF(cell.x() * std::sqrt(down / fullest), 0);
  return middle;
}

}  // namespace

NetworkFigure networkFigure(const Flow& flow) {
  const Machine& machine = flow.machine();
  NetworkFigure figure{.nodes = machine.nodes(),
                       .links = machine.links().size(),
                       .busiest_bytes = flow.totals().busiest_bytes};
  if (machine.topology() == Topology::ring || machine.topology() == Topology::full) {
    layCircle(figure);
  } else if (machine.topology() == Topology::fat_tree) {
    layTiers(figure, machine.shape());
  } else if (machine.topology() == Topology::dragonfly) {
    layGroups(figure, machine.shape());
  } else {
    layGrid(figure, machine.shape());
  }
  for (const LinkLoad& load : flow.busiest_links(kMostDrawnLinks))
    figure.curves.push_back({load, controlOf(machine, figure, load.link)});
  std::reverse(figure.curves.begin(), figure.curves.end());
  return figure;
}

}  // namespace spikehelm::ui
