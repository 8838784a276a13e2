#pragma once

#include <nanobind/nanobind.h>

#include "engine/base/toml/document.h"
#include "engine/model/synapse_list.h"

namespace spikehelm::python {

// A list that any number of models can share without a copy.
struct SharedSynapses {
  std::shared_ptr<const SynapseList> list;
};

// Turns dicts, lists and arrays with the keys of a model file into what the reader of such files takes.
// Throws InputError for a value of any other kind.
TomlValue to_document(const nanobind::dict& model);

}  // namespace spikehelm::python
