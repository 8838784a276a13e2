#include "engine/backends/cpu/bundle_plan.h"

#include <map>
#include <set>

#include "engine/backends/cpu/row_format.h"
#include "engine/backends/cpu/step_sums.h"
#include "engine/network/space.h"

namespace spikehelm::cpu {
namespace {

// Below this mean length, looking after a piece costs more than queueing its events.
constexpr double kShortestPiece = 6;

struct BundleKey {
  uint32_t source = 0;
  bool redrawable = true, wide = false;
  bool has_tables = false;  // false for the bundle that takes all the short rows of a source
  uint32_t weights = 0, delays = 0;

  auto operator<=>(const BundleKey&) const = default;
};

std::map<BundleKey, BundlePlan> collect_blocks(const Network& network, std::span<const uint32_t> tiles) {
  std::map<BundleKey, BundlePlan> bundles;
  uint32_t first_slot = 0;
  for (uint32_t member = 0; member < tiles.size(); ++member) {
    const uint32_t tile = tiles[member];
    const Network::PopulationFacts& target = network.population(network.tiles()[tile].population);
    for (const uint32_t p : target.static_incoming) {
      const Projection& projection = network.model().projections[p];
      const BundleKey key{
          projection.source,       drawn_by_source(projection),   network.projection(p).wide,
          !projection.is_listed(), network.projection(p).weights, network.projection(p).delays};
      bundles[key].blocks.push_back(
          {p, tile, member, sum_slots(network, p, tile, first_slot), network.mean_row_length(p, tile)});
    }
    first_slot += sum_count(network, tile);
  }
  return bundles;
}

// Few targets make for short pieces, and finding a piece costs as much as 40 events. So a piece takes in the
// next delays too, as far as the sums that it touches leave room in the first-level cache.
void choose_steps_per_piece(const Network& network, std::span<BundlePlan> plans, uint32_t group_sums) {
  constexpr uint32_t kSumsOfPiece = 4096, kSumsOfAllSteps = 32 * 1024, kMostSteps = 4;
  constexpr double kLeastIndegree = 1000;  // below this, the further sums cost the update more than is saved
  double synapses = 0;
  for (BundlePlan& plan : plans) {
    plan.group_sums = group_sums;
    if (in_pieces(plan.form)) synapses += plan.mean_length() * network.model().populations[plan.source].size;
  }
  if (synapses < kLeastIndegree * group_sums) return;
  uint32_t most = kMostSteps;
  while (most > 1 && StepSums::arrays_for(most) * group_sums > kSumsOfAllSteps) --most;
  for (BundlePlan& plan : plans) {
    if (!in_pieces(plan.form)) continue;
    std::set<uint32_t> tiles;
    uint32_t targets = 0;
    for (const Block& block : plan.blocks) {
      if (tiles.insert(block.tile).second) targets += network.tiles()[block.tile].size;
    }
    const double spread = network.delays(network.projection(plan.blocks[0].projection).delays).spread();
    plan.steps_per_piece =
        std::clamp(std::min(kSumsOfPiece / targets, static_cast<uint32_t>(spread / 2)), 1U, most);
  }
}

}  // namespace

double BundlePlan::mean_length() const {
  double length = 0;
  for (const Block& block : blocks) length += block.mean_length;
  return length;
}

uint32_t sums_in(const Network& network, std::span<const uint32_t> tiles) {
  uint32_t sums = 0;
  for (const uint32_t tile : tiles) sums += sum_count(network, tile);
  return sums;
}

std::vector<BundlePlan> plan_bundles(const Network& network, std::span<const uint32_t> tiles) {
  std::map<BundleKey, BundlePlan> merged;
  for (const auto& [key, candidate] : collect_blocks(network, tiles)) {
    const bool sorted = key.has_tables && !key.wide &&
                        network.delays(key.delays).steps.back() <= PieceHeader::kLargest &&
                        candidate.mean_length() >= kShortestPiece * network.delays(key.delays).spread();
    BundlePlan& plan = merged[sorted ? key : BundleKey{key.source, key.redrawable, key.wide}];
    plan.source = key.source;
    plan.redrawable = key.redrawable;
    if (key.wide) plan.form = RowForm::wide_events;
    if (sorted)
      plan.form = network.weights(key.weights).constant() ? RowForm::uniform_pieces : RowForm::pieces;
    plan.blocks.insert(plan.blocks.end(), candidate.blocks.begin(), candidate.blocks.end());
  }
  std::vector<BundlePlan> plans;
  plans.reserve(merged.size());
  for (auto& entry : merged) {
    BundlePlan& plan = plans.emplace_back(std::move(entry.second));
    plan.blocks.shrink_to_fit();
    const double sources = network.model().populations[plan.source].size;
    for (const Block& block : plan.blocks)
      plan.likely_sources =
          std::min(plan.likely_sources + likely_sources(network, block.projection, block.tile), sources);
    plan.has_few_sources = plan.likely_sources < sources / 4;
  }
  choose_steps_per_piece(network, plans, sums_in(network, tiles));
  return plans;
}

}  // namespace spikehelm::cpu
