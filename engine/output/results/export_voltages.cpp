#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/text_output.h"
#include "engine/output/results/voltage_reader.h"

namespace spikehelm::results {
namespace {

// The two formats differ in whether a row names its variable.
class ValueTable {
 public:
  ValueTable(const ExportRequest& request, bool names_variables)
      : out_(request.out, request.force), names_variables_(names_variables) {}

  void print_heading() {
    out_.print("population,node_id,time_ms,{}\n", names_variables_ ? "variable,value,unit" : kPotentialName);
  }

  void begin(std::string_view variable, std::string_view unit) {
    if (!names_variables_) return;
    before_ = csv_field(variable) + ',';
    after_ = fmt::format(",{}", csv_field(unit));
  }

  void print(const std::string& population, std::span<const uint64_t> ids, double time_ms,
             const float* values) {
    if (ids.empty()) return;
    const std::string name = csv_field(population), time = fmt::to_string(time_ms);
    for (size_t i = 0; i < ids.size(); ++i)
      out_.print("{},{},{},{}{}{}\n", name, ids[i], time, before_, values[i], after_);
  }

  void commit() { out_.commit(); }

 private:
  TextOutput out_;
  bool names_variables_;
  std::string before_, after_;
};

void export_files(const ExportRequest& request, bool all_variables) {
  std::vector<std::string> variables = {std::string(kPotentialName)};
  if (all_variables)
    std::ranges::copy(list_variable_files(request.run.folder), std::back_inserter(variables));
  ValueTable table(request, all_variables);
  for (const std::string& variable : variables) VoltageReader(request.run, variable).check();
  table.print_heading();
  for (const std::string& variable : variables) {
    VoltageReader reader(request.run, variable);
    const StoredFile& file = reader.file();
    table.begin(variable, reader.unit());
    reader.for_each_row([&](Step step, size_t g, std::span<const float> values) {
      table.print(file.nodes().groups()[g].name, reader.ids_of(g), file.grid().to_ms(step), values.data());
    });
  }
  table.commit();
}

// A live run's journal grows, so all variables end where the first one did.
void export_journal(const ExportRequest& request, size_t reports, bool all_variables) {
  ValueTable table(request, all_variables);
  table.print_heading();
  Step end = ~Step{0};
  for (size_t r = 0; r < reports; ++r) {
    JournalReader journal(request.run.folder);
    const NodeMap& nodes = journal.nodes();
    const NodeMap::Report& report = nodes.reports().at(r);
    const TimeGrid grid = journal.grid();
    table.begin(report.variable.name, report.variable.unit);
    for (std::optional<Stretch> frame; journal.end() < end && (frame = journal.next());) {
      const ReportTables values = std::move(report_tables(*frame, nodes)[r]);
      for (Step row = 0; row < values.rows; ++row) {
        for (size_t g = 0; g < report.ids.size(); ++g) {
          table.print(nodes.groups()[g].name, report.ids[g], grid.to_ms(values.begin + row + 1),
                      values.by_group[g].data() + row * report.ids[g].size());
        }
      }
    }
    end = journal.end();
  }
  table.commit();
}

void export_values(const ExportRequest& request, bool all_variables) {
  const StoredRun& run = request.run;
  // A kill can come between the renaming of two files.
  const bool may_lack_files = all_variables && !run.report && run.has(kJournalFile);
  if (run.has(kVoltageFile) && !may_lack_files) return export_files(request, all_variables);
  if (may_lack_files || run.has_only_journal_for(kVoltageFile)) {
    if (const size_t reports = JournalReader(run.folder).nodes().reports().size(); reports > 0)
      return export_journal(request, all_variables ? reports : 1, all_variables);
  }
  refuse("{}: this run has no {}; choose neurons with 'spikehelm run --record-voltage'", run.folder.string(),
         kVoltageFile);
}

}  // namespace

void export_variables(const ExportRequest& request) { export_values(request, true); }

void export_voltages(const ExportRequest& request) { export_values(request, false); }

}  // namespace spikehelm::results
