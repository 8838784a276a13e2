// Each of these adds one part to the module spikehelm._engine. _engine.pyi describes them for Python.
#pragma once

#include <nanobind/nanobind.h>

namespace spikehelm::python {

void bind_ranks(nanobind::module_& module);
void bind_model(nanobind::module_& module);
void bind_simulation(nanobind::module_& module);
void bind_stored_run(nanobind::module_& module);

}  // namespace spikehelm::python
