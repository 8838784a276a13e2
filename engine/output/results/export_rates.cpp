#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/text_output.h"
#include "engine/protocol/recording.h"

namespace spikehelm::results {
namespace {

constexpr double kDefaultBinMs = 10;

// Takes counts in order of time, and prints each bin as it closes.
class RateTable {
 public:
  RateTable(const ExportRequest& request, const TimeGrid& grid, Step bin_steps)
      : out_(request.out, request.force), grid_(grid), bin_steps_(bin_steps) {
    out_.print("population,start_ms,end_ms,spikes,rate_hz\n");
  }

  // The parts of one node population share its row.
  size_t add_population(const std::string& name, uint64_t neurons) {
    const auto [place, is_new] = by_name_.try_emplace(name, rows_.size());
    if (is_new) rows_.push_back({csv_field(name)});
    rows_[place->second].neurons += neurons;
    return place->second;
  }

  void start_at(Step step) { start_ = step; }

  void count(Step step, size_t population, uint64_t spikes) {
    while (step > bin_end()) close_bin(bin_end());
    rows_[population].spikes += spikes;
  }

  void finish(Step end) {
    while (start_ < end) close_bin(std::min(bin_end(), end));
    out_.commit();
  }

 private:
  struct Row {
    std::string name;
    uint64_t neurons = 0, spikes = 0;
  };

  Step bin_end() const { return (start_ / bin_steps_ + 1) * bin_steps_; }

  void close_bin(Step end) {
    const std::string times = fmt::format("{},{}", grid_.to_ms(start_), grid_.to_ms(end));
    for (Row& row : rows_) {
      const double neuron_ms = static_cast<double>(row.neurons) * grid_.to_ms(end - start_);
      out_.print("{},{},{},", row.name, times, row.spikes);
      if (row.neurons > 0) out_.print("{}", 1000 * static_cast<double>(row.spikes) / neuron_ms);
      out_.print("\n");
      row.spikes = 0;
    }
    start_ = end;
  }

  TextOutput out_;
  TimeGrid grid_;
  Step bin_steps_, start_ = 0;
  std::vector<Row> rows_;
  std::map<std::string, size_t> by_name_;
};

void rates_from_spikes(const ExportRequest& request) {
  SpikeReader reader(request.run);
  RateTable table(request, reader.grid(), steps_in_bin(request, reader.grid(), 1, "the run's step"));
  for (const NodeMap::Group& population : reader.nodes().groups())
    table.add_population(population.name, population.neurons);
  while (const std::optional<RecordedSpike> spike = reader.next())
    table.count(spike->step, reader.nodes().parts()[spike->population].group, 1);
  table.finish(reader.end());
}

// The table's row for each population of the recording. The report leaves out spike sources, and so do we.
std::vector<std::optional<size_t>> add_rows(RateTable& table, const RunInfo& info, const StoredRun& run) {
  std::vector<std::optional<size_t>> rows;
  size_t added = 0;
  for (const PopulationInfo& population : info.populations) {
    const bool wanted = !run.report || (added < run.report->populations.size() &&
                                        run.report->populations[added].name == population.name);
    rows.emplace_back();
    if (!wanted) continue;
    rows.back() = table.add_population(run.report ? run.report->node_populations[added++] : population.name,
                                       population.neurons);
  }
  return rows;
}

void rates_from_recording(const ExportRequest& request) {
  const std::filesystem::path path = request.run.folder / kRecordingFile;
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) refuse("{}: the file is damaged, or is not this run's: {}", path.string(), cause);
  };
  RecordingReader recording(path);
  const RunInfo& info = recording.run();
  require(info.dt_ms >= limits::kShortestStepMs && info.dt_ms <= limits::kLongestStepMs,
          "its time step is out of range");
  const TimeGrid grid(info.dt_ms);
  const Step unit = grid.step_at(info.bin_ms).value_or(0);
  require(unit > 0, "its bins are not whole steps");
  RateTable table(request, grid,
                  steps_in_bin(request, grid, unit, "the finest bin of a run without spikes.h5"));
  const std::vector<std::optional<size_t>> rows = add_rows(table, info, request.run);
  Step end = 0;
  uint64_t spikes = 0;
  for (bool first = true; const std::optional<Frame> frame = recording.next(); first = false) {
    // The recording of a resumed run starts at its checkpoint, if it could not take over the earlier frames.
    if (first && frame->begin_ms > 0 && frame->end_ms == frame->begin_ms) {
      table.start_at(end = grid.step_at(frame->begin_ms).value_or(0));
      spikes = frame->spikes;
    }
    const Step begin = std::exchange(end, grid.step_at(frame->end_ms).value_or(0));
    require(grid.step_at(frame->begin_ms) == begin && end >= begin, "its frames do not follow on");
    for (size_t i = 0; i < frame->spike_counts.size(); ++i) {
      const std::optional<size_t>& row = rows[i % rows.size()];
      if (!row) continue;
      table.count((frame->first_bin + i / rows.size()) * unit + 1, *row, frame->spike_counts[i]);
      spikes += frame->spike_counts[i];
    }
  }
  if (const std::optional<StoredReport>& report = request.run.report) {
    require(end == report->end, "it does not end where the report does");
    require(spikes == report->spikes, "its spikes do not add up to the report's");
  }
  table.finish(end);
}

}  // namespace

Step steps_in_bin(const ExportRequest& request, const TimeGrid& grid, Step unit, std::string_view what) {
  if (!request.bin_ms) return unit * std::max<Step>(std::llround(kDefaultBinMs / grid.to_ms(unit)), 1);
  const Step steps = grid.step_at(*request.bin_ms).value_or(0);
  if (steps == 0 || steps % unit != 0)
    refuse("--bin: {} ms is not a multiple of {} ms, {}", *request.bin_ms, grid.to_ms(unit), what);
  return steps;
}

void export_rates(const ExportRequest& request) {
  if (SpikeReader::can_read(request.run)) return rates_from_spikes(request);
  if (request.run.has(kRecordingFile)) return rates_from_recording(request);
  refuse("{}: this run has neither {} nor {}", request.run.folder.string(), kSpikeFile, kRecordingFile);
}

}  // namespace spikehelm::results
