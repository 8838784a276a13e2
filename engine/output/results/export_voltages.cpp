#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/text_output.h"
#include "engine/output/results/voltage_reader.h"

namespace spikehelm::results {
namespace {

constexpr std::string_view kHeading = "population,node_id,time_ms,V_m\n";

void print_row(TextOutput& out, const std::string& population, std::span<const uint64_t> ids, double time_ms,
               const float* potentials) {
  if (ids.empty()) return;
  const std::string name = csv_field(population), time = fmt::to_string(time_ms);
  for (size_t i = 0; i < ids.size(); ++i) out.print("{},{},{},{}\n", name, ids[i], time, potentials[i]);
}

void export_file(const ExportRequest& request) {
  VoltageReader reader(request.run);
  const StoredFile& file = reader.file();
  TextOutput out(request.out, request.force);
  reader.check();
  out.print(kHeading);
  reader.for_each_row([&](Step step, size_t g, std::span<const float> potentials) {
    print_row(out, file.nodes().groups()[g].name, reader.ids_of(g), file.grid().to_ms(step),
              potentials.data());
  });
  out.commit();
}

void export_journal(const ExportRequest& request, JournalReader& journal) {
  const std::vector<NodeMap::Group>& groups = journal.nodes().groups();
  const TimeGrid grid = journal.grid();
  TextOutput out(request.out, request.force);
  out.print(kHeading);
  while (const std::optional<Stretch> frame = journal.next()) {
    const std::vector<std::vector<float>> tables = potential_tables(*frame, journal.nodes());
    for (Step row = 0; row < frame->end - frame->begin; ++row) {
      for (size_t g = 0; g < groups.size(); ++g) {
        const std::vector<uint64_t>& ids = groups[g].recorded_ids;
        print_row(out, groups[g].name, ids, grid.to_ms(frame->begin + row + 1),
                  tables[g].data() + row * ids.size());
      }
    }
  }
  out.commit();
}

}  // namespace

void export_voltages(const ExportRequest& request) {
  const StoredRun& run = request.run;
  if (run.has(kVoltageFile)) return export_file(request);
  if (run.has_only_journal_for(kVoltageFile)) {
    if (JournalReader journal(run.folder); !journal.nodes().columns().empty())
      return export_journal(request, journal);
  }
  refuse("{}: this run has no {}; choose neurons with 'spikehelm run --record-voltage'", run.folder.string(),
         kVoltageFile);
}

}  // namespace spikehelm::results
