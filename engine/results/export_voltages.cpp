#include "engine/results/exports.h"
#include "engine/results/stored_file.h"
#include "engine/results/text_output.h"

namespace spikehelm::results {
namespace {

constexpr uint64_t kBlockSteps = 1024;

struct Traces {
  std::string name;  // as a CSV field
  std::vector<uint64_t> ids;
  hdf5::Handle data;
  std::vector<float> block;
};

std::vector<Traces> open_traces(const StoredFile& file) {
  std::vector<Traces> all;
  uint64_t room = limits::kRecordedNeurons;
  for (const StoredPopulation& population : file.populations()) {
    Traces traces{
        csv_field(population.name), {}, hdf5::open_dataset(file.root(), population.group + "/data")};
    const hdf5::Shape shape = hdf5::shape_of(traces.data);
    if (shape.columns == 0 || shape.columns > room || shape.rows < file.end())
      file.damaged(fmt::format("the table of population {} has the wrong size", in_quotes(population.name)));
    room -= shape.columns;
    traces.ids.resize(shape.columns);
    hdf5::read_rows(hdf5::open_dataset(file.root(), population.group + "/mapping/node_ids"),
                    hdf5::Type::uint64, 0, {shape.columns}, traces.ids.data());
    all.push_back(std::move(traces));
  }
  return all;
}

void print_step(TextOutput& out, const std::vector<Traces>& all, uint64_t row, double ms) {
  const std::string time = fmt::to_string(ms);
  for (const Traces& traces : all) {
    for (size_t i = 0; i < traces.ids.size(); ++i)
      out.print("{},{},{},{}\n", traces.name, traces.ids[i], time, traces.block[row * traces.ids.size() + i]);
  }
}

}  // namespace

void export_voltages(const ExportRequest& request) {
  if (!request.run.has(kVoltageFile)) {
    refuse("{}: this run has no {}; choose neurons with 'spikehelm run --record-voltage'",
           request.run.folder.string(), kVoltageFile);
  }
  const StoredFile file(request.run, kVoltageFile, "report");
  file.read([&] {
    std::vector<Traces> all = open_traces(file);
    TextOutput out(request.out, request.force);
    out.print("population,node_id,time_ms,V_m\n");
    for (Step first = 0; first < file.end(); first += kBlockSteps) {
      const uint64_t rows = std::min(kBlockSteps, file.end() - first);
      for (Traces& traces : all) {
        traces.block.resize(rows * traces.ids.size());
        hdf5::read_rows(traces.data, hdf5::Type::float32, first, {rows, traces.ids.size()},
                        traces.block.data());
      }
      for (uint64_t row = 0; row < rows; ++row) print_step(out, all, row, file.grid().to_ms(first + row + 1));
    }
    out.commit();
  });
}

}  // namespace spikehelm::results
