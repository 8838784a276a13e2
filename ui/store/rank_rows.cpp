#include "ui/store/rank_rows.h"

#include <bit>
#include <numeric>

#include "engine/base/arithmetic.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kThinnestRow = 3, kLabelledRow = 11;  // pixels

void addRow(RankRows& rows, const QString& name, std::span<const uint32_t> ranks) {
  rows.names << (ranks.size() == 1 && name.isEmpty() ? QString::number(ranks[0]) : name);
  rows.ranks.emplace_back(ranks.begin(), ranks.end());
}

RankRows inBlocks(std::span<const uint32_t> ranks, size_t most) {
  const size_t per_row = std::bit_ceil(divide_up(ranks.size(), most));
  RankRows rows{per_row == 1 ? "Rank" : "Ranks"};
  for (size_t first = 0; first < ranks.size(); first += per_row) {
    const std::span block = ranks.subspan(first, std::min(per_row, ranks.size() - first));
    addRow(rows, block.size() == 1 ? QString() : QString("%1–%2").arg(block.front()).arg(block.back()),
           block);
  }
  return rows;
}

// The idlest rank is an outlier too.
RankRows withOutliers(std::span<const uint32_t> ranks, size_t most) {
  if (ranks.size() <= most) return inBlocks(ranks, most);
  RankRows rows = inBlocks(ranks.first(most - 2), most);
  const std::span others = ranks.subspan(most - 2, ranks.size() - most + 1);
  addRow(rows, QString("%1 others").arg(others.size()), others);
  addRow(rows, {}, ranks.last(1));
  return rows;
}

RankRows byNode(const RunInfo& run, size_t most) {
  const size_t per_row = divide_up(run.nodes.size(), most);
  RankRows rows{per_row == 1 ? "Node" : "Nodes from"};
  for (size_t first = 0; first < run.nodes.size(); first += per_row)
    addRow(rows, text(run.nodes[first].name), {});
  for (uint32_t rank = 0; rank < run.ranks; ++rank)
    rows.ranks[run.node_of_rank[rank] / per_row].push_back(rank);
  return rows;
}

}  // namespace

std::vector<uint32_t> orderRanks(const RunInfo& run, RankOrder order, std::span<const double> costs) {
  std::vector<uint32_t> ranks(run.ranks);
  std::iota(ranks.begin(), ranks.end(), 0);
  if (order == RankOrder::costliest_first && costs.size() == ranks.size())
    std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t rank) { return costs[rank]; });
  if (order == RankOrder::by_node && !run.nodes.empty())
    std::ranges::stable_sort(ranks, {}, [&](uint32_t rank) { return run.node_of_rank[rank]; });
  return ranks;
}

std::optional<uint32_t> RankRows::rowOf(uint32_t rank) const {
  const auto row =
      std::ranges::find_if(ranks, [&](const auto& each) { return std::ranges::count(each, rank) > 0; });
  return row != ranks.end() ? std::optional<uint32_t>(row - ranks.begin()) : std::nullopt;
}

RankRows groupRanks(const RunInfo& run, RankOrder order, std::span<const double> costs, uint32_t selected,
                    double height) {
  const auto labelled = static_cast<size_t>(std::max(4.0, height / kLabelledRow));
  const auto thin = static_cast<size_t>(std::max(8.0, height / kThinnestRow));
  const std::vector<uint32_t> ranks = orderRanks(run, order, costs);
  if (order == RankOrder::costliest_first) return withOutliers(ranks, labelled);
  if (order == RankOrder::by_node && !run.nodes.empty()) return byNode(run, thin);
  if (order != RankOrder::around_selected || ranks.size() <= labelled) return inBlocks(ranks, thin);
  const size_t first = std::min(selected - std::min<size_t>(selected, labelled / 2), ranks.size() - labelled);
  return inBlocks(std::span(ranks).subspan(first, labelled), labelled);
}

}  // namespace spikehelm::ui
