// The areas as geometry, for ParaView's 3D views.
#pragma once

#include <vtkSmartPointer.h>

#include "engine/protocol/frame.h"

class vtkPolyData;

namespace spikehelm {

// A vertex for each area, in mm, with the arrays name, neurons, has_position, and the frame's spikes and
// rate_hz. Areas that have no position stand on a ring in the x-y plane, around those that have one.
vtkSmartPointer<vtkPolyData> area_geometry(const RunInfo& run, const Frame& frame);

}  // namespace spikehelm
