#include "ui/scene/layout.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace spikehelm::ui {
namespace {

using Node = CortexLayout::Node;

constexpr size_t kMostLinks = 100, kLinksPerTarget = 3;
constexpr size_t kMostInSimpleShape = 16;

// Places a group that has no position. A few populations go in two columns, as they usually come in pairs for
// each layer. A few areas go on a ring, and many of either on a sphere.
QVector3D inventedPosition(size_t index, size_t count, Grouping grouping) {
  if (count <= kMostInSimpleShape && grouping == Grouping::populations) {
    return {static_cast<float>(index % 2) * 1.4F, -std::floor(index / 2.0F), 0};
  }
  if (count <= kMostInSimpleShape) {
    const float angle = 2 * std::numbers::pi_v<float> * index / count;
    return {-std::cos(angle), std::sin(angle), 0};
  }
  const float y = 1 - 2 * (index + 0.5F) / count;
  const float angle = 2 * std::numbers::pi_v<float> * index / std::numbers::phi_v<float>;
  const float ring = std::sqrt(1 - y * y);
  return {ring * std::cos(angle), y, ring * std::sin(angle)};
}

void centreAndScale(std::vector<Node>& nodes) {
  QVector3D middle;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax_element(nodes, {}, [&](const Node& n) { return n.position[axis]; });
    middle[axis] = (low->position[axis] + high->position[axis]) / 2;
  }
  float farthest = 0;
  for (const Node& node : nodes) farthest = std::max(farthest, (node.position - middle).length());
  for (Node& node : nodes) node.position = (node.position - middle) / (farthest > 0 ? farthest : 1);
}

std::vector<CortexLayout::Link> strongestLinks(const RunInfo& run) {
  std::vector<PathwayInfo> pathways;
  std::ranges::copy_if(run.pathways, std::back_inserter(pathways),
                       [](const PathwayInfo& p) { return p.source != p.target && p.synapses > 0; });
  std::ranges::stable_sort(pathways, std::greater(), &PathwayInfo::synapses);
  std::vector<CortexLayout::Link> links;
  std::vector<size_t> inputs_seen(run.areas.size());
  for (const PathwayInfo& pathway : pathways) {
    if (links.size() == kMostLinks) break;
    if (++inputs_seen[pathway.target] > kLinksPerTarget) continue;
    const bool reverse_is_drawn = std::ranges::any_of(links, [&](const auto& link) {
      return link.source == pathway.target && link.target == pathway.source;
    });
    if (reverse_is_drawn) continue;
    links.push_back(
        {pathway.source, pathway.target, static_cast<float>(pathway.synapses) / pathways[0].synapses});
  }
  return links;
}

}  // namespace

CortexLayout layOut(const RunInfo& run) {
  const Grouping grouping = groupingFor(run);
  const bool by_area = grouping == Grouping::areas;
  const QStringList names = groupNames(run);
  const size_t count = names.size();
  CortexLayout layout;
  if (count == 0) return layout;
  layout.has_positions = by_area && std::ranges::all_of(run.areas, [](const AreaInfo& a) {
                           return a.has_position && std::abs(a.x) + std::abs(a.y) + std::abs(a.z) < 1e15;
                         });
  uint64_t largest = 1;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t neurons = by_area ? run.areas[i].neurons : run.populations[i].neurons;
    largest = std::max(largest, neurons);
    layout.nodes.push_back({names[i], neurons,
                            layout.has_positions ? QVector3D(run.areas[i].x, run.areas[i].y, run.areas[i].z)
                                                 : inventedPosition(i, count, grouping)});
  }
  centreAndScale(layout.nodes);
  // Volume follows the neuron count. Real positions crowd together, so their balls are smaller.
  const float full =
      std::min(0.3F, (layout.has_positions ? 0.33F : 0.72F) / std::sqrt(static_cast<float>(count)));
  for (Node& node : layout.nodes) {
    node.radius = full * std::max(0.35F, std::cbrt(static_cast<float>(node.neurons) / largest));
  }
  if (by_area) layout.links = strongestLinks(run);
  return layout;
}

QMatrix4x4 Orbit::turn() const {
  QMatrix4x4 matrix;
  matrix.rotate(elevation, 1, 0, 0);
  matrix.rotate(azimuth, 0, 1, 0);
  return matrix;
}

Disc Orbit::project(const Node& node, const QRectF& viewport) const {
  const QVector3D seen = turn().map(node.position);
  const double scale = viewport.height() / 2 / half_height * kDistance / (kDistance - seen.z());
  return {viewport.center() + QPointF(seen.x(), -seen.y()) * scale, node.radius * scale};
}

std::vector<size_t> Orbit::backToFront(const CortexLayout& layout) const {
  std::vector<size_t> order(layout.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const QMatrix4x4 matrix = turn();
  std::ranges::sort(order, {}, [&](size_t i) { return matrix.map(layout.nodes[i].position).z(); });
  return order;
}

void Orbit::fit(const CortexLayout& layout, QSizeF viewport) {
  constexpr QSizeF kRoomForLabels(26, 12);
  const QSizeF room = (viewport / 2 - kRoomForLabels).expandedTo({1, 1});
  half_height = 1;
  double needed = 0.6;
  for (const Node& node : layout.nodes) {
    const Disc disc = project(node, {QPointF(-viewport.width() / 2, -viewport.height() / 2), viewport});
    needed = std::max({needed, (std::abs(disc.centre.x()) + disc.radius) / room.width(),
                       (std::abs(disc.centre.y()) + disc.radius) / room.height()});
  }
  half_height = static_cast<float>(needed);
}

}  // namespace spikehelm::ui
