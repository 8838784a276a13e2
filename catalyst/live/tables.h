// Named columns to and from VTK tables.
#pragma once

#include <vtkSmartPointer.h>

#include "engine/protocol/columns.h"

class vtkAbstractArray;
class vtkTable;

namespace spikehelm {

vtkSmartPointer<vtkAbstractArray> to_array(const std::string& name, const Column& column);

// A table of one row, with the columns of other lengths as its field data. Empty columns are left out.
// One table travels much faster than a multi-block set of them.
vtkSmartPointer<vtkTable> to_table(const Columns& columns);
Columns from_table(vtkTable& table);

// The shape for ParaView's filters: "ranks.spikes" becomes the column "spikes" of the table NAME_ranks, and
// the columns with no dot make the table NAME.
std::map<std::string, vtkSmartPointer<vtkTable>> to_row_tables(const std::string& name,
                                                               const Columns& columns);

}  // namespace spikehelm
