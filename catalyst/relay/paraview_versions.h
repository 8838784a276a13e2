// All that differs, for Spikehelm, between the Catalyst of ParaView 5.11, 5.13 and 6.1.
//
//                      5.11                   5.13                              6.1
//   Initialize         (comm)                 (comm)                            (comm, python_paths)
//   AddPipeline        (path)                 (name, path)                      (name, path)
//   ExecutePipelines   (step, time, params)   (step, time, pipelines, params)   as 5.13
//
// From 5.13 on, a pipeline with a name runs only if `pipelines` lists it. So scripts are never added by path:
// AddPipeline(vtkInSituPipeline*) is the same everywhere, and a pipeline with no name always runs.
#pragma once

#include <vtkInSituInitializationHelper.h>
#include <vtkPVVersion.h>

#if PARAVIEW_VERSION_MAJOR == 5 && PARAVIEW_VERSION_MINOR == 12
#error "ParaView 5.12 takes its list of pipelines as a Conduit node, and is not supported; use 5.11 or 5.13"
#endif

namespace spikehelm::paraview {

using Catalyst = vtkInSituInitializationHelper;

inline void initialize() {
#if PARAVIEW_VERSION_MAJOR >= 6
  Catalyst::Initialize(0, {});
#else
  Catalyst::Initialize(0);
#endif
}

// Built without Conduit, as Debian's is, each version logs a harmless error before it runs a pipeline. So
// errors are muted for the call, and the pipeline calls unmute() first.
inline void execute_muted(int step, double time) {
  vtkObject::GlobalWarningDisplayOff();
  Catalyst::ExecutePipelines(step, time);
}

inline void unmute() { vtkObject::GlobalWarningDisplayOn(); }

}  // namespace spikehelm::paraview
