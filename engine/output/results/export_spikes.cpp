#include "engine/base/csv.h"
#include "engine/output/results/exports.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/text_output.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

// NEST's pattern is label-recorder-process. With fixed numbers, a new export replaces an old one.
constexpr std::string_view kNestSpikeFile = "spikes-0-0.dat";
constexpr int kNestDecimals = 3;

// Calls `write` with each spike's group, its node id and the text of its time, which is made once for each
// step.
void for_each_spike(SpikeReader& reader, auto time_text, auto write) {
  Step step = 0;
  std::string time;
  while (const std::optional<RecordedSpike> spike = reader.next()) {
    if (std::exchange(step, spike->step) != spike->step) time = time_text(reader.grid().to_ms(step));
    const NodeMap::Part& part = reader.nodes().parts()[spike->population];
    write(part.group, part.id_of(spike->neuron), time);
  }
}

void write_nest_files(SpikeReader& reader, const ExportRequest& request) {
  TextOutput gids(request.out / "network_gids.txt", request.force);
  TextOutput spikes(request.out / kNestSpikeFile, request.force);
  std::vector<uint64_t> first_ids;
  uint64_t next_id = 1;
  const NodeMap& nodes = reader.nodes();
  for (const NodeMap::Group& population : nodes.groups()) {
    const size_t slash = population.name.find('/');
    const std::string own = slash == std::string::npos ? population.name : population.name.substr(slash + 1);
    first_ids.push_back(next_id);
    if (__builtin_add_overflow(next_id, nodes.id_limit(population), &next_id))
      refuse("the node ids of {} are too large for the format nest; use csv", in_quotes(population.name));
    gids.print("{},{},{},{}\n", csv_field(population.name.substr(0, slash)), csv_field(own), first_ids.back(),
               next_id - 1);
  }
  // Analysis scripts skip exactly three lines.
  spikes.print("# NEST version: 3 (its format, written by Spikehelm {})\n", SPIKEHELM_VERSION);
  spikes.print("# RecordingBackendASCII version: 2\nsender\ttime_ms\n");
  const int decimals = std::max(kNestDecimals, reader.grid().decimals());
  for_each_spike(
      reader, [&](double ms) { return fmt::format("{:.{}f}", ms, decimals); },
      [&](uint32_t group, uint64_t id, const std::string& time) {
        spikes.print("{}\t{}\n", first_ids[group] + id, time);
      });
  gids.flush();
  spikes.commit();
  gids.commit();
}

}  // namespace

void export_csv(const ExportRequest& request) {
  SpikeReader reader(request.run);
  std::vector<std::string> names;
  for (const NodeMap::Group& population : reader.nodes().groups())
    names.push_back(csv_field(population.name));
  TextOutput out(request.out, request.force);
  out.print("population,node_id,time_ms\n");
  for_each_spike(
      reader, [](double ms) { return fmt::to_string(ms); },
      [&](uint32_t group, uint64_t id, const std::string& time) {
        out.print("{},{},{}\n", names[group], id, time);
      });
  out.commit();
}

void export_nest(const ExportRequest& request) {
  if (request.out.empty()) refuse("the format nest is a folder of files, so it needs --out FOLDER");
  refuse_run_file(request.out);
  SpikeReader reader(request.run);
  std::error_code error;
  const bool is_new = fs::create_directories(request.out, error);
  if (error) refuse("{}: cannot be made a folder: {}", request.out.string(), to_lower(error.message()));
  try {
    write_nest_files(reader, request);
  } catch (...) {
    if (is_new) fs::remove(request.out, error);
    throw;
  }
}

}  // namespace spikehelm::results
