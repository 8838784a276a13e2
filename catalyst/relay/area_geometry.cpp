#include "catalyst/relay/area_geometry.h"

#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "catalyst/live/tables.h"

namespace spikehelm {
namespace {

using Point = std::array<double, 3>;

constexpr double kRingSpacingMm = 1;
constexpr double kRingClearance = 1.25;  // times the reach of the areas that have a position

std::vector<Point> positions_of(const std::vector<AreaInfo>& areas) {
  const auto placed = static_cast<double>(std::ranges::count(areas, true, &AreaInfo::has_position));
  const double unplaced = static_cast<double>(areas.size()) - placed;
  Point centre{};
  for (const AreaInfo& area : areas) {
    if (area.has_position)
      centre = {centre[0] + area.x / placed, centre[1] + area.y / placed, centre[2] + area.z / placed};
  }
  double radius = 0;
  if (areas.size() > 1) radius = kRingSpacingMm * std::max(1.0, unplaced / (2 * std::numbers::pi));
  for (const AreaInfo& area : areas) {
    if (area.has_position)
      radius = std::max(radius, kRingClearance * std::hypot(area.x - centre[0], area.y - centre[1]));
  }
  std::vector<Point> positions;
  double angle = 0;  // clockwise from the top
  for (const AreaInfo& area : areas) {
    if (area.has_position) {
      positions.push_back({area.x, area.y, area.z});
      continue;
    }
    positions.push_back(
        {centre[0] + radius * std::sin(angle), centre[1] + radius * std::cos(angle), centre[2]});
    angle += 2 * std::numbers::pi / unplaced;
  }
  return positions;
}

std::vector<uint64_t> spikes_by_area(const RunInfo& run, const Frame& frame) {
  std::vector<uint64_t> spikes(run.areas.size());
  for (size_t i = 0; i < frame.spike_counts.size() && !run.populations.empty(); ++i)
    spikes.at(run.populations[i % run.populations.size()].area) += frame.spike_counts[i];
  return spikes;
}

}  // namespace

vtkSmartPointer<vtkPolyData> area_geometry(const RunInfo& run, const Frame& frame) {
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> vertices;
  points->SetDataTypeToDouble();
  for (const Point& position : positions_of(run.areas))
    vertices->InsertNextCell({points->InsertNextPoint(position.data())});

  const std::vector<uint64_t> spikes = spikes_by_area(run, frame);
  std::vector<std::string> names;
  std::vector<uint64_t> neurons, has_position;
  std::vector<double> rates;
  for (const AreaInfo& area : run.areas) {
    const double neuron_seconds = static_cast<double>(area.neurons) * (frame.end_ms - frame.begin_ms) / 1000;
    rates.push_back(neuron_seconds > 0 ? static_cast<double>(spikes[names.size()]) / neuron_seconds : 0);
    names.push_back(area.name);
    neurons.push_back(area.neurons);
    has_position.push_back(area.has_position ? 1 : 0);
  }

  auto geometry = vtkSmartPointer<vtkPolyData>::New();
  geometry->SetPoints(points);
  geometry->SetVerts(vertices);
  vtkPointData& arrays = *geometry->GetPointData();
  arrays.AddArray(to_array("name", names));
  arrays.AddArray(to_array("neurons", neurons));
  arrays.AddArray(to_array("has_position", has_position));
  arrays.AddArray(to_array("spikes", spikes));
  arrays.AddArray(to_array("rate_hz", rates));
  arrays.SetActiveScalars("rate_hz");
  return geometry;
}

}  // namespace spikehelm
