#include "engine/output/results/stretch.h"

#include "engine/base/counting_sort.h"
#include "engine/base/error.h"
#include "engine/base/run_files.h"

namespace spikehelm::results {
namespace {

void sort_by_step(Stretch& stretch) {
  if (stretch.spikes.empty()) return;
  counting_sort(stretch.spikes, stretch.end - stretch.begin,
                [&](const RecordedSpike& spike) { return spike.step - stretch.begin - 1; });
}

}  // namespace

// The two counting sorts leave only the few spikes of one step and one node population to be compared.
std::vector<size_t> sort_by_group(Stretch& stretch, const NodeMap& nodes) {
  const auto group_of = [&](const RecordedSpike& spike) { return nodes.parts()[spike.population].group; };
  const auto id_of = [&](const RecordedSpike& spike) {
    return nodes.parts()[spike.population].id_of(spike.neuron);
  };
  sort_by_step(stretch);
  std::vector<size_t> starts = counting_sort(stretch.spikes, nodes.groups().size(), group_of);
  for (auto first = stretch.spikes.begin(), last = first; first != stretch.spikes.end(); first = last) {
    while (last != stretch.spikes.end() && last->step == first->step && group_of(*last) == group_of(*first))
      ++last;
    std::ranges::sort(first, last, {}, id_of);
  }
  return starts;
}

void sort_by_time(Stretch& stretch, const NodeMap& nodes) {
  sort_by_group(stretch, nodes);
  sort_by_step(stretch);
}

std::vector<ReportTables> report_tables(const Stretch& stretch, const NodeMap& nodes) {
  const Step steps = stretch.end - stretch.begin;
  if (stretch.potentials.size() != steps * nodes.columns().size())
    refuse("{}: the journal is damaged: potentials are missing after step {}", kJournalFile, stretch.begin);
  std::vector<ReportTables> tables;
  for (const NodeMap::Report& report : nodes.reports()) {
    const Step begin = report.end_of(stretch.begin);
    ReportTables& own = tables.emplace_back(ReportTables{begin, report.end_of(stretch.end) - begin});
    for (const std::vector<uint64_t>& ids : report.ids) own.by_group.emplace_back(own.rows * ids.size());
  }
  for (const Potential& potential : stretch.potentials) {
    const auto [r, group, place] = nodes.columns()[potential.column];
    const NodeMap::Report& report = nodes.reports()[r];
    if (const Step step = potential.step - report.lag(); step > 0)
      tables[r].by_group[group][(step - tables[r].begin - 1) * report.ids[group].size() + place] =
          potential.mv;
  }
  return tables;
}

}  // namespace spikehelm::results
