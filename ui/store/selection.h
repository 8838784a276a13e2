// Relates the selected area to its ranks, and the selected rank to its areas, as placed at the cursor.
#pragma once

#include <QString>
#include <cstdint>
#include <vector>

namespace spikehelm::ui {

class Session;

// Both are in rising order, and empty without such a selection.
std::vector<uint32_t> ranksOfSelectedArea(const Session& session);
std::vector<uint32_t> areasOfSelectedRank(const Session& session);

// Takes a click on one of groupNames(). Populations cannot be selected, so only an area has an effect.
void toggleGroup(Session& session, uint32_t group);

// As in "V1 is on rank 0". Empty if nothing is selected.
QString describeSelection(const Session& session);

}  // namespace spikehelm::ui
