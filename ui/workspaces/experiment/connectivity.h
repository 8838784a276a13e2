// The connections between groups of populations, as a matrix.
#pragma once

#include <QStringList>

#include "ui/plot/activity/layers.h"
#include "ui/workspaces/experiment/edited_model.h"

namespace spikehelm::ui::experiment {

// The rows or the columns.
struct MatrixSide {
  std::vector<size_t> groups;  // places in Groups::list, which share no population
  QStringList names;
  size_t whole = 0;  // the group that has them all
};

MatrixSide allPopulations(const RunInfo& run, const Groups& groups);
MatrixSide allAreas(const RunInfo& run, const Groups& groups);
MatrixSide populationsOf(const RunInfo& run, const Groups& groups, uint32_t area);

struct Connection {
  uint64_t synapses = 0;
  // The sum of their weights for each neuron of the target, in the model and with the edits.
  double in_model = 0, strength = 0;
  Value factor;
  bool learns = false;  // some of them do, so the sums hold only at the start
};

struct Connectivity {
  Connectivity() = default;
  Connectivity(const EditedModel& model, const Groups& groups, MatrixSide from, MatrixSide to);

  const Connection& at(size_t row, size_t column) const {
    return cells[row * sources.groups.size() + column];
  }
  Table table() const;

  MatrixSide sources, targets;    // the columns and the rows
  std::vector<Connection> cells;  // row by row
  QStringList units;              // of the weights, by row
  std::vector<bool> edited_rows;  // whether a drive, a parameter or a silence of those neurons is edited
};

}  // namespace spikehelm::ui::experiment
