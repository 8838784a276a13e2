#include "ui/workspaces/experiment/connectivity.h"

#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

// By population: its row or column, if it has one.
std::vector<std::optional<size_t>> placesOn(const MatrixSide& side, const Groups& groups) {
  std::vector<std::optional<size_t>> places(groups.of_population.size());
  for (size_t place = 0; place < side.groups.size(); ++place) {
    for (const uint32_t p : groups.list[side.groups[place]].populations) places[p] = place;
  }
  return places;
}

}  // namespace

MatrixSide allPopulations(const RunInfo& run, const Groups& groups) {
  MatrixSide side;
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    if (run.populations[p].neurons == 0) continue;
    side.groups.push_back(groups.of_population[p]);
    side.names << text(run.populations[p].name);
  }
  return side;
}

MatrixSide allAreas(const RunInfo& run, const Groups& groups) {
  MatrixSide side;
  for (size_t area = 0; area < run.areas.size(); ++area) {
    if (groups.of_area[area] == 0) continue;
    side.groups.push_back(groups.of_area[area]);
    side.names << text(run.areas[area].name);
  }
  return side;
}

MatrixSide populationsOf(const RunInfo& run, const Groups& groups, uint32_t area) {
  MatrixSide side{.whole = groups.of_area[area]};
  const QString prefix = text(run.areas[area].name) + '/';
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    if (run.populations[p].area != area || run.populations[p].neurons == 0) continue;
    const QString name = text(run.populations[p].name);
    side.groups.push_back(groups.of_population[p]);
    side.names << (name.startsWith(prefix) ? name.mid(prefix.size()) : name);
  }
  return side;
}

Connectivity::Connectivity(const EditedModel& model, const Groups& groups, MatrixSide from, MatrixSide to)
    : sources(std::move(from)), targets{.whole = to.whole} {
  const RunInfo& run = model.run();
  std::vector<double> neurons;
  for (size_t row = 0; row < to.groups.size(); ++row) {
    const Group& group = groups.list[to.groups[row]];
    double count = 0;
    QStringList kinds;
    for (const uint32_t p : group.populations) {
      if (!run.populations[p].takes_input()) continue;
      count += static_cast<double>(run.populations[p].neurons);
      kinds << text(run.populations[p].weight_unit);
    }
    if (count == 0) continue;  // spike sources have no row
    kinds.removeDuplicates();
    targets.groups.push_back(to.groups[row]);
    targets.names << to.names[static_cast<qsizetype>(row)];
    units << kinds.join(" or ");
    edited_rows.push_back(model.hasEditedNeurons(group));
    neurons.push_back(count);
  }
  cells.resize(sources.groups.size() * targets.groups.size());
  const auto columns = placesOn(sources, groups), rows = placesOn(targets, groups);
  for (size_t i = 0; i < run.projections.size(); ++i) {
    const PathwayInfo& each = run.projections[i];
    const std::optional<size_t> row = rows[each.target], column = columns[each.source];
    if (!row || !column) continue;
    Connection& cell = cells[*row * sources.groups.size() + *column];
    const double sum = static_cast<double>(each.synapses) * each.weight / neurons[*row];
    cell.synapses += each.synapses;
    cell.learns = cell.learns || each.learns;
    cell.in_model += sum;
    cell.strength += sum * model.factor(i);
    cell.factor.add(model.factor(i), model.factor(i) != 1);
  }
}

Table Connectivity::table() const {
  Table table{
      {"Source", "Target", "Synapses", "Summed weight per target neuron", "In the model", "Unit", "Factor"}};
  for (qsizetype row = 0; row < targets.names.size(); ++row) {
    for (qsizetype column = 0; column < sources.names.size(); ++column) {
      const Connection& cell = at(row, column);
      if (cell.factor.members == 0) continue;
      table.rows.push_back({sources.names[column], targets.names[row], qulonglong{cell.synapses},
                            cell.strength, cell.in_model, units[row],
                            cell.factor.varies ? QVariant() : QVariant(cell.factor.mean)});
    }
  }
  return table;
}

}  // namespace spikehelm::ui::experiment
