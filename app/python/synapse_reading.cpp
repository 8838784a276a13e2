#include "app/python/synapse_reading.h"

#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/network/present_synapses.h"

namespace spikehelm::python {

void read_synapses(const Network& network, const Backend* backend, uint32_t projection,
                   std::span<const uint32_t> tiles, SynapseColumns& columns) {
  constexpr double kBytesPerSynapse = 3 * 4 * sizeof(double);  // while the columns grow
  const Model& model = network.model();
  const double synapses = network.projection(projection).synapses;
  if (const double bytes = synapses * kBytesPerSynapse;
      bytes > 1e8 && bytes > static_cast<double>(available_bytes())) {
    refuse("projection {} has about {} synapses, which do not fit in the free memory as arrays",
           projection + 1, format_count(static_cast<uint64_t>(synapses)));
  }
  const Population& sources = model.populations[model.projections[projection].source];
  const Population& targets = model.populations[model.projections[projection].target];
  for_each_present_row(network, backend, projection, tiles,
                       [&](uint32_t source, std::span<const PresentSynapse> row) {
                         for (const PresentSynapse& each : row)
                           columns.add(node_id(sources, source), node_id(targets, each.target), each.weight,
                                       network.to_ms(each.delay));
                       });
}

}  // namespace spikehelm::python
