// What can be done with a model without simulating it.
#include <nanobind/stl/filesystem.h>

#include "app/python/bindings.h"
#include "app/python/document.h"
#include "app/python/synapse_reading.h"
#include "engine/formats/load.h"
#include "engine/formats/toml/toml_writer.h"
#include "engine/network/present_synapses.h"

namespace spikehelm::python {
namespace {

uint32_t neuron_from(int64_t index, std::string_view end, size_t synapse) {
  if (index < 0 || index > int64_t{UINT32_MAX})
    refuse("the {} of synapse {} is {}, and neurons count from 0", end, synapse + 1, index);
  return static_cast<uint32_t>(index);
}

void list_synapses(SharedSynapses* place, const GivenArray<int64_t>& sources,
                   const GivenArray<int64_t>& targets, const GivenArray<double>& weights,
                   const GivenArray<double>& delays_ms) {
  const size_t count = sources.size();
  if (targets.size() != count || weights.size() != count || delays_ms.size() != count)
    refuse("the columns of a list of synapses differ in length");
  SynapseList::Builder list(count);
  for (size_t i = 0; i < count; ++i) {
    list.add({neuron_from(sources(i), "source", i), neuron_from(targets(i), "target", i), weights(i),
              delays_ms(i)});
  }
  new (place) SharedSynapses{std::move(list).finish("", {})};
}

Model read(const nb::dict& model) {
  const TomlValue document = to_document(model);
  const nb::gil_scoped_release unlocked;
  return load_model(document, {});
}

void save(const nb::dict& document, const std::filesystem::path& path, bool force) {
  if (to_lower(path.extension().string()) != ".toml") refuse("{}: the name must end in .toml", path.string());
  save_model_text(path, write_toml_model(read(document), path.stem().string()), force);
}

// These two take a model of one projection that has a seed, and so the same synapses in any other model.
uint64_t count(const nb::dict& document) {
  const Network network(read(document), 0);
  const nb::gil_scoped_release unlocked;
  return count_synapses(network, 0);
}

nb::tuple draw(const nb::dict& document) {
  const Network network(read(document), 0);
  SynapseColumns columns;
  {
    const nb::gil_scoped_release unlocked;
    read_synapses(network, nullptr, 0, tiles_owned(Placement(network.tiles().size()), 0), columns);
  }
  return std::move(columns).to_python();
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<SharedSynapses>(module, "SynapseList").def("__init__", list_synapses);
  module.def("check_model", [](const nb::dict& document) { read(document); });
  module.def("save_model", save);
  module.def("count_synapses", count);
  module.def("draw_synapses", draw);
}

}  // namespace spikehelm::python
