// Which ranks a view shows in which row, when they may be more than it has room for.
#pragma once

#include <QStringList>
#include <optional>
#include <span>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

enum class RankOrder { by_number, costliest_first, by_node, around_selected };

// All ranks in that order. `costs` are by rank.
std::vector<uint32_t> orderRanks(const RunInfo& run, RankOrder order, std::span<const double> costs);

struct RankRows {
  QString title;
  QStringList names;
  std::vector<std::vector<uint32_t>> ranks;  // by row

  std::optional<uint32_t> rowOf(uint32_t rank) const;
};

// Rows of neighbours may be too thin for a label each. The others all have one.
RankRows groupRanks(const RunInfo& run, RankOrder order, std::span<const double> costs, uint32_t selected,
                    double height);

}  // namespace spikehelm::ui
