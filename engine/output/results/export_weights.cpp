#include <fmt/compile.h>

#include <cstring>

#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/text_output.h"
#include "engine/output/results/weight_file.h"

namespace spikehelm::results {
namespace {

[[noreturn]] void refuse_without_weights(const StoredRun& run) {
  if (!run.report) {
    refuse("{}: this run has no {}, as weights are saved when a run ends; resume it from a checkpoint",
           run.folder.string(), kWeightFile);
  }
  refuse(
      "{}: this run has no {}; give a projection 'record_weights = true', or use 'spikehelm run "
      "--record-weights'",
      run.folder.string(), kWeightFile);
}

}  // namespace

WeightReader open_weights(const StoredRun& run) {
  if (!run.has(kWeightFile)) refuse_without_weights(run);
  WeightReader reader(run.folder);
  const WeightIndex& index = reader.index();
  if (run.report && (index.step != run.report->end || index.digest != run.report->digest))
    refuse("{}: these weights are not of the run that wrote the report", (run.folder / kWeightFile).string());
  return reader;
}

void export_weights(const ExportRequest& request) {
  const WeightReader reader = open_weights(request.run);
  const WeightIndex& index = reader.index();
  TextOutput out(request.out, request.force);
  reader.for_each_batch([](WeightIndex::Ends, const WeightBatch&) {});  // finds damage before any row is out

  const TimeGrid grid(index.dt_ms);
  out.print("source_population,source,target_population,target,weight,delay_ms\n");
  reader.for_each_batch([&](WeightIndex::Ends ends, const WeightBatch& batch) {
    const std::string from = csv_field(index.populations[ends.source].name);
    const std::string to = csv_field(index.populations[ends.target].name);
    fmt::memory_buffer rows;
    for (size_t r = 0, i = 0; r < batch.lengths.size(); ++r) {
      const std::string start =
          fmt::format("{},{},{}", from, reader.node_id(ends.source, batch.sources[r]), to);
      const std::string delay = fmt::to_string(grid.to_ms(batch.delays[r]));
      rows.clear();
      for (const size_t end = i + batch.lengths[r]; i < end; ++i) {
        float weight = 0;
        std::memcpy(&weight, &batch.weights[i * sizeof weight], sizeof weight);
        fmt::format_to(fmt::appender(rows), FMT_COMPILE("{},{},{},{}\n"), start,
                       reader.node_id(ends.target, batch.targets[i]), weight, delay);
      }
      out.print("{}", std::string_view(rows.data(), rows.size()));
    }
  });
  out.commit();
}

}  // namespace spikehelm::results
