#include "ui/store/selection.h"

#include <QStringList>
#include <set>

#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr qsizetype kMostNames = 40;

template <class Visit>
void forEachTile(const Session& session, Visit visit) {
  const Frame* frame = session.frameAtCursor();
  if (frame == nullptr) return;
  const RunInfo& run = session.history()->run();
  for (size_t tile = 0; tile < std::min(frame->tiles.size(), run.tiles.size()); ++tile)
    visit(run.populations[run.tiles[tile].population].area, frame->tiles[tile].owner);
}

QString listed(const QStringList& names) {
  if (names.size() <= kMostNames) return names.join(", ");
  return names.first(kMostNames).join(", ") + QString(" and %1 more").arg(names.size() - kMostNames);
}

}  // namespace

std::vector<uint32_t> ranksOfSelectedArea(const Session& session) {
  if (!session.focus().area) return {};
  std::set<uint32_t> ranks;
  forEachTile(session, [&](uint32_t area, uint32_t rank) {
    if (area == session.focus().area) ranks.insert(rank);
  });
  return {ranks.begin(), ranks.end()};
}

std::vector<uint32_t> areasOfSelectedRank(const Session& session) {
  if (!session.focus().rank) return {};
  std::set<uint32_t> areas;
  forEachTile(session, [&](uint32_t area, uint32_t rank) {
    if (rank == session.focus().rank) areas.insert(area);
  });
  return {areas.begin(), areas.end()};
}

void toggleGroup(Session& session, uint32_t group) {
  if (groupingFor(session.history()->run()) == Grouping::areas) session.toggleArea(group);
}

QString describeSelection(const Session& session) {
  if (session.latest() == nullptr) return {};
  const std::vector<AreaInfo>& areas = session.history()->run().areas;
  const Focus& focus = session.focus();
  QStringList parts;
  if (focus.area && *focus.area < areas.size()) {
    QStringList ranks;
    for (const uint32_t rank : ranksOfSelectedArea(session)) ranks << QString::number(rank);
    const QString where = ranks.size() == 1 ? "rank " + ranks.front() : "ranks " + listed(ranks);
    parts << text(areas[*focus.area].name) + " is on " + (ranks.isEmpty() ? "no rank" : where);
  }
  if (focus.rank) {
    QStringList names;
    for (const uint32_t area : areasOfSelectedRank(session)) names << text(areas[area].name);
    parts << QString("Rank %1 holds ").arg(*focus.rank) + (names.isEmpty() ? "no neurons" : listed(names));
  }
  return parts.join(" · ");
}

}  // namespace spikehelm::ui
