// The link between the selected area and rank, by the placement at the cursor.
#pragma once

#include <QString>
#include <cstdint>
#include <vector>

namespace spikehelm::ui {

class Session;

// Both are in rising order, and empty without such a selection.
std::vector<uint32_t> ranksOfSelectedArea(const Session& session);
std::vector<uint32_t> areasOfSelectedRank(const Session& session);

// As in "V1 is on rank 0". Empty if nothing is selected.
QString describeSelection(const Session& session);

}  // namespace spikehelm::ui
