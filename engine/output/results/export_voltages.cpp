#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/text_output.h"
#include "engine/output/results/voltage_reader.h"

namespace spikehelm::results {

void export_voltages(const ExportRequest& request) {
  VoltageReader reader(request.run);
  std::vector<std::string> names;
  for (const NodeMap::Group& group : reader.file().nodes().groups()) names.push_back(csv_field(group.name));
  TextOutput out(request.out, request.force);
  reader.check();
  out.print("population,node_id,time_ms,V_m\n");
  std::string time;
  reader.for_each_row([&](Step step, size_t group, std::span<const float> potentials) {
    if (group == 0) time = fmt::to_string(reader.file().grid().to_ms(step));
    for (size_t i = 0; i < potentials.size(); ++i)
      out.print("{},{},{},{}\n", names[group], reader.ids_of(group)[i], time, potentials[i]);
  });
  out.commit();
}

}  // namespace spikehelm::results
