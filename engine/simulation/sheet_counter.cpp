#include "engine/simulation/sheet_counter.h"

#include "engine/base/arithmetic.h"
#include "engine/network/space.h"
#include "engine/simulation/correlation.h"

namespace spikehelm {
namespace {

constexpr double kLongestSide = 32, kMostCells = 4096;  // of one sheet, and of all together
constexpr uint64_t kMostCounts = 32768;                 // in a frame

// Cells are about square and hold a few neurons. On a grid none is empty.
SheetInfo describe_sheet(const Population& population, uint32_t p, double longest_side) {
  constexpr double kNeuronsPerCell = 4;
  const Sheet& sheet = *population.sheet;
  const auto cells_along = [&](size_t axis) {
    const double ratio = sheet.extent[axis] / sheet.extent[1 - axis];
    const double filled = sheet.kind == Sheet::Kind::grid
                              ? sheet.shape[axis]
                              : std::sqrt(ratio * population.size / kNeuronsPerCell);
    return static_cast<uint32_t>(
        std::max(std::round(std::min(filled, longest_side * std::min(2 * ratio, 1.0))), 1.0));
  };
  return {p,
          sheet.lowest(0),
          sheet.lowest(1),
          sheet.extent[0],
          sheet.extent[1],
          sheet.edge_wrap,
          cells_along(0),
          cells_along(1)};
}

}  // namespace

SheetCounter::SheetCounter(const Network& network) : network_(network) {
  const std::vector<Population>& populations = network.model().populations;
  std::vector<uint32_t> spatial;
  for (uint32_t p = 0; p < populations.size(); ++p) {
    if (network.space().layout(p) != nullptr) spatial.push_back(p);
  }
  if (spatial.empty()) return;
  const double side =
      std::min(std::floor(std::sqrt(kMostCells / static_cast<double>(spatial.size()))), kLongestSide);
  sheet_of_.assign(populations.size(), kNoSheet);
  for (const uint32_t p : spatial) {
    sheet_of_[p] = sheets_.size();
    const SheetInfo& sheet = sheets_.emplace_back(describe_sheet(populations[p], p, side));
    first_cells_.push_back(std::exchange(cells_, cells_ + sheet.columns * sheet.rows));
  }
}

uint32_t SheetCounter::cell_of(uint32_t sheet, uint32_t place) const {
  const SheetInfo& info = sheets_[sheet];
  const Point& point = network_.space().layout(info.population)->points[place];
  const auto part = [](double share, uint32_t parts) {
    return static_cast<uint32_t>(std::clamp(share * parts, 0.0, parts - 1.0));
  };
  return first_cells_[sheet] + part((point[1] - info.bottom) / info.height, info.rows) * info.columns +
         part((point[0] - info.left) / info.width, info.columns);
}

void SheetCounter::describe(RunInfo& run) const {
  run.sheets = sheets_;
  run.sheet_neurons.assign(cells_, 0);
  for (uint32_t sheet = 0; sheet < sheets_.size(); ++sheet) {
    const uint32_t neurons = network_.model().populations[sheets_[sheet].population].size;
    for (uint32_t place = 0; place < neurons; ++place) ++run.sheet_neurons[cell_of(sheet, place)];
  }
}

void SheetCounter::count(std::span<const Spike> spikes, Step begin, Step end, const Communicator& world,
                         Frame& frame) const {
  if (sheets_.empty() || end == begin) return;
  const Step steps = end - begin;
  const Step span_steps =
      std::max<Step>(steps_per_bin(network_.model()), divide_up(steps, kMostCounts / cells_));
  const size_t spans = divide_up(steps, span_steps);
  std::vector<uint64_t> counts(spans * cells_);
  for (const Spike spike : spikes) {
    const Tile& tile = network_.tiles()[spike.tile()];
    const uint32_t sheet = sheet_of_[tile.population];
    if (sheet == kNoSheet) continue;
    ++counts[(spike.step(end) - begin - 1) / span_steps * cells_ +
             cell_of(sheet, tile.first + spike.index())];
  }
  world.reduce(counts, MPI_SUM);
  if (!world.is_root()) return;
  frame.sheet_counts.assign(counts.begin(), counts.end());
  for (size_t span = 1; span <= spans; ++span)
    frame.sheet_span_ends.push_back(std::min(span * span_steps, steps));
}

}  // namespace spikehelm
