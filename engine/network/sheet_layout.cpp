#include "engine/network/sheet_layout.h"

#include "engine/base/arithmetic.h"
#include "engine/base/hilbert.h"
#include "engine/model/spatial_rule.h"
#include "engine/network/random.h"

namespace spikehelm {
namespace {

Box extent_of(const Sheet& sheet) {
  return {{sheet.lowest(0), sheet.lowest(1), sheet.lowest(2)},
          {sheet.highest(0), sheet.highest(1), sheet.highest(2)}};
}

// Fills the square or the cube around all the model's sheets that have as many dimensions as this one.
class Curve {
 public:
  Curve(const Model& model, const Sheet& sheet) : flat_(sheet.dimensions == 2), frame_(extent_of(sheet)) {
    for (const Population& other : model.populations) {
      if (other.sheet && other.sheet->dimensions == sheet.dimensions) frame_.add(extent_of(*other.sheet));
    }
  }

  uint64_t key(const Point& point) const {
    const uint32_t bits = flat_ ? 31 : 21;
    const double cells = 1U << bits, side = frame_.longest_side();
    const auto cell = [&](size_t axis) {
      return static_cast<uint32_t>(
          std::clamp((point[axis] - frame_.low[axis]) / side * cells, 0.0, cells - 1));
    };
    return flat_ ? hilbert_index<2>({cell(0), cell(1)}, bits)
                 : hilbert_index<3>({cell(0), cell(1), cell(2)}, bits);
  }

 private:
  bool flat_;
  Box frame_;
};

}  // namespace

uint64_t position_key(uint64_t seed, uint32_t population) {
  return key_for(seed, Purpose::position, population);
}

SheetLayout::SheetLayout(const Model& model, const Tiling& tiling, uint32_t population, uint64_t seed)
    : geometry(*model.populations[population].sheet), first_tile(tiling.of_population(population).begin) {
  const Sheet& sheet = *model.populations[population].sheet;
  const uint32_t count = model.populations[population].size;
  const uint64_t key = position_key(seed, population);
  for (size_t axis = 0; axis < sheet.dimensions; ++axis)
    margin = std::max(margin, 1e-13 * (std::abs(sheet.center[axis]) + sheet.extent[axis]));

  const Curve curve(model, sheet);
  std::vector<std::pair<uint64_t, uint32_t>> along(count);
  for (uint32_t neuron = 0; neuron < count; ++neuron)
    along[neuron] = {curve.key(sheet.position(neuron, key)), neuron};
  std::ranges::sort(along);
  neurons.resize(count);
  places.resize(count);
  points.resize(count);
  for (uint32_t place = 0; place < count; ++place) {
    const uint32_t neuron = neurons[place] = along[place].second;
    places[neuron] = place;
    points[place] = sheet.position(neuron, key);
  }

  std::vector<Box> of_batches(divide_up(count, kBatch)), of_tiles;
  for (size_t batch = 0; batch < of_batches.size(); ++batch)
    of_batches[batch] = box_of(batch * kBatch, kBatch);
  for (uint32_t tile = first_tile; tile < tiling.of_population(population).end; ++tile) {
    of_tiles.push_back(box_of(tiling[tile].first, tiling[tile].size));
    tile_keys.push_back(along[tiling[tile].first + tiling[tile].size / 2].first);
  }
  batches = BoxTree(std::move(of_batches));
  tiles = BoxTree(std::move(of_tiles));
}

Box SheetLayout::box_of(uint64_t first_place, uint64_t count) const {
  Box box{points[first_place], points[first_place]};
  for (uint64_t place = first_place; place < std::min<uint64_t>(first_place + count, size()); ++place)
    box.add({points[place], points[place]});
  for (double& low : box.low) low -= margin;
  for (double& high : box.high) high += margin;
  return box;
}

std::vector<uint32_t> SheetLayout::places_in_disc(double x, double y, double radius) const {
  const double reach = radius * (1 + kEdgeTolerance);
  const Box line{{x, y, batches.whole().low[2]}, {x, y, batches.whole().high[2]}};
  std::vector<uint32_t> inside;
  batches.visit([&](const Box& box, size_t first, size_t end) {
    if (geometry.distances(line, box).low > reach) return false;
    if (end - first > 1) return true;
    for (size_t place = first * kBatch; place < std::min<size_t>(end * kBatch, size()); ++place) {
      if (geometry.distance({x, y, points[place][2]}, points[place]) <= reach) inside.push_back(place);
    }
    return false;
  });
  return inside;
}

}  // namespace spikehelm
